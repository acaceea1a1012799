#include "idle.h"

#include <string.h>

#include "base/error.h"
#include "model/fields.h"

static bool lies_in(const double *value, const void *object, size_t size) {
    return (const char *)value >= (const char *)object && (const char *)value < (const char *)object + size;
}

static const double *value_of(const tn_model *model, int parameter) {
    return (const double *)model + model->parameters[parameter].slot;
}

static const tn_field *field_of(const tn_model *model, int parameter) {
    return &tn_fields[model->parameters[parameter].field];
}

tn_trait tn_trait_of(const tn_model *model, int parameter) {
    const int geom = model->parameters[parameter].element;
    const double *value = value_of(model, parameter);
    if (field_of(model, parameter)->kind != TN_GEOM ||
        !lies_in(value, &model->geoms[geom].surface, sizeof(tn_surface)))
        return (tn_trait){.geom = -1, .friction_kind = -1};
    const tn_surface *surface = &model->geoms[geom].surface;
    const bool is_friction = lies_in(value, surface->friction, sizeof surface->friction);
    const bool of_coulomb =
        value == &surface->stiffness || value == &surface->dissipation || value == &surface->restitution;
    return (tn_trait){.geom = geom,
                      .offset = (size_t)((const char *)value - (const char *)surface),
                      .friction_kind = is_friction ? (int)(value - surface->friction) : -1,
                      .is_restitution = value == &surface->restitution,
                      .of_coulomb = of_coulomb,
                      .of_mujoco = !of_coulomb && !is_friction,
                      .is_mixed = value != &surface->margin};
}

double tn_trait_advantage(const tn_model *model, const tn_trait *trait, const tn_surface *own,
                          const tn_surface *other) {
    const double *value = tn_trait_in(trait, own), rival = *tn_trait_in(trait, other);
    const double excess = *value == rival ? 0 : (*value - rival) / (fabs(*value) + fabs(rival));
    if (trait->is_restitution) return excess;
    if (trait->friction_kind >= 0)
        return model->friction_mix == TN_MIX_LARGER    ? excess
               : model->friction_mix == TN_MIX_SMALLER ? -excess
                                                       : 1;
    if (model->softness_mix == TN_MIX_SERIES) return 1;
    const bool is_solref = lies_in(value, own->softness.solref, sizeof own->softness.solref);
    return is_solref && !tn_solrefs_average(&own->softness, &other->softness) ? -excess : 1;
}

bool tn_is_sliding_friction(const tn_model *model, int parameter) {
    if (field_of(model, parameter)->kind != TN_PAIR) return tn_trait_of(model, parameter).friction_kind == 0;
    return lies_in(value_of(model, parameter), model->pairs[model->parameters[parameter].element].friction,
                   2 * sizeof(double));
}

bool tn_is_too_short_a_time(const tn_model *model, int parameter) {
    const double value = *value_of(model, parameter);
    return strncmp(field_of(model, parameter)->name, "solref", strlen("solref")) == 0 &&
           model->parameters[parameter].component == 0 && tn_bounds_time_constants(model) && value > 0 &&
           value < 2 * model->timestep;
}

/* How far a value got towards having an effect in one meeting. */
typedef enum { UNTOUCHED, PAIRED, OUTRANKED, LEFT_OUT, OUTDONE, FLOORED, STUCK, TOO_SLOW, FELT } effect;

static effect effect_in(const tn_model *model, const tn_meeting *meeting, const tn_trait *trait,
                        int partner) {
    const tn_surface *own = &model->geoms[trait->geom].surface, *other = &model->geoms[partner].surface,
                     *leader = tn_leading_surface(own, other);
    const bool is_friction = trait->friction_kind >= 0;
    if (meeting->pair >= 0 && !trait->of_coulomb) return PAIRED;
    if (leader == other && trait->is_mixed) return OUTRANKED;
    if (is_friction && tn_mixed_surface(model, own, other).condim < tn_condim_for(trait->friction_kind))
        return LEFT_OUT;
    const double advantage = leader ? 1 : tn_trait_advantage(model, trait, own, other);
    if (advantage < 0 || (advantage == 0 && trait->of_mujoco)) return OUTDONE;
    if (is_friction && tn_law_of(model)->convex)
        return *tn_trait_in(trait, own) < tn_law_of(model)->least_friction ? FLOORED : FELT;
    if (is_friction && !meeting->slid) return STUCK;
    return trait->is_restitution && !meeting->bounced ? TOO_SLOW : FELT;
}

