/* The verdict on each prism is held fixed. */
#include "adjoint/collision/curved.h"
#include "adjoint/collision/terrain/search.h"
#include "collision/terrain/prism.h"
#include "shapes/support.h"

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

/* Of the swollen solid's farthest point along a direction. Returns the adjoint of the direction. */
static tn_vec3_bar farthest_vjp(tn_part_bar *bar, tn_vec3_bar point_bar, tn_vec3 direction) {
    const tn_shape *solid = &bar->pair->shapes[1];
    tn_shape_bar *solid_bar = &bar->pair->bars[1];
    const tn_feature feature = tn_support_feature(solid, direction);
    const tn_bar swelling_bar = tn_bar_dot(direction, point_bar);
    solid_bar->radius += swelling_bar;
    bar->whole->margin_bar += swelling_bar / 2;
    tn_anchor_vjp(solid_bar, point_bar, solid, feature, tn_anchor(solid, feature));
    const tn_vec3_bar direction_bar = tn_bar_scale(solid->radius + bar->part.margin / 2, point_bar);
    if (feature.form != TN_RIM && feature.form != TN_SKIN) return direction_bar;
    return tn_bar_add(direction_bar, tn_bulge_vjp(solid_bar, point_bar, solid, feature, direction,
                                                  tn_bulge(solid, feature, direction)));
}

/* A point at the middle c of a face of normal f. With r = c - v0, its part u across f, and the chord
 * w = v1 - v0: t = u . u / u . w, distance = f . (t w - r) + m / 2, and pos = c + f distance / 2. */
static void middle_point_vjp(tn_part_bar *bar, tn_shape_bar *prism_bar, const tn_shape *prism, int index) {
    const tn_contact_point *moved = &bar->whole->points[index], *ends = bar->points;
    const tn_contact_point_bar *moved_bar = &bar->whole->points_bar[index];
    const int face = moved->source.solved.part.moved_to;
    const tn_vec3 up = moved->normal, leaning = ends[1].normal, chord = tn_sub(ends[1].pos, ends[0].pos),
                  offset = tn_sub(tn_add_scaled(moved->pos, -moved->distance / 2, up), ends[0].pos),
                  aside = tn_part_across(offset, up), heading = tn_unit(aside);
    const double way = tn_norm(aside), reach = tn_dot(heading, chord), part = way / reach;
    const tn_bar distance_bar = moved_bar->distance + tn_bar_dot(up, moved_bar->pos) / 2,
                 way_bar = distance_bar * tn_dot(up, chord) / reach, reach_bar = -way_bar * part;
    const tn_vec3_bar chord_bar =
                          tn_bar_add(tn_bar_along(distance_bar * part, up), tn_bar_along(reach_bar, heading)),
                      leaning_bar = farthest_vjp(bar, chord_bar, leaning),
                      heading_bar = tn_bar_add(tn_bar_along(reach_bar, chord),
                                               tn_bar_scale(tn_dot(leaning, heading), leaning_bar)),
                      aside_bar =
                          tn_bar_add(tn_unit_vjp(heading_bar, heading, way), tn_bar_along(way_bar, heading));
    const tn_bar rise_bar = tn_bar_dot(up, aside_bar) + distance_bar;
    const tn_vec3_bar offset_bar = tn_bar_sub(aside_bar, tn_bar_along(rise_bar, up));
    tn_vec3_bar up_bar = tn_bar_add(moved_bar->normal, tn_bar_scale(moved->distance / 2, moved_bar->pos));
    tn_bar_accumulate(&up_bar, tn_bar_along(distance_bar * part, chord));
    tn_bar_accumulate(&up_bar, tn_bar_scale(tn_dot(leaning, up), leaning_bar));
    tn_bar_deduct(&up_bar,
                  tn_bar_add(tn_bar_along(rise_bar, offset), tn_bar_scale(tn_dot(up, offset), aside_bar)));
    tn_bar_deduct(&up_bar,
                  farthest_vjp(bar, tn_bar_scale(-1, tn_bar_add(chord_bar, offset_bar)), ends[0].normal));
    tn_direction_vjp(prism_bar, up_bar, prism, tn_hull_feature(TN_HULL_FACE, face, 0), up);
    for (int k = 0; k < 3; k++) {
        const tn_feature corner = tn_hull_feature(TN_HULL_VERTEX, face == TN_PRISM_TOP ? k : 3 + k, 0);
        tn_anchor_vjp(prism_bar, tn_bar_scale(1.0 / 3, tn_bar_add(moved_bar->pos, offset_bar)), prism, corner,
                      tn_anchor(prism, corner));
    }
    bar->whole->margin_bar += distance_bar / 2;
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
            (tn_part_point(point) ? middle_point_vjp : moved_point_vjp)(bar, &shape_bar, &shape, i);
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
