/* Delayed controls and sensors. */
#include <stdio.h>

#include "support/delay_rig.h"
#include "support/recording.h"
#include "support/rig_trial.h"
#include "support/scene.h"
#include "support/scratch.h"

TestSuite(step_delay, IN_SCRATCH_FOLDER);

/* A unit mass whose acceleration is its motor's force. */
#define SLIDER                                                                                               \
    "<mujoco><option timestep='0.01' gravity='0 0 0'/><worldbody><body><joint name='j' type='slide'/>"       \
    "<geom size='0.1' mass='1'/></body></worldbody>\n<actuator><motor name='m' joint='j' %s/></actuator>"    \
    "</mujoco>"

/* The force in step 9, where the control of step k is k^2. */
static double late_force(tn_law law, const char *attributes) {
    test_scene scene = scene_open(law, SLIDER, attributes);
    double before = NAN;
    for (int k = 0; k < 10; k++) {
        scene.ctrl[0] = k * k;
        before = scene.qvel[0];
        scene_run(&scene, 1);
    }
    const double force = (scene.qvel[0] - before) / 0.01;
    scene_close(&scene);
    return force;
}

Test(step_delay, an_actuator_obeys_an_earlier_control) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        assert_near(late_force(law, "nsample='5'"), 81, 1e-10);
        assert_near(late_force(law, "nsample='5' delay='0.001'"), 64, 1e-10);
        assert_near(late_force(law, "nsample='5' delay='0.03'"), 36, 1e-10);
        assert_near(late_force(law, "nsample='5' delay='0.031'"), 25, 1e-10);
        assert_near(late_force(law, "nsample='5' delay='1'"), 16, 1e-10);
        assert_near(late_force(law, "nsample='5' delay='0.025' interp='linear'"), (36 + 49) / 2.0, 1e-10);
        /* The spline is exact for a parabola. */
        assert_near(late_force(law, "nsample='5' delay='0.023' interp='cubic'"), 6.7 * 6.7, 1e-10);
    }
}

/* The body moves by 1 in each step, so a reading tells the step in which it was taken. */
Test(step_delay, a_sensor_reads_late_and_at_its_interval) {
    test_scene scene = scene_open(
        TN_LAW_MUJOCO,
        "<mujoco><option timestep='0.01' gravity='0 0 0'/><worldbody><body><joint name='j' type='slide'/>"
        "<geom size='0.1'/></body></worldbody><sensor><jointpos joint='j' nsample='3' delay='0.025' "
        "interp='linear'/>"
        "<jointpos joint='j' nsample='1' interval='0.025 -0.015'/><jointpos joint='j' nsample='2' "
        "interval='0.03' "
        "delay='0.02'/></sensor></mujoco>");
    const double held[] = {0, 1, 1, 1, 4, 4, 6, 6, 6, 9, 9, 11, 11, 11, 14};
    scene.qvel[0] = 100;
    for (int k = 0; k < COUNT(held); k++) {
        assert_near(scene_signal(&scene, "sensor.0.0"), fmax(0, k - 2.5), 1e-12);
        assert_near(scene_signal(&scene, "sensor.1.0"), held[k], 1e-12);
        assert_near(scene_signal(&scene, "sensor.2.0"), 3 * fmax(0, floor((k - 2) / 3.0)), 1e-12);
        scene_run(&scene, 1);
    }
    scene_close(&scene);
}

Test(step_delay, a_bad_history_is_refused_with_its_line) {
    const char *cases[][2] = {
        {"delay='0.025'", ":2: actuator 'm': a delay needs a history; give nsample=\"3\""},
        {"nsample='-1'", "nsample is -1"},
        {"nsample='2' delay='-1'", "delay is -1"},
        {"nsample='2000000000'", "numbers in all histories"}};
    for (int i = 0; i < COUNT(cases); i++) {
        char text[512];
        tn_model *model;
        (void)snprintf(text, sizeof text, SLIDER, cases[i][0]);
        assert_refused(tn_model_parse(text, &model, &err), cases[i][1]);
    }
}

Test(step_delay, a_changed_delay_is_saved_as_the_attribute) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, SLIDER, "nsample='4'");
    scene_set(&scene, "actuator.m.delay", 0.025);
    assert_ok(tn_model_save(scene.model, "saved.xml", &err));
    assert_contains(file_text("saved.xml"), "delay=\"0.025\"");
    scene_close(&scene);
}

Test(step_delay, a_snapshot_without_histories_opens_with_empty_ones) {
    test_scene prompt = scene_open(TN_LAW_MUJOCO, SLIDER, ""),
               late = scene_open(TN_LAW_MUJOCO, SLIDER, "nsample='2'");
    prompt.qvel[0] = 3;
    late.qvel[2] = 1;
    assert_ok(tn_snapshot_save(prompt.sim, prompt.qpos, "state.json", &err));
    assert_ok(tn_snapshot_load(late.sim, late.qpos, "state.json", &err));
    assert_near(late.qvel[0], 3, 0);
    assert_near(late.qvel[2], 0, 0);
    scene_close(&prompt);
    scene_close(&late);
}

