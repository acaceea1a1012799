#include "adjoint/collision/witness.h"

#include "adjoint/collision/curved.h"

void tn_view_vector_vjp(tn_shape_bar shapes_bar[2], tn_vec3_bar vector_bar, const tn_shape shapes[2],
                        const tn_view *view) {
    const tn_vec3 first = tn_direction(&shapes[0], view->feature[0]);
    const tn_vec3 second = tn_direction(&shapes[1], view->feature[1]);
    tn_vec3_bar first_bar = {0}, second_bar = {0};
    if (view->type == TN_VIEW_EDGES) {
        tn_cross_vjp(&first_bar, &second_bar, vector_bar, first, second);
    } else {
        tn_bar_accumulate(&first_bar, vector_bar);
        tn_bar_deduct(&second_bar, vector_bar);
    }
    tn_fixed_direction_vjp(shapes_bar[0].pose, first_bar, first);
    tn_fixed_direction_vjp(shapes_bar[1].pose, second_bar, second);
}

/* Returns the adjoint of the normal before it was scaled. */
TN_KERNEL tn_vec3_bar set_normal_vjp(const tn_witness_bar *bar, const tn_witness *witness) {
    return tn_bar_add(tn_unit_vjp(bar->normal, witness->normal, witness->length),
                      tn_bar_along(bar->length, witness->normal));
}

/* point = anchor + along direction; a vertex's direction is zero. */
TN_KERNEL void move_along_vjp(tn_witness_bar *bar, const tn_witness *witness) {
    for (int side = 0; side < 2; side++) {
        tn_bar_accumulate(&bar->anchor[side], bar->point[side]);
        tn_bar_accumulate(&bar->direction[side], tn_bar_scale(witness->along[side], bar->point[side]));
        bar->along[side] += tn_bar_dot(witness->direction[side], bar->point[side]);
    }
}

/* The normal of coincident points is held fixed. */
TN_KERNEL void join_points_vjp(tn_witness_bar *bar, const tn_witness *witness) {
    if (witness->length >= TN_LEAST_LENGTH) {
        const tn_vec3_bar difference_bar = set_normal_vjp(bar, witness);
        tn_bar_accumulate(&bar->point[1], difference_bar);
        tn_bar_deduct(&bar->point[0], difference_bar);
    }
    move_along_vjp(bar, witness);
}

/* The adjoint of direction[side] . (anchor[!side] - anchor[side]). */
TN_KERNEL void projection_vjp(tn_witness_bar *bar, tn_bar projection_bar, const tn_witness *witness,
                              int side) {
    const tn_vec3_bar offset_bar = tn_bar_along(projection_bar, witness->direction[side]);
    tn_bar_accumulate(&bar->anchor[!side], offset_bar);
    tn_bar_deduct(&bar->anchor[side], offset_bar);
    tn_bar_accumulate(&bar->direction[side],
                      tn_bar_along(projection_bar, tn_sub(witness->anchor[!side], witness->anchor[side])));
}

/* d(foot) = dp - height df - f d(height) */
TN_KERNEL void project_on_plane_vjp(tn_witness_bar *bar, const tn_witness *witness, int plane) {
    const tn_vec3 face = witness->direction[plane];
    const double height = tn_dot(face, tn_sub(witness->anchor[!plane], witness->anchor[plane]));
    tn_bar_accumulate(&bar->anchor[!plane], tn_bar_add(bar->point[0], bar->point[1]));
    tn_bar_accumulate(&bar->direction[plane], tn_bar_scale(plane == 0 ? 1 : -1, bar->normal));
    tn_bar_deduct(&bar->direction[plane], tn_bar_scale(height, bar->point[plane]));
    projection_vjp(bar, -tn_bar_dot(face, bar->point[plane]), witness, plane);
}

/* e0 ds - e1 dt + v d(gap) = r, where r = d(anchor1 - anchor0) - s de0 + t de1 - gap dv. So
 * ds = r . (e1 x v) / det and dt = r . (e0 x v) / det, with det = (e0 x e1) . v. Returns v_bar. */
TN_KERNEL tn_vec3_bar cross_lines_vjp(tn_witness_bar *bar, const tn_witness *witness, tn_vec3 v) {
    move_along_vjp(bar, witness);
    const tn_vec3 *edge = witness->direction;
    const double inverse_det = 1 / tn_dot(tn_cross(edge[0], edge[1]), v);
    const tn_vec3_bar r_bar = tn_bar_add(tn_bar_along(inverse_det * bar->along[0], tn_cross(edge[1], v)),
                                         tn_bar_along(inverse_det * bar->along[1], tn_cross(edge[0], v)));
    tn_bar_accumulate(&bar->anchor[1], r_bar);
    tn_bar_deduct(&bar->anchor[0], r_bar);
    tn_bar_accumulate(&bar->direction[1], tn_bar_scale(witness->along[1], r_bar));
    tn_bar_deduct(&bar->direction[0], tn_bar_scale(witness->along[0], r_bar));
    return tn_bar_scale(tn_dot(v, tn_sub(witness->point[0], witness->point[1])), r_bar);
}

TN_KERNEL void line_line_vjp(tn_witness_bar *bar, const tn_witness *witness) {
    tn_bar_accumulate(&bar->normal, cross_lines_vjp(bar, witness, witness->normal));
    tn_across_vjp(bar, set_normal_vjp(bar, witness), witness);
}

