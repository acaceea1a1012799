/* Passive forces and actuators, against closed forms. */
#include "support/scene.h"

/* 2 kg on a rail along x. The arguments are attributes of <option> and of the joint, and further sections. */
#define SLIDER                                                                                               \
    "<mujoco><option timestep='0.001' %s/><worldbody><body><joint name='x' type='slide' axis='1 0 0' %s/>"   \
    "<geom type='box' size='0.05 0.1 0.15' mass='2'/></body></worldbody>%s</mujoco>"
#define TENDON(attributes)                                                                                   \
    "<tendon><fixed name='t' " attributes "><joint joint='x' coef='0.5'/></fixed></tendon>"
#define ACTUATOR(element) "<actuator>" element "</actuator>"
#define RK4 "integrator='RK4'"
#define FOR_EACH_LAW for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++)

Test(dynamics_forces, a_joint_and_a_tendon_make_one_damped_oscillator) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, SLIDER, RK4, "stiffness='30' damping='1' springref='0.1'",
                                  TENDON("stiffness='80' damping='4' armature='4'"));
    const double mass = 2 + 4 * 0.25, decay = (1 + 4 * 0.25) / (2 * mass);
    const double frequency = sqrt((30 + 80 * 0.25) / mass - decay * decay);
    scene_run(&scene, 1000);
    assert_near(scene.qpos[0],
                0.1 - 0.1 * exp(-decay) * (cos(frequency) + decay / frequency * sin(frequency)), 1e-11);
    scene_close(&scene);
}

Test(dynamics_forces, a_tendon_is_slack_between_its_spring_lengths) {
    static const double POSITIONS[] = {-0.4, 0.1, 1}, FORCES[] = {4, 0, -12};
    test_scene scene =
        scene_open(TN_LAW_MUJOCO, SLIDER, "", "", TENDON("stiffness='80' springlength='-0.1 0.2'"));
    for (int k = 0; k < COUNT(POSITIONS); k++) {
        scene.qpos[0] = POSITIONS[k], scene.qvel[0] = 0;
        scene_run(&scene, 1);
        assert_near(2 * scene.qvel[0] / 0.001, FORCES[k], 1e-12);
    }
    scene_close(&scene);
}

/* The face is 0.2 by 0.3 m and the mean side 0.2 m. */
Test(dynamics_forces, drag_balances_a_push_at_the_terminal_speed) {
    FOR_EACH_LAW {
        test_scene scene = scene_open(law, SLIDER, "density='1000' viscosity='2' wind='-0.3 0 0'", "",
                                      ACTUATOR("<motor joint='x'/>"));
        scene.ctrl[0] = 0.5 * 1000 * 0.06 * 2 * 2 + 3 * M_PI * 0.2 * 2 * 2;
        scene_run(&scene, 1000);
        assert_near(scene.qvel[0], 2 - 0.3, 1e-12);
        scene_close(&scene);
    }
}

Test(dynamics_forces, compensation_cancels_its_share_of_the_weight) {
    FOR_EACH_LAW {
        test_scene scene =
            scene_open(law, "<mujoco><worldbody><body gravcomp='0.75' euler='10 20 30'><freejoint/>"
                            "<geom size='0.1' pos='0.2 0 0.1'/></body></worldbody></mujoco>");
        scene_run(&scene, 500);
        for (int i = 0; i < 6; i++) assert_near(scene.qvel[i], i == 2 ? -0.25 * GRAVITY : 0, 1e-11);
        scene_close(&scene);
    }
}

Test(dynamics_forces, activations_follow_their_closed_forms) {
    test_scene scene =
        scene_open(TN_LAW_MUJOCO, SLIDER, "", "",
                   ACTUATOR("<general joint='x' dyntype='integrator'/><general joint='x' "
                            "dyntype='integrator' actrange='0 0.1'/>"
                            "<general joint='x' dyntype='filter' dynprm='0.05'/><general joint='x' "
                            "dyntype='filterexact' dynprm='0.05' ctrlrange='0 1'/>"));
    for (int a = 0; a < 4; a++) scene.ctrl[a] = 2;
    scene_run(&scene, 100);
    const double expected[] = {0.2, 0.1, 2 * (1 - pow(0.98, 100)), 1 - exp(-2)};
    for (int a = 0; a < 4; a++) assert_near(scene.qvel[1 + a], expected[a], 1e-13);
    scene_close(&scene);
}

