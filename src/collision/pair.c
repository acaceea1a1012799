#include "collision/pair.h"

#include <string.h>

#include "collision/share.h"
#include "collision/tangent.h"

static const double LEAST_SHARE = 1e-6;
/* The mujoco law has no shares, so a point that came and went would shake a body at rest. Where two others
 * already touch, the deepest point must beat them by this many metres. */
static const double LEAST_RESTING_EXCESS = 5e-5;

/* With core points a, b and radii r0, r1:
 *   pos = (a + b) / 2 + n (r0 - r1) / 2 */
void tn_pair_add(tn_pair *pair, const tn_point_source *source) {
    tn_witness witness;
    tn_witness_find(&witness, pair->shape, source, pair->unit_view);
    const double share =
        tn_share(pair->shape, source, &witness) * tn_presence(pair->shape, source, witness.normal);
    if (!(share > LEAST_SHARE) || pair->count == TN_MAX_CANDIDATES) return;

    const tn_vec3 a = witness.point[0], b = witness.point[1];
    const double r0 = witness.radius[0], r1 = witness.radius[1];
    tn_contact_point *point = &pair->points[pair->count++];
    point->pos = tn_scale(0.5, tn_add_scaled(tn_add(a, b), r0 - r1, witness.normal));
    point->normal = witness.normal;
    point->distance = tn_witness_distance(&witness);
    point->share = share;
    point->source = *source;
    point->source.on_kink |= witness.length < TN_KINK_WIDTH || share < 2 * LEAST_SHARE;
}

void tn_pair_add_deepest(tn_pair *pair, const tn_point_source *source) {
    const int others = pair->count < TN_MAX_CANDIDATES ? pair->count : TN_MAX_CANDIDATES - 1;
    pair->count = others;
    tn_pair_add(pair, source);
    if (others == 0 || pair->count == others) return;
    tn_contact_point *deepest = &pair->points[others];
    const tn_contact_point *rival = pair->points;
    int touching = 0;
    for (const tn_contact_point *point = pair->points; point < deepest; point++) {
        if (point->distance < rival->distance) rival = point;
        touching += point->distance < 0;
    }
    const double excess = rival->distance - deepest->distance;
    if (pair->law == TN_LAW_MUJOCO) {
        pair->count -= !tn_passes(pair, excess - (touching > 1 ? LEAST_RESTING_EXCESS : TN_LEAST_EXCESS));
        return;
    }
    deepest->share = tn_excess_share(excess, tn_presence(pair->shape, &rival->source, rival->normal));
    deepest->source.share_rule = TN_SHARE_EXCESS;
    deepest->source.on_kink |= deepest->share < 2 * LEAST_SHARE;
    pair->contest = (tn_contest){*source, rival->source};
    pair->has_contest = true;
    pair->count -= !(deepest->share > LEAST_SHARE);
}

void tn_pair_drop_nearer(tn_pair *pair, double distance) {
    int kept = 0;
    for (int i = 0; i < pair->count; i++)
        if (tn_passes(pair, pair->points[i].distance - (distance - tn_allowance(distance))))
            pair->points[kept++] = pair->points[i];
    pair->count = kept;
}

static void drop_farthest(tn_pair *pair) {
    tn_contact_point *points = pair->points;
    int farthest = 0;
    for (int i = 1; i < pair->count; i++)
        if (points[i].distance > points[farthest].distance) farthest = i;
    for (int i = 0; i < pair->count; i++)
        pair->on_kink |= i != farthest && tn_is_marginal(points[i].distance - points[farthest].distance);
    pair->count--;
    memmove(points + farthest, points + farthest + 1, (size_t)(pair->count - farthest) * sizeof *points);
}

void tn_pair_finish(tn_pair *pair) {
    int kept = 0;
    for (int i = 0; i < pair->count; i++) {
        if (!(pair->points[i].distance <= pair->reach)) continue;
        if (kept != i) pair->points[kept] = pair->points[i];
        kept++;
    }
    pair->count = kept;
    while (pair->count > TN_MAX_MANIFOLD_POINTS) drop_farthest(pair);
    for (int i = 0; i < pair->count; i++) {
        tn_tangent_choose(&pair->points[i], pair->shape[1].pose);
        pair->on_kink |= pair->points[i].source.on_kink;
    }
}
