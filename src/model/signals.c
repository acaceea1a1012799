#include "model/signals.h"

#include <stdio.h>

static int append(tn_model *model, tn_signal_type type, int index, int component) {
    model->signals[model->signal_count] = (tn_signal){.type = type, .index = index, .component = component};
    return model->signal_count++;
}

static void list_entries(tn_namer *namer) {
    tn_model *model = namer->model;
    for (tn_kind kind = TN_QPOS; kind <= TN_CTRL; kind++)
        for (int i = 0; i < tn_model_count(model, kind); i++) {
            const int signal = kind == TN_CTRL ? append(model, TN_SIGNAL_CTRL, i, 0)
                                               : append(model, TN_SIGNAL_STATE, model->signal_count, 0);
            (void)tn_namer_give(namer, TN_SIGNAL, signal, tn_kind_word(kind), i);
        }
}

/* Other names for `count` entries of the state, numbered if there are several. */
static void list_aliases(tn_namer *namer, int joint, const char *suffix, int first, int count) {
    for (int k = 0; k < count; k++)
        tn_namer_give_dotted(namer, TN_SIGNAL, append(namer->model, TN_SIGNAL_STATE, first + k, 0), TN_JOINT,
                             joint, suffix, count > 1 ? k : -1);
}

static void list_position(tn_namer *namer, tn_signal_type type, tn_kind kind, int index) {
    static const char *const AXES[] = {"x", "y", "z"};
    for (int k = 0; k < 3; k++)
        tn_namer_give_dotted(namer, TN_SIGNAL, append(namer->model, type, index, k), kind, index, AXES[k],
                             -1);
}

static void list_input(tn_namer *namer, tn_input_kind kind, int element, int component) {
    static const char *const WRENCH[] = {"0", "1", "2", "3", "4", "5"};
    static const char *const POSE[TN_MOCAP_INPUTS] = {"x",       "y",       "z",       "qw",     "qx",
                                                      "qy",      "qz",      "next.x",  "next.y", "next.z",
                                                      "next.qw", "next.qx", "next.qy", "next.qz"};
    tn_model *model = namer->model;
    const int signal = append(model, TN_SIGNAL_INPUT, model->input_count, 0);
    if (kind == TN_INPUT_JOINT_FORCE)
        (void)tn_namer_give(namer, TN_SIGNAL, signal, "qfrc", element);
    else if (kind == TN_INPUT_WRENCH)
        tn_namer_give_under(namer, TN_SIGNAL, signal, "xfrc", TN_BODY, element, WRENCH[component], -1);
    else
        tn_namer_give_under(namer, TN_SIGNAL, signal, "mocap", TN_BODY, element, POSE[component], -1);
    model->inputs[model->input_count++] =
        (tn_input){model->signals[signal].name, kind, element, component, -1};
}

/* In the order that model/inputs.h relies on. */
static void list_inputs(tn_namer *namer) {
    const tn_model *model = namer->model;
    for (int b = 1; b < model->body_count; b++)
        for (int k = 0; k < 6; k++) list_input(namer, TN_INPUT_WRENCH, b, k);
    for (int i = 0; i < model->nv; i++) list_input(namer, TN_INPUT_JOINT_FORCE, i, 0);
    for (int b = 1; b < model->body_count; b++)
        for (int k = 0; model->bodies[b].mocap && k < TN_MOCAP_INPUTS; k++)
            list_input(namer, TN_INPUT_POSE, b, k);
}

static void list_sensor(tn_namer *namer, int index) {
    tn_sensor *sensor = &namer->model->sensors[index];
    sensor->first_signal = namer->model->signal_count;
    for (int k = 0; k < sensor->size; k++) {
        char number[16];
        (void)snprintf(number, sizeof number, "%d", k);
        tn_namer_give_dotted(namer, TN_SIGNAL, append(namer->model, TN_SIGNAL_SENSOR, index, k), TN_SENSOR,
                             index, number, -1);
    }
}

bool tn_signals_list(tn_namer *namer, tn_arena *arena) {
    tn_model *model = namer->model;
    const int inputs = 6 * (model->body_count - 1) + model->nv + TN_MOCAP_INPUTS * model->mocap_count;
    int count = tn_state_size(model) + inputs + model->nu + model->nq + model->nv +
                3 * (model->body_count + model->site_count);
    for (int s = 0; s < model->sensor_count; s++) count += model->sensors[s].size;
    model->signals = tn_arena_array(arena, tn_signal, count);
    model->inputs = tn_arena_array(arena, tn_input, inputs);
    model->taken_inputs = tn_arena_zeros(arena, int, inputs);
    if (arena->failed) return false;
    list_entries(namer);
    for (int j = 0; j < model->joint_count; j++) {
        const tn_joint *joint = &model->joints[j];
        list_aliases(namer, j, "pos", joint->first_qpos, tn_joint_qpos_count(joint->type));
        list_aliases(namer, j, "vel", model->nq + joint->first_dof, tn_joint_dof_count(joint->type));
    }
    for (int b = 1; b < model->body_count; b++) list_position(namer, TN_SIGNAL_BODY_POSITION, TN_BODY, b);
    for (int s = 0; s < model->site_count; s++) list_position(namer, TN_SIGNAL_SITE_POSITION, TN_SITE, s);
    for (int s = 0; s < model->sensor_count; s++) list_sensor(namer, s);
    list_inputs(namer);
    return !namer->failed;
}
