/* Actuators against closed forms, and their derivatives against differences. */
#include <stdlib.h>
#include <string.h>

#include "grad/trial.h"
#include "model/model.h"
#include "support/actuator_rigs.h"
#include "support/mjcf.h"
#include "support/scene_corners.h"

static const tn_law LAWS[] = {TN_LAW_MUJOCO, TN_LAW_COULOMB};

static void expect_exact(int rig) {
    const tn_options options = tight_options();
    gsl_rng *rng = seeded_rng(rig);
    for (int k = 0; k < COUNT(INTEGRATORS) * COUNT(LAWS); k++) {
        trial run = trial_open(trial_model(actuator_rig(rig, INTEGRATORS[k / 2]), LAWS[k % 2]), 2, &options);
        trial_shake(&run, rng, actuator_rig_play(rig), 1);
        trial_differentiate(&run);
        const disagreement worst = trial_compare(&run);
        cr_expect(worst.error <= GRADIENT_TOLERANCE, "%s, law %d: %s", INTEGRATORS[k / 2], k % 2,
                  worst.where);
        trial_close(&run);
    }
    gsl_rng_free(rng);
}

Test(dynamics_actuators, derivatives_of_servos) {
    expect_exact(RIG_SERVOS);
}
Test(dynamics_actuators, derivatives_of_muscles) {
    expect_exact(RIG_MUSCLES);
}
Test(dynamics_actuators, derivatives_of_rotors_and_cranks) {
    expect_exact(RIG_GEARED);
}
Test(dynamics_actuators, derivatives_of_pids) {
    expect_exact(RIG_PIDS);
}
Test(dynamics_actuators, derivatives_of_dc_motors) {
    expect_exact(RIG_DC_MOTORS);
}
Test(dynamics_actuators, derivatives_of_orientation_servos) {
    expect_exact(RIG_ORIENTATIONS);
}
Test(dynamics_actuators, derivatives_of_adhesion) {
    expect_exact(RIG_ADHESION);
}

/* Along the controls and all the actuators' parameters at once. Forward products are made of the rows of
 * Jacobians. */
Test(dynamics_actuators, forward_products_agree_with_the_reverse_pass) {
    gsl_rng *rng = seeded_rng(1);
    for (int k = 0; k < ACTUATOR_RIG_COUNT * COUNT(LAWS); k++) {
        trial run = trial_open(trial_model(actuator_rig(k / 2, "implicitfast"), LAWS[k % 2]), 2, NULL);
        trial_shake(&run, rng, actuator_rig_play(k / 2), 1);
        trial_differentiate(&run);
        double *rates = calloc((size_t)run.model->parameter_count, sizeof *rates), reverse = 0, forward = 0;
        for (int p = 0; p < run.model->parameter_count; p++) {
            if (strstr(tn_model_name(run.model, TN_PARAMETER, p), "actuator.")) rates[p] = cos(p);
            reverse += rates[p] * run.gradient.parameters[p];
        }
        for (int i = 0; i < 2 * run.model->nu; i++) reverse += run.controls[i] * run.gradient.controls[i];
        assert_ok(tn_tape_jvp(run.tape, NULL, run.controls, rates, run.values, &err));
        for (int i = 0; i < 3 * run.rollout.signal_count; i++) forward += run.weights[i] * run.values[i];
        assert_near(forward, reverse, 1e-8 * (1 + fabs(reverse)));
        free(rates);
        trial_close(&run);
    }
    gsl_rng_free(rng);
}

/* 2 kg on a vertical slide, under gravity. */
static test_scene slider(tn_law law, const char *joint, const char *actuators) {
    return scene_open(law,
                      MJCF("<option integrator='implicitfast'/><worldbody><body gravcomp='0'><joint name='j' "
                           "type='slide' %s/>"
                           "<geom size='0.1' mass='2'/></body></worldbody><actuator>%s</actuator>"),
                      joint, actuators);
}

/* The force of the actuators in one step from rest. */
static double first_force(test_scene *scene, double mass) {
    scene_run(scene, 1);
    return mass * scene->qvel[0] / scene->model->timestep + 2 * GRAVITY;
}

