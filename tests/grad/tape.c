/* What a tape refuses, what it flags, and that the way to a solution leaves no trace in its gradient. */
#include <stdio.h>
#include <string.h>

#include "grad/random_scene.h"

enum { FREE_QVEL = 7 };

static trial sliding_cube(tn_law law, double height, tn_solver solver, int max_iterations) {
    static const char SCENE[] =
        "<mujoco><option cone='elliptic'/><worldbody><geom type='plane' size='1 1 1'/>"
        "<body name='cube'><freejoint/><geom name='cube' type='box' size='0.05 0.05 0.05' "
        "friction='0.5' priority='1'/></body></worldbody></mujoco>";
    tn_options options;
    tn_options_default(&options, sizeof options);
    options.solver = solver;
    options.max_iterations = max_iterations;
    trial run = trial_open(trial_model(SCENE, law), 50, &options);
    run.start[2] = height;
    run.start[FREE_QVEL] = 2;
    run.start[FREE_QVEL + 1] = 0.5;
    trial_weigh_final(&run, "qpos.0");
    return run;
}

static void assert_refused(trial *run, tn_status status, const char *cause) {
    tn_error err = {{0}};
    run->gradient.start[0] = run->gradient.parameters[0] = 77;
    cr_assert_eq(tn_tape_reverse(run->tape, run->weights, &run->gradient, &err), status, "%s", err.message);
    cr_assert_not_null(strstr(err.message, cause), "%s", err.message);
    cr_assert(run->gradient.start[0] == 77 && run->gradient.parameters[0] == 77, "numbers were written");
}

Test(grad_tape, a_sufficient_iteration_cap_does_not_show) {
    for (tn_solver solver = TN_SOLVER_AUTO; solver <= TN_SOLVER_PGS; solver++) {
        double by_friction[2];
        for (int i = 0; i < 2; i++) {
            trial run = sliding_cube(TN_LAW_COULOMB, 0.0499975, solver, i ? 2000 : 200);
            trial_differentiate(&run);
            by_friction[i] = trial_derivative(&run, "geom.cube.friction");
            trial_close(&run);
        }
        /* While it slides, x = v t - cos(heading) mu g h^2 n (n + 1) / 2. */
        assert_near(by_friction[0], -2 / hypot(2, 0.5) * 9.81 * 4e-6 * 50 * 51 / 2, 1e-5);
        assert_near(by_friction[1], by_friction[0], 0);
    }
}

/* After n steps the cube has fallen g h^2 n (n + 1) / 2, which passes 1 mm in step 6, counted from 0. The
 * mujoco law feels that in the step after. */
Test(grad_tape, an_unconverged_step_is_refused_by_number_and_residual) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        trial run = sliding_cube(law, 0.051, TN_SOLVER_PGS, 0);
        cr_assert(isnan(trial_loss(&run)), "law %d", law);
        assert_refused(&run, TN_NOT_CONVERGED, law == TN_LAW_COULOMB ? "step 6: " : "step 7: ");
        assert_refused(&run, TN_NOT_CONVERGED, "residual ");

        run.start[2] = 1;
        trial_differentiate(&run);
        assert_near(run.gradient.start[0], 1, 1e-15);
        trial_close(&run);
    }
}

Test(grad_tape, the_solver_and_its_warm_start_do_not_show) {
    for (int seed = 0; seed < SCENE_CYCLE; seed++) {
        tn_options options = tight_options();
        options.solver = TN_SOLVER_NEWTON;
        options.warm_start = TN_WARM_START_NONE;
        trial cold = random_trial(seed, TN_LAW_MUJOCO, "elliptic", 3, &options);
        options.solver = TN_SOLVER_PGS;
        options.warm_start = TN_WARM_START_CACHE;
        trial warm = random_trial(seed, TN_LAW_MUJOCO, "elliptic", 3, &options);
        assert_near(trial_differentiate(&warm), trial_differentiate(&cold), 1e-9);
        for (int i = 0; i < tn_model_count(cold.model, TN_PARAMETER); i++) {
            const double want = cold.gradient.parameters[i];
            assert_near(warm.gradient.parameters[i], want, 1e-7 * (1 + fabs(want)));
        }
        trial_close(&cold);
        trial_close(&warm);
    }
}

Test(grad_tape, a_step_on_a_kink_is_flagged) {
    trial touching = sliding_cube(TN_LAW_MUJOCO, 0.05, TN_SOLVER_AUTO, 1000);
    trial_differentiate(&touching);
    cr_assert(touching.gradient.kink_steps >= 1 && touching.gradient.kinks[0] == 0);
    assert_near(touching.gradient.regime_margin, 0, 1e-12);
    touching.start[2] = 1;
    trial_differentiate(&touching);
    cr_assert(touching.gradient.kink_steps == 0);
    assert_near(touching.gradient.regime_margin, 1, 0);
    trial_close(&touching);
}

Test(grad_tape, reverse_passes_repeat_until_the_model_changes) {
    trial run = sliding_cube(TN_LAW_COULOMB, 0.051, TN_SOLVER_AUTO, 1000);
    assert_refused(&run, TN_BAD_INPUT, "no recording");
    trial_differentiate(&run);
    const double first = trial_derivative(&run, "geom.cube.friction");
    assert_ok(tn_tape_reverse(run.tape, run.weights, &run.gradient, &err));
    assert_near(trial_derivative(&run, "geom.cube.friction"), first, 0);

    run.weights[3] = NAN;
    assert_refused(&run, TN_BAD_INPUT, "values_bar[0][3]");
    run.weights[3] = 0;
    assert_ok(tn_model_set(run.model, "body.cube.mass", 2, &err));
    assert_refused(&run, TN_BAD_INPUT, "record it again");
    trial_loss(&run);
    assert_ok(tn_model_set_law(run.model, TN_LAW_MUJOCO, &err));
    assert_refused(&run, TN_BAD_INPUT, "record it again");
    trial_close(&run);
}

