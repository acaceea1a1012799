/* The adjoint of single contact points, over many more poses than whole rollouts can afford. */
#include <string.h>

#include "adjoint/collision/collision.h"
#include "support/pairs.h"

static const double MARGIN = 0.02;

/* A change of both geoms. */
typedef struct {
    tn_vec3 shift[2], turn[2], growth[2];
} change;

/* The loss is the dot product of a point with another that holds weights. NaN if the point is gone. */
static double loss_after(geom_pair *pair, const change *by, double step, const tn_contact_point *before,
                         const tn_contact_point *weights) {
    const tn_pose poses[2] = {pair->poses[0], pair->poses[1]};
    const tn_geom geoms[2] = {pair->model->geoms[0], pair->model->geoms[1]};
    for (int g = 0; g < 2; g++) {
        const tn_mat3 turn = tn_quat_matrix(tn_quat_exp(tn_scale(step, by->turn[g])));
        pair->poses[g] =
            (tn_pose){tn_add_scaled(poses[g].pos, step, by->shift[g]), tn_mat3_product(&turn, &poses[g].rot)};
        pair_resize(pair, g, tn_add_scaled(tn_vec3_load(geoms[g].size), step, by->growth[g]));
    }
    double loss = NAN, least = INFINITY;
    for (int i = 0, count = pair_collide(pair, MARGIN); i < count; i++) {
        const tn_contact_point *point = &pair->found.points.items[i];
        const double moved =
            tn_norm(tn_sub(point->pos, before->pos)) + tn_norm(tn_sub(point->normal, before->normal));
        if (moved > least || point->source.pairing != before->source.pairing ||
            point->source.share_rule != before->source.share_rule)
            continue;
        least = moved;
        loss = tn_dot(weights->pos, point->pos) + tn_dot(weights->normal, point->normal) +
               tn_dot(weights->tangent, point->tangent) + weights->distance * point->distance +
               weights->share * point->share;
    }
    memcpy(pair->poses, poses, sizeof poses);
    memcpy(pair->model->geoms, geoms, sizeof geoms);
    return loss;
}

static double slope_by_adjoint(geom_pair *pair, const change *by, int index,
                               const tn_contact_point *weights) {
    const tn_bar one = {1};
    const tn_contact_point_bar point_bar = {
        tn_bar_along(one, weights->pos), tn_bar_along(one, weights->normal),
        tn_bar_along(one, weights->tangent), weights->distance * one, weights->share * one};
    tn_manifold_bar bar;
    tn_manifold_bar_open(&bar, pair->found.manifolds.items, pair->found.points.items,
                         pair->found.sources.items);
    *tn_point_bar(&bar, index) = point_bar;
    const int *geoms = bar.manifold->geom;
    tn_manifold_vjp(&bar, pair->model, (tn_pose[]){pair->poses[geoms[0]], pair->poses[geoms[1]]});
    tn_bar slope = {0};
    for (int side = 0; side < 2; side++)
        slope += tn_bar_dot(by->shift[geoms[side]], bar.poses_bar[side].pos) +
                 tn_bar_dot(by->turn[geoms[side]], bar.poses_bar[side].turn) +
                 tn_bar_dot(by->growth[geoms[side]], tn_bar_load(bar.sizes_bar[side]));
    return TN_LANE(slope, 0);
}

/* Nearly parallel edges bend sharply and round badly, so the best step differs from pose to pose. */
static double error_of_adjoint(geom_pair *pair, gsl_rng *rng, int index) {
    const tn_contact_point point = pair->found.points.items[index];
    change by;
    for (int g = 0; g < 2; g++) {
        by.shift[g] = random_vec3(rng, 0.05);
        by.turn[g] = random_vec3(rng, 1);
        by.growth[g] = random_vec3(rng, 0.05);
    }
    if (point.source.pairing == TN_PARALLEL_SHAFTS) by.turn[1] = by.turn[0];
    tn_contact_point weights = {.distance = 20, .share = 1};
    weights.pos = random_vec3(rng, 20);
    weights.normal = random_vec3(rng, 1);
    weights.tangent = random_vec3(rng, 1);
    const double slope = slope_by_adjoint(pair, &by, index, &weights);
    double error = INFINITY;
    for (int digits = 5; digits <= 10; digits++) {
        const double step = pow(10, -digits);
        const double rise =
            loss_after(pair, &by, step, &point, &weights) - loss_after(pair, &by, -step, &point, &weights);
        error = fmin(error, fabs(rise / (2 * step) - slope) / (1 + fabs(slope)));
    }
    return error;
}

