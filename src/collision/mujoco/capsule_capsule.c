/* Two capsules: their nearest points, or the two ends of their overlap if they are parallel. */
#include "collision/distance/capsules.h"

/* MuJoCo calls two axes parallel below this sine. */
static const double PARALLEL_SINE = 1e-4;

/* The second capsule's end that lies one way along the first, or the first's own end if that comes sooner. */
static void add_overlap_end(tn_pair *pair, int second_end) {
    tn_nearest nearest = tn_nearest_on_segment(pair, 1, tn_axis_point(second_end));
    const bool on_kink = nearest.source.on_kink;
    if (nearest.outside > 0) nearest = tn_nearest_on_segment(pair, 0, nearest.source.feature[0]);
    nearest.source.on_kink |= on_kink;
    tn_pair_add(pair, &nearest.source);
}

void tn_search_capsule_capsule(tn_pair *pair) {
    if (tn_capsules_are_beyond_margin(pair)) return;
    const tn_vec3 first = pair->shape[0].pose->rot.axis[2], second = pair->shape[1].pose->rot.axis[2],
                  across = tn_cross(first, second);
    const double sine = tn_norm(across);
    if (tn_passes(pair, PARALLEL_SINE - sine)) {
        for (int way = -1; way <= 1; way += 2) add_overlap_end(pair, way * tn_sign_of(tn_dot(first, second)));
        return;
    }
    const tn_point_source nearest = tn_nearest_of_skew_capsules(pair, across, sine);
    tn_pair_add(pair, &nearest);
}
