/* What a fluid sees of a geom with fluidshape="ellipsoid". Its forces are in dynamics/fluid_ellipsoid.h. */
#ifndef TN_MODEL_FLUID_SHAPE_H
#define TN_MODEL_FLUID_SHAPE_H

#include "base/arena.h"
#include "model/model.h"

/* The order of MJCF's fluidcoef. */
enum { TN_BLUNT_DRAG, TN_SLENDER_DRAG, TN_ANGULAR_DRAG, TN_KUTTA_LIFT, TN_MAGNUS_LIFT };

/* List them in a loose model, and mark their bodies. Sets arena->failed if memory runs out. */
void tn_fluid_shapes_list(tn_model *model, tn_arena *arena);
void tn_derive_fluid_shape(const tn_model *model, tn_fluid_shape *shape);

/* The ellipsoid that stands for a geom. */
typedef struct {
    int sizes[3]; /* Which of the geom's sizes each radius is. A capsule's last also has the first. */
    double radii[3], volume;
    int middle, longest;       /* Of equal radii, the first counts as the longer. */
    int swept[3];              /* For each axis, the longer of the other two. */
    double moments[3];         /* Of the solid that a turn about each axis sweeps. */
    double kappas[3];          /* Tuckerman's integrals, from which the added inertia follows. */
    double kappa_slopes[3][3]; /* d kappa / d log radius */
} tn_fluid_outline;

tn_fluid_outline tn_fluid_outline_of(const tn_geom *geom);

/* The added moment of inertia about an axis is volume / 5 times spread^2 gap / divisor. It is 0 where the
 * divisor is smaller than this, as it is about an axis of symmetry. */
#define TN_LEAST_ADDED_DIVISOR 1e-14

typedef struct {
    double spread, sum; /* Of the squares of the other two radii. */
    double gap;         /* Between their kappas. */
    double divisor;
} tn_added_moment;

static inline tn_added_moment tn_added_moment_of(const tn_fluid_outline *outline, int axis) {
    const int j = (axis + 1) % 3, k = (axis + 2) % 3;
    const double a = outline->radii[j] * outline->radii[j], b = outline->radii[k] * outline->radii[k],
                 gap = outline->kappas[k] - outline->kappas[j];
    return (tn_added_moment){a - b, a + b, gap, 2 * (a - b) - (a + b) * gap};
}

/* An axis's resistance to spin, per unit of density. */
static inline double tn_spin_drag(const tn_geom *geom, const tn_fluid_outline *outline, int axis) {
    const double own = outline->moments[axis];
    return geom->fluid[TN_ANGULAR_DRAG] * own +
           geom->fluid[TN_SLENDER_DRAG] * (outline->moments[outline->middle] - own);
}

#endif
