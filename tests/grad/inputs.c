/* Derivatives by and under inputs from outside, by every route, and their bits in lanes. */
#include <stdio.h>
#include <stdlib.h>

#include "grad/trial.h"
#include "model/inputs.h"
#include "support/input_rig.h"
#include "support/lane_trial.h"

static tn_model *rig(tn_law law, const char *integrator) {
    char text[2048];
    (void)snprintf(text, sizeof text, INPUT_RIG, integrator);
    return WITH_INPUTS(trial_model(text, law), "xfrc.finger", "xfrc.ball.1", "qfrc.0", "mocap.target",
                       "mocap.target.next", "mocap.pusher.x", "mocap.pusher.qw", "mocap.pusher.next");
}

/* Poses stay near those of the parameters, and rise by `lift` in each step. */
static trial shaken_trial(tn_model *model, int steps, double lift, unsigned long seed) {
    const tn_options options = tight_options();
    trial run = trial_open(model, steps, &options);
    gsl_rng *rng = seeded_rng(seed);
    trial_shake(&run, rng, 1e-5, 0.05);
    const int count = tn_control_count(model);
    for (int i = 0; i < steps * count; i++) {
        const tn_input *input = i % count < model->nu ? NULL : tn_input_in(model, i % count);
        if (!input || input->kind != TN_INPUT_POSE) continue;
        const int step = i / count + tn_is_next_pose(input);
        run.controls[i] = tn_input_value(model, NULL, input) + 2e-4 * run.controls[i] +
                          (input->component % TN_POSE_SIZE == 2 ? lift * step : 0);
    }
    for (int i = 0; i < run.rollout.signal_count; i++)
        if (model->signals[i].type == TN_SIGNAL_INPUT) run.weights[i] = 1;
    gsl_rng_free(rng);
    return run;
}

static void check_differences(trial run) {
    trial_differentiate(&run);
    cr_assert_eq(run.gradient.kink_steps, 0);
    assert_matches_differences(&run);
    trial_close(&run);
}

Test(grad_inputs, match_differences_under_mujoco) {
    static const char *const INTEGRATORS[] = {"Euler", "RK4", "implicitfast"};
    for (int i = 0; i < 3; i++) check_differences(shaken_trial(rig(TN_LAW_MUJOCO, INTEGRATORS[i]), 2, 0, i));
}

Test(grad_inputs, match_differences_under_the_implicit_and_discrete_integrators) {
    check_differences(shaken_trial(rig(TN_LAW_MUJOCO, "discrete"), 2, 0, 4));
    check_differences(shaken_trial(rig(TN_LAW_MUJOCO, "implicit"), 2, 0, 4));
}

Test(grad_inputs, match_differences_under_coulomb) {
    check_differences(shaken_trial(rig(TN_LAW_COULOMB, "Euler"), 2, 0, 1));
}

/* The second shape slides and tips, so that the limit on an impact's energy acts. */
Test(grad_inputs, match_differences_when_a_paddle_strikes) {
    static const char *const STRUCK[] = {"size='0.05'", "type='capsule' size='0.02 0.06' euler='0 60 0'"};
    for (int i = 0; i < 2; i++) {
        char text[1024];
        (void)snprintf(text, sizeof text,
                       MJCF("<worldbody><body name='m' mocap='true' pos='0.1 0 -0.1'><geom type='box' "
                            "size='1 1 0.1' friction='0.3'/></body>"
                            "<body name='b' pos='0 0 0.057'><freejoint/><site name='s' size='0.2'/><geom "
                            "name='g' %s friction='0.7'/></body></worldbody>"
                            "<sensor><touch site='s'/><force site='s'/></sensor>"),
                       STRUCK[i]);
        tn_model *model = WITH_INPUTS(trial_model(text, TN_LAW_COULOMB), "mocap.m", "mocap.m.next", "xfrc.b");
        assert_ok(tn_model_set(model, "geom.g.restitution", i ? 0.999 : 0.6, &err));
        trial run = shaken_trial(model, 3, 0.004, 2);
        run.start[7] = -1.5 * i;
        trial_loss(&run);
        cr_assert_gt(run.values[3 * run.rollout.signal_count + 9], 1, "it was not struck");
        check_differences(run);
    }
}

/* The loss is a weighted sum of the last velocities, so its gradient is those weights times B. */
Test(grad_inputs, jacobians_and_forward_products_agree_with_the_reverse_pass) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        trial run = shaken_trial(rig(law, "Euler"), 1, 0, 3);
        const tn_model *model = run.model;
        const int count = tn_control_count(model), signals = run.rollout.signal_count, nv = model->nv;
        for (int i = 0; i < 2 * signals; i++)
            run.weights[i] = i >= signals + model->nq && i < signals + model->nq + nv ? cos(i) : 0;
        trial_differentiate(&run);
        double *B = calloc((size_t)2 * nv * count, sizeof *B), along = 0, forward = 0;
        const tn_options options = tight_options();
        tn_sim *sim = NULL;
        assert_ok(tn_sim_create(model, &options, &sim, &err));
        assert_ok(tn_linearize(sim, run.start, run.controls,
                               &(tn_linearization){.size = sizeof(tn_linearization), .B = B}, NULL, &err));
        for (int c = 0; c < count; c++) {
            double sum = 0;
            for (int i = 0; i < nv; i++)
                sum += run.weights[signals + model->nq + i] * B[(nv + i) * count + c];
            assert_near(sum, run.gradient.controls[c], 1e-9 * (1 + fabs(sum)));
            along += sum * run.controls[c];
        }
        assert_ok(tn_tape_jvp(run.tape, NULL, run.controls, NULL, run.values, &err));
        for (int i = 0; i < 2 * signals; i++) forward += run.weights[i] * run.values[i];
        assert_near(forward, along, 1e-8 * (1 + fabs(along)));
        free(B);
        tn_sim_free(sim);
        trial_close(&run);
    }
}

Test(grad_inputs, have_the_same_bits_in_lanes) {
    if (!has_lanes()) cr_skip_test("this build or processor has only width 1");
    lane_totals totals = {0};
    for (int i = 0; i < 3; i++) {
        tn_model *model = rig(i == 2 ? TN_LAW_COULOMB : TN_LAW_MUJOCO, i == 1 ? "RK4" : "Euler");
        double start[32];
        assert_ok(tn_model_start(model, NULL, start, NULL, &err));
        expect_lanes_agree(&(lane_trial){"inputs", model, start, .seed = i, .items = 7, .steps = 6,
                                         .displacement = 1e-4, .speed = 0.1, .parameters = SCALED_PARAMETERS,
                                         .all_signals = true, .nan_item = i == 0},
                           &totals);
        tn_model_free(model);
    }
    expect_mostly_wide(&totals, 0.6);
}
