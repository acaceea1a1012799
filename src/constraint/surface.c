#include "constraint/surface.h"

#include "constraint/series.h"
#include "constraint/softness.h"

TN_KERNEL tn_softness average(const tn_softness *a, const tn_softness *b) {
    tn_softness mixed;
    for (int k = 0; k < 2; k++)
        mixed.solref[k] = tn_select(tn_solrefs_average(a, b), (a->solref[k] + b->solref[k]) / 2,
                                    tn_min(a->solref[k], b->solref[k]));
    for (int k = 0; k < 5; k++) mixed.solimp[k] = (a->solimp[k] + b->solimp[k]) / 2;
    return mixed;
}

TN_KERNEL tn_surface blend(const tn_model *model, const tn_surface *a, const tn_surface *b) {
    tn_surface mixed = {.condim = a->condim > b->condim ? a->condim : b->condim};
    for (int k = 0; k < 3; k++) mixed.friction[k] = tn_mixed_friction(model, a->friction[k], b->friction[k]);
    mixed.softness = model->softness_mix == TN_MIX_SERIES ? tn_softness_in_series(&a->softness, &b->softness)
                                                          : average(&a->softness, &b->softness);
    /* Springs in series: each geom takes a part of the penetration that goes with the other's stiffness. */
    const tn_real part_of_a = b->stiffness / (a->stiffness + b->stiffness);
    mixed.stiffness = part_of_a * a->stiffness;
    mixed.dissipation = part_of_a * a->dissipation + (1 - part_of_a) * b->dissipation;
    mixed.restitution = tn_max(a->restitution, b->restitution);
    return mixed;
}

TN_KERNEL tn_surface mix(const tn_model *model, const tn_surface *a, const tn_surface *b) {
    const tn_surface *leader = tn_leading_surface(a, b);
    return leader ? *leader : blend(model, a, b);
}

tn_surface tn_mixed_surface(const tn_model *model, const tn_surface *a, const tn_surface *b) {
    return mix(model, a, b);
}

bool tn_same_contact(const tn_surface *a, const tn_surface *b) {
    tn_mask same = (a->stiffness == b->stiffness) & (a->dissipation == b->dissipation) &
                   (a->restitution == b->restitution);
    for (int k = 0; k < 3; k++) same &= a->friction[k] == b->friction[k];
    for (int k = 0; k < 2; k++) same &= a->softness.solref[k] == b->softness.solref[k];
    for (int k = 0; k < 5; k++) same &= a->softness.solimp[k] == b->softness.solimp[k];
    return a->condim == b->condim && tn_all(same);
}

void tn_interface_find(tn_interface *interface, const tn_model *model, const tn_manifold *manifold) {
    const tn_surface *a = &model->geoms[manifold->geom[0]].surface,
                     *b = &model->geoms[manifold->geom[1]].surface;
    const tn_surface mixed = mix(model, a, b);
    interface->margin = tn_contact_margin(model, manifold);
    const tn_geom_pair *pair = interface->pair = manifold->pair < 0 ? NULL : &model->pairs[manifold->pair];
    interface->condim = pair ? pair->condim : mixed.condim;
    interface->softness = pair ? pair->softness : mixed.softness;
    interface->stiffness = mixed.stiffness;
    interface->dissipation = mixed.dissipation;
    interface->restitution = mixed.restitution;
    const double least = tn_law_of(model)->least_friction;
    for (int axis = 0; axis < TN_FRICTION_AXES; axis++)
        interface->friction[axis] =
            tn_max(least, pair ? pair->friction[axis] : mixed.friction[tn_friction_kind(axis)]);
    if (!model->enabled.override) return;
    interface->pair = NULL;
    interface->softness = model->override.softness;
    for (int axis = 0; axis < TN_FRICTION_AXES; axis++)
        interface->friction[axis] = tn_max(least, model->override.friction[axis]);
}
