/* Every type of dynamics, gain and bias, against central differences. */
#include "model/actuator.h"

#include "model/muscle.h"
#include "support/check.h"
#include "support/random.h"

/* With steps of 1e-5, truncation and rounding each leave about 1e-10. */
static const double STEP = 1e-5, TOLERANCE = 1e-8;

/* The arguments are x, y and then the parameters. */
static tn_actuator_term term_at(const tn_actuator_type *type, double *arguments, int moved, double shift) {
    const double kept = arguments[moved];
    tn_actuator_term term;
    arguments[moved] += shift;
    type->evaluate(&term, arguments + 2, arguments[0], arguments[1]);
    arguments[moved] = kept;
    return term;
}

/* So that the inputs fall on every piece of both curves. */
static void shape_muscle(double *arguments, gsl_rng *rng) {
    double *p = arguments + 2;
    arguments[1] = gsl_ran_flat(rng, -1.5, 1.5);
    p[TN_ACTIVE_OFFSET] = gsl_ran_flat(rng, -1, 3) - p[TN_ACTIVE_SLOPE] * arguments[0];
    p[TN_ACTIVE_LMIN] = -0.5;
    p[TN_ACTIVE_LMAX] = 2.6;
    p[TN_ACTIVE_FVMAX] = 1.9;
}

static void check_dynamics(const tn_dynamics_type *type, gsl_rng *rng) {
    double x[2 + TN_DYNAMICS_PARAMETERS], by[2 + TN_DYNAMICS_PARAMETERS];
    for (int k = 0; k < 2 + TN_DYNAMICS_PARAMETERS; k++)
        x[k] = k < 2 ? gsl_ran_flat(rng, -0.3, 1.3) : gsl_ran_flat(rng, 1, 2);
    if (type->margin && type->margin(x + 2, x[0], x[1]) < 10 * STEP) return;
    type->differentiate(by, x + 2, x[0], x[1]);
    for (int k = 0; k < 2 + type->parameter_count; k++) {
        x[k] += STEP;
        const double high = type->rate(x + 2, x[0], x[1]);
        x[k] -= 2 * STEP;
        assert_near(by[k], (high - type->rate(x + 2, x[0], x[1])) / (2 * STEP), TOLERANCE);
        x[k] += STEP;
    }
}

static void check_type(const tn_actuator_type *type, gsl_rng *rng) {
    double arguments[2 + TN_GAIN_PARAMETERS];
    tn_actuator_term by[2 + TN_GAIN_PARAMETERS];
    for (int k = 0; k < 2 + TN_GAIN_PARAMETERS; k++) arguments[k] = 0.5 + gsl_rng_uniform(rng);
    if (type->evaluate == tn_muscle_gain) shape_muscle(arguments, rng);
    if (type->evaluate == tn_muscle_bias) arguments[2 + TN_PASSIVE_OFFSET] -= 1.5;
    if (type->margin && type->margin(arguments + 2, arguments[0], arguments[1]) < 10 * STEP) return;
    const tn_actuator_term term = term_at(type, arguments, 0, 0);
    type->differentiate(by, arguments + 2, arguments[0], arguments[1]);
    for (int k = 0; k < 2 + type->parameter_count; k++) {
        const tn_actuator_term high = term_at(type, arguments, k, STEP),
                               low = term_at(type, arguments, k, -STEP);
        const double derivative = (high.value - low.value) / (2 * STEP);
        assert_near(by[k].value, derivative, TOLERANCE);
        for (int i = 0; i < 2; i++)
            assert_near(by[k].partials[i], (high.partials[i] - low.partials[i]) / (2 * STEP), TOLERANCE);
        if (k < 2) assert_near(term.partials[k], derivative, TOLERANCE);
        if (k < 2 && type->is_constant) assert_near(derivative, 0, 0);
    }
}

Test(model_actuator, every_type_gives_its_derivatives) {
    gsl_rng *rng = seeded_rng(1);
    for (int trial = 0; trial < 100; trial++) {
        for (int k = TN_ACTIVATION_NONE + 1; k <= TN_ACTIVATION_MUSCLE; k++)
            check_dynamics(&tn_dynamics_types[k], rng);
        for (int k = 0; k <= TN_GAIN_MUSCLE; k++) check_type(&tn_gain_types[k], rng);
        for (int k = 0; k <= TN_BIAS_MUSCLE; k++) check_type(&tn_bias_types[k], rng);
    }
    gsl_rng_free(rng);
}