static trial shaken_rig(const char *rig, tn_law law, const char *integrator) {
    trial run = rig_trial(rig, integrator, law, 6);
    gsl_rng *rng = seeded_rng(2);
    trial_shake(&run, rng, 1e-4, 0.05);
    gsl_rng_free(rng);
    return run;
}

static void check_adjoints(trial run) {
    trial_differentiate(&run);
    cr_assert(fabs(trial_derivative(&run, "actuator.linear.delay")) > 0);
    cr_assert(fabs(trial_derivative(&run, "actuator.cubic.delay")) > 0);
    cr_assert(fabs(trial_derivative(&run, "sensor.late.delay")) > 0);
    assert_matches_differences(&run);
    trial_close(&run);
}

Test(step_delay, adjoints_match_differences) {
    check_adjoints(shaken_rig(DELAY_RIG, TN_LAW_MUJOCO, "implicitfast"));
    check_adjoints(shaken_rig(DELAY_RIG, TN_LAW_COULOMB, "Euler"));
}

Test(step_delay, adjoints_match_differences_under_rk4) {
    check_adjoints(shaken_rig(DELAY_RIG, TN_LAW_MUJOCO, "RK4"));
}

Test(step_delay, adjoints_match_differences_through_a_bounce) {
    trial run = shaken_rig(DELAY_RIG, TN_LAW_COULOMB, "Euler");
    assert_ok(tn_model_set(run.model, "geom.a.restitution", 0.6, &err));
    run.start[0] = -0.05;
    run.start[2] = 5;
    check_adjoints(run);
}

Test(step_delay, a_forward_product_matches_the_gradient) {
    trial run = shaken_rig(DELAY_RIG, TN_LAW_MUJOCO, "Euler");
    trial_differentiate(&run);
    enum { CONTROLS = 6 * 5 };
    double controls_dot[CONTROLS], parameters_dot[512] = {0}, values_dot[2048], got = 0;
    int delay;
    assert_ok(tn_model_find(run.model, TN_PARAMETER, "actuator.cubic.delay", &delay, &err));
    parameters_dot[delay] = 0.01;
    double want = 0.01 * run.gradient.parameters[delay];
    for (int i = 0; i < CONTROLS; i++) want += (controls_dot[i] = sin(i)) * run.gradient.controls[i];
    assert_ok(tn_tape_jvp(run.tape, NULL, controls_dot, parameters_dot, values_dot, &err));
    for (int i = 0; i < 7 * run.rollout.signal_count; i++) got += run.weights[i] * values_dot[i];
    assert_near(got, want, 1e-9 * fabs(want));
    trial_close(&run);
}

Test(step_delay, a_delay_of_whole_steps_is_flagged) {
    trial run = shaken_rig(DELAY_RIG, TN_LAW_MUJOCO, "Euler");
    int delay;
    assert_ok(tn_model_find(run.model, TN_PARAMETER, "actuator.linear.delay", &delay, &err));
    trial_differentiate(&run);
    cr_assert_not(run.tied[delay]);
    assert_ok(tn_model_set(run.model, "actuator.linear.delay", 0.008, &err));
    trial_differentiate(&run);
    cr_assert(run.tied[delay]);
    trial_close(&run);
}

static lane_totals try_lanes(const char *rig) {
    if (!has_lanes()) cr_skip_test("this build or processor has only width 1");
    lane_totals totals = {0};
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        trial run = shaken_rig(rig, law, "RK4");
        expect_lanes_agree(&(lane_trial){"delay", run.model, run.start, .seed = 1, .items = 7, .steps = 8,
                                         .displacement = 1e-3, .speed = 0.1, .parameters = SCALED_PARAMETERS},
                           &totals);
        trial_close(&run);
    }
    return totals;
}

Test(step_delay, lanes_with_different_delays_have_the_bits_of_width_1) {
    const lane_totals totals = try_lanes(DELAY_RIG_WITH(""));
    expect_mostly_wide(&totals, 0.5);
}

/* With a sensor that needs the step's solution, and with some that do not. Their reverse pass has width 1. */
Test(step_delay, lanes_take_the_samples_of_width_1) {
    const char *rigs[] = {DELAY_RIG,
                          DELAY_RIG_WITH("<gyro site='s' nsample='2' interval='0.007'/><actuatorfrc "
                                         "actuator='cubic' nsample='1' delay='0.004'/>")};
    for (int i = 0; i < COUNT(rigs); i++) {
        const lane_totals totals = try_lanes(rigs[i]);
        cr_assert_eq(totals.succeeded, totals.items);
        cr_assert_gt(totals.forward.wide, totals.forward.alone);
    }
}

static double sweep(int actuator, double time) {
    return sin((9 + actuator) * time + 5 * time * time);
}

Test(step_delay, a_fit_finds_the_delay_from_positions) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, SLIDER, "nsample='6' interp='linear' delay='0.037'");
    test_recording *recording = record(scene.model, (recording_plan){NULL, 200, 1, "qpos.*,ctrl.*", sweep});
    scene_set(&scene, "actuator.m.delay", 0.015);
    tn_fit *fit = fit_to(scene.model, recording, "actuator.m.delay", (tn_fit_request){0});
    assert_near(fit->values[0], 0.037, 1e-6);
    tn_fit_free(fit);
    recording_free(recording);
    scene_close(&scene);
}
