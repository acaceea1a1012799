/* A tape keeps each step's state and solution. The reverse pass poses each problem again, and solves none. */
#include <stdlib.h>
#include <string.h>
#include <tenon/gradient.h>

#include "adjoint/dynamics/constants.h"
#include "adjoint/model/state.h"
#include "adjoint/step/signal.h"
#include "adjoint/step/step.h"
#include "base/error.h"
#include "base/sized.h"
#include "model/state.h"

struct tn_tape {
    tn_sim *sim;
    tn_arena reverse_arena;
    TN_LIST(int) signals;
    TN_LIST(double) states;    /* [steps + 1][state size] */
    TN_LIST(double) controls;  /* [steps][nu] */
    TN_LIST(double) solutions; /* Each step's record, one after another. */
    TN_LIST(int) steps;        /* Where each starts. */
    bool from_reference;
    unsigned revision; /* Of the model when it was recorded. */
    tn_gradient diagnosis;
    /* Of the last recording, which every reverse pass repeats if it failed: */
    tn_status status;
    tn_error failure;
};

tn_status tn_tape_create(const tn_model *model, const tn_options *options, tn_tape **tape, tn_error *err) {
    if (!tape) return tn_fail(err, TN_BAD_INPUT, "the place for the tape is NULL");
    *tape = NULL;
    tn_sim *sim;
    TN_TRY(tn_sim_create(model, options, &sim, err));
    *tape = calloc(1, sizeof **tape);
    if (!*tape) {
        tn_sim_free(sim);
        return tn_out_of_memory(err);
    }
    (*tape)->sim = sim;
    (*tape)->status = tn_fail(&(*tape)->failure, TN_BAD_INPUT, "the tape holds no recording");
    return TN_OK;
}

void tn_tape_free(tn_tape *tape) {
    if (!tape) return;
    tn_sim_free(tape->sim);
    tn_arena_free(&tape->reverse_arena);
    free(tape->signals.items);
    free(tape->states.items);
    free(tape->controls.items);
    free(tape->solutions.items);
    free(tape->steps.items);
    free(tape);
}

static double *state_at(const tn_tape *tape, int step) {
    return tape->states.items + (size_t)step * tn_state_size(tape->sim->model);
}

static double *ctrl_at(const tn_tape *tape, int step) {
    return tape->controls.items + (size_t)step * tape->sim->model->nu;
}

/* The last controls hold at the final state. A rollout of no steps has one row of zeros. */
static int ctrl_row_at_state(int state, int steps) {
    return state < steps || steps == 0 ? state : steps - 1;
}

static tn_signal_set signals_of(const tn_tape *tape) {
    return (tn_signal_set){tape->sim->model, tape->signals.items, tape->signals.count};
}

static tn_status start_recording(tn_tape *tape, const tn_rollout *rollout, tn_error *err) {
    const tn_model *model = tape->sim->model;
    const size_t rows = (size_t)rollout->steps + 1, state_size = (size_t)tn_state_size(model);
    if (!tn_list_reserve(&tape->signals, rollout->signal_count) || !tn_list_reserve(&tape->steps, rows) ||
        !tn_list_reserve(&tape->states, rows * state_size + 1) ||
        !tn_list_reserve(&tape->controls, rows * model->nu + 1) || !tn_list_reserve(&tape->solutions, 1))
        return tn_out_of_memory(err);
    tape->signals.count = rollout->signal_count;
    for (int i = 0; i < rollout->signal_count; i++)
        TN_TRY(tn_model_find(model, TN_SIGNAL, rollout->signals[i], &tape->signals.items[i], err));
    memset(tape->controls.items, 0, rows * model->nu * sizeof(double));
    if (rollout->controls)
        memcpy(tape->controls.items, rollout->controls, (rows - 1) * model->nu * sizeof(double));
    tape->from_reference = !rollout->start;
    if (rollout->start)
        memcpy(tape->states.items, rollout->start, state_size * sizeof(double));
    else
        TN_TRY(tn_model_start(model, NULL, tape->states.items, NULL, err));
    tape->steps.count = tape->solutions.count = 0;
    tape->revision = model->revision;
    tape->diagnosis = (tn_gradient){.regime_margin = 1, .first_kink = -1};
    tn_sim_reset(tape->sim);
    tn_arena_reset(&tape->sim->arena);
    return tn_state_check(model, tape->states.items, NULL, err);
}

