/* Adjoints of positions are tangents: nv entries, with rotations about the body's own axes. */
#ifndef TN_ADJOINT_MODEL_STATE_H
#define TN_ADJOINT_MODEL_STATE_H

#include "adjoint/model/model.h"

/* Until tn_model_derive_vjp, the shadow of a placement's unit_quat.v holds the adjoint of a turn about its
 * own axes. */
static inline void tn_placement_turn_accumulate(const tn_model_bar *model_bar, const tn_placement *placement,
                                                tn_vec3_bar turn_bar) {
    tn_field_accumulate(model_bar, &placement->unit_quat.v, turn_bar);
}

/* Add the adjoint of a turn about its own axes to a quaternion of any length. */
void tn_quat_turn_vjp(tn_bar *quat_bar, tn_vec3_bar turn_bar, tn_quat quat);
static inline void tn_quat_field_accumulate(const tn_model_bar *model_bar, const tn_quat *field,
                                            tn_vec3_bar turn_bar) {
    tn_quat_turn_vjp(tn_field_bar(model_bar, &field->w), turn_bar, *field);
}

void tn_reference_qpos_vjp(const tn_model_bar *model_bar, const tn_bar *qpos_bar);
/* For one quaternion turned by `rotation`. Both arrays[3] start as the adjoint of the result. */
void tn_turn_vjp(tn_bar *turn_bar, tn_bar *rotation_bar, tn_vec3 rotation);
/* Take qpos_bar from after the move to before it, and write the adjoint of scale * direction. */
void tn_qpos_move_vjp(const tn_model *model, tn_bar *qpos_bar, tn_bar *move_bar, tn_real scale,
                      const tn_real *direction);

#endif
