#include "support/lane_trial.h"

#include <string.h>

#include "batch.h"
#include "model/inputs.h"
#include "model/parameters.h"
#include "support/random.h"
#include "width.h"

bool has_lanes(void) {
    return tn_kernel_of_width(4) || tn_kernel_of_width(8);
}

/* A value that the model refuses stays as it was. */
static void draw_parameters(double *values, const lane_trial *trial, gsl_rng *rng) {
    tn_model *model = NULL;
    assert_ok(tn_model_copy(trial->model, &model, &err));
    for (int p = 0; p < model->parameter_count; p++) {
        double value = tn_parameter_value(model, p) * gsl_ran_flat(rng, 0.99, 1.01);
        if (value == 0 && trial->parameters == WOKEN_PARAMETERS && gsl_rng_uniform(rng) < 0.1) value = 1e-3;
        if (tn_parameter_check_law(model, p, value, NULL) == TN_OK)
            (void)tn_parameter_store(model, p, value, NULL);
        values[p] = tn_parameter_value(model, p);
    }
    tn_model_free(model);
}

static double *draw_starts(const lane_trial *trial, gsl_rng *rng, tn_arena *arena) {
    const tn_model *model = trial->model;
    const size_t size = (size_t)tn_state_size(model);
    double *starts = tn_arena_array(arena, double, trial->items *size),
           *tangent = tn_arena_zeros(arena, double, tn_tangent_size(model));
    for (int item = 0; item < trial->items; item++) {
        for (int i = 0; i < 2 * model->nv; i++)
            tangent[i] = (i < model->nv ? trial->displacement : trial->speed) * gsl_ran_flat(rng, -1, 1);
        tn_state_move(model, memcpy(starts + item * size, trial->start, size * sizeof *starts), tangent);
    }
    if (trial->nan_item && tn_control_count(model) == 0) starts[size] = NAN;
    return starts;
}

static double *draw_numbers(size_t count, gsl_rng *rng, tn_arena *arena) {
    double *numbers = tn_arena_array(arena, double, count);
    for (size_t i = 0; i < count; i++) numbers[i] = gsl_ran_flat(rng, -1, 1);
    return numbers;
}

static void keep_poses_near(double *controls, size_t count, const tn_model *model) {
    for (size_t i = 0; i < count; i++) {
        const int column = (int)(i % tn_control_count(model));
        if (column >= model->nu && tn_input_in(model, column)->kind == TN_INPUT_POSE)
            controls[i] = tn_input_value(model, NULL, tn_input_in(model, column)) + 2e-4 * controls[i];
    }
}

static const char **names_of(const tn_model *model, tn_kind kind, int count, tn_arena *arena) {
    const char **names = tn_arena_array(arena, const char *, count);
    for (int i = 0; i < count; i++) names[i] = tn_model_name(model, kind, i);
    return names;
}

static tn_batch draw_batch(const lane_trial *trial, tn_rollout *rollout, gsl_rng *rng, tn_arena *arena) {
    const tn_model *model = trial->model;
    const size_t parameters = (size_t)model->parameter_count,
                 item_controls = (size_t)trial->steps * tn_control_count(model);
    const int signals = trial->all_signals ? model->signal_count - model->input_count : tn_state_size(model);
    *rollout = (tn_rollout){.size = sizeof *rollout,
                            .steps = trial->steps,
                            .signal_count = signals,
                            .signals = names_of(model, TN_SIGNAL, signals, arena),
                            .memory = trial->memory};
    double *controls = draw_numbers(trial->items * item_controls, rng, arena), *values = NULL;
    keep_poses_near(controls, trial->items * item_controls, model);
    if (trial->nan_item && tn_control_count(model) > 0) controls[item_controls + item_controls / 2] = NAN;
    if (trial->parameters != SAME_PARAMETERS)
        values = tn_arena_array(arena, double, trial->items *parameters);
    for (int item = 0; values && item < trial->items; item++)
        draw_parameters(values + item * parameters, trial, rng);
    return (tn_batch){.size = sizeof(tn_batch),
                      .count = trial->items,
                      .threads = 1,
                      .rollout = rollout,
                      .starts = draw_starts(trial, rng, arena),
                      .controls = controls,
                      .parameter_count = (int)parameters,
                      .parameters = names_of(model, TN_PARAMETER, (int)parameters, arena),
                      .parameter_values = values};
}

enum { OUTPUT_COUNT = 11 };

/* The results of a batch, and each of their arrays as rows of bytes. */
typedef struct {
    tn_batch_results results;
    struct {
        const char *name;
        char *bytes;
        size_t row_size;
    } arrays[OUTPUT_COUNT];
    int count, items;
} outputs;

static void *add_output(outputs *out, const char *name, size_t row_size, tn_arena *arena) {
    out->arrays[out->count].name = name;
    out->arrays[out->count].row_size = row_size;
    return out->arrays[out->count++].bytes = tn_arena_take_zeroed(arena, out->items * row_size);
}