static tn_status record_step(tn_tape *tape, int index, tn_error *err) {
    const tn_model *model = tape->sim->model;
    const tn_step_data *step = &tape->sim->step;
    tn_report report;
    TN_TRY(tn_step_run(tape->sim, state_at(tape, index), ctrl_at(tape, index), &report, err));
    const int first = tape->solutions.count, size = tn_step_record_size(tape->sim);
    if (!tn_list_reserve(&tape->solutions, (size_t)first + size)) return tn_out_of_memory(err);
    tn_step_record(tape->sim, tape->solutions.items + first);
    memcpy(state_at(tape, index + 1), step->next_state, (size_t)tn_state_size(model) * sizeof(double));
    tape->solutions.count += size;
    tape->steps.items[tape->steps.count++] = first;

    tape->diagnosis.regime_margin = tn_min(tape->diagnosis.regime_margin, report.regime_margin);
    if (report.regime_margin < TN_KINK_MARGIN && tape->diagnosis.kink_steps++ == 0)
        tape->diagnosis.first_kink = index;
    return TN_OK;
}

static tn_status record(tn_tape *tape, const tn_rollout *given, double *values, tn_error *err) {
    tn_rollout rollout = {.size = sizeof rollout};
    TN_TRY(tn_sized_check(given, "rollout", err));
    tn_sized_copy(&rollout, given);
    if (rollout.steps < 0 || rollout.signal_count < 0)
        return tn_fail(err, TN_BAD_INPUT, "the rollout has %d steps and %d signals; give 0 or more",
                       rollout.steps, rollout.signal_count);
    if (rollout.signal_count && (!rollout.signals || !values))
        return tn_fail(err, TN_BAD_INPUT, "the rollout's signals or the place for their values is NULL");
    TN_TRY(start_recording(tape, &rollout, err));
    const tn_signal_set signals = signals_of(tape);
    for (int k = 0; k <= rollout.steps; k++) {
        const double *ctrl = ctrl_at(tape, ctrl_row_at_state(k, rollout.steps));
        tn_status status = tn_state_check(signals.model, state_at(tape, k), ctrl, err);
        if (status == TN_OK && signals.count)
            status = tn_signals_read(tape->sim, &signals, state_at(tape, k), ctrl,
                                     values + (size_t)k * signals.count, err);
        if (status == TN_OK && k < rollout.steps) status = record_step(tape, k, err);
        if (status == TN_OK) continue;
        tn_error_prefix(err, "step %d: ", k);
        return status;
    }
    return TN_OK;
}

tn_status tn_tape_record(tn_tape *tape, const tn_rollout *rollout, double *values, tn_error *err) {
    if (!tape) return tn_fail(err, TN_BAD_INPUT, "the tape is NULL");
    tape->status = record(tape, rollout, values, &tape->failure);
    if (err && tape->status != TN_OK) *err = tape->failure;
    return tape->status;
}

/* The adjoints of a rollout, in lane 0. */
typedef struct {
    tn_model_bar model;
    tn_bar *state, *controls, *values;
} rollout_bar;

static tn_status signals_vjp(const tn_tape *tape, const rollout_bar *bar, const double *values_bar, int state,
                             tn_error *err) {
    if (!values_bar) return TN_OK; /* There are no signals. */
    const tn_signal_set signals = signals_of(tape);
    bool any = false;
    for (int i = 0; i < signals.count; i++) {
        const double value_bar = values_bar[(size_t)state * signals.count + i];
        if (!isfinite(value_bar))
            return tn_fail(err, TN_BAD_INPUT, "values_bar[%d][%d] is %g; give a finite number", state, i,
                           value_bar);
        bar->values[i] = (tn_bar){value_bar};
        any |= value_bar != 0;
    }
    if (!any) return TN_OK;
    const int row = ctrl_row_at_state(state, tape->steps.count);
    return tn_signals_vjp(&bar->model, bar->state, bar->controls + (size_t)row * signals.model->nu,
                          bar->values, tape->sim, &signals, state_at(tape, state), ctrl_at(tape, row), err);
}

static bool all_finite(const tn_bar *bars, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(bars[i][0])) return false;
    return true;
}

