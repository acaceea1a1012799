/* The forces of actuators. Three ranges act in turn: a tendon's total, each actuator's own, a joint's total.
 */
#ifndef TN_DYNAMICS_ACTUATION_H
#define TN_DYNAMICS_ACTUATION_H

#include "dynamics/activation.h"
#include "dynamics/forces.h"

/* Fill the actuators' part of `forces`, and add to forces->applied. False if memory runs out. */
bool tn_add_actuation(tn_forces *forces, tn_arena *arena);
/* next_act[na]: the activations a step after those of `forces`, at the given rates[na]. */
void tn_advance_activations(const tn_forces *forces, const tn_real *rates, tn_real *next_act);
/* How near any control, activation or force is to an end of its range, as a share of that range. */
tn_real tn_actuation_margin(const tn_forces *forces);

static inline bool tn_actuator_works(const tn_model *model, const tn_actuator *actuator) {
    return !actuator->disabled && !model->disabled.actuation;
}
/* Whether it has an entry in forces->losses. */
static inline bool tn_has_losses(const tn_actuator *actuator) {
    return actuator->gain_type == TN_GAIN_DC_MOTOR;
}
/* The control within its range. */
static inline tn_real tn_command_of(const tn_model *model, const tn_actuator *actuator, tn_real ctrl) {
    return tn_limited(ctrl, tn_clamps_ctrl(model, actuator), actuator->ctrl_range);
}
/* The tendon whose range scales this actuator's force, or NULL. */
static inline const tn_tendon *tn_limiting_tendon(const tn_model *model, const tn_actuator *actuator) {
    if (actuator->transmission != TN_DRIVE_TENDON) return NULL;
    return model->tendons[actuator->tendon].actuator_force_limited ? &model->tendons[actuator->tendon] : NULL;
}
/* By how much a tendon scales demands that sum to `total`. */
static inline tn_real tn_tendon_share(const tn_tendon *tendon, tn_real total) {
    return tn_select(total == 0, 1, tn_limited(total, true, tendon->actuator_force_range) / total);
}

#endif
