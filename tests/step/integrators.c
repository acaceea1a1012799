/* What sets the other integrators, noslip and moving surfaces apart from Euler's plain step. */
#include "support/scene.h"

#define TUMBLER                                                                                              \
    "<mujoco><option timestep='%g' integrator='%s' gravity='0 0 0'/><worldbody><body><freejoint/>"           \
    "<inertial pos='0 0 0' mass='2' diaginertia='0.02 0.03 0.04'/></body></worldbody></mujoco>"

static tn_vec3 body_momentum(const test_scene *scene) {
    return (tn_vec3){0.02 * scene->qvel[3], 0.03 * scene->qvel[4], 0.04 * scene->qvel[5]};
}

static double momentum_drift(double h) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, TUMBLER, h, "RK4");
    tn_vec3_store(scene.qvel + 3, (tn_vec3){0.2, 3, 0});
    const tn_vec3 start = body_momentum(&scene);
    scene_run(&scene, (int)lround(6 / h));
    cr_assert_lt(scene.qvel[4], -2, "the body has not flipped");
    const tn_mat3 rotation = tn_quat_matrix(tn_quat_load(scene.qpos + 3));
    const double drift = tn_norm(tn_sub(tn_apply(&rotation, body_momentum(&scene)), start)) / tn_norm(start);
    scene_close(&scene);
    return drift;
}

/* An orientation is of fourth order too. */
Test(step_integrators, rk4_keeps_a_tumble_s_angular_momentum) {
    const double drift = momentum_drift(5e-3);
    assert_near(drift, 0, 1e-8);
    assert_near(momentum_drift(1e-2) / drift, 16, 1);
}

static double spring_error(double h) {
    test_scene scene = scene_open(TN_LAW_MUJOCO,
                                  "<mujoco><option timestep='%g' integrator='RK4'/><worldbody><body>"
                                  "<joint type='slide' axis='1 0 0' stiffness='25'/><geom size='1' "
                                  "mass='1'/></body></worldbody></mujoco>",
                                  h);
    scene.qpos[0] = 1;
    scene_run(&scene, (int)lround(1 / h));
    const double error = hypot(scene.qpos[0] - cos(5), scene.qvel[0] / 5 + sin(5));
    scene_close(&scene);
    return error;
}

Test(step_integrators, rk4_is_of_fourth_order) {
    assert_near(spring_error(0.02) / spring_error(0.01), 16, 0.1);
}

static double energy_gain(const char *integrator) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, TUMBLER, 0.005, integrator);
    tn_vec3_store(scene.qvel + 3, (tn_vec3){5, 20, 3});
    const double start = tn_dot(body_momentum(&scene), tn_vec3_load(scene.qvel + 3));
    scene_run(&scene, 400);
    const double gain = tn_dot(body_momentum(&scene), tn_vec3_load(scene.qvel + 3)) / start;
    scene_close(&scene);
    return gain;
}

Test(step_integrators, implicitfast_gives_a_spinning_body_no_energy) {
    cr_assert(energy_gain("Euler") > 1.1);
    cr_assert(energy_gain("implicitfast") <= 1);
}

#define BALL_AT(height)                                                                                      \
    "<mujoco><option integrator='RK4'/><worldbody>" FLOOR "<body pos='0 0 " height                           \
    "'><freejoint/><geom size='0.1'/></body></worldbody></mujoco>"

/* The ball is 1 mm up and falls 4 mm in the step, so only the later stages touch. */
Test(step_integrators, rk4_reports_a_later_stage_that_does_not_converge) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, BALL_AT("0.101"));
    scene.options.max_iterations = 0;
    scene_restart(&scene);
    scene.qvel[2] = -2;
    cr_assert_eq(scene_try_step(&scene), TN_NOT_CONVERGED);
    cr_assert(scene.report.contacts == 0 && scene.report.cache_misses > 0 && scene.report.residual > 1e-3);
    scene_close(&scene);
}

Test(step_integrators, each_rk4_stage_starts_from_the_one_before) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, BALL_AT("0.0999"));
    scene_run(&scene, 1);
    cr_assert(scene.report.cache_misses == 1 && scene.report.cache_hits == 3);
    scene_run(&scene, 1);
    cr_assert(scene.report.cache_misses == 0 && scene.report.cache_hits == 4);
    scene_close(&scene);
}

#define SLIDER                                                                                               \
    "<mujoco><option timestep='0.01' integrator='discrete' gravity='0 0 0'/><worldbody><body>"               \
    "<joint name='x' type='slide' stiffness='4e5' damping='30'/><geom size='1' "                             \
    "mass='2'/></body></worldbody>"                                                                          \
    "<actuator><position joint='x' kp='6e5'/></actuator></mujoco>"

/* The spring and the servo are far too stiff for an explicit step. */
Test(step_integrators, discrete_is_backward_euler) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, SLIDER);
    scene.qpos[0] = 0.1;
    scene.qvel[0] = 3;
    scene_run(&scene, 1);
    assert_near(scene.qvel[0], (2 * 3 - 0.01 * 1e6 * 0.1) / (2 + 0.01 * 30 + 1e-4 * 1e6), 1e-12);
    scene_close(&scene);
}

Test(step_integrators, discrete_keeps_a_stiff_servo_stable_under_coulomb) {
    test_scene scene = scene_open(TN_LAW_COULOMB, SLIDER);
    scene.ctrl[0] = 1;
    scene_run(&scene, 100);
    assert_near(scene.qpos[0], 0.6, 1e-9);
    scene_close(&scene);
}

Test(step_integrators, implicit_gives_a_spinning_body_no_energy) {
    cr_assert(energy_gain("implicit") <= 1);
}

static double creep(const char *cone, int sweeps) {
    test_scene scene =
        scene_open(TN_LAW_MUJOCO,
                   "<mujoco><option cone='%s' noslip_iterations='%d' gravity='3 0 -9'/><worldbody>" FLOOR
                   "<body pos='0 0 0.05'><freejoint/><geom type='box' size='0.1 0.1 0.05'/></body>"
                   "</worldbody></mujoco>",
                   cone, sweeps);
    scene_run(&scene, 300);
    const double speed = fabs(scene.qvel[0]);
    scene_close(&scene);
    return speed;
}

Test(step_integrators, noslip_holds_a_box_on_a_slope) {
    for (int k = 0; k < 2; k++) {
        const char *cone = k ? "elliptic" : "pyramidal";
        cr_expect(creep(cone, 10) < creep(cone, 0) / 100, "%g and %g", creep(cone, 10), creep(cone, 0));
    }
}

/* Its rows aim at the belt's speed, so the box reaches that speed under either law. */
Test(step_integrators, a_belt_carries_a_box_along) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        test_scene scene = scene_open(
            law, "<mujoco><worldbody><geom type='plane' size='0 0 1' euler='0 0 90' surfacevel='0.3 0 1'/>"
                 "<body pos='0 0 0.05'><freejoint/><geom type='box' size='0.1 0.1 "
                 "0.05'/></body></worldbody></mujoco>");
        scene_run(&scene, 400);
        for (int i = 0; i < 6; i++) assert_near(scene.qvel[i], i == 1 ? 0.3 : 0, 1e-6);
        scene_close(&scene);
    }
}
