/* The verdict on each prism is held fixed. */
#include "adjoint/collision/terrain/search.h"
#include "collision/terrain/prism.h"

/* A point that was moved to a face; see collision/terrain/mujoco.c. With the prism's own point p, normal n
 * and distance d, the solid's is w = p + n (d - m) / 2. */
static void moved_point_vjp(tn_part_bar *bar, tn_shape_bar *prism_bar, const tn_shape *prism, int index) {
    const tn_contact_point *moved = &bar->whole->points[index], *own = &bar->points[0];
    const tn_contact_point_bar *moved_bar = &bar->whole->points_bar[index];
    const tn_feature face = tn_hull_feature(TN_HULL_FACE, moved->source.solved.part.moved_to, 0);
    const double margin = bar->part.margin, reach = (own->distance - margin) / 2;
    const tn_vec3 up = moved->normal, anchor = tn_anchor(prism, face),
                  tip = tn_add_scaled(own->pos, reach, own->normal);
    const tn_bar rise_bar = tn_bar_dot(up, moved_bar->pos) / 2, distance_bar = moved_bar->distance - rise_bar;
    const tn_vec3_bar tip_bar = tn_bar_add(moved_bar->pos, tn_bar_along(distance_bar, up));
    tn_anchor_vjp(prism_bar, tn_bar_along(-distance_bar, up), prism, face, anchor);
    tn_direction_vjp(
        prism_bar,
        tn_bar_add(tn_bar_add(moved_bar->normal, tn_bar_along(distance_bar, tn_sub(tip, anchor))),
                   tn_bar_scale((margin - moved->distance) / 2, moved_bar->pos)),
        prism, face, up);
    const tn_bar reach_bar = tn_bar_dot(own->normal, tip_bar) / 2;
    *tn_point_bar(&bar->own, 0) =
        (tn_contact_point_bar){.pos = tip_bar, .normal = tn_bar_scale(reach, tip_bar), .distance = reach_bar};
    bar->whole->margin_bar += rise_bar + distance_bar / 2 - reach_bar;
}

void tn_prism_part_vjp(tn_part_bar *bar) {
    const tn_facet facet = {bar->part.node, bar->part.index};
    tn_prism prism;
    tn_prism_open(&prism);
    const tn_shape shape = tn_prism_place(&prism, &bar->terrain, bar->pair->shapes[0].pose, facet);
    tn_pose_bar pose_bar = {0};
    tn_vec3_bar vertices_bar[6] = {0};
    tn_shape_bar shape_bar = {.pose = &pose_bar, .vertices = vertices_bar};
    for (int i = 0; i < bar->whole->manifold->point_count; i++) {
        const tn_contact_point *point = &bar->whole->points[i];
        if (!tn_part_holds(bar, i)) continue;
        if (point->source.solved.part.moved_to)
            moved_point_vjp(bar, &shape_bar, &shape, i);
        else
            *tn_point_bar(&bar->own, tn_part_point(point)) = bar->whole->points_bar[i];
    }
    tn_part_points_vjp(bar, &shape_bar, &shape);
    for (int k = 0; k < 3; k++) {
        tn_vec3_bar corner_bar = tn_bar_add(vertices_bar[k], vertices_bar[3 + k]);
        corner_bar.z = vertices_bar[k].z;
        tn_terrain_point_vjp(bar, corner_bar, tn_facet_node(facet, k));
        tn_terrain_size_vjp(bar, -vertices_bar[3 + k].z, TN_BASE_DEPTH);
    }
}
