#include "grad/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/parameters.h"
#include "rest.h"
#include "step/step.h"
#include "support/mjcf.h"

/* A loss of order 10 carries rounding errors near 1e-13, so differences cannot resolve a relative 1e-5 of
 * any smaller change of loss per typical change of input. */
static const double LEAST_SENSITIVITY = 1e-3;
/* The dry friction that a difference adds can stop a dof as slow as this. */
static const double RESTING_SPEED = 1e-7;

/* A tie is no reason to skip a comparison, since differences can be taken from above. So none is flagged. */
static const char *const NEVER_TIED[] = {"option.gravity.2"};

tn_options tight_options(void) {
    tn_options options;
    tn_options_default(&options, sizeof options);
    options.tolerance = 1e-12;
    return options;
}

tn_model *trial_model(const char *mjcf, tn_law law) {
    tn_model *model = model_from_mjcf(mjcf);
    assert_ok(tn_model_set_law(model, law, &err));
    return model;
}

static double *zeros(int count) {
    return calloc((size_t)count + 1, sizeof(double));
}

static int value_count(const trial *run) {
    return (run->rollout.steps + 1) * run->rollout.signal_count;
}

trial trial_open(tn_model *model, int steps, const tn_options *options) {
    trial run = {.model = model, .signals = calloc((size_t)model->signal_count, sizeof(char *))};
    for (int i = 0; i < model->signal_count; i++) run.signals[i] = tn_model_name(model, TN_SIGNAL, i);
    run.start = zeros(tn_state_size(model));
    run.controls = zeros(steps * tn_control_count(model));
    run.rollout = (tn_rollout){.size = sizeof(tn_rollout),
                               .steps = steps,
                               .start = run.start,
                               .controls = run.controls,
                               .signal_count = model->signal_count,
                               .signals = run.signals};
    run.values = zeros(value_count(&run));
    run.tied = calloc((size_t)model->parameter_count, sizeof(int));
    run.base = zeros(value_count(&run));
    run.weights = zeros(value_count(&run));
    run.gradient = (tn_gradient){.size = sizeof(tn_gradient),
                                 .start = zeros(tn_tangent_size(model)),
                                 .controls = zeros(steps * tn_control_count(model)),
                                 .parameters = zeros(model->parameter_count),
                                 .wrt_count = 1,
                                 .wrt = NEVER_TIED};
    assert_ok(tn_model_start(model, NULL, run.start, NULL, &err));
    assert_ok(tn_tape_create(model, options, &run.tape, &err));
    return run;
}

void trial_close(trial *run) {
    tn_tape_free(run->tape);
    tn_model_free(run->model);
    free((void *)run->signals);
    free(run->start);
    free(run->controls);
    free(run->values);
    free(run->base);
    free(run->tied);
    free(run->weights);
    free(run->gradient.start);
    free(run->gradient.controls);
    free(run->gradient.parameters);
}

void trial_shake(trial *run, gsl_rng *rng, double displacement, double speed) {
    const tn_model *model = run->model;
    double *tangent = zeros(tn_tangent_size(model));
    for (int i = 0; i < tn_tangent_size(model); i++)
        tangent[i] = gsl_ran_flat(rng, -1, 1) * (i < model->nv ? displacement : speed);
    tn_state_move(model, run->start, tangent);
    free(tangent);
    for (int i = 0; i < run->rollout.steps * tn_control_count(model); i++)
        run->controls[i] = gsl_ran_flat(rng, -1, 1);
    trial_weigh_randomly(run, rng);
}

void trial_weigh_final(trial *run, const char *signal) {
    int index = 0;
    assert_ok(tn_model_find(run->model, TN_SIGNAL, signal, &index, &err));
    memset(run->weights, 0, (size_t)value_count(run) * sizeof(double));
    run->weights[run->rollout.steps * run->rollout.signal_count + index] = 1;
}

