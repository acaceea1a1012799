#include "adjoint/rows.h"

#include <string.h>

#include "adjoint/response.h"
#include "adjoint/step/signal.h"
#include "adjoint/step/step.h"
#include "base/error.h"

/* The adjoints of one reverse pass. */
typedef struct {
    const tn_row_choice *choice;
    tn_model_bar model;
    tn_bar *inputs; /* The tangent, the controls, and then the directions. */
    int width;
} row_pass;

/* Only the slots that a direction moves are wanted, so only they are cleared. */
static bool open_pass(row_pass *pass, tn_sim *sim, const tn_row_choice *choice) {
    const tn_model *model = sim->model;
    bool *wanted = tn_arena_zeros(&sim->arena, bool, model->slot_count);
    *pass = (row_pass){.choice = choice, .width = tn_jacobian_width(model, choice->directions)};
    pass->model = (tn_model_bar){model, tn_arena_array(&sim->arena, tn_bar, model->slot_count), wanted,
                                 choice->directions, choice->directions->ties};
    pass->inputs = tn_arena_zeros(&sim->arena, tn_bar, pass->width);
    if (sim->arena.failed) return false;
    for (int s = 0; s < choice->directions->rates.count; s++) {
        const int slot = choice->directions->rates.items[s].slot;
        wanted[slot] = true;
        pass->model.slots[slot] = (tn_bar){0};
    }
    return true;
}

static int lanes_from(const tn_row_choice *choice, int first) {
    return choice->count - first < TN_BAR_WIDTH ? choice->count - first : TN_BAR_WIDTH;
}

/* Copy the lanes to the chosen rows from `first` on, and clear the adjoints for the next pass. */
static void take_rows(const row_pass *pass, int first) {
    const tn_row_choice *choice = pass->choice;
    const tn_slot_rate *rates = choice->directions->rates.items;
    tn_bar *directions_bar = pass->inputs + pass->width - choice->directions->count;
    for (int s = 0; s < choice->directions->rates.count; s++)
        directions_bar[rates[s].direction] += rates[s].rate * pass->model.slots[rates[s].slot];
    for (int s = 0; s < choice->directions->rates.count; s++) pass->model.slots[rates[s].slot] = (tn_bar){0};
    for (int lane = 0; lane < lanes_from(choice, first); lane++) {
        double *row = choice->rows + (size_t)choice->chosen[first + lane] * pass->width;
        for (int i = 0; i < pass->width; i++) row[i] = TN_LANE(pass->inputs[i], lane);
    }
    memset(pass->inputs, 0, (size_t)pass->width * sizeof(tn_bar));
}

/* Finding them costs as much as eight rows. The choice changes the rounding, so it must not depend on
 * TN_BAR_WIDTH. A bounce, noslip and weighed rows read their rows' adjoints, so they cannot do without them.
 */
static bool responses_pay(const tn_sim *sim, const tn_row_choice *choice) {
    return choice->directions->count == 0 && choice->count > 12 && !sim->step.next &&
           !tn_removes_slip(sim->model) && !tn_weighs_rows(sim->model);
}

static tn_status step_rows(tn_sim *sim, const tn_row_choice *choice, tn_error *err) {
    tn_step_adjoint adjoint;
    TN_TRY(tn_step_adjoint_prepare(&adjoint, sim, err));
    if (choice->directions->count == 0 && !sim->implicit.factor) adjoint.implicit.needed = false; /* v+ = w */
    row_pass pass;
    if (!open_pass(&pass, sim, choice)) return tn_out_of_memory(err);
    for (int stage = 0; responses_pay(sim, choice) && stage < tn_stage_count(sim->model); stage++)
        if (!tn_find_responses(&adjoint.stages[stage], &pass.model, &sim->arena))
            return tn_out_of_memory(err);
    for (int first = 0; first < choice->count; first += TN_BAR_WIDTH) {
        for (int lane = 0; lane < lanes_from(choice, first); lane++)
            TN_LANE(pass.inputs[choice->chosen[first + lane]], lane) = 1;
        if (!tn_step_vjp(&pass.model, pass.inputs, pass.inputs + tn_tangent_size(sim->model), &adjoint))
            return tn_out_of_memory(err);
        take_rows(&pass, first);
    }
    return TN_OK;
}

static tn_status signal_rows(tn_sim *sim, const tn_signal_set *signals, const double *state,
                             const double *ctrl, const tn_row_choice *choice, tn_error *err) {
    row_pass pass;
    if (!open_pass(&pass, sim, choice)) return tn_out_of_memory(err);
    for (int first = 0; first < choice->count; first += TN_BAR_WIDTH) {
        int indices[TN_BAR_WIDTH];
        const tn_signal_set some = {signals->model, indices, lanes_from(choice, first)};
        tn_bar values_bar[TN_BAR_WIDTH] = {0};
        for (int lane = 0; lane < some.count; lane++) {
            indices[lane] = signals->indices[choice->chosen[first + lane]];
            TN_LANE(values_bar[lane], lane) = 1;
        }
        TN_TRY(tn_signals_vjp(&pass.model, pass.inputs, pass.inputs + tn_tangent_size(sim->model), values_bar,
                              sim, &some, state, ctrl, err));
        take_rows(&pass, first);
    }
    return TN_OK;
}

#ifdef TN_JACOBIAN_ROWS
const tn_row_passes TN_ENTRY = {TN_BAR_WIDTH, step_rows, signal_rows};
#else
const tn_row_passes tn_narrow_passes = {1, step_rows, signal_rows};
#endif
