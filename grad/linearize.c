#include "linearize.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "jacobian.h"
#include "model/state.h"
#include "refusal.h"
#include "rest.h"

tn_status tn_linearization_check(const tn_linearization *wanted, tn_error *err) {
    TN_TRY(tn_check_struct(wanted, "linearization", err));
    if (wanted->parameter_count < 0 || wanted->signal_count < 0 ||
        (wanted->parameter_count && !wanted->parameters) || (wanted->signal_count && !wanted->signals))
        return tn_fail(err, TN_BAD_INPUT,
                       "the linearization counts %d parameters and %d signals, but does not name them",
                       wanted->parameter_count, wanted->signal_count);
    return TN_OK;
}

tn_status tn_plan_linearization(tn_linearization_plan *plan, const tn_model *model,
                                const tn_linearization *wanted, tn_arena *arena, tn_error *err) {
    const int count = wanted->parameter_count;
    int *signals = tn_arena_array(arena, int, wanted->signal_count);
    double *weights = tn_arena_zeros(arena, double, (size_t)count *count);
    plan->parameters = tn_arena_array(arena, int, count);
    plan->signals = (tn_signal_set){model, signals, wanted->signal_count};
    if (arena->failed) return tn_out_of_memory(err);
    for (int p = 0; p < count; p++) {
        TN_TRY(tn_model_find(model, TN_PARAMETER, wanted->parameters[p], &plan->parameters[p], err));
        weights[(size_t)p * (count + 1)] = 1;
    }
    for (int i = 0; i < wanted->signal_count; i++)
        TN_TRY(tn_model_find(model, TN_SIGNAL, wanted->signals[i], &signals[i], err));
    return count ? tn_directions_set(&plan->directions, model, plan->parameters, count, weights, count, err)
                 : TN_OK;
}

/* Share out the columns of rows[count][sum of widths] among three arrays. */
static void split_rows(const double *rows, int count, double *const parts[3], const int widths[3]) {
    for (size_t row = 0; row < (size_t)count; row++)
        for (int part = 0; part < 3; rows += widths[part++])
            if (parts[part])
                memcpy(parts[part] + row * widths[part], rows, (size_t)widths[part] * sizeof *rows);
}

static bool all_finite(const double *rows, int count, size_t width) {
    double sum = 0;
    for (int row = 0; row < count; row++) sum += cblas_dasum((int)width, rows + row * width, 1);
    return isfinite(sum);
}

/* Take one column from a step with a trace of friction. See rest.h. */
static tn_status settle_rest(tn_sim *sim, const double *state, const double *ctrl,
                             const tn_linearization *wanted, int parameter, double *column, size_t stride,
                             tn_error *err) {
    const char *name = tn_model_name(sim->model, TN_PARAMETER, parameter);
    const int size = tn_tangent_size(sim->model), count = size + wanted->signal_count;
    double *rates = tn_arena_array(&sim->arena, double, count);
    if (!rates) return tn_out_of_memory(err);
    const tn_linearization alone = {.size = sizeof alone,
                                    .parameter_count = 1,
                                    .parameters = &name,
                                    .P = rates,
                                    .signal_count = wanted->signal_count,
                                    .signals = wanted->signals,
                                    .Q = rates + size};
    tn_options options = sim->options;
    tn_model *model = NULL;
    tn_sim *rubbed = NULL;
    tn_status status = tn_model_rub(&model, &options, sim->model, parameter, err);
    if (status == TN_OK) status = tn_sim_create(model, &options, &rubbed, err);
    if (status == TN_OK) status = tn_linearize(rubbed, state, ctrl, &alone, NULL, err);
    for (int i = 0; status == TN_OK && i < count; i++) column[i * stride] = rates[i];
    tn_sim_free(rubbed);
    tn_model_free(model);
    return status == TN_NOT_CONVERGED ? TN_OK : status;
}

