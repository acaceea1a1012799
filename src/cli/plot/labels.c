#include "plot/labels.h"

#include <string.h>
#include <tenon/geometry.h>

#include "common/memory.h"

static const struct {
    const char *name, *unit;
} QUANTITIES[QUANTITY_COUNT] = {
    [POSITION] = {"position", "m"},
    [ANGLE] = {"angle", "rad"},
    [QUATERNION] = {"quaternion", NULL},
    [VELOCITY] = {"velocity", "m/s"},
    [ANGULAR_VELOCITY] = {"angular velocity", "rad/s"},
    [ACTIVATION] = {"activation", NULL},
    [HISTORY] = {"history", NULL},
    [CONTROL] = {"control", NULL},
    [APPLIED_FORCE] = {"applied force", NULL},
    [MOCAP_POSE] = {"mocap pose", NULL},
    [OTHER_SIGNAL] = {"recorded", NULL},
};

/* A quantity whose components follow a joint's name: "vx", "vy" and "vz" have the prefix "v". */
typedef struct {
    quantity measures;
    const char *prefix, *axes; /* Without axes there is one component, or none without a prefix either. */
} part;

typedef enum { IN_QPOS, IN_TANGENT, IN_QVEL } layout;

/* For each kind of joint, its sliding and its turning part. */
static const part PARTS[][3][2] = {
    [TN_FREE_JOINT] = {{{POSITION, " ", "xyz"}, {QUATERNION, " q", "wxyz"}},
                       {{POSITION, " ", "xyz"}, {ANGLE, " r", "xyz"}},
                       {{VELOCITY, " v", "xyz"}, {ANGULAR_VELOCITY, " w", "xyz"}}},
    [TN_BALL_JOINT] = {{{QUATERNION, " q", "wxyz"}},
                       {{ANGLE, " r", "xyz"}},
                       {{ANGULAR_VELOCITY, " w", "xyz"}}},
    [TN_SLIDE_JOINT] = {{{POSITION, "", ""}}, {{POSITION, "", ""}}, {{VELOCITY, "", ""}}},
    [TN_HINGE_JOINT] = {{{ANGLE, "", ""}}, {{ANGLE, "", ""}}, {{ANGULAR_VELOCITY, "", ""}}},
};

/* An element without a name goes by its index, which alone would say little. */
static const char *name_of(const tn_model *model, tn_kind kind, int index, const char *noun) {
    const char *name = tn_model_name(model, kind, index);
    return name[strspn(name, "0123456789")] ? name : new_text("%s %s", noun, name);
}

static label *add_joints(label *next, const tn_model *model, layout which) {
    for (int joint = 0; joint < tn_model_count(model, TN_JOINT); joint++) {
        tn_joint_shape shape = {.size = sizeof shape};
        tn_joint_describe(model, joint, &shape, NULL);
        const char *name = shape.kind == TN_FREE_JOINT ? name_of(model, TN_BODY, shape.body, "body")
                                                       : name_of(model, TN_JOINT, joint, "joint");
        for (int k = 0; k < 2 && PARTS[shape.kind][which][k].prefix; k++) {
            const part *own = &PARTS[shape.kind][which][k];
            for (size_t axis = 0; axis == 0 || axis < strlen(own->axes); axis++)
                *next++ = (label){new_text("%s%s%.1s", name, own->prefix, own->axes + axis), own->measures};
        }
    }
    return next;
}

/* A control or an activation goes by its actuator, and by its own name too unless it is the only control. */
static const char *name_by_actuator(const tn_model *model, tn_kind kind, int index) {
    const int actuator = tn_model_actuator_of(model, kind, index);
    const char *name = name_of(model, TN_ACTUATOR, actuator, "actuator");
    const bool is_alone = tn_model_actuator_of(model, kind, index - 1) != actuator &&
                          tn_model_actuator_of(model, kind, index + 1) != actuator;
    return kind == TN_CTRL && is_alone ? name : new_text("%s %s", name, tn_model_name(model, kind, index));
}