Test(grad_tape, leaving_out_the_parameters_changes_nothing_else) {
    for (int seed = 0; seed < 12; seed++) {
        trial run = random_tree_trial(seed, (tn_law)(seed / 6), 3, NULL);
        trial_differentiate(&run);
        tn_gradient alone = {.size = sizeof alone, .start = run.values}; /* Spent, and long enough. */
        assert_ok(tn_tape_reverse(run.tape, run.weights, &alone, &err));
        for (int i = 0; i < 2 * tn_model_count(run.model, TN_QVEL); i++)
            assert_near(alone.start[i], run.gradient.start[i], 0);
        trial_close(&run);
    }
}

Test(grad_tape, a_bad_rollout_leaves_no_gradient) {
    trial run = sliding_cube(TN_LAW_COULOMB, 1, TN_SOLVER_AUTO, 1000);
    run.start[0] = INFINITY;
    trial_loss(&run);
    assert_refused(&run, TN_BAD_INPUT, "qpos.0");
    run.start[0] = 0;
    run.signals[0] = "body.cub.x";
    trial_loss(&run);
    assert_refused(&run, TN_BAD_INPUT, "body.cube.x");
    run.rollout.steps = -1;
    trial_loss(&run);
    assert_refused(&run, TN_BAD_INPUT, "-1 steps");
    trial_close(&run);
}

Test(grad_tape, a_rollout_of_no_steps_differentiates_its_signals) {
    trial run = random_trial(1, TN_LAW_COULOMB, "elliptic", 0, NULL);
    trial_differentiate(&run);
    assert_matches_differences(&run);
    trial_close(&run);
}

/* A pendulum that stays exactly upright magnifies a tilt by e^(t sqrt(g / l)), here about e^1000. */
Test(grad_tape, an_adjoint_that_overflows_is_an_error) {
    trial run =
        trial_open(trial_model("<mujoco><worldbody><body><joint axis='0 1 0'/>"
                               "<geom size='1e-4' mass='1' pos='0 0 0.001'/></body></worldbody></mujoco>",
                               TN_LAW_MUJOCO),
                   5000, NULL);
    trial_weigh_final(&run, "qpos.0");
    assert_near(trial_loss(&run), 0, 0);
    assert_refused(&run, TN_NOT_FINITE, "overflowed");
    trial_close(&run);
}

Test(grad_tape, every_step_on_a_kink_is_listed) {
    trial run = trial_open(
        trial_model("<mujoco><worldbody><body><joint type='slide' axis='1 0 0'/><geom size='1'/>"
                    "</body><body pos='0 5 0'><joint name='lift' type='slide' axis='1 0 0' range='0 1'/>"
                    "<geom size='1'/></body></worldbody><actuator><motor joint='lift'/></actuator></mujoco>",
                    TN_LAW_MUJOCO),
        6, NULL);
    run.controls[2] = 1e6; /* The slider rests exactly on its stop until this step has pushed it off. */
    trial_differentiate(&run);
    cr_assert_eq(run.gradient.kink_steps, 3);
    for (int i = 0; i < 3; i++) cr_assert_eq(run.gradient.kinks[i], i);
    trial_close(&run);
}

Test(grad_tape, an_idle_contact_parameter_is_explained) {
    static const char *const CAUSES[][2] = {{"geom.floor.friction", "higher priority"},
                                            {"geom.floor.margin", NULL},
                                            {"geom.leader.friction", NULL},
                                            {"geom.leader.stiffness", "only the coulomb law"},
                                            {"geom.paired.solref.0", "explicit pair"},
                                            {"geom.aloft.friction", "touches nothing"},
                                            {"geom.top.torsional_friction", "'table' has the larger value"},
                                            {"geom.top.rolling_friction", "condim 4"},
                                            {"geom.top.friction", NULL},
                                            {"option.gravity.0", NULL}};
    trial run = trial_open(
        trial_model("<mujoco><worldbody><geom name='floor' type='plane' size='1 1 1'/>"
                    "<geom name='table' size='1' pos='0 0 3' friction='0.5 0.1'/>"
                    "<body pos='0 0 0.099'><freejoint/><geom name='leader' size='0.1' priority='1'/></body>"
                    "<body pos='0 0 1.95'><freejoint/><geom name='paired' size='0.1'/></body>"
                    "<body pos='0 0 4.099'><freejoint/><geom name='top' size='0.1' condim='4'/></body>"
                    "<body pos='0 0 9'><freejoint/><geom name='aloft' size='0.1'/></body></worldbody>"
                    "<contact><pair geom1='paired' geom2='table'/></contact></mujoco>",
                    TN_LAW_MUJOCO),
        3, NULL);
    trial_differentiate(&run);
    for (size_t k = 0; k < sizeof CAUSES / sizeof *CAUSES; k++) {
        const char *cause = NULL;
        assert_ok(tn_tape_why_idle(run.tape, CAUSES[k][0], &cause, &err));
        cr_assert(CAUSES[k][1] ? cause && strstr(cause, CAUSES[k][1]) : !cause, "%s: %s", CAUSES[k][0],
                  cause ? cause : "no cause");
        if (cause) assert_near(trial_derivative(&run, CAUSES[k][0]), 0, 0);
    }
    trial_close(&run);
}
