#include "render/playback.h"

#include <math.h>
#include <string.h>

#include "common/memory.h"
#include "common/message.h"
#include "plot/plot.h"

/* Rows further apart than this many seconds are waypoints, and no encoder's samples. */
static const double LONGEST_SAMPLE_INTERVAL = 0.25;

/* Signals such as "body.box.z" follow from the state, and are not shown. */
static bool is_state_or_control(const char *name) {
    static const char *const PREFIXES[] = {"qpos.", "qvel.", "act.",   "ctrl.", "joint.",
                                           "xfrc.", "qfrc.", "mocap.", NULL};
    const char *const *prefix = PREFIXES;
    while (*prefix && strncmp(name, *prefix, strlen(*prefix)) != 0) prefix++;
    return *prefix != NULL;
}

/* A column that is not shown stays NaN. */
static void hold_row(const tn_trajectory *table, int row, double *held) {
    for (int column = 0; column < table->columns; column++)
        if (!isnan(held[column]) && !isnan(table_value(table, row, column)))
            held[column] = table_value(table, row, column);
}

/* The table with one row of values in place of its own. */
static tn_trajectory single_row(const tn_trajectory *table, const double *values) {
    tn_trajectory row = *table;
    row.rows = 1;
    row.values = values;
    return row;
}

tn_status playback_open(playback *player, const invocation *call, const tn_trajectory *table, tn_error *err) {
    const int size = state_size(call);
    *player = (playback){.call = call,
                         .table = table,
                         .state = new_array(double, size),
                         .ctrl = new_array(double, call->nu),
                         .held = new_array(double, 2 * table->columns),
                         .given = new_array(bool, size),
                         .next_state = new_array(double, size),
                         .change = new_array(double, 2 * call->nv + call->na)};
    /* A column that starts late shows its first value until then. */
    for (int column = 0; column < table->columns; column++) {
        player->held[column] = NAN;
        if (!is_state_or_control(table->names[column])) continue;
        for (int row = 0; row < table->rows && isnan(player->held[column]); row++)
            player->held[column] = table_value(table, row, column);
        player->has_values |= !isnan(player->held[column]);
    }
    for (int i = 0; i < size; i++) player->state[i] = NAN;
    const tn_trajectory first = single_row(table, player->held);
    if (player->has_values) TRY(tn_trajectory_start(call->model, &first, player->state, err));
    for (int i = 0; i < size; i++) player->given[i] = !isnan(player->state[i]);
    for (int i = 0; i < call->nq; i++) player->missing_positions += !player->given[i];
    return TN_OK;
}

static tn_status state_of(const playback *player, const double *values, double *state, double *ctrl,
                          tn_error *err) {
    const tn_model *model = player->call->model;
    const tn_trajectory row = single_row(player->table, values);
    TRY(blame("--key", tn_model_start(model, player->call->args.key, state, ctrl, err), err));
    if (player->has_values) TRY(tn_trajectory_start(model, &row, state, err));
    return ctrl ? tn_trajectory_controls(model, &row, 1, ctrl, err) : TN_OK;
}

/* An encoder wraps at pi or at 2 pi, and its hinge goes on by the shorter way. */
static void unwrap_change(playback *player) {
    const tn_model *model = player->call->model;
    for (int joint = 0, entry = 0, dof = 0; joint < tn_model_count(model, TN_JOINT); joint++) {
        tn_joint_shape shape = {.size = sizeof shape};
        tn_joint_describe(model, joint, &shape, NULL);
        const double from = player->state[entry], to = player->next_state[entry];
        double limit;
        if (shape.kind == TN_HINGE_JOINT && fabs(to - from) > 1.5 * M_PI && fmin(from, to) > -1.01 * M_PI &&
            fmax(from, to) < 2.01 * M_PI &&
            tn_model_get(model, new_text("joint.%s.range.0", tn_model_name(model, TN_JOINT, joint)), &limit,
                         NULL) != TN_OK)
            player->change[dof] = remainder(to - from, 2 * M_PI);
        const int dofs = shape.kind == TN_FREE_JOINT ? 6 : shape.kind == TN_BALL_JOINT ? 3 : 1;
        dof += dofs;
        entry += dofs + (dofs > 1);
    }
}

tn_status playback_seek(playback *player, double time, tn_error *err) {
    const invocation *call = player->call;
    const tn_trajectory *table = player->table;
    const double *times = table->times, now = times[0] + time;
    /* A row within half a step is taken as it is, since stiff contacts would feel any blending. */
    const double slack = call->timestep / 2;
    while (player->row + 1 < table->rows && times[player->row + 1] <= now + slack)
        hold_row(table, ++player->row, player->held);
    TRY(state_of(player, player->held, player->state, player->ctrl, err));
    if (player->row + 1 == table->rows) return TN_OK;

    double *next = memcpy(player->held + table->columns, player->held, table->columns * sizeof *next);
    hold_row(table, player->row + 1, next);
    TRY(state_of(player, next, player->next_state, NULL, err));
    tn_state_difference(call->model, player->state, player->next_state, player->change);
    const double interval = times[player->row + 1] - times[player->row], late = now - times[player->row];
    if (interval <= LONGEST_SAMPLE_INTERVAL) unwrap_change(player);
    for (int i = 0; i < call->nv; i++)
        if (!player->given[call->nq + i]) player->state[call->nq + i] = player->change[i] / interval;
    if (late <= slack) return TN_OK;
    for (int i = 0; i < 2 * call->nv + call->na; i++) player->change[i] *= late / interval;
    tn_state_move(call->model, player->state, player->change);
    return TN_OK;
}
