#include "model/model.h"

#include <string.h>

#include "base/error.h"
#include "base/list.h"
#include "model/inputs.h"
#include "model/law.h"
#include "model/state.h"

const char *const tn_law_names[] = {TN_LAW_NAMES, NULL};

tn_law tn_model_law(const tn_model *model) {
    return model ? model->law : TN_LAW_MUJOCO;
}

tn_status tn_model_set_law(tn_model *model, tn_law law, tn_error *err) {
    if (!model) return tn_fail(err, TN_BAD_INPUT, "the model is NULL");
    if ((unsigned)law >= TN_COUNT_OF(tn_law_names) - 1)
        return tn_fail(err, TN_BAD_INPUT, "the law is %d; give TN_LAW_MUJOCO or TN_LAW_COULOMB", (int)law);
    model->law = law;
    model->revision++;
    return TN_OK;
}

int tn_model_actuator_of(const tn_model *model, tn_kind kind, int index) {
    if (kind != TN_CTRL && kind != TN_ACT) return -1;
    for (int a = 0; a < tn_model_count(model, TN_ACTUATOR); a++) {
        const tn_actuator *actuator = &model->actuators[a];
        const int first = kind == TN_CTRL ? actuator->first_ctrl : actuator->act,
                  count = kind == TN_CTRL ? actuator->ctrl_count : actuator->act_count;
        if (index >= first && index < first + count) return a;
    }
    return -1;
}

const double *tn_ctrl_range(const tn_model *model, int ctrl) {
    const tn_actuator *actuator = &model->actuators[tn_model_actuator_of(model, TN_CTRL, ctrl)];
    return model->disabled.clamp_ctrl ? NULL : tn_control_range(actuator, ctrl - actuator->first_ctrl);
}

static bool takes_quaternion(const tn_actuator *actuator) {
    return actuator->gain_type == TN_GAIN_ORIENTATION && actuator->ctrl_count == 4;
}

/* The past of a quaternion control is no rotation. */
static void start_quaternion_histories(const tn_model *model, double *act) {
    for (int a = 0; a < model->actuator_count; a++) {
        const tn_history *history = &model->actuators[a].history;
        for (int sample = 0; sample < history->samples && takes_quaternion(&model->actuators[a]); sample++)
            act[tn_history_entry(history, sample, 0)] = 1;
    }
}

void tn_fill_blank_quaternions(const tn_model *model, double *ctrl) {
    for (int a = 0; a < model->actuator_count; a++) {
        const tn_actuator *actuator = &model->actuators[a];
        double *quat = ctrl + actuator->first_ctrl;
        if (takes_quaternion(actuator) && tn_quat_norm(tn_quat_load(quat)) == 0) quat[0] = 1;
    }
}

tn_status tn_model_start(const tn_model *model, const char *key, double *state, double *ctrl, tn_error *err) {
    if (!model || !state) return tn_fail(err, TN_BAD_INPUT, "the model or the state is NULL");
    int index = -1;
    if (key) TN_TRY(tn_model_find(model, TN_KEY, key, &index, err));
    const int size = tn_state_size(model);
    const double *values = key ? model->key_values + model->keys[index].first_value : NULL;
    tn_reference_qpos(model, state);
    if (values) memcpy(state, values, (size_t)model->keys[index].qpos_given * sizeof *state);
    for (int i = model->nq; i < size; i++) state[i] = values ? values[i] : 0;
    start_quaternion_histories(model, state + model->nq + model->nv);
    if (ctrl) tn_controls_at_rest(model, ctrl);
    if (!ctrl) return TN_OK;
    if (values) memcpy(ctrl, values + size, (size_t)model->nu * sizeof *ctrl);
    tn_fill_blank_quaternions(model, ctrl);
    return values ? tn_apply_key_poses(model, index, ctrl, err) : TN_OK;
}
