#include "adjoint/collision/collision.h"

#include "adjoint/collision/coulomb/blend.h"
#include "adjoint/collision/coulomb/sweep.h"
#include "adjoint/collision/mujoco/box_box.h"
#include "adjoint/collision/mujoco/capsule_box.h"
#include "adjoint/collision/mujoco/clip.h"
#include "adjoint/collision/tangent.h"
#include "adjoint/collision/terrain/search.h"

/* `unit_bar` is the adjoint of the view once it has been scaled to unit length. */
static void view_vjp(tn_pair_bar *pair, tn_vec3_bar unit_bar, const tn_view *view) {
    const tn_vec3 vector = tn_view_vector(pair->shapes, view);
    tn_view_vector_vjp(pair->bars, tn_unit_vjp(unit_bar, tn_unit(vector), tn_norm(vector)), pair->shapes,
                       view);
}

static void own_point_vjp(tn_pair_bar *pair, const tn_contact_point_bar *point_bar,
                          const tn_point_source *source) {
    tn_retraced point;
    tn_retrace(&point, pair, source);
    point.bar.normal = point_bar->normal;
    tn_witness_middle_vjp(pair, &point, point_bar->pos);
    tn_witness_distance_vjp(pair, &point, point_bar->distance);
    tn_retraced_vjp(pair, &point);
}

/* Points that have their own normals and constant shares. */
static void plain_points_vjp(tn_pair_bar *pair, const tn_manifold_bar *bar) {
    for (int i = 0; i < bar->manifold->point_count; i++) {
        if (!tn_point_is_reached(bar, i)) continue;
        const tn_contact_point *point = &bar->points[i];
        if (point->source.pairing == TN_POINT_PLANE && !pair->bars[0].vertices) {
            tn_point_on_face_vjp(pair->bars, &bar->points_bar[i], pair->shapes, point);
        } else if (point->source.pairing == TN_CLIP_NODE) {
            i = tn_clip_vjp(pair, bar, i);
        } else if (point->source.pairing == TN_CLIPPED_BOX) {
            tn_clipped_box_vjp(pair, &bar->points_bar[i], point);
        } else if (point->source.pairing == TN_EDGE_ENDS) {
            view_vjp(pair, tn_edge_ends_vjp(pair, &bar->points_bar[i], point), &bar->manifold->view);
        } else if (point->source.pairing == TN_AXIS_SPHERE) {
            tn_axis_sphere_vjp(pair, &bar->points_bar[i], point);
        } else {
            own_point_vjp(pair, &bar->points_bar[i], &point->source);
        }
    }
}

/* From the points as they were found, back to the shapes as they stood then. */
static void points_vjp(tn_pair_bar *pair, tn_manifold_bar *bar) {
    if (bar->manifold->blend.used)
        tn_blend_manifold_vjp(pair, bar);
    else
        plain_points_vjp(pair, bar);
}

void tn_pair_points_vjp(tn_pair_bar *pair, tn_manifold_bar *bar) {
    if (bar->manifold->sweep.used)
        tn_sweep_vjp(pair, bar, points_vjp);
    else
        points_vjp(pair, bar);
}

void tn_manifold_vjp(tn_manifold_bar *bar, const tn_model *model, const tn_pose poses[2]) {
    const tn_manifold *manifold = bar->manifold;
    tn_pair_bar pair;
    for (int side = 0; side < 2; side++) {
        const int geom = manifold->geom[side];
        pair.shapes[side] = tn_shape_of(model, &model->geoms[geom], &poses[side]);
        if (manifold->is_inner[side]) pair.shapes[side] = tn_inner_sphere_of(&pair.shapes[side]);
        bar->poses_bar[side] = (tn_pose_bar){0};
        pair.bars[side] = (tn_shape_bar){.pose = &bar->poses_bar[side]};
    }
    for (int i = 0; i < manifold->point_count; i++)
        if (tn_point_is_reached(bar, i))
            tn_tangent_choose_vjp(&bar->points_bar[i].normal, pair.bars[1].pose, bar->points_bar[i].tangent,
                                  &bar->points[i], pair.shapes[1].pose);
    if (pair.shapes[0].type == TN_HEIGHT_FIELD) {
        const tn_terrain terrain = tn_terrain_of(model, model->geoms[manifold->geom[0]].height_field);
        tn_terrain_manifold_vjp(&pair, bar, &terrain);
    } else {
        tn_pair_points_vjp(&pair, bar);
    }
    for (int side = 0; side < 2; side++) {
        const tn_geom *geom = &model->geoms[manifold->geom[side]];
        if (manifold->is_inner[side]) tn_inner_sphere_vjp(&pair.bars[side], tn_shape_of(model, geom, NULL));
        for (int k = 0; k < 3; k++) bar->sizes_bar[side][k] = (tn_bar){0};
        tn_shape_of_vjp(bar->sizes_bar[side], &pair.bars[side], geom);
    }
}