/* Shares that depend on other points are rare, so they are never passed over. */
static int point_to_check(const geom_pair *pair, gsl_rng *rng) {
    const tn_contact_point *points = pair->found.points.items;
    for (int i = pair->found.points.count - 1; i >= 0; i--)
        if (points[i].source.share_rule == TN_SHARE_CAPPED ||
            (points[i].source.share_rule == TN_SHARE_DEEPEST && points[i].share < 1))
            return i;
    return (int)gsl_rng_uniform_int(rng, (unsigned long)pair->found.points.count);
}

Test(collision_adjoint, every_pairing_form_and_share_matches_differences) {
    int pairings[TN_CLIP_NODE + 1] = {0}, forms[TN_SKIN + 1] = {0}, fading[TN_SHARE_LEAST + 1] = {0};
    int checked = 0, flagged = 0;
    double worst = 0;
    gsl_rng *rng = seeded_rng(0);
    for (int variant = 0; variant < 2 * ALL_PAIR_KINDS; variant++) {
        geom_pair pair = pair_open(variant / 2, (tn_law)(variant % 2));
        for (int pose = 0; pose < (variant < 2 * PAIR_KINDS ? 1000 : 150); pose++) {
            pair_shuffle(&pair, rng, gsl_ran_flat(rng, pose % 4 ? -5e-3 : -0.06, 5e-3));
            const int count = pair_collide(&pair, MARGIN);
            if (count == 0) continue;
            flagged += pair.found.manifolds.items[0].on_kink;
            if (pair.found.manifolds.items[0].on_kink) continue;
            const int index = point_to_check(&pair, rng);
            const tn_contact_point point = pair.found.points.items[index];
            checked++;
            pairings[point.source.pairing]++;
            for (int side = 0; side < 2; side++) forms[point.source.feature[side].form]++;
            fading[point.source.share_rule] += point.share != 1;
            const double error = error_of_adjoint(&pair, rng, index);
            if (!(error <= 1e-5))
                cr_expect_fail("variant %d, pose %d, pairing %d: off by %g", variant, pose,
                               point.source.pairing, error);
            worst = fmax(worst, error);
        }
        pair_close(&pair);
    }
    cr_log_info("%d points, off by %.2g at most; %d more poses are kinks", checked, worst, flagged);
    cr_assert_lt(flagged, checked / 20);
    for (int pairing = 0; pairing <= TN_LINE_LINE; pairing++) cr_assert_geq(pairings[pairing], 100);
    cr_assert(pairings[TN_CURVED] >= 100 && pairings[TN_CLIP_NODE] >= 100);
    for (int pairing = TN_CLIPPED_BOX; pairing <= TN_AXIS_SPHERE; pairing++)
        cr_assert_geq(pairings[pairing], 1);
    for (int form = 0; form <= TN_SKIN; form++) cr_assert_geq(forms[form], 50);
    for (int rule = TN_SHARE_OWN; rule <= TN_SHARE_DEEPEST; rule++) cr_assert_geq(fading[rule], 10);
    gsl_rng_free(rng);
}

/* Their point leaps to an end at the least tilt, but is smooth while they stay parallel. */
Test(collision_adjoint, parallel_shafts_match_differences) {
    gsl_rng *rng = seeded_rng(0);
    for (int kind = PAIR_KINDS, shapes[2]; kind < ALL_PAIR_KINDS; kind++) {
        pair_kind_shapes(kind, shapes);
        if (shapes[1] != SHAPE_CYLINDER || (shapes[0] != SHAPE_CAPSULE && shapes[0] != SHAPE_CYLINDER))
            continue;
        geom_pair pair = pair_open(kind, TN_LAW_MUJOCO);
        pair_resize(&pair, 0, (tn_vec3){0.05, 0.08, 0});
        pair_place(&pair, (tn_vec3){0.09, 0.03, 0.04}, (tn_quat){0, {0.6, 0.8, 0}});
        cr_assert(pair_collide(&pair, MARGIN) == 1 && pair.found.manifolds.items->on_kink);
        assert_near(pair.found.points.items->pos.z, 0.04 * 0.08 / 0.13, 1e-15);
        assert_near(error_of_adjoint(&pair, rng, 0), 0, 1e-7);
        pair_close(&pair);
    }
    gsl_rng_free(rng);
}
