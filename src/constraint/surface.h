/* How the surfaces of two geoms combine into one contact's parameters. */
#ifndef TN_CONSTRAINT_SURFACE_H
#define TN_CONSTRAINT_SURFACE_H

#include "model/model.h"

enum { TN_FRICTION_AXES = 5 }; /* Two of sliding, one of torsion, two of rolling. */

typedef struct {
    int condim;
    double friction[TN_FRICTION_AXES]; /* Positive, so that every friction row has a direction. */
    tn_softness softness;
    double margin;
    double stiffness, dissipation;
} tn_interface;

tn_interface tn_interface_of(const tn_surface *a, const tn_surface *b, tn_law law);

/* Which of a surface's three coefficients governs an axis. */
static inline int tn_friction_kind(int axis) {
    return axis < 2 ? 0 : axis == 2 ? 1 : 2;
}
/* The surface that supplies every parameter, or NULL at equal priority. */
static inline const tn_surface *tn_leading_surface(const tn_surface *a, const tn_surface *b) {
    return a->priority == b->priority ? NULL : a->priority > b->priority ? a : b;
}
/* The weight of a's solref and solimp at equal priority. */
double tn_surface_weight(const tn_surface *a, const tn_surface *b);
/* Springs given as stiffness and damping are not averaged: the stiffer values win. */
static inline bool tn_solrefs_average(const tn_surface *a, const tn_surface *b) {
    return a->softness.solref[0] > 0 && b->softness.solref[0] > 0;
}

#endif