static void describe(effect furthest, const tn_model *model, const tn_trait *trait, int partner,
                     tn_error *cause) {
    const char *name = tn_model_name(model, TN_GEOM, trait->geom),
               *other = tn_model_name(model, TN_GEOM, partner);
    switch (furthest) {
    case UNTOUCHED: tn_error_write(cause, "geom '%s' touches nothing", name); break;
    case PAIRED:
        tn_error_write(cause,
                       "an explicit pair governs the contact with geom '%s'; its parameters are pair.%s.*",
                       other, tn_model_name(model, TN_PAIR, tn_geom_pair_find(model, trait->geom, partner)));
        break;
    case OUTRANKED:
        tn_error_write(cause, "geom '%s' has the higher priority, so its values govern the contact", other);
        break;
    case LEFT_OUT:
        tn_error_write(
            cause, "the contacts of geom '%s' have condim %d, which leaves this friction out", name,
            tn_mixed_surface(model, &model->geoms[trait->geom].surface, &model->geoms[partner].surface)
                .condim);
        break;
    case OUTDONE:
        tn_error_write(cause, "geom '%s' has the %s value, which governs the contact at equal priority",
                       other,
                       trait->of_mujoco ? "same or a stiffer"
                       : trait->friction_kind >= 0 && model->friction_mix == TN_MIX_SMALLER ? "smaller"
                                                                                            : "larger");
        break;
    case FLOORED:
        tn_error_write(cause, "the %s law raises any friction to %g", tn_law_names[model->law],
                       tn_law_of(model)->least_friction);
        break;
    case STUCK: tn_error_write(cause, "the contacts of geom '%s' never slip", name); break;
    default:
        tn_error_write(cause, "at a restitution of %g, geom '%s' hits nothing fast enough to bounce",
                       model->geoms[trait->geom].surface.restitution, name);
    }
}

static bool explain_surface(const tn_model *model, const tn_meetings *meetings, const tn_trait *trait,
                            tn_error *cause) {
    if (trait->offset == offsetof(tn_surface, solmix)) {
        tn_error_write(cause, "a geom's solmix is ignored, as in MuJoCo");
        return true;
    }
    if (!tn_law_uses(model, trait)) {
        tn_error_write(cause, "only the %s law uses it", trait->of_coulomb ? "coulomb" : "mujoco");
        return true;
    }
    if (model->enabled.override && !trait->of_coulomb) {
        tn_error_write(cause, "the flag override replaces it; the parameters are option.o_*");
        return true;
    }
    effect furthest = UNTOUCHED;
    int witness = -1;
    for (int m = 0; m < meetings->count; m++) {
        const int partner = tn_partner_of(&meetings->items[m], trait->geom);
        const effect reached =
            partner < 0 ? UNTOUCHED : effect_in(model, &meetings->items[m], trait, partner);
        if (reached > furthest) furthest = reached, witness = partner;
    }
    if (furthest != FELT) describe(furthest, model, trait, witness, cause);
    return furthest != FELT;
}

static const char *joint_cause(const tn_joint *joint, const double *value) {
    if (value == &joint->spring_reference && joint->stiffness == 0 && !joint->has_polynomials)
        return "the joint has no stiffness";
    if (lies_in(value, &joint->friction.softness, sizeof(tn_softness)) && joint->friction.loss == 0)
        return "the joint has no frictionloss";
    return NULL;
}

static const char *delay_cause(const tn_model *model, const tn_history *history, double delay,
                               double period) {
    if (history->interpolation == TN_INTERP_HOLD) return "a held value has no slope; give interp=\"linear\"";
    if (delay < model->timestep) return "a delay counts as one step at least";
    return delay > history->samples * fmax(period, model->timestep)
               ? "the delay reaches past the oldest of nsample samples"
               : NULL;
}

/* One that the model alone shows; or NULL. */
static const char *plain_cause(const tn_model *model, int parameter) {
    const int element = model->parameters[parameter].element, kind = field_of(model, parameter)->kind;
    const double *value = value_of(model, parameter);
    if (kind == TN_JOINT) return joint_cause(&model->joints[element], value);
    if (kind == TN_ACTUATOR && value == &model->actuators[element].delay)
        return delay_cause(model, &model->actuators[element].history, *value, 0);
    if (kind == TN_SENSOR)
        return delay_cause(model, &model->sensors[element].history, *value, model->sensors[element].period);
    if (lies_in(value, &model->wind, sizeof model->wind) && model->density == 0 && model->viscosity == 0)
        return "the medium has neither density nor viscosity";
    if (value == &model->impratio && !tn_law_of(model)->convex) return "only the mujoco law uses it";
    if (kind != TN_BODY) return NULL;
    const tn_body *body = &model->bodies[element];
    return body->tree < 0 && !lies_in(value, &body->frame, sizeof body->frame)
               ? "the body is fixed to the world"
               : NULL;
}

bool tn_explain_idle(const tn_model *model, const tn_meetings *meetings, int parameter, tn_error *cause) {
    const tn_trait trait = tn_trait_of(model, parameter);
    if (trait.geom >= 0 && explain_surface(model, meetings, &trait, cause)) return true;
    const char *plain = plain_cause(model, parameter);
    if (!plain && tn_is_too_short_a_time(model, parameter))
        plain = "a time constant counts as two steps at least";
    if (plain) tn_error_write(cause, "%s", plain);
    return plain;
}