static outputs open_outputs(const tn_model *model, const tn_batch *batch, tn_arena *arena) {
    const size_t steps = (size_t)batch->rollout->steps;
    outputs out = {.results = {.size = sizeof out.results, .report_size = sizeof(tn_report)},
                   .items = batch->count};
#define OUTPUT(name, length)                                                                                 \
    out.results.name = add_output(&out, #name, (length) * sizeof *out.results.name, arena)
    OUTPUT(statuses, 1);
    OUTPUT(failed_steps, 1);
    OUTPUT(failed_residuals, 1);
    OUTPUT(reports, steps);
    OUTPUT(values, (steps + 1) * batch->rollout->signal_count);
    OUTPUT(controls_bar, steps * tn_control_count(model));
    OUTPUT(starts_bar, tn_tangent_size(model));
    OUTPUT(start_entries_bar, tn_state_size(model));
    OUTPUT(parameters_bar, batch->parameter_count);
    OUTPUT(regime_margins, 1);
    OUTPUT(growths, 1);
    out.results.errors = tn_arena_zeros(arena, tn_error, batch->count);
    return out;
}

/* Report the first difference alone, since the rest follow from it. */
static void expect_same_outputs(const lane_trial *trial, int width, const outputs *got, const outputs *want) {
    for (int a = 0; a < want->count; a++) {
        const size_t row_size = want->arrays[a].row_size;
        const char *ours = got->arrays[a].bytes, *theirs = want->arrays[a].bytes;
        for (size_t at = 0; at < want->items * row_size; at++) {
            if (ours[at] == theirs[at]) continue;
            double numbers[2];
            memcpy(&numbers[0], ours + at / sizeof(double) * sizeof(double), sizeof(double));
            memcpy(&numbers[1], theirs + at / sizeof(double) * sizeof(double), sizeof(double));
            cr_expect_fail(
                "%s, seed %lu, law %d, width %d: word %zu of %s differs in item %zu: %.17g for %.17g",
                trial->name, trial->seed, trial->model->law, width, at % row_size / sizeof(double),
                want->arrays[a].name, at / row_size, numbers[0], numbers[1]);
            return;
        }
    }
    for (int item = 0; item < want->items; item++)
        cr_expect_str_eq(got->results.errors[item].message, want->results.errors[item].message);
}

static void run_at(int width, const lane_trial *trial, const tn_batch *batch, const double *values_bar,
                   const outputs *out, lane_totals *totals) {
    tn_options options;
    tn_options_default(&options, sizeof options);
    if (trial->options) options = *trial->options;
    options.lanes = width;
    tn_batch_tape *tape = NULL;
    assert_ok(tn_batch_run(trial->model, &options, batch, NULL, &out->results, &tape, &err));
    const tn_lane_tally forward = tn_batch_tally(tape);
    assert_ok(tn_batch_reverse(tape, values_bar, &out->results, &err));
    const tn_lane_tally both = tn_batch_tally(tape);
    tn_batch_tape_free(tape);
    totals->forward.wide += forward.wide;
    totals->forward.alone += forward.alone;
    totals->reverse.wide += both.wide - forward.wide;
    totals->reverse.alone += both.alone - forward.alone;
}

void expect_lanes_agree(const lane_trial *trial, lane_totals *totals) {
    gsl_rng *rng = seeded_rng(trial->seed);
    tn_arena arena = {0};
    tn_rollout rollout;
    const tn_batch batch = draw_batch(trial, &rollout, rng, &arena);
    const double *values_bar =
        draw_numbers((size_t)trial->items * (trial->steps + 1) * rollout.signal_count, rng, &arena);
    const outputs want = open_outputs(trial->model, &batch, &arena);
    run_at(1, trial, &batch, values_bar, &want, &(lane_totals){0});
    if (trial->nan_item) cr_expect_eq(want.results.statuses[1], TN_BAD_INPUT);
    totals->items += trial->items - trial->nan_item;
    for (int item = 0; item < trial->items; item++) totals->succeeded += want.results.statuses[item] == TN_OK;
    for (int width = 4; width <= TN_MAX_WIDTH; width *= 2) {
        if (!tn_kernel_of_width(width)) continue;
        const outputs got = open_outputs(trial->model, &batch, &arena);
        run_at(width, trial, &batch, values_bar, &got, totals);
        expect_same_outputs(trial, width, &got, &want);
    }
    tn_arena_free(&arena);
    gsl_rng_free(rng);
}

static double wide_share(tn_lane_tally tally) {
    return (double)tally.wide / (double)(tally.wide + tally.alone);
}

void expect_mostly_wide(const lane_totals *totals, double share) {
    cr_log_info("%d of %d items succeeded; wide: %.1f%% of the steps forward, %.1f%% in reverse",
                totals->succeeded, totals->items, 100 * wide_share(totals->forward),
                100 * wide_share(totals->reverse));
    cr_expect_geq(totals->succeeded, share * totals->items);
    cr_expect(wide_share(totals->forward) >= share && wide_share(totals->reverse) >= share);
}
