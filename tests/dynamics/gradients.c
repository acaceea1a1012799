/* The derivatives of forces, actuators and integrators, against differences: by state, controls and every
 * parameter. */
#include <stdio.h>
#include <stdlib.h>

#include "grad/trial.h"
#include "model/model.h"
#include "support/mjcf.h"
#include "support/random_tree.h"
#include "support/scene.h"
#include "support/scene_corners.h"

enum { STEPS = 2 };

/* From a random state near the reference pose, under random controls. */
static void expect_exact(const char *mjcf, tn_law law, unsigned long seed, double spread) {
    gsl_rng *rng = seeded_rng(seed);
    const tn_options options = tight_options();
    trial run = trial_open(trial_model(mjcf, law), STEPS, &options);
    const tn_model *model = run.model;
    double *tangent = calloc((size_t)tn_tangent_size(model), sizeof(double));
    for (int i = 0; i < tn_tangent_size(model); i++)
        tangent[i] = gsl_ran_flat(rng, -1, 1) * (i < model->nv ? spread : i < 2 * model->nv ? 2 : 0.1);
    tn_state_move(model, run.start, tangent);
    for (int i = 0; i < STEPS * model->nu; i++) run.controls[i] = gsl_ran_flat(rng, -1, 1);
    trial_weigh_randomly(&run, rng);
    trial_differentiate(&run);
    const disagreement worst = trial_compare(&run);
    cr_expect(worst.error <= GRADIENT_TOLERANCE, "seed %lu: %s in %s", seed, worst.where, mjcf);
    free(tangent);
    trial_close(&run);
    gsl_rng_free(rng);
}

static void expect_exact_trees(tree_recipe recipe, tn_law law, int count) {
    for (int k = 0; k < count; k++, recipe.seed++) {
        char *text = random_tree(recipe);
        expect_exact(text, law, recipe.seed, recipe.constraints ? 0.01 : 0.5);
        free(text);
    }
}

#define UNCONSTRAINED "constraint='disable' "

Test(dynamics_gradients, every_integrator) {
    expect_exact_trees((tree_recipe){0, 4, false, UNCONSTRAINED}, TN_LAW_MUJOCO, 10 * TREE_CYCLE);
}

Test(dynamics_gradients, damping_inside_the_coulomb_problem) {
    expect_exact_trees((tree_recipe){100, 4, false, UNCONSTRAINED}, TN_LAW_COULOMB, 5 * TREE_CYCLE);
}

Test(dynamics_gradients, with_constraints) {
    expect_exact_trees((tree_recipe){200, 3, true, NULL}, TN_LAW_MUJOCO, 2 * TREE_CYCLE);
    expect_exact_trees((tree_recipe){300, 3, true, NULL}, TN_LAW_COULOMB, TREE_CYCLE);
}

Test(dynamics_gradients, under_each_flag) {
    static const char *const FLAGS[] = {
        UNCONSTRAINED "spring='disable' gravity='disable' clampctrl='disable'",
        UNCONSTRAINED "damper='disable'", UNCONSTRAINED "spring='disable' damper='disable'",
        UNCONSTRAINED "actuation='disable' eulerdamp='disable'"};
    for (int k = 0; k < COUNT(FLAGS); k++)
        expect_exact_trees((tree_recipe){400 + 10 * k, 3, false, FLAGS[k]}, TN_LAW_MUJOCO, 3);
}

Test(dynamics_gradients, corners) {
    for (int k = 0; k < COUNT(CORNER_SCENES) * COUNT(INTEGRATORS); k++) {
        char text[2048];
        (void)snprintf(text, sizeof text, CORNER_SCENES[k / COUNT(INTEGRATORS)],
                       INTEGRATORS[k % COUNT(INTEGRATORS)]);
        expect_exact(text, TN_LAW_MUJOCO, k, 0.5);
        if (k % COUNT(INTEGRATORS) == 0) expect_exact(text, TN_LAW_COULOMB, k, 0.5);
    }
}

/* Almost any change of this body's shape or axes ends its being simple, so only the tendon, the servo and the
 * fluid vary. */
static void expect_exact_while_simple(const char *integrator) {
    static const char *const PARAMETERS[] = {"option.density",  "option.wind.2", "tendon.t.damping",
                                             "tendon.t.coef.1", "actuator.a.kv", "body.b.mass"};
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "<mujoco><option integrator='%s' density='900' wind='3 0 2'/><worldbody><body "
                   "name='b'><joint name='x' "
                   "type='slide' axis='1 0 0'/><joint name='z' type='slide'/><joint name='y' axis='0 1 0' "
                   "springref='40' stiffness='300'/>"
                   "<geom type='box' size='0.1 0.07 0.04'/></body></worldbody><tendon><fixed "
                   "name='t' damping='300'>"
                   "<joint joint='x' coef='1'/><joint joint='z' coef='0.5'/></fixed></tendon>"
                   "<actuator><velocity name='a' tendon='t' kv='200'/></actuator></mujoco>",
                   integrator);
    trial run = trial_open(trial_model(text, TN_LAW_MUJOCO), 5, NULL);
    trial_weigh_final(&run, "qvel.0");
    trial_differentiate(&run);
    for (int k = 0; k < COUNT(PARAMETERS); k++) {
        const double value = parameter_of(run.model, PARAMETERS[k]);
        double losses[3];
        for (int side = 0; side < 3; side++) {
            assert_ok(tn_model_set(run.model, PARAMETERS[k],
                                   value * (1 + (side == 2 ? 0
                                                 : side    ? 1e-5
                                                           : -1e-5)),
                                   &err));
            losses[side] = trial_loss(&run);
        }
        const double slope = (losses[1] - losses[0]) / (2e-5 * value);
        assert_near(trial_derivative(&run, PARAMETERS[k]), slope, GRADIENT_TOLERANCE * fabs(slope));
    }
    trial_close(&run);
}

Test(dynamics_gradients, a_simple_body_keeps_only_its_diagonal) {
    expect_exact_while_simple("implicitfast");
    expect_exact_while_simple("discrete");
}
