#include "collision/witness.h"

#include "collision/curved.h"

tn_vec3 tn_view_vector(const tn_shape *shapes, const tn_view *view) {
    const tn_vec3 first = tn_direction(&shapes[0], view->feature[0]);
    const tn_vec3 second = tn_direction(&shapes[1], view->feature[1]);
    return view->type == TN_VIEW_EDGES ? tn_cross(first, second) : tn_sub(first, second);
}

/* The normal joins the points. Where they coincide it lies across both z axes, so that capsules part. */
static void join_points(tn_witness *witness, const tn_shape shapes[2]) {
    tn_witness_set_normal(witness, tn_sub(witness->point[1], witness->point[0]));
    if (witness->length >= TN_LEAST_LENGTH) return;
    const tn_vec3 across = tn_cross(shapes[0].pose->rot.axis[2], shapes[1].pose->rot.axis[2]);
    witness->normal = tn_norm(across) < TN_LEAST_LENGTH ? (tn_vec3){1, 0, 0} : tn_unit(across);
}

/* along = e . (p - anchor) */
static void project_on_line(tn_witness *witness, int line) {
    const tn_vec3 offset = tn_sub(witness->anchor[!line], witness->anchor[line]);
    tn_witness_move_along(witness, line, tn_dot(witness->direction[line], offset));
}

/* foot = p - f (f . (p - anchor)), with f the face's normal. A curve first gives its nearest point. */
static void project_on_plane(tn_witness *witness, const tn_shape shapes[2], const tn_point_source *source) {
    const int plane = tn_wider_side(source);
    const tn_vec3 face = witness->direction[plane];
    if (tn_is_curved(source->feature[!plane]))
        witness->point[!plane] = witness->anchor[!plane] = tn_add(
            witness->anchor[!plane], tn_bulge(&shapes[!plane], source->feature[!plane], tn_scale(-1, face)));
    const tn_vec3 point = witness->anchor[!plane];
    witness->point[plane] = tn_add_scaled(point, -tn_dot(face, tn_sub(point, witness->anchor[plane])), face);
    witness->normal = plane == 0 ? face : tn_scale(-1, face);
}

static void line_line(tn_witness *witness) {
    const tn_vec3 across = tn_cross(witness->direction[0], witness->direction[1]);
    tn_witness_set_normal(witness, across);
    tn_witness_cross_lines(witness, across, witness->normal);
}

/* The point divides the way between the shafts' middles as their lengths do. */
static void parallel_shafts(tn_witness *witness, const tn_shape shapes[2]) {
    const tn_vec3 offset = tn_sub(witness->anchor[1], witness->anchor[0]);
    const double length = shapes[0].half[2] + shapes[1].half[2];
    for (int side = 0; side < 2; side++)
        tn_witness_move_along(witness, side,
                              tn_outward(side) * shapes[side].half[2] / length *
                                  tn_dot(witness->direction[side], offset));
    join_points(witness, shapes);
}

void tn_witness_find(tn_witness *witness, const tn_shape *shapes, const tn_point_source *source) {
    for (int side = 0; side < 2; side++) {
        witness->anchor[side] = tn_anchor(&shapes[side], source->feature[side]);
        witness->direction[side] = tn_direction(&shapes[side], source->feature[side]);
    }
    tn_witness_place(witness, shapes, source);
}

void tn_witness_place(tn_witness *witness, const tn_shape *shapes, const tn_point_source *source) {
    for (int side = 0; side < 2; side++) {
        witness->point[side] = witness->anchor[side];
        witness->along[side] = 0;
        witness->radius[side] = tn_radius(&shapes[side], source->feature[side]);
    }
    witness->length = 1;
    switch (source->pairing) {
    case TN_POINT_POINT: join_points(witness, shapes); break;
    case TN_POINT_LINE:
        project_on_line(witness, tn_wider_side(source));
        join_points(witness, shapes);
        break;
    case TN_POINT_PLANE: project_on_plane(witness, shapes, source); break;
    case TN_LINE_LINE: line_line(witness); break;
    case TN_PARALLEL_SHAFTS: parallel_shafts(witness, shapes); break;
    case TN_CURVED: tn_curved_place(witness, shapes, source); break;
    case TN_FROZEN:
        witness->normal = source->solved.normal;
        witness->point[0] = source->solved.frozen.point;
        witness->point[1] = tn_add_scaled(witness->point[0], source->solved.frozen.gap, witness->normal);
        break;
    default: break;
    }
}