static tn_status step_vjp(const tn_tape *tape, const rollout_bar *bar, int index, tn_error *err) {
    const tn_model *model = tape->sim->model;
    TN_TRY(tn_step_replay(tape->sim, state_at(tape, index), ctrl_at(tape, index),
                          tape->solutions.items + tape->steps.items[index], state_at(tape, index + 1), err));
    tn_step_adjoint adjoint;
    TN_TRY(tn_step_adjoint_prepare(&adjoint, tape->sim, err));
    if (!tn_step_vjp(&bar->model, bar->state, bar->controls + (size_t)index * model->nu, &adjoint))
        return tn_out_of_memory(err);
    if (all_finite(bar->state, (size_t)tn_tangent_size(model))) return TN_OK;
    return tn_fail(err, TN_NOT_FINITE,
                   "the adjoint overflowed; the motion is too sensitive over this many steps");
}

static tn_status reverse(const tn_tape *tape, const rollout_bar *bar, const double *values_bar,
                         tn_error *err) {
    const tn_model *model = tape->sim->model;
    tn_arena_reset(&tape->sim->arena);
    for (int k = tape->steps.count - 1; k >= 0; k--) {
        TN_TRY(signals_vjp(tape, bar, values_bar, k + 1, err));
        const tn_status status = step_vjp(tape, bar, k, err);
        if (status == TN_OK) continue;
        tn_error_prefix(err, "step %d: ", k);
        return status;
    }
    TN_TRY(signals_vjp(tape, bar, values_bar, 0, err));
    if (tape->from_reference) tn_reference_qpos_vjp(&bar->model, bar->state);
    TN_TRY(tn_model_derive_vjp(&bar->model, &tape->sim->arena, err));
    if (all_finite(bar->model.slots, (size_t)model->slot_count) &&
        all_finite(bar->controls, (size_t)tape->steps.count * model->nu))
        return TN_OK;
    return tn_fail(err, TN_NOT_FINITE, "a derivative with respect to a parameter or a control overflowed");
}

static void deliver(const tn_tape *tape, const rollout_bar *bar, tn_gradient *gradient) {
    const tn_model *model = tape->sim->model;
    tn_gradient whole = {.size = sizeof whole};
    tn_sized_copy(&whole, gradient);
    for (int i = 0; whole.start && i < tn_tangent_size(model); i++) whole.start[i] = bar->state[i][0];
    for (size_t i = 0; whole.controls && i < (size_t)tape->steps.count * model->nu; i++)
        whole.controls[i] = bar->controls[i][0];
    for (int i = 0; whole.parameters && i < model->parameter_count; i++)
        whole.parameters[i] = bar->model.slots[model->parameters[i].slot][0];
    whole.regime_margin = tape->diagnosis.regime_margin;
    whole.kink_steps = tape->diagnosis.kink_steps;
    whole.first_kink = tape->diagnosis.first_kink;
    tn_sized_copy(gradient, &whole);
}

tn_status tn_tape_reverse(tn_tape *tape, const double *values_bar, tn_gradient *gradient, tn_error *err) {
    if (!tape) return tn_fail(err, TN_BAD_INPUT, "the tape is NULL");
    if (tape->status != TN_OK)
        return tn_fail(err, tape->status, "no gradient: %.1000s", tape->failure.message);
    const tn_model *model = tape->sim->model;
    TN_TRY(tn_sized_check(gradient, "gradient", err));
    if (!values_bar && tape->signals.count) return tn_fail(err, TN_BAD_INPUT, "values_bar is NULL");
    if (model->revision != tape->revision)
        return tn_fail(err, TN_BAD_INPUT,
                       "the model has changed since the tape was recorded; record it again");
    tn_arena *arena = &tape->reverse_arena;
    tn_arena_reset(arena);
    rollout_bar bar = {.model = {model, tn_arena_zeros(arena, tn_bar, model->slot_count)}};
    bar.state = tn_arena_zeros(arena, tn_bar, tn_tangent_size(model));
    bar.controls = tn_arena_zeros(arena, tn_bar, ((size_t)tape->steps.count + 1) * model->nu);
    bar.values = tn_arena_array(arena, tn_bar, tape->signals.count);
    if (arena->failed) return tn_out_of_memory(err);
    TN_TRY(reverse(tape, &bar, values_bar, err));
    deliver(tape, &bar, gradient);
    return TN_OK;
}
