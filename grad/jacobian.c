#include "jacobian.h"

#include <string.h>

#include "adjoint/model/state.h"
#include "base/error.h"
#include "dynamics/delay.h"
#include "model/inputs.h"
#include "model/state.h"
#include "width.h"

/* Whether q+ is q moved by h v+. */
static bool moves_with_next_velocity(const tn_sim *sim) {
    return tn_stage_count(sim->model) == 1 && !tn_law_of(sim->model)->conserving;
}

/* row += weight * d(h v+) for one dof, given the rows of v+. */
static void add_move(double *row, double weight, int dof, const tn_sim *sim, const tn_directions *directions,
                     const double *rows) {
    const tn_model *model = sim->model;
    const int width = tn_jacobian_width(model, directions), timestep = tn_slot_of(model, &model->timestep);
    const double *velocity_row = rows + (size_t)(model->nv + dof) * width, scale = weight * model->timestep;
    for (int i = 0; i < width; i++) row[i] += scale * velocity_row[i];
    for (int s = 0; s < directions->rates.count; s++) {
        const tn_slot_rate *rate = &directions->rates.items[s];
        if (rate->slot == timestep)
            row[width - directions->count + rate->direction] +=
                weight * sim->step.next_state[model->nq + dof] * rate->rate;
    }
}

/* The rows of q+ then follow from those of v+, without reverse passes of their own. */
static void derive_position_rows(const tn_sim *sim, const tn_directions *directions, double *rows) {
    const tn_model *model = sim->model;
    const size_t width = (size_t)tn_jacobian_width(model, directions);
    memset(rows, 0, model->nv * width * sizeof *rows);
    for (const tn_joint *joint = model->joints; joint < model->joints + model->joint_count; joint++) {
        const int first_turn = joint->first_dof + tn_joint_scalar_count(joint->type);
        for (int i = joint->first_dof; i < first_turn; i++) {
            rows[i * width + i] = 1;
            add_move(rows + i * width, 1, i, sim, directions, rows);
        }
        for (int axis = 0; tn_joint_has_quaternion(joint->type) && axis < 3; axis++) {
            double *row = rows + (first_turn + axis) * width, move_bar[3] = {0};
            row[first_turn + axis] = move_bar[axis] = 1;
            tn_turn_vjp(
                row + first_turn, move_bar,
                tn_scale(model->timestep, tn_vec3_load(sim->step.next_state + model->nq + first_turn)));
            for (int k = 0; k < 3; k++) add_move(row, move_bar[k], first_turn + k, sim, directions, rows);
        }
    }
}

/* Each entry of a control's history is a copy of the control or of a newer entry. */
static void write_history_rows(const tn_model *model, size_t width, double *rows) {
    TN_FOR_KEPT_CONTROLS(actuator, model) {
        const tn_history *history = &actuator->history;
        const int first = 2 * model->nv + history->first,
                  control = tn_tangent_size(model) + actuator->first_ctrl;
        for (int i = 0; i < history->samples * history->width; i++) {
            double *row = memset(rows + (first + i) * width, 0, width * sizeof *rows);
            row[i < history->width ? control + i : first + i - history->width] = 1;
        }
    }
}

tn_status tn_step_jacobian(tn_sim *sim, const tn_directions *directions, double *rows, tn_error *err) {
    const tn_model *model = sim->model;
    const int first = moves_with_next_velocity(sim) ? model->nv : 0, copies = model->ctrl_history_size,
              first_copy = tn_tangent_size(model) - model->history_size,
              count = tn_tangent_size(model) - first - copies;
    int *chosen = tn_arena_array(&sim->arena, int, count);
    if (sim->arena.failed) return tn_out_of_memory(err);
    for (int i = 0; i < count; i++) chosen[i] = first + i + (first + i < first_copy ? 0 : copies);
    if (copies > 0) write_history_rows(model, (size_t)tn_jacobian_width(model, directions), rows);
    TN_TRY(tn_fastest_passes(count)->step(sim, &(tn_row_choice){directions, chosen, count, rows}, err));
    if (first > 0) derive_position_rows(sim, directions, rows);
    return TN_OK;
}

/* The column of a signal that is itself an entry of the tangent or a control, or -1. */
static int own_column(const tn_model *model, const tn_signal *signal) {
    if (tn_signal_column(model, signal) >= 0) return tn_tangent_size(model) + tn_signal_column(model, signal);
    if (signal->type != TN_SIGNAL_STATE) return -1;
    if (signal->index >= model->nq) return signal->index - model->nq + model->nv;
    const tn_joint *joint = tn_joint_of_qpos(model, signal->index);
    const int offset = signal->index - joint->first_qpos;
    return offset < tn_joint_scalar_count(joint->type) ? joint->first_dof + offset : -1;
}

tn_status tn_signals_jacobian(tn_sim *sim, const tn_signal_set *signals, const double *state,
                              const double *ctrl, const tn_directions *directions, double *rows,
                              tn_error *err) {
    const tn_model *model = signals->model;
    const size_t width = (size_t)tn_jacobian_width(model, directions);
    const tn_arena_mark mark = sim->arena.top;
    int *chosen = tn_arena_array(&sim->arena, int, signals->count), count = 0;
    if (sim->arena.failed) return tn_out_of_memory(err);
    for (int i = 0; i < signals->count; i++) {
        const int column = own_column(model, &model->signals[signals->indices[i]]);
        if (column < 0) {
            chosen[count++] = i;
            continue;
        }
        memset(rows + i * width, 0, width * sizeof *rows);
        rows[i * width + column] = 1;
    }
    if (count > 0)
        TN_TRY(tn_fastest_passes(count)->signals(sim, signals, state, ctrl,
                                                 &(tn_row_choice){directions, chosen, count, rows}, err));
    tn_arena_release(&sim->arena, mark);
    return TN_OK;
}
