#include "dynamics/rotor.h"

#include <stddef.h>
#include <string.h>

_Static_assert(offsetof(tn_joint, armature) - offsetof(tn_joint, damping) == offsetof(tn_rotor, armature) &&
                   offsetof(tn_tendon, armature) - offsetof(tn_tendon, damping) ==
                       offsetof(tn_rotor, armature),
               "the totals must lie as a tn_rotor does");

void tn_derive_rotors(tn_model *model) {
    for (tn_joint *joint = model->joints; joint < model->joints + model->joint_count; joint++)
        memcpy((char *)joint + offsetof(tn_joint, damping), &joint->own, sizeof joint->own);
    for (tn_tendon *tendon = model->tendons; tendon < model->tendons + model->tendon_count; tendon++)
        memcpy((char *)tendon + offsetof(tn_tendon, damping), &tendon->own, sizeof tendon->own);
    for (int a = 0; a < model->actuator_count; a++) {
        const tn_actuator *actuator = &model->actuators[a];
        const double *own = (const double *)&actuator->own;
        for (int k = 0; tn_reflects_damping(actuator) && k < TN_ROTOR_NUMBERS; k++)
            if (own[k] != 0)
                tn_total_rotor(model, actuator)[k] += actuator->gear[0] * actuator->gear[0] * own[k];
    }
}