tn_status tn_linearize_last_step(tn_sim *sim, const double *state, const double *ctrl,
                                 const tn_linearization_plan *plan, const tn_linearization *wanted,
                                 tn_report *report, tn_error *err) {
    const tn_model *model = sim->model;
    const int size = tn_tangent_size(model),
              widths[] = {size, tn_control_count(model), wanted->parameter_count};
    tn_ties ties = {.least_effect = TN_LEAST_TIE_EFFECT};
    tn_directions directions = plan->directions;
    directions.ties = &ties;
    const size_t width = (size_t)tn_jacobian_width(model, &directions),
                 entries = ((size_t)size + wanted->signal_count) * width;
    double *rows = tn_arena_array(&sim->arena, double, entries);
    if (sim->arena.failed) return tn_out_of_memory(err);
    TN_TRY(tn_step_jacobian(sim, &directions, rows, err));
    if (wanted->signal_count)
        TN_TRY(tn_signals_jacobian(sim, &plan->signals, state, ctrl, &directions, rows + size * width, err));
    if (ties.met) report->regime_margin = 0;
    for (int p = 0; ties.met && p < wanted->parameter_count; p++)
        if (tn_is_absent_friction(model, plan->parameters[p]))
            TN_TRY(settle_rest(sim, state, ctrl, wanted, plan->parameters[p],
                               rows + size + tn_control_count(model) + p, width, err));
    if (!all_finite(rows, size + wanted->signal_count, width))
        return tn_fail(err, TN_NOT_FINITE, "a derivative of the step overflowed");
    split_rows(rows, size, (double *[]){wanted->A, wanted->B, wanted->P}, widths);
    split_rows(rows + size * width, wanted->signal_count, (double *[]){wanted->C, wanted->D, wanted->Q},
               widths);
    if (wanted->next_state)
        memcpy(wanted->next_state, sim->step.next_state, (size_t)tn_state_size(model) * sizeof *state);
    return TN_OK;
}

/* An unconverged step leaves its warm start, as in tn_step. Any other failure puts the old one back. */
static tn_status step_and_linearize(tn_sim *sim, const double *state, const double *ctrl,
                                    const tn_linearization *wanted, tn_report *report, tn_error *err) {
    const int remembered = sim->cache->count;
    const size_t bytes = (size_t)remembered * sizeof *sim->cache->items;
    void *warm_start = remembered ? malloc(bytes) : NULL;
    if (remembered && !warm_start) return tn_out_of_memory(err);
    if (remembered) memcpy(warm_start, sim->cache->items, bytes);
    tn_report own;
    tn_linearization_plan plan = {0};
    const tn_status stepped = tn_step_run(sim, state, ctrl, &own, err);
    tn_status status = tn_differentiable(sim, stepped);
    if (status == TN_OK) status = tn_plan_linearization(&plan, sim->model, wanted, &sim->arena, err);
    if (status == TN_OK) status = tn_linearize_last_step(sim, state, ctrl, &plan, wanted, &own, err);
    if (report) *report = own;
    if (status != TN_OK) sim->step.contacts.point_count = 0;
    if (status != TN_OK && status != TN_NOT_CONVERGED) {
        sim->cache->count = remembered;
        if (remembered) memcpy(sim->cache->items, warm_start, bytes);
    }
    free(plan.directions.rates.items);
    free(warm_start);
    return status == TN_OK ? stepped : status;
}

tn_status tn_linearize(tn_sim *sim, const double *state, const double *ctrl, const tn_linearization *wanted,
                       tn_report *report, tn_error *err) {
    if (!sim) return tn_fail(err, TN_BAD_INPUT, "the workspace is NULL");
    TN_TRY(tn_linearization_check(wanted, err));
    if (report) TN_TRY(tn_check_struct(report, "report", err));
    TN_TRY(tn_state_check(sim->model, state, ctrl, err));
    return step_and_linearize(sim, state, ctrl, wanted, report, err);
}