Test(dynamics_actuators, a_damping_ratio_feels_the_operational_space_inertia) {
    tn_model *model =
        model_from_mjcf(MJCF("<worldbody><body><joint name='a' type='slide'/><geom size='0.1' "
                             "mass='2'/><body><joint name='b' type='slide'/>"
                             "<geom size='0.1' mass='3'/></body></body></worldbody><actuator><position "
                             "joint='b' kp='30' dampratio='0.5'/></actuator>"));
    assert_near(model->actuators[0].bias[2], -sqrt(30 * 2.0 * 3 / (2 + 3)), 1e-12); /* The reduced mass. */
    tn_model_free(model);
}

Test(dynamics_actuators, a_muscle_at_its_optimal_length_pulls_with_its_peak_force) {
    static const struct {
        const char *muscle;
        double peak;
    } CASES[] = {{"<muscle joint='j' range='0.5 1.5' lengthrange='-1 1' force='70'/>", 70},
                 {"<muscle joint='j' range='0.5 1.5' lengthrange='-1 1' scale='30'/>", 30 * 2}};
    for (int k = 0; k < COUNT(CASES); k++) {
        test_scene scene = slider(TN_LAW_MUJOCO, "", CASES[k].muscle);
        scene.model->integrator = TN_EULER;
        scene.qvel[1] = 0.5;
        scene.ctrl[0] = 0.75;
        assert_near(first_force(&scene, 2), -0.5 * CASES[k].peak, 1e-9);
        assert_near(scene.qvel[1], 0.5 + 0.002 * 0.25 / (0.01 * 1.25), 1e-12);
        scene_close(&scene);
    }
}

Test(dynamics_actuators, a_muscle_between_rise_and_fall_is_on_a_kink) {
    test_scene scene = slider(TN_LAW_MUJOCO, "", "<muscle joint='j' lengthrange='-1 1'/>");
    for (int k = 0; k < 2; k++) {
        scene.qvel[0] = 0.1;
        scene.qvel[1] = 0.5;
        scene.ctrl[0] = k ? 0.5 : 0.6;
        scene_run(&scene, 1);
        cr_expect_eq(scene.report.regime_margin < TN_KINK_MARGIN, k);
    }
    scene_close(&scene);
}

/* The soft stops give way by less than a millimetre. */
Test(dynamics_actuators, a_missing_length_range_is_found_by_pulling) {
    test_scene scene = slider(TN_LAW_COULOMB, "range='-0.25 0.5'", "<muscle name='m' joint='j' gear='-2'/>");
    assert_near(parameter_of(scene.model, "actuator.m.lengthrange.0"), -1, 2e-3);
    assert_near(parameter_of(scene.model, "actuator.m.lengthrange.1"), 0.5, 2e-3);
    scene_close(&scene);
}

Test(dynamics_actuators, damping_and_armature_count_by_the_square_of_the_gear) {
    for (int law = 0; law < COUNT(LAWS); law++) {
        test_scene geared = slider(LAWS[law], "damping='1' armature='0.5'",
                                   "<motor joint='j' gear='2' damping='3 0.5 0.25' armature='2'/>"),
                   plain =
                       slider(LAWS[law], "damping='13 2 1' armature='8.5'", "<motor joint='j' gear='2'/>");
        assert_same_rollout(geared.model, plain.model, 20);
        assert_near(parameter_of(geared.model, "joint.j.damping"), 1, 0);
        scene_close(&geared);
        scene_close(&plain);
    }
}

Test(dynamics_actuators, a_pid_leaves_no_error_under_a_load) {
    for (int law = 0; law < COUNT(LAWS); law++) {
        test_scene scene = slider(LAWS[law], "", "<pid joint='j' kp='600' kv='60' ki='2000' slewmax='0.5'/>");
        scene.ctrl[0] = 0.3;
        scene_run(&scene, 100);
        assert_near(scene.qvel[1], 0.5 * 0.2, 1e-12);
        scene_run(&scene, 2000);
        assert_near(scene.qpos[0], 0.3, 1e-9);
        assert_near(2000 * scene.qvel[2], 2 * GRAVITY, 1e-6);
        scene_close(&scene);
    }
}

