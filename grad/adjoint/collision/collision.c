#include "adjoint/collision/collision.h"

#include "adjoint/collision/share.h"
#include "adjoint/collision/tangent.h"

/* distance = n . (b - a) - r0 - r1,   pos = (a + b) / 2 + n (r0 - r1) / 2 */
static void place_point_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *witness_bar,
                            const tn_contact_point_bar *point_bar, const tn_shape shapes[2],
                            const tn_witness *witness) {
    const tn_vec3_bar half_pos_bar = tn_bar_scale(0.5, point_bar->pos);
    const tn_vec3_bar gap_bar = tn_bar_along(point_bar->distance, witness->normal);
    const tn_bar shift_bar = tn_bar_dot(witness->normal, half_pos_bar);
    tn_bar_gain(&witness_bar->point[0], tn_bar_sub(half_pos_bar, gap_bar));
    tn_bar_gain(&witness_bar->point[1], tn_bar_add(half_pos_bar, gap_bar));
    tn_bar_gain(&witness_bar->normal, tn_bar_scale(shapes[0].radius - shapes[1].radius, half_pos_bar));
    tn_bar_gain(&witness_bar->normal,
                tn_bar_along(point_bar->distance, tn_sub(witness->point[1], witness->point[0])));
    shapes_bar[0].radius += shift_bar - point_bar->distance;
    shapes_bar[1].radius -= shift_bar + point_bar->distance;
}

void tn_contact_point_vjp(const tn_model_bar *model_bar, tn_pose_bar *geom_poses_bar,
                          const tn_contact_point_bar *point_bar, const tn_pose *geom_poses,
                          const tn_manifold *manifold, const tn_contact_point *point) {
    const tn_geom *geoms = model_bar->model->geoms;
    const tn_point_source *source = &point->source;
    tn_shape shapes[2];
    tn_shape_bar shapes_bar[2];
    for (int side = 0; side < 2; side++) {
        const int geom = manifold->geom[side];
        shapes[side] = tn_shape_of(&geoms[geom], &geom_poses[geom]);
        shapes_bar[side] = (tn_shape_bar){.pose = &geom_poses_bar[geom]};
    }
    const bool has_view = source->pairing == TN_CLIPPED_EDGE;
    const tn_vec3 view = has_view ? tn_view_vector(shapes, &manifold->view) : (tn_vec3){0, 0, 0};
    tn_witness witness;
    tn_witness_find(&witness, shapes, source, has_view ? tn_unit(view) : view);

    tn_witness_bar witness_bar = {.normal = point_bar->normal};
    tn_tangent_choose_vjp(&witness_bar.normal, shapes_bar[1].pose, point_bar->tangent, point, shapes[1].pose);
    place_point_vjp(shapes_bar, &witness_bar, point_bar, shapes, &witness);
    tn_share_vjp(shapes_bar, &witness_bar, point_bar->share, shapes, source, &witness);
    tn_witness_find_vjp(shapes_bar, &witness_bar, &witness, shapes, source);
    if (has_view)
        tn_view_vector_vjp(shapes_bar, tn_unit_vjp(witness_bar.view, witness.view, tn_norm(view)), shapes,
                           &manifold->view);
    for (int side = 0; side < 2; side++)
        tn_shape_of_vjp(model_bar, &shapes_bar[side], &geoms[manifold->geom[side]]);
}
