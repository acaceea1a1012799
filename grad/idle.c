#include "idle.h"

#include "base/error.h"

static void note_side(tn_geom_history *history, const tn_model *model, const tn_patch *patch, int side) {
    const tn_manifold *manifold = patch->manifold;
    const int geom = manifold->geom[side], partner = manifold->geom[1 - side];
    const tn_surface *own = &model->geoms[geom].surface, *other = &model->geoms[partner].surface,
                     *leader = tn_leading_surface(own, other);
    history[geom].partner = partner + 1;
    if (patch->interface.condim > history[geom].condim) history[geom].condim = patch->interface.condim;
    history[geom].had_say |= leader != other;
    history[geom].gave_restitution |= leader ? leader == own : own->restitution >= other->restitution;
    if (manifold->pair >= 0) return;
    history[geom].unpaired_partner = partner + 1;
    for (int k = 0; k < 3; k++)
        history[geom].gave_friction[k] |= leader ? leader == own : own->friction[k] >= other->friction[k];
}

void tn_history_add(tn_geom_history *history, const tn_step_data *step) {
    if (step->next) tn_history_add(history, step->next);
    for (int i = 0; i < step->contacts.touch_count; i++) {
        const tn_touch *touch = &step->contacts.touches[i];
        if (tn_touch_regime(touch, &step->problem, &step->solution) == TN_OPEN) continue;
        for (int side = 0; side < 2; side++) note_side(history, step->model, touch->patch, side);
    }
}

static bool lies_in(const double *value, const void *object, size_t size) {
    return (const char *)value >= (const char *)object && (const char *)value < (const char *)object + size;
}

static bool explain_surface(const tn_model *model, const tn_geom_history *history, int geom,
                            const double *value, tn_error *cause) {
    const tn_surface *surface = &model->geoms[geom].surface;
    const char *name = tn_model_name(model, TN_GEOM, geom),
               *partner = tn_model_name(model, TN_GEOM, history->partner - 1),
               *unpaired_partner = tn_model_name(model, TN_GEOM, history->unpaired_partner - 1);
    const bool is_friction = lies_in(value, surface->friction, sizeof surface->friction);
    const bool of_coulomb = value == &surface->stiffness || value == &surface->dissipation ||
                            value == &surface->restitution,
               of_mujoco = lies_in(value, &surface->softness, sizeof surface->softness) ||
                           value == &surface->solmix || value == &surface->margin;
    if (model->law == TN_LAW_MUJOCO ? of_coulomb : of_mujoco)
        tn_error_write(cause, "only the %s law uses it", of_coulomb ? "coulomb" : "mujoco");
    else if (!partner)
        tn_error_write(cause, "geom '%s' touches nothing", name);
    else if (!of_coulomb && !unpaired_partner)
        tn_error_write(cause, "an explicit pair governs the contact with geom '%s'", partner);
    else if (!history->had_say && value != &surface->margin)
        tn_error_write(cause, "geom '%s' has the higher priority, so its values govern the contact", partner);
    else if (is_friction && history->condim <= (int[]){1, 3, 4}[value - surface->friction])
        tn_error_write(cause, "the contacts of geom '%s' have condim %d, which leaves this friction out",
                       name, history->condim);
    else if ((is_friction && !history->gave_friction[value - surface->friction]) ||
             (value == &surface->restitution && !history->gave_restitution))
        tn_error_write(cause, "geom '%s' has the larger value, which governs the contact at equal priority",
                       is_friction ? unpaired_partner : partner);
    else
        return false;
    return true;
}

bool tn_is_surface_parameter(const tn_model *model, int parameter) {
    const int element = model->parameters[parameter].element;
    const double *value = (const double *)model + model->parameters[parameter].slot;
    return element < model->geom_count && lies_in(value, &model->geoms[element].surface, sizeof(tn_surface));
}

bool tn_explain_idle(const tn_model *model, const tn_geom_history *history, int parameter, tn_error *cause) {
    const int element = model->parameters[parameter].element;
    const double *value = (const double *)model + model->parameters[parameter].slot;
    if (tn_is_surface_parameter(model, parameter))
        return explain_surface(model, &history[element], element, value, cause);
    if (element >= model->body_count || value != &model->bodies[element].mass) return false;
    tn_error_write(cause, "%s",
                   model->bodies[element].tree >= 0
                       ? "mass cancels out where the forces, like gravity, grow in proportion to it"
                       : "the body is fixed to the world");
    return true;
}
