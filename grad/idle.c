#include "idle.h"

#include "base/error.h"

static void note_side(tn_geom_history *history, const tn_model *model, int geom, int partner) {
    const tn_surface *own = &model->geoms[geom].surface, *other = &model->geoms[partner].surface,
                     *leader = tn_leading_surface(own, other);
    history[geom].partner = partner + 1;
    history[geom].had_say |= leader != other;
    history[geom].gave_friction |= leader ? leader == own : own->friction[0] >= other->friction[0];
    history[geom].gave_restitution |= leader ? leader == own : own->restitution >= other->restitution;
}

void tn_history_add(tn_geom_history *history, const tn_step_data *step) {
    for (int i = 0; i < step->contacts.touch_count; i++) {
        const tn_touch *touch = &step->contacts.touches[i];
        if (tn_touch_regime(touch, &step->problem, &step->solution) == TN_OPEN) continue;
        const int *geoms = touch->patch->manifold->geom;
        note_side(history, step->model, geoms[0], geoms[1]);
        note_side(history, step->model, geoms[1], geoms[0]);
    }
}

static bool lies_in(const double *value, const void *object, size_t size) {
    return (const char *)value >= (const char *)object && (const char *)value < (const char *)object + size;
}

static bool explain_surface(const tn_model *model, const tn_geom_history *history, int geom,
                            const double *value, tn_error *cause) {
    const tn_surface *surface = &model->geoms[geom].surface;
    const char *name = tn_model_name(model, TN_GEOM, geom),
               *partner = tn_model_name(model, TN_GEOM, history->partner - 1);
    const bool of_coulomb = value == &surface->stiffness || value == &surface->dissipation ||
                            value == &surface->restitution,
               of_mujoco = lies_in(value, &surface->softness, sizeof surface->softness) ||
                           value == &surface->solmix || value == &surface->margin;
    if (model->law == TN_LAW_MUJOCO ? of_coulomb : of_mujoco)
        tn_error_write(cause, "only the %s law uses it", of_coulomb ? "coulomb" : "mujoco");
    else if (!partner)
        tn_error_write(cause, "geom '%s' touches nothing", name);
    else if (!history->had_say)
        tn_error_write(cause, "geom '%s' has the higher priority, so its values govern the contact", partner);
    else if ((value == surface->friction && !history->gave_friction) ||
             (value == &surface->restitution && !history->gave_restitution))
        tn_error_write(cause, "geom '%s' has the larger value, which governs the contact at equal priority",
                       partner);
    else
        return false;
    return true;
}

bool tn_explain_idle(const tn_model *model, const tn_geom_history *history, int parameter, tn_error *cause) {
    const int element = model->parameters[parameter].element;
    const double *value = (const double *)model + model->parameters[parameter].slot;
    if (element < model->geom_count && lies_in(value, &model->geoms[element].surface, sizeof(tn_surface)))
        return explain_surface(model, &history[element], element, value, cause);
    if (element >= model->body_count || value != &model->bodies[element].mass) return false;
    tn_error_write(cause, "%s",
                   model->bodies[element].tree >= 0
                       ? "mass cancels out where the forces, like gravity, grow in proportion to it"
                       : "the body is fixed to the world");
    return true;
}