/* The velocities and activations, which a state and a tangent share. */
static label *add_rates(label *next, const tn_model *model) {
    next = add_joints(next, model, IN_QVEL);
    for (int i = 0; i < tn_model_count(model, TN_ACT); i++)
        *next++ = tn_model_actuator_of(model, TN_ACT, i) < 0
                      ? (label){tn_model_name(model, TN_ACT, i), HISTORY}
                      : (label){name_by_actuator(model, TN_ACT, i), ACTIVATION};
    return next;
}

static label other_label(const char *signal) {
    const bool is_force = strstr(signal, "xfrc.") == signal || strstr(signal, "qfrc.") == signal;
    return (label){signal, is_force                             ? APPLIED_FORCE
                           : strstr(signal, "mocap.") == signal ? MOCAP_POSE
                                                                : OTHER_SIGNAL};
}

const label *signal_labels(const tn_model *model) {
    const int count = tn_model_count(model, TN_SIGNAL);
    label *labels = new_array(label, count), *next = add_rates(add_joints(labels, model, IN_QPOS), model);
    const int controls = tn_model_count(model, TN_CTRL) - tn_model_count(model, TN_INPUT);
    for (int i = 0; i < controls; i++) *next++ = (label){name_by_actuator(model, TN_CTRL, i), CONTROL};
    for (int i = (int)(next - labels); i < count; i++)
        labels[i] = other_label(tn_model_name(model, TN_SIGNAL, i));
    return labels;
}

const label *tangent_labels(const tn_model *model) {
    label *labels = new_array(label, 2 * tn_model_count(model, TN_QVEL) + tn_model_count(model, TN_ACT));
    add_rates(add_joints(labels, model, IN_TANGENT), model);
    return labels;
}

const char *with_unit(label named) {
    const char *unit = QUANTITIES[named.measures].unit;
    return unit ? new_text("%s (%s)", named.text, unit) : named.text;
}

static label find_label(const tn_model *model, const label *labels, const char *signal) {
    int index = 0;
    return tn_model_find(model, TN_SIGNAL, signal, &index, NULL) == TN_OK ? labels[index]
                                                                          : (label){signal, OTHER_SIGNAL};
}

const label *control_labels(const tn_model *model) {
    const label *all = signal_labels(model);
    label *labels = new_array(label, tn_model_count(model, TN_CTRL));
    for (int i = 0; i < tn_model_count(model, TN_CTRL); i++)
        labels[i] = find_label(model, all, tn_model_name(model, TN_CTRL, i));
    return labels;
}

const char *axis_label(const tn_model *model, const char *signal) {
    return with_unit(find_label(model, signal_labels(model), signal));
}

static bool is_worth_a_panel(const tn_trajectory *table, int column, quantity measures) {
    return measures == OTHER_SIGNAL || column_range(table, column) > 0 ||
           ((measures == CONTROL || measures == APPLIED_FORCE) && table_value(table, 0, column) != 0);
}

int add_motion_panels(panel *panels, const tn_model *model, const tn_trajectory *table) {
    const label *labels = signal_labels(model);
    curve *candidates = new_array(curve, table->columns);
    int rows = 0;
    for (int allow_still = 0; allow_still <= 1 && rows == 0; allow_still++) {
        for (quantity measures = 0; measures < QUANTITY_COUNT; measures++) {
            int count = 0;
            bool wanted = allow_still;
            for (int column = 0; column < table->columns; column++) {
                const label named = find_label(model, labels, table->names[column]);
                if (named.measures != measures) continue;
                candidates[count++] = (curve){.table = table, .column = column, .label = named.text};
                wanted = wanted || is_worth_a_panel(table, column, measures);
            }
            if (count == 0 || !wanted || measures == HISTORY) continue;
            panels[rows] = (panel){.y_label = with_unit((label){QUANTITIES[measures].name, measures})};
            panel_add_curves(&panels[rows++], candidates, count);
        }
    }
    return rows;
}
