/* Jacobian-vector products of rollouts, against a closed form and against the reverse pass. */
#include <stdlib.h>
#include <string.h>

#include "grad/random_scene.h"
#include "model/model.h"
#include "support/random_tree.h"

/* After k steps x = x0 + k h v0 + u h^2 k (k + 1) / (2 m). */
Test(grad_tape_jvp, pushed_slider) {
    enum { STEPS = 10 };
    trial run =
        trial_open(trial_model("<mujoco><option timestep='0.1'/><worldbody><body name='slider'>"
                               "<joint name='x' type='slide' axis='1 0 0'/><geom size='0.1' mass='1'/></body>"
                               "</worldbody><actuator><motor joint='x'/></actuator></mujoco>",
                               TN_LAW_MUJOCO),
                   STEPS, NULL);
    double controls_dot[STEPS], values_dot[STEPS + 1], *parameters_dot = run.gradient.parameters;
    for (int k = 0; k < STEPS; k++) run.controls[k] = 2, controls_dot[k] = 7;
    int mass = 0;
    assert_ok(tn_model_find(run.model, TN_PARAMETER, "body.slider.mass", &mass, &err));
    parameters_dot[mass] = 1;
    run.rollout.signal_count = 1;
    trial_loss(&run);
    assert_ok(tn_tape_jvp(run.tape, (double[]){3, 5}, controls_dot, parameters_dot, values_dot, &err));
    for (int k = 0; k <= STEPS; k++)
        assert_near(values_dot[k], 3 + 0.5 * k + (7 - 2) * 0.005 * k * (k + 1), 1e-13);
    assert_ok(tn_tape_jvp(run.tape, NULL, NULL, NULL, values_dot, &err));
    assert_near(values_dot[STEPS], 0, 0);

    tn_error err;
    controls_dot[4] = NAN;
    cr_assert_eq(tn_tape_jvp(run.tape, NULL, controls_dot, NULL, values_dot, &err), TN_BAD_INPUT);
    cr_assert_not_null(strstr(err.message, "controls_dot[4]"));
    cr_assert_eq(tn_model_set(run.model, "body.slider.mass", 2, NULL), TN_OK);
    cr_assert_eq(tn_tape_jvp(run.tape, NULL, NULL, NULL, values_dot, NULL), TN_BAD_INPUT);
    trial_close(&run);
}

/* Draw rates, and add their product with the derivatives to sums[0] and its terms' sizes to sums[1]. */
static double *draw_rates(gsl_rng *rng, const double *derivatives, int count, double sums[2]) {
    double *rates = calloc((size_t)count + 1, sizeof *rates);
    for (int i = 0; i < count; i++) {
        rates[i] = gsl_ran_flat(rng, -1, 1) / (1 + fabs(derivatives[i]));
        sums[0] += rates[i] * derivatives[i];
        sums[1] += fabs(rates[i] * derivatives[i]);
    }
    return rates;
}

/* w' (J d) = (J' w)' d, from a given start and from the reference pose. */
Test(grad_tape_jvp, is_the_transpose_of_the_reverse_pass) {
    gsl_rng *rng = seeded_rng(0);
    for (int seed = 0; seed < 2 * TREE_CYCLE; seed++) {
        trial run = random_tree_trial(seed, (tn_law)(seed / TREE_CYCLE), seed, NULL);
        if (seed % 4 >= 2) run.rollout.start = NULL;
        trial_differentiate(&run);
        double sums[2] = {0}, product = 0;
        double *start = draw_rates(rng, run.gradient.start, tn_tangent_size(run.model), sums);
        double *controls = draw_rates(rng, run.gradient.controls, seed * run.model->nu, sums);
        double *parameters = draw_rates(rng, run.gradient.parameters, run.model->parameter_count, sums);
        assert_ok(tn_tape_jvp(run.tape, start, controls, parameters, run.values, &err));
        for (int i = 0; i < (seed + 1) * run.rollout.signal_count; i++)
            product += run.weights[i] * run.values[i];
        assert_near(product, sums[0], 1e-9 * sums[1]);
        free(start);
        free(controls);
        free(parameters);
        trial_close(&run);
    }
    gsl_rng_free(rng);
}