void trial_weigh_randomly(trial *run, gsl_rng *rng) {
    for (int i = 0; i < value_count(run); i++) {
        const bool is_input = run->model->signals[i % run->rollout.signal_count].type == TN_SIGNAL_INPUT;
        run->weights[i] = is_input ? 0 : gsl_ran_flat(rng, -1, 1);
    }
}

double trial_loss(trial *run) {
    if (tn_tape_record(run->tape, &run->rollout, run->values, NULL) != TN_OK) return NAN;
    double loss = 0;
    for (int i = 0; i < value_count(run); i++) loss += run->weights[i] * run->values[i];
    return loss;
}

double trial_differentiate(trial *run) {
    const double loss = trial_loss(run);
    tn_gradient by_all = {.size = sizeof by_all, .parameters = run->gradient.parameters, .tied = run->tied};
    assert_ok(tn_tape_reverse(run->tape, run->weights, &by_all, &err));
    assert_ok(tn_tape_reverse(run->tape, run->weights, &run->gradient, &err));
    memcpy(run->base, run->values, (size_t)value_count(run) * sizeof(double));
    return loss;
}

double trial_derivative(const trial *run, const char *parameter) {
    int index = 0;
    assert_ok(tn_model_find(run->model, TN_PARAMETER, parameter, &index, &err));
    return run->gradient.parameters[index];
}

/* From the base, value by value: the rounding of two whole losses would hide a small change. */
static double loss_change(trial *run) {
    if (tn_tape_record(run->tape, &run->rollout, run->values, NULL) != TN_OK) return NAN;
    double change = 0;
    for (int i = 0; i < value_count(run); i++) change += run->weights[i] * (run->values[i] - run->base[i]);
    return change;
}

/* One number that the loss depends on. */
typedef struct {
    const char *name;
    int index;
    double typical; /* The size of a large change. */
    double (*loss_after)(trial *run, int index, double change);
    bool tied;
} input;

static double loss_after_start(trial *run, int index, double change) {
    const int size = tn_state_size(run->model);
    double *moved = zeros(size + tn_tangent_size(run->model)), *tangent = moved + size;
    memcpy(moved, run->start, (size_t)size * sizeof *moved);
    tangent[index] = change;
    tn_state_move(run->model, moved, tangent);
    run->rollout.start = moved;
    const double loss = loss_change(run);
    run->rollout.start = run->start;
    free(moved);
    return loss;
}

static double loss_after_control(trial *run, int index, double change) {
    const double value = run->controls[index];
    run->controls[index] += change;
    const double loss = loss_change(run);
    run->controls[index] = value;
    return loss;
}

static double loss_after_parameter(trial *run, int index, double change) {
    const char *name = tn_model_name(run->model, TN_PARAMETER, index);
    const double value = parameter_of(run->model, name);
    if (tn_model_set(run->model, name, value + change, NULL) != TN_OK) return NAN;
    const double loss = loss_change(run);
    assert_ok(tn_model_set(run->model, name, value, &err));
    return loss;
}

/* Of the second order, as a central one is. */
static double difference_from_above(trial *run, const input *in, double step) {
    return (4 * in->loss_after(run, in->index, step) - in->loss_after(run, in->index, 2 * step)) / (2 * step);
}

/* Central, except for a parameter on a tie or at the edge of its domain. */
static double difference(trial *run, const input *in, double step) {
    const double below = in->tied ? NAN : in->loss_after(run, in->index, -step);
    if (isnan(below)) return difference_from_above(run, in, step);
    return (in->loss_after(run, in->index, step) - below) / (2 * step);
}

/* Truncation spoils long steps and rounding short ones, by amounts that differ from input to input. A wrong
 * derivative agrees with none. */