/* In steady motion K i = m g + friction and V = R i + K v, and the winding sheds the heat R i^2. */
Test(dynamics_actuators, a_dc_motor_lifts_a_load_at_its_steady_speed) {
    const double current = (2 * GRAVITY + 1.5) / 10;
    for (int law = 0; law < COUNT(LAWS); law++) {
        test_scene scene = slider(LAWS[law], "",
                                  "<dcmotor joint='j' resistance='3' motorconst='10' inductance='0.03' "
                                  "thermal='2 0.03' lugre='100 0 1.5 2 0.01'/>");
        scene.ctrl[0] = 12;
        scene_run(&scene, 1500);
        assert_near(scene.qvel[0], (12 - 3 * current) / 10, 1e-9);
        assert_near(scene.qvel[1], 2 * 3 * current * current, 1e-8);
        assert_near(scene.qvel[2], 1.5 / 100, 1e-9);
        assert_near(scene.qvel[3], current, 1e-9);
        scene_close(&scene);
    }
}

Test(dynamics_actuators, an_orientation_servo_reaches_its_target) {
    static const double TARGET[4] = {0.2, -1.4, 1, 1};
    for (int law = 0; law < COUNT(LAWS); law++) {
        test_scene scene =
            scene_open(LAWS[law], MJCF("<option integrator='implicitfast'/><worldbody><body><joint name='j' "
                                       "type='ball'/><geom type='box' size='0.1 0.2 0.3'/>"
                                       "</body></worldbody><actuator><orientation joint='j' input='quat' "
                                       "kp='400' dampratio='1' forcerange='0 200'/></actuator>"));
        cr_assert_eq(tn_model_count(scene.model, TN_ACTUATOR), 1);
        cr_assert_eq(tn_model_count(scene.model, TN_CTRL), 4);
        assert_ok(tn_model_start(scene.model, NULL, scene.qpos, scene.ctrl, &err));
        assert_near(scene.ctrl[0], 1, 0);
        memcpy(scene.ctrl, TARGET, sizeof TARGET);
        scene_run(&scene, 1500);
        for (int k = 0; k < 4; k++) assert_near(scene.qpos[k], TARGET[k] / 2, 1e-9);
        scene_close(&scene);
    }
}

/* The crank of radius r stands across the piston's axis, where the piston moves by r per radian. */
Test(dynamics_actuators, a_slider_crank_has_its_radius_as_moment_arm) {
    test_scene scene = scene_open(
        TN_LAW_MUJOCO,
        MJCF("<option gravity='0 0 0'/><worldbody><site name='s' pos='0 0 -1'/><body><joint axis='0 1 0'/>"
             "<inertial pos='0 0 0' mass='1' diaginertia='2 2 2'/><site name='c' pos='-0.3 0 "
             "0'/></body></worldbody>"
             "<actuator><motor cranksite='c' slidersite='s' cranklength='0.5'/></actuator>"));
    scene.ctrl[0] = 10;
    scene_run(&scene, 1);
    assert_near(scene.qvel[0], 0.002 * 10 * 0.3 / 2, 1e-15);
    scene_close(&scene);
}

/* A box of 1 kg starts 5 mm below a ceiling, within its gap. */
Test(dynamics_actuators, adhesion_holds_a_weight_across_the_gap) {
    for (int k = 0; k < 2 * COUNT(LAWS); k++) {
        test_scene scene = scene_open(
            LAWS[k / 2],
            MJCF("<worldbody><geom name='ceiling' type='box' size='1 1 0.1' pos='0 0 0.155'/><body "
                 "name='b'><freejoint/>"
                 "<geom name='b' type='box' size='0.05 0.05 0.05' mass='1' gap='0.01'/></body></worldbody>"
                 "<actuator><adhesion body='b' gain='15' ctrlrange='0 1'/></actuator>"));
        scene.ctrl[0] = k % 2 ? 1 : 0.6;
        scene_run(&scene, 400);
        if (k % 2)
            assert_near(scene_force_on(&scene, "b").z, GRAVITY - 15, 1e-4);
        else
            cr_expect_lt(scene.qpos[2], -1);
        scene_close(&scene);
    }
}

Test(dynamics_actuators, gravity_compensation_counts_as_actuation_without_an_actuator) {
    test_scene scene = slider(TN_LAW_MUJOCO, "actuatorgravcomp='true' actuatorfrcrange='-5 5'", "");
    scene_set(&scene, "body.1.gravcomp", 1);
    assert_near(first_force(&scene, 2), 5, 1e-9);
    scene_close(&scene);
}