/* along_i = h_i / (h_0 + h_1) e_i . (anchor_j - anchor_i), with the half lengths h. */
static void parallel_shafts_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *bar, const tn_witness *witness,
                                const tn_shape shapes[2]) {
    const double length = shapes[0].half[2] + shapes[1].half[2];
    join_points_vjp(bar, witness);
    for (int side = 0; side < 2; side++) {
        const tn_bar stretch_bar = witness->along[side] * bar->along[side];
        projection_vjp(bar, shapes[side].half[2] / length * bar->along[side], witness, side);
        shapes_bar[side].half[2] += (1 / shapes[side].half[2] - 1 / length) * stretch_bar;
        shapes_bar[!side].half[2] -= stretch_bar / length;
    }
}

/* From one side's anchor and direction to its shape. */
TN_KERNEL void feature_vjp(tn_shape_bar *shape_bar, const tn_witness_bar *bar, const tn_witness *witness,
                           const tn_shape *shape, tn_feature feature, int side) {
    const tn_vec3 anchor = tn_is_curved(feature) ? tn_anchor(shape, feature) : witness->anchor[side];
    tn_anchor_vjp(shape_bar, bar->anchor[side], shape, feature, anchor);
    tn_direction_vjp(shape_bar, bar->direction[side], shape, feature, witness->direction[side]);
}

void tn_witness_find_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *witness_bar, const tn_witness *witness,
                         const tn_shape shapes[2], const tn_point_source *source) {
    const int wider = tn_wider_side(source);
    switch (source->pairing) {
    case TN_POINT_POINT: join_points_vjp(witness_bar, witness); break;
    case TN_POINT_LINE:
        join_points_vjp(witness_bar, witness);
        projection_vjp(witness_bar, witness_bar->along[wider], witness, wider);
        break;
    case TN_POINT_PLANE:
        project_on_plane_vjp(witness_bar, witness, wider);
        if (!tn_is_curved(source->feature[!wider])) break;
        tn_bar_deduct(&witness_bar->direction[wider],
                      tn_bulge_vjp(&shapes_bar[!wider], witness_bar->anchor[!wider], &shapes[!wider],
                                   source->feature[!wider], tn_scale(-1, witness->direction[wider]),
                                   tn_sub(witness->anchor[!wider],
                                          tn_anchor(&shapes[!wider], source->feature[!wider]))));
        break;
    case TN_CURVED: tn_curved_solve_vjp(shapes_bar, witness_bar, witness, shapes, source); break;
    case TN_FROZEN:
        /* Each point moves with its geom, and the normal stays. */
        for (int side = 0; side < 2; side++)
            tn_fixed_point_vjp(shapes_bar[side].pose, witness_bar->point[side], shapes[side].pose,
                               witness->point[side]);
        return;
    case TN_PARALLEL_SHAFTS: parallel_shafts_vjp(shapes_bar, witness_bar, witness, shapes); break;
    case TN_LINE_LINE: line_line_vjp(witness_bar, witness); break;
    default: break;
    }
    for (int side = 0; side < 2; side++)
        feature_vjp(&shapes_bar[side], witness_bar, witness, &shapes[side], source->feature[side], side);
}

/* With the vertex p, and the face's anchor a and normal f: h = f . (p - a), distance = h - r_p - r_f and
 * pos = p - f (h + r_p - r_f) / 2. */
void tn_point_on_face_vjp(tn_shape_bar shapes_bar[2], const tn_contact_point_bar *point_bar,
                          const tn_shape shapes[2], const tn_contact_point *point) {
    const int side = tn_wider_side(&point->source);
    const tn_shape *flat = &shapes[side], *solid = &shapes[!side];
    tn_shape_bar *flat_bar = &shapes_bar[side], *solid_bar = &shapes_bar[!side];
    const tn_feature face = point->source.feature[side], vertex = point->source.feature[!side];
    const tn_vec3 up = tn_scale(tn_outward(side), point->normal);
    const tn_bar drop_bar = tn_bar_dot(up, point_bar->pos) / 2, height_bar = point_bar->distance - drop_bar;
    const tn_vec3_bar lift_bar = tn_bar_along(height_bar, up), tip_bar = tn_bar_add(point_bar->pos, lift_bar);
    tn_vec3_bar up_bar = tn_bar_sub(tn_bar_scale(tn_outward(side), point_bar->normal),
                                    tn_bar_scale(point->gap / 2 + solid->radius, point_bar->pos));
    tn_vec3 tip = tn_anchor(solid, vertex);
    tn_anchor_vjp(solid_bar, tip_bar, solid, vertex, tip);
    solid_bar->radius -= point_bar->distance + drop_bar;
    if (tn_is_curved(vertex)) {
        const tn_vec3 down = tn_scale(-1, up), bulge = tn_bulge(solid, vertex, down);
        tn_bar_deduct(&up_bar, tn_bulge_vjp(solid_bar, tip_bar, solid, vertex, down, bulge));
        tip = tn_add(tip, bulge);
    }
    /* Moving the face's plane changes h as moving p the other way does. */
    tn_fixed_point_vjp(flat_bar->pose, tn_bar_scale(-1, lift_bar), flat->pose, tip);
    tn_fixed_direction_vjp(flat_bar->pose, up_bar, up);
    flat_bar->radius -= height_bar;
    if (face.form == TN_BOXED) flat_bar->half[face.axis] -= height_bar;
}
