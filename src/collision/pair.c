#include "collision/pair.h"

#include <string.h>

#include "collision/share.h"
#include "collision/tangent.h"

static const double LEAST_SHARE = 1e-6;

/* With core points a, b and radii r0, r1:
 *   distance = n . (b - a) - r0 - r1,   pos = (a + b) / 2 + n (r0 - r1) / 2 */
void tn_pair_add(tn_pair *pair, const tn_point_source *source) {
    tn_witness witness;
    tn_witness_find(&witness, pair->shape, source, pair->unit_view);
    const double share = tn_share(pair->shape, source, &witness);
    if (!(share > LEAST_SHARE) || pair->count == TN_MAX_CANDIDATES) return;

    const tn_vec3 a = witness.point[0], b = witness.point[1];
    const double r0 = pair->shape[0].radius, r1 = pair->shape[1].radius;
    tn_contact_point *point = &pair->points[pair->count++];
    point->pos = tn_scale(0.5, tn_add_scaled(tn_add(a, b), r0 - r1, witness.normal));
    point->normal = witness.normal;
    point->distance = tn_dot(witness.normal, tn_sub(b, a)) - r0 - r1;
    point->share = share;
    point->source = *source;
    point->source.on_kink |= witness.length < TN_KINK_WIDTH || share < 2 * LEAST_SHARE;
}

static void drop_farthest(tn_pair *pair) {
    tn_contact_point *points = pair->points;
    int farthest = 0;
    for (int i = 1; i < pair->count; i++)
        if (points[i].distance > points[farthest].distance) farthest = i;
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
