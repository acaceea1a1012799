#include "adjoint/collision/collision.h"

#include "adjoint/collision/share.h"
#include "adjoint/collision/tangent.h"

/* A manifold's two shapes, with their adjoints. */
typedef struct {
    const tn_manifold *manifold;
    tn_shape shapes[2];
    tn_shape_bar bars[2];
} shape_pair;

/* A point, found again from its source, with the adjoints of what it was made from. */
typedef struct {
    const tn_point_source *source;
    tn_witness witness;
    tn_witness_bar bar;
} retraced_point;

static tn_vec3 view_of(const shape_pair *pair) {
    if (pair->manifold->view.type != TN_VIEW_DEEPEST)
        return tn_view_vector(pair->shapes, &pair->manifold->view);
    tn_witness deepest;
    tn_witness_find(&deepest, pair->shapes, &pair->manifold->contest.deepest, (tn_vec3){0, 0, 0});
    return deepest.normal;
}

static void retrace(retraced_point *point, const shape_pair *pair, const tn_point_source *source) {
    const tn_vec3 view = source->pairing == TN_CLIPPED_EDGE ? tn_unit(view_of(pair)) : (tn_vec3){0, 0, 0};
    point->source = source;
    point->bar = (tn_witness_bar){0};
    tn_witness_find(&point->witness, pair->shapes, source, view);
}

/* From a point's witness back to the shapes, and by way of the view if it read that. */
static void pull_back(shape_pair *pair, retraced_point *point) {
    tn_witness_find_vjp(pair->bars, &point->bar, &point->witness, pair->shapes, point->source);
    if (point->source->pairing != TN_CLIPPED_EDGE) return;
    const tn_vec3_bar view_bar = tn_unit_vjp(point->bar.view, point->witness.view, tn_norm(view_of(pair)));
    if (pair->manifold->view.type != TN_VIEW_DEEPEST) {
        tn_view_vector_vjp(pair->bars, view_bar, pair->shapes, &pair->manifold->view);
        return;
    }
    retraced_point deepest;
    retrace(&deepest, pair, &pair->manifold->contest.deepest);
    deepest.bar.normal = view_bar;
    tn_witness_find_vjp(pair->bars, &deepest.bar, &deepest.witness, pair->shapes, deepest.source);
}

/* distance = n . (b - a) - r0 - r1,   pos = (a + b) / 2 + n (r0 - r1) / 2 */
static void place_point_vjp(shape_pair *pair, retraced_point *point, tn_vec3_bar pos_bar,
                            tn_bar distance_bar) {
    const tn_witness *witness = &point->witness;
    const tn_vec3_bar half_pos_bar = tn_bar_scale(0.5, pos_bar);
    const tn_vec3_bar gap_bar = tn_bar_along(distance_bar, witness->normal);
    const tn_bar shift_bar = tn_bar_dot(witness->normal, half_pos_bar);
    tn_bar_gain(&point->bar.point[0], tn_bar_sub(half_pos_bar, gap_bar));
    tn_bar_gain(&point->bar.point[1], tn_bar_add(half_pos_bar, gap_bar));
    tn_bar_gain(&point->bar.normal, tn_bar_scale(witness->radius[0] - witness->radius[1], half_pos_bar));
    tn_bar_gain(&point->bar.normal, tn_bar_along(distance_bar, tn_sub(witness->point[1], witness->point[0])));
    tn_radius_vjp(&pair->bars[0], shift_bar - distance_bar, point->source->feature[0]);
    tn_radius_vjp(&pair->bars[1], -shift_bar - distance_bar, point->source->feature[1]);
}

/* excess = the rival's distance - the deepest point's. Returns the adjoint of the excess. */
static tn_bar contest_vjp(shape_pair *pair, tn_bar share_bar, double distance) {
    retraced_point rival;
    retrace(&rival, pair, &pair->manifold->contest.rival);
    tn_bar excess_bar = {0}, presence_bar = {0};
    tn_excess_share_vjp(&excess_bar, &presence_bar, share_bar, tn_witness_distance(&rival.witness) - distance,
                        tn_presence(pair->shapes, rival.source, rival.witness.normal));
    tn_presence_vjp(pair->bars, &rival.bar.normal, presence_bar, pair->shapes, rival.source,
                    rival.witness.normal);
    place_point_vjp(pair, &rival, (tn_vec3_bar){0}, excess_bar);
    pull_back(pair, &rival);
    return excess_bar;
}

void tn_contact_point_vjp(const tn_model_bar *model_bar, tn_pose_bar *geom_poses_bar,
                          const tn_contact_point_bar *point_bar, const tn_pose *geom_poses,
                          const tn_manifold *manifold, const tn_contact_point *point) {
    const tn_model *model = model_bar->model;
    const tn_point_source *source = &point->source;
    shape_pair pair = {.manifold = manifold};
    for (int side = 0; side < 2; side++) {
        const int geom = manifold->geom[side];
        pair.shapes[side] = tn_shape_of(model, &model->geoms[geom], &geom_poses[geom]);
        pair.bars[side].pose = &geom_poses_bar[geom];
    }
    retraced_point own;
    retrace(&own, &pair, source);
    own.bar.normal = point_bar->normal;
    tn_tangent_choose_vjp(&own.bar.normal, pair.bars[1].pose, point_bar->tangent, point, pair.shapes[1].pose);
    tn_bar distance_bar = point_bar->distance;
    if (source->share_rule == TN_SHARE_EXCESS) {
        distance_bar -= contest_vjp(&pair, point_bar->share, point->distance);
    } else {
        const double presence = tn_presence(pair.shapes, source, point->normal);
        tn_share_vjp(pair.bars, &own.bar, presence * point_bar->share, pair.shapes, source, &own.witness);
        tn_presence_vjp(pair.bars, &own.bar.normal, point->share / presence * point_bar->share, pair.shapes,
                        source, point->normal);
    }
    place_point_vjp(&pair, &own, point_bar->pos, distance_bar);
    pull_back(&pair, &own);
    for (int side = 0; side < 2; side++)
        tn_shape_of_vjp(model_bar, &pair.bars[side], &model->geoms[manifold->geom[side]]);
}
