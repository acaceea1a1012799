#include "jacobian.h"

#include <string.h>

#include "adjoint/dynamics/constants.h"
#include "adjoint/step/signal.h"
#include "adjoint/step/step.h"
#include "base/error.h"

typedef struct {
    tn_directions *directions;
    const int *parameters;
    int parameter_count;
    const double *weights;
    tn_model_bar bar;
    tn_arena scratch;
} slope_search;

/* Few slots depend on the chosen parameters. So seed a whole range at once, with weights that cannot cancel,
 * and split it only if that reaches one of them. */
static tn_status find_slopes(slope_search *search, int first, int count, tn_error *err) {
    const tn_model *model = search->bar.model;
    tn_directions *directions = search->directions;
    memset(search->bar.slots, 0, (size_t)model->slot_count * sizeof(tn_bar));
    for (int i = 0; i < count; i++) search->bar.slots[first + i][0] = cos(i);
    tn_arena_reset(&search->scratch);
    TN_TRY(tn_model_derive_vjp(&search->bar, &search->scratch, err));
    for (int d = 0; d < directions->count; d++) {
        double slope = 0;
        for (int p = 0; p < search->parameter_count; p++)
            slope += search->weights[p * directions->count + d] *
                     search->bar.slots[model->parameters[search->parameters[p]].slot][0];
        if (slope == 0) continue;
        if (count > 1) {
            TN_TRY(find_slopes(search, first, count / 2, err));
            return find_slopes(search, first + count / 2, count - count / 2, err);
        }
        if (!tn_list_push(&directions->slopes, (tn_slot_slope){first, d, slope}))
            return tn_out_of_memory(err);
    }
    return TN_OK;
}

tn_status tn_directions_set(tn_directions *directions, const tn_model *model, const int *parameters,
                            int parameter_count, const double *weights, int count, tn_error *err) {
    directions->count = count;
    directions->slopes.count = 0;
    tn_arena arena = {0};
    slope_search search = {.directions = directions,
                           .parameters = parameters,
                           .parameter_count = parameter_count,
                           .weights = weights,
                           .bar = {model, tn_arena_array(&arena, tn_bar, model->slot_count)}};
    const tn_status status =
        arena.failed ? tn_out_of_memory(err) : find_slopes(&search, 0, model->slot_count, err);
    tn_arena_free(&search.scratch);
    tn_arena_free(&arena);
    return status;
}

/* The adjoints of one reverse pass. Only the slots that a direction moves are ever read. */
typedef struct {
    const tn_directions *directions;
    tn_model_bar model;
    tn_bar *inputs; /* The tangent, and then the controls. */
    int input_count;
} row_pass;

static row_pass open_pass(tn_sim *sim, const tn_directions *directions) {
    const tn_model *model = sim->model;
    const int input_count = tn_tangent_size(model) + model->nu;
    return (row_pass){directions,
                      {model, tn_arena_zeros(&sim->arena, tn_bar, model->slot_count)},
                      tn_arena_zeros(&sim->arena, tn_bar, input_count),
                      input_count};
}

static void seed_lanes(tn_bar *outputs, int first, int count) {
    for (int lane = 0; lane < TN_LANES && first + lane < count; lane++) outputs[first + lane][lane] = 1;
}

/* Copy the lanes to the rows from `first` on, and clear the adjoints for the next pass. */
static void take_rows(const row_pass *pass, double *rows, int first, int count) {
    const tn_directions *directions = pass->directions;
    const tn_slot_slope *slopes = directions->slopes.items;
    for (int lane = 0; lane < TN_LANES && first + lane < count; lane++) {
        double *row = rows + (size_t)(first + lane) * (pass->input_count + directions->count);
        for (int i = 0; i < pass->input_count; i++) row[i] = pass->inputs[i][lane];
        row += pass->input_count;
        for (int d = 0; d < directions->count; d++) row[d] = 0;
        for (int s = 0; s < directions->slopes.count; s++)
            row[slopes[s].direction] += slopes[s].slope * pass->model.slots[slopes[s].slot][lane];
    }
    memset(pass->inputs, 0, (size_t)pass->input_count * sizeof(tn_bar));
    for (int s = 0; s < directions->slopes.count; s++) pass->model.slots[slopes[s].slot] = (tn_bar){0};
}

tn_status tn_step_jacobian(tn_sim *sim, const tn_directions *directions, double *rows, tn_error *err) {
    const int size = tn_tangent_size(sim->model);
    tn_step_adjoint adjoint;
    TN_TRY(tn_step_adjoint_prepare(&adjoint, sim, err));
    const row_pass pass = open_pass(sim, directions);
    if (sim->arena.failed) return tn_out_of_memory(err);
    for (int first = 0; first < size; first += TN_LANES) {
        seed_lanes(pass.inputs, first, size);
        if (!tn_step_vjp(&pass.model, pass.inputs, pass.inputs + size, &adjoint))
            return tn_out_of_memory(err);
        take_rows(&pass, rows, first, size);
    }
    return TN_OK;
}

tn_status tn_signals_jacobian(tn_sim *sim, const tn_signal_set *signals, const double *state,
                              const double *ctrl, const tn_directions *directions, double *rows,
                              tn_error *err) {
    const tn_arena_mark mark = sim->arena.top;
    const row_pass pass = open_pass(sim, directions);
    if (sim->arena.failed) return tn_out_of_memory(err);
    for (int first = 0; first < signals->count; first += TN_LANES) {
        const int left = signals->count - first;
        const tn_signal_set some = {signals->model, signals->indices + first,
                                    left < TN_LANES ? left : TN_LANES};
        tn_bar values_bar[TN_LANES] = {0};
        seed_lanes(values_bar, 0, some.count);
        TN_TRY(tn_signals_vjp(&pass.model, pass.inputs, pass.inputs + tn_tangent_size(sim->model), values_bar,
                              sim, &some, state, ctrl, err));
        take_rows(&pass, rows, first, signals->count);
    }
    tn_arena_release(&sim->arena, mark);
    return TN_OK;
}
