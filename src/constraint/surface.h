/* How the surfaces of two geoms combine into one contact's parameters. */
#ifndef TN_CONSTRAINT_SURFACE_H
#define TN_CONSTRAINT_SURFACE_H

#include "collision/collision.h"
#include "model/law.h"

enum { TN_FRICTION_AXES = 5 }; /* Two of sliding, one of torsion, two of rolling. */

typedef struct {
    int condim;
    tn_real friction[TN_FRICTION_AXES]; /* Positive, so that every friction row has a direction. */
    tn_softness softness;
    tn_real margin;
    tn_real stiffness, dissipation, restitution;
    const tn_geom_pair *pair; /* NULL unless an explicit pair gave the values above the stiffness. */
} tn_interface;

void tn_interface_find(tn_interface *interface, const tn_model *model, const tn_manifold *manifold);
/* The values that two surfaces give their contact. Its margin, gap, solmix and priority mean nothing. */
tn_surface tn_mixed_surface(const tn_model *model, const tn_surface *a, const tn_surface *b);
/* Whether two such mixes are equal. */
bool tn_same_contact(const tn_surface *a, const tn_surface *b);

static inline tn_real tn_contact_margin(const tn_model *model, const tn_manifold *manifold) {
    if (model->enabled.override) return model->override.margin;
    if (manifold->pair >= 0) return model->pairs[manifold->pair].margin;
    return model->geoms[manifold->geom[0]].surface.margin + model->geoms[manifold->geom[1]].surface.margin;
}

/* Where an elliptic cone's friction rows have a solref of their own. */
static inline tn_mask tn_has_friction_solref(const tn_interface *interface) {
    const tn_geom_pair *pair = interface->pair;
    return pair ? (pair->friction_solref[0] != 0) | (pair->friction_solref[1] != 0) : tn_mask_if(false);
}
/* Of an explicit pair's friction rows. */
static inline tn_softness tn_friction_softness(const tn_interface *interface) {
    tn_softness softness = interface->softness;
    for (int k = 0; k < 2; k++)
        softness.solref[k] = tn_select(tn_has_friction_solref(interface), interface->pair->friction_solref[k],
                                       softness.solref[k]);
    return softness;
}

/* Which of a surface's three coefficients governs an axis. */
static inline int tn_friction_kind(int axis) {
    return axis < 2 ? 0 : axis == 2 ? 1 : 2;
}
/* The least condim at which a contact uses one of them. */
static inline int tn_condim_for(int kind) {
    return kind == 0 ? 3 : kind == 1 ? 4 : 6;
}
/* The surface that supplies every parameter, or NULL at equal priority. */
static inline const tn_surface *tn_leading_surface(const tn_surface *a, const tn_surface *b) {
    return a->priority == b->priority ? NULL : a->priority > b->priority ? a : b;
}
static inline tn_real tn_mixed_friction(const tn_model *model, tn_real a, tn_real b) {
    if (model->friction_mix == TN_MIX_LARGER) return tn_max(a, b);
    return model->friction_mix == TN_MIX_SMALLER ? tn_min(a, b) : tn_sqrt(a * b);
}
/* Springs given as stiffness and damping are not averaged: the stiffer values win. */
static inline tn_mask tn_solrefs_average(const tn_softness *a, const tn_softness *b) {
    return (a->solref[0] > 0) & (b->solref[0] > 0);
}

#endif