static void compare_input(trial *run, const input *in, double derivative, disagreement *worst) {
    static const double STEPS[] = {1e-5, 1e-6, 1e-4, 1e-7, 1e-3, 3e-6, 3e-7, 1e-8, 1e-2, 1e-9};
    const double size = fmax(fabs(derivative), LEAST_SENSITIVITY / in->typical);
    double error = INFINITY, nearest = NAN;
    for (size_t k = 0; k < sizeof STEPS / sizeof *STEPS && error > GRADIENT_TOLERANCE / 10; k++) {
        const double estimate = difference(run, in, STEPS[k] * in->typical);
        if (!(fabs(estimate - derivative) / size < error)) continue;
        error = fabs(estimate - derivative) / size;
        nearest = estimate;
    }
    if (error <= worst->error) return;
    worst->error = error;
    snprintf(worst->where, sizeof worst->where, "%s [%d]: the adjoint gives %.10g, differences %.10g",
             in->name, in->index, derivative, nearest);
}

static input parameter_input(const trial *run, int parameter) {
    const char *name = tn_model_name(run->model, TN_PARAMETER, parameter);
    return (input){name, parameter, fmax(fabs(parameter_of(run->model, name)), 0.01), loss_after_parameter,
                   run->tied[parameter]};
}

/* The least dry friction would make a dof at rest stick, and only a gradient that names it follows that. */
static bool is_absent_friction_at_rest(const trial *run, int parameter) {
    const tn_model *model = run->model;
    const double *value = (const double *)model + model->parameters[parameter].slot;
    for (int i = 0; *value == 0 && i < model->nv; i++) {
        if (value != &model->joints[model->dofs[i].joint].friction.loss) continue;
        for (int k = 1; k <= run->rollout.steps; k++)
            if (fabs(run->base[k * run->rollout.signal_count + model->nq + i]) < RESTING_SPEED) return true;
    }
    return false;
}

bool trial_feels_parameter(const trial *run, int parameter) {
    return !is_absent_friction_at_rest(run, parameter) &&
           fabs(run->gradient.parameters[parameter]) * parameter_input(run, parameter).typical >=
               LEAST_SENSITIVITY;
}

/* A damped tendon is a cable only while its slack range starts at exactly 0, and any delay but 0 lasts a
 * step. */
static bool jumps_from_zero(const trial *run, int parameter) {
    const char *name = tn_model_name(run->model, TN_PARAMETER, parameter);
    return run->tied[parameter] && tn_parameter_value(run->model, parameter) == 0 &&
           (strstr(name, ".springlength.0") || strstr(name, ".delay"));
}

/* Nor does any other follow it through the sweeps of noslip, or into the end of a discrete step's free spin.
 */
static bool is_absent_friction_on_a_tie(const trial *run, int parameter) {
    return run->tied[parameter] && tn_is_absent_friction(run->model, parameter) &&
           (tn_removes_slip(run->model) || tn_is_discrete(run->model));
}

disagreement trial_compare_parameter(trial *run, int parameter) {
    const input in = parameter_input(run, parameter);
    disagreement worst = {0};
    if (tn_parameter_check_law(run->model, parameter, 0.5, NULL) != TN_OK)
        worst.error = run->gradient.parameters[parameter] == 0 ? 0 : INFINITY;
    else if (!is_absent_friction_at_rest(run, parameter) && !jumps_from_zero(run, parameter) &&
             !is_absent_friction_on_a_tie(run, parameter))
        compare_input(run, &in, run->gradient.parameters[parameter], &worst);
    return worst;
}

disagreement trial_compare(trial *run) {
    const tn_model *model = run->model;
    disagreement worst = {0};
    for (int i = 0; run->rollout.start && i < tn_tangent_size(model); i++)
        compare_input(run, &(input){"start", i, i < model->nv ? 0.1 : 1, loss_after_start, false},
                      run->gradient.start[i], &worst);
    for (int i = 0; i < run->rollout.steps * tn_control_count(model); i++)
        compare_input(run, &(input){"controls", i, 1, loss_after_control, false}, run->gradient.controls[i],
                      &worst);
    for (int i = 0; i < model->parameter_count; i++) {
        const disagreement own = trial_compare_parameter(run, i);
        if (own.error > worst.error) worst = own;
    }
    return worst;
}
