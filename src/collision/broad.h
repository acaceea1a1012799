/* The broad phase: which geoms are near enough to each other, and allowed, to collide. */
#ifndef TN_COLLISION_BROAD_H
#define TN_COLLISION_BROAD_H

#include "base/arena.h"
#include "model/model.h"

typedef struct tn_bounds tn_bounds;
typedef struct tn_bounds_node tn_bounds_node;

typedef struct {
    const tn_model *model;
    const tn_pose *poses;
    const double *reach;
    int *solids; /* The geoms, other than planes, that have a contype or a conaffinity. */
    int solid_count;
    tn_bounds *bounds;     /* [geom_count] Of the solids. */
    tn_bounds_node *nodes; /* A tree over the solids; small scenes have none. */
    int node_count;
    int *partners; /* [geom_count] The answer to the latest query. */
} tn_broad_phase;

/* Its arrays come from scratch. False if memory runs out. */
bool tn_broad_phase_build(tn_broad_phase *broad, const tn_model *model, const tn_pose *geom_poses,
                          const double *reach, tn_arena *scratch);
/* List, in rising order, the geoms that may form a pair whose first geom is `first`, leaving out the
 * explicit pairs. Returns how many. */
int tn_broad_phase_query(const tn_broad_phase *broad, int first);

#endif