Test(dynamics_forces, each_range_bounds_the_force) {
    static const struct {
        const char *joint, *sections;
        double force;
    } CASES[] = {
        {"", ACTUATOR("<motor joint='x' gear='3' ctrlrange='-1 2'/>"), 6},
        {"", ACTUATOR("<motor joint='x' gear='3' forcerange='-1 0.5'/>"), 1.5},
        {"actuatorfrcrange='-1 4'", ACTUATOR("<motor joint='x' gear='3'/>"), 4},
        {"",
         TENDON("actuatorfrclimited='true' actuatorfrcrange='-1 4'") ACTUATOR("<motor tendon='t' gear='3'/>"),
         6},
        {"", ACTUATOR("<general joint='x' dyntype='integrator' gainprm='100' actearly='true'/>"), 1},
    };
    for (int k = 0; k < COUNT(CASES); k++) {
        test_scene scene = scene_open(TN_LAW_MUJOCO, SLIDER, "", CASES[k].joint, CASES[k].sections);
        scene.ctrl[0] = 10;
        scene_run(&scene, 1);
        assert_near(2 * scene.qvel[0] / 0.001, CASES[k].force, 1e-12);
        scene_close(&scene);
    }
}

Test(dynamics_forces, the_end_of_a_range_is_reported_as_a_kink) {
    test_scene scene =
        scene_open(TN_LAW_MUJOCO, SLIDER, "", "", ACTUATOR("<motor joint='x' ctrlrange='-1 1'/>"));
    for (int k = 0; k < 3; k++) {
        scene.ctrl[0] = 0.5 + 0.5 * k;
        scene_run(&scene, 1);
        assert_near(scene.report.regime_margin, k == 1 ? 0 : 0.25, 0);
    }
    scene_close(&scene);
}

/* Released from 1 with frequency 5, a critically damped mass is at (1 + 5 t) exp(-5 t). */
Test(dynamics_forces, a_damping_ratio_of_one_is_critical) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, SLIDER, RK4, "",
                                  ACTUATOR("<position joint='x' gear='2' kp='12.5' dampratio='1'/>"));
    scene.qpos[0] = 1;
    scene_run(&scene, 500);
    assert_near(scene.qpos[0], 3.5 * exp(-2.5), 1e-10);
    scene_close(&scene);
}

#define HINGE                                                                                                \
    "<mujoco><option timestep='0.001' integrator='%s'/><worldbody><body><joint name='hinge'/><geom "         \
    "size='0.1' mass='%g'/>"                                                                                 \
    "</body></worldbody><actuator>%s</actuator></mujoco>"

static void assert_creep_is_followed(tn_law law, const char *integrator, double mass, double rate) {
    test_scene motor = scene_open(law, HINGE, integrator, mass, "<velocity joint='hinge' kv='1'/>");
    test_scene servo = scene_open(law, HINGE, integrator, mass, "<position joint='hinge' kp='20' kv='1'/>");
    motor.ctrl[0] = rate;
    for (int step = 0; step < 2000; step++) {
        servo.ctrl[0] = rate * 0.001 * step;
        scene_run(&motor, 1);
        scene_run(&servo, 1);
    }
    assert_near(motor.qvel[0], rate, 1e-9 * rate);
    assert_near(servo.qvel[0], rate, 1e-3 * rate);
    assert_near(servo.qpos[0], rate * (2 - 1.0 / 20), 1e-3 * rate); /* It lags by kv / kp seconds. */
    scene_close(&motor);
    scene_close(&servo);
}

Test(dynamics_forces, servos_follow_the_slowest_targets) {
    FOR_EACH_LAW {
        assert_creep_is_followed(law, "Euler", 1, 1e-4);
        assert_creep_is_followed(law, "implicitfast", 0.01, 1e-4);
        assert_creep_is_followed(law, "RK4", 3, 1e-9);
    }
}
