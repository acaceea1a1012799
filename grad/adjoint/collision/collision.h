/* The adjoint of contact points, with the features that gave them held fixed. Like the narrow phase,
 * it takes one lane at a time. */
#ifndef TN_ADJOINT_COLLISION_COLLISION_H
#define TN_ADJOINT_COLLISION_COLLISION_H

#include "adjoint/model/model.h"
#include "collision/collision.h"

typedef struct {
    tn_plain_vec3_bar pos, normal, tangent;
    tn_plain_bar distance, share;
} tn_contact_point_bar;

typedef struct {
    tn_plain_vec3_bar pivot, shift, turn;
} tn_travel_bar;

/* A manifold, with the adjoints of what it gives. */
typedef struct {
    const tn_manifold *manifold;
    const tn_contact_point *points; /* The manifold's. */
    const tn_timed_source *sources; /* The contact set's. */
    uint64_t reached;               /* Bit i: points_bar[i] is set. The others stand for zero. */
    tn_contact_point_bar points_bar[TN_MAX_MANIFOLD_POINTS];
    /* Only if it was swept: */
    tn_plain_vec3_bar lever_bar;
    tn_travel travel[2];
    /* Only on a height field: where the adjoints of its numbers go, and that of the margin, as a result. */
    tn_terrain_bar terrain;
    tn_plain_bar margin_bar;
    /* Results, for each of the two geoms: */
    tn_travel_bar travel_bar[2];
    tn_plain_pose_bar poses_bar[2];
    tn_plain_bar sizes_bar[2][3];
} tn_manifold_bar;

/* Start from zero. A swept manifold's travel is left to the caller. */
static inline void tn_manifold_bar_open(tn_manifold_bar *bar, const tn_manifold *manifold,
                                        const tn_contact_point *points, const tn_timed_source *sources) {
    bar->manifold = manifold;
    bar->points = points;
    bar->sources = sources;
    bar->reached = 0;
    bar->terrain.size = NULL;
    bar->lever_bar = (tn_plain_vec3_bar){0};
}

static inline bool tn_point_is_reached(const tn_manifold_bar *bar, int index) {
    return bar->reached >> index & 1;
}
/* The adjoint of one of its points, to add to. */
static inline tn_contact_point_bar *tn_point_bar(tn_manifold_bar *bar, int index) {
    if (!tn_point_is_reached(bar, index)) bar->points_bar[index] = (tn_contact_point_bar){0};
    bar->reached |= (uint64_t)1 << index;
    return &bar->points_bar[index];
}

/* Set the results from the points' adjoints, and use those up. `poses` are those of the two geoms. */
void tn_manifold_vjp(tn_manifold_bar *bar, const tn_plain_model *model, const tn_plain_pose poses[2]);

/* Only the points of a height field move with the margin. */
static inline void tn_terrain_margin_vjp(const tn_model_bar *model_bar, const tn_manifold_bar *bar,
                                         int lane) {
    const tn_model *model = model_bar->model;
    const tn_manifold *manifold = bar->manifold;
    const tn_real *given = model->enabled.override ? &model->override.margin
                           : manifold->pair >= 0   ? &model->pairs[manifold->pair].margin
                                                   : NULL;
    for (int side = 0; side < (given ? 1 : 2); side++)
        TN_BAR_LANE(
            *tn_field_bar(model_bar, given ? given : &model->geoms[manifold->geom[side]].surface.margin),
            lane) += bar->margin_bar;
}

/* As tn_manifold_vjp, and add what concerns the model's numbers to one lane of their adjoints. */
static inline void tn_manifold_model_vjp(tn_manifold_bar *bar, const tn_model_bar *model_bar,
                                         const tn_plain_pose poses[2], int lane) {
    const tn_geom *geoms = model_bar->model->geoms, *first = &geoms[bar->manifold->geom[0]];
    if (first->type == TN_HEIGHT_FIELD)
        bar->terrain = tn_terrain_bar_of(model_bar, first->height_field, lane);
    tn_manifold_vjp(bar, tn_model_in_lane(model_bar->model, lane), poses);
    if (first->type == TN_HEIGHT_FIELD) tn_terrain_margin_vjp(model_bar, bar, lane);
    for (int side = 0; side < 2; side++) {
        tn_bar *size_bar = tn_field_bar(model_bar, geoms[bar->manifold->geom[side]].size);
        for (int k = 0; k < 3; k++) TN_BAR_LANE(size_bar[k], lane) += bar->sizes_bar[side][k];
    }
}

#endif
