#include "adjoint/collision/mujoco/box_box.h"

typedef struct {
    int side, axis;
    tn_vec3 normal;
} box_plane;

/* Raise a face's plane at a point: by moving its box, or by making the box larger. */
static void raise_vjp(tn_pair_bar *pair, tn_bar rise_bar, box_plane plane, tn_vec3 point) {
    tn_fixed_point_vjp(pair->bars[plane.side].pose, tn_bar_along(rise_bar, plane.normal),
                       pair->shapes[plane.side].pose, point);
    pair->bars[plane.side].half[plane.axis] += rise_bar;
}

/* The corner p lies in three planes, whose normals m_i are the rows of M. So M dp holds their rises at p. Its
 * distance h is its height over the reference face, whose normal is f, and pos = p - f h / 2. */
void tn_clipped_box_vjp(tn_pair_bar *pair, const tn_contact_point_bar *point_bar,
                        const tn_contact_point *point) {
    const int reference = tn_wider_side(&point->source);
    const box_plane face = {reference, point->source.feature[reference].axis,
                            tn_scale(tn_outward(reference), point->normal)};
    const tn_vec3 corner = tn_add_scaled(point->pos, point->gap / 2, face.normal);
    const tn_bar height_bar = point_bar->distance - tn_bar_dot(face.normal, point_bar->pos) / 2;
    raise_vjp(pair, -height_bar, face, corner);
    tn_fixed_direction_vjp(pair->bars[reference].pose,
                           tn_bar_sub(tn_bar_scale(tn_outward(reference), point_bar->normal),
                                      tn_bar_scale(point->gap / 2, point_bar->pos)),
                           face.normal);

    box_plane planes[6];
    int count = 0;
    for (int side = 0; side < 2; side++)
        for (int k = 0; k < 3; k++) {
            const int8_t sign = point->source.feature[side].side[k];
            if (sign && !(side == reference && k == face.axis))
                planes[count++] = (box_plane){side, k, tn_scale(sign, pair->shapes[side].pose->rot.axis[k])};
        }
    /* A cut beside a flush corner may know only two. It lies on a kink, and stays where it is on its box. */
    const tn_vec3_bar corner_bar = tn_bar_add(point_bar->pos, tn_bar_along(height_bar, face.normal));
    const double volume =
        count == 3 ? tn_dot(planes[0].normal, tn_cross(planes[1].normal, planes[2].normal)) : 0;
    if (fabs(volume) < TN_KINK_WIDTH) {
        tn_fixed_point_vjp(pair->bars[!reference].pose, corner_bar, pair->shapes[!reference].pose, corner);
        return;
    }
    for (int i = 0; i < 3; i++) {
        const tn_vec3 dual = tn_cross(planes[(i + 1) % 3].normal, planes[(i + 2) % 3].normal);
        raise_vjp(pair, tn_bar_dot(dual, corner_bar) / volume, planes[i], corner);
    }
}

/* With the nearest points a and b: pos = (a + b) / 2 and distance = n . (b - a). */
tn_vec3_bar tn_edge_ends_vjp(tn_pair_bar *pair, const tn_contact_point_bar *point_bar,
                             const tn_contact_point *point) {
    tn_point_source source = point->source;
    source.pairing = source.feature[0].sign || source.feature[1].sign ? TN_POINT_LINE : TN_POINT_POINT;
    tn_retraced nearest;
    tn_retrace(&nearest, pair, &source);
    for (int side = 0; side < 2; side++)
        nearest.bar.point[side] =
            tn_bar_add(tn_bar_scale(0.5, point_bar->pos),
                       tn_bar_along(-tn_outward(side) * point_bar->distance, point->normal));
    tn_retraced_vjp(pair, &nearest);
    return tn_bar_add(point_bar->normal, tn_bar_along(point_bar->distance, tn_sub(nearest.witness.point[1],
                                                                                  nearest.witness.point[0])));
}
