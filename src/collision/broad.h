/* The broad phase: which geoms are near enough to each other, and allowed, to collide. */
#ifndef TN_COLLISION_BROAD_H
#define TN_COLLISION_BROAD_H

#include "base/arena.h"
#include "base/list.h"
#include "model/model.h"

/* The first geom is the one of the earlier type, or else the earlier in the model. */
typedef struct {
    int first, second;
    double margin; /* The sum of the two geoms'. */
} tn_candidate;

typedef TN_LIST(tn_candidate) tn_candidates;

/* MuJoCo finds contacts this far from a geom. Those in its gap, beyond the margin, carry no force. */
static inline tn_real tn_detection_margin(const tn_model *model, const tn_geom *geom) {
    return (model->enabled.override ? model->override.margin / 2 : geom->surface.margin) + geom->surface.gap;
}
static inline tn_real tn_pair_detection_margin(const tn_model *model, const tn_geom_pair *pair) {
    return (model->enabled.override ? model->override.margin : pair->margin) + pair->gap;
}

/* For each of `lanes`, list the pairs that may touch, in rising order, leaving out the explicit pairs. The
 * lists of the other lanes are emptied. False if memory runs out, or past TN_MAX_CONTACTS. */
bool tn_find_candidates(tn_candidates *const candidates[TN_WIDTH], tn_lane_set lanes, const tn_model *model,
                        const tn_pose *geom_poses, const tn_real *margins, tn_arena *scratch);

/* The candidates and the model's explicit pairs, as one list. */
static inline int tn_pair_count(const tn_model *model, const tn_candidates *candidates) {
    return candidates->count + model->pair_count;
}
static inline int tn_paired_geom(const tn_model *model, const tn_candidates *candidates, int index,
                                 int side) {
    if (index >= candidates->count) return model->pairs[index - candidates->count].geoms[side];
    return side ? candidates->items[index].second : candidates->items[index].first;
}

#endif
