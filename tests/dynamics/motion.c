/* Motion without contact, against closed forms. */
#include "support/scene.h"

#define TUMBLER                                                                                              \
    "<mujoco><option timestep='%g' gravity='0 0 0'/><worldbody><body><freejoint/>"                           \
    "<inertial pos='0 0 0' mass='2' diaginertia='0.02 0.03 0.04'/></body></worldbody></mujoco>"

Test(dynamics_motion, free_fall_follows_the_discrete_parabola) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        const double h = 0.004, n = 250;
        test_scene scene = scene_open(law, TUMBLER, h);
        scene_set(&scene, "option.gravity.2", -GRAVITY);
        scene.qvel[0] = 3;
        scene_run(&scene, (int)n);
        assert_near(scene.qpos[0], 3 * h * n, 1e-12);
        assert_near(scene.qpos[2], -GRAVITY * h * h * n * (n + 1) / 2, 1e-12);
        scene_close(&scene);
    }
}

Test(dynamics_motion, the_slowest_spin_turns) {
    for (int decade = 3; decade <= 15; decade += 3) {
        test_scene scene = scene_open(TN_LAW_MUJOCO, TUMBLER, 0.001);
        const double rate = scene.qvel[5] = pow(10, -decade);
        scene_run(&scene, 1000);
        assert_near(scene.qpos[6], sin(rate / 2), 1e-10 * rate);
        scene_close(&scene);
    }
}

static tn_vec3 angular_momentum(const test_scene *scene) {
    const tn_mat3 rotation = tn_quat_matrix(tn_quat_load(scene->qpos + 3));
    return tn_apply(&rotation,
                    (tn_vec3){0.02 * scene->qvel[3], 0.03 * scene->qvel[4], 0.04 * scene->qvel[5]});
}

static double momentum_drift(double h) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, TUMBLER, h);
    tn_vec3_store(scene.qvel + 3, (tn_vec3){0.2, 3, 0});
    const tn_vec3 start = angular_momentum(&scene);
    scene_run(&scene, (int)lround(6 / h));
    cr_assert_lt(scene.qvel[4], -2, "the body has not flipped");
    const double drift = tn_norm(tn_sub(angular_momentum(&scene), start)) / tn_norm(start);
    scene_close(&scene);
    return drift;
}

Test(dynamics_motion, a_tumble_keeps_its_angular_momentum_to_first_order) {
    const double drift = momentum_drift(1e-3);
    assert_near(drift, 0, 0.01);
    assert_near(momentum_drift(2.5e-4) / drift, 0.25, 0.02);
}

/* Point masses m1 and m2 on links l1 and l2, with Lagrange's equations solved by Cramer's rule. */
Test(dynamics_motion, double_pendulum) {
    const double h = 0.001, m1 = 1.5, m2 = 0.7, l1 = 0.4, l2 = 0.9, spin = 1e-3, armature = 0.05;
    test_scene scene =
        scene_open(TN_LAW_MUJOCO, "<mujoco><option timestep='0.001'/><worldbody><body pos='100 -50 3'>"
                                  "<joint axis='0 1 0' armature='0.05'/>"
                                  "<inertial pos='0 0 -0.4' mass='1.5' diaginertia='1e-3 1e-3 1e-3'/>"
                                  "<body pos='0 0 -0.4'><joint axis='0 1 0'/>"
                                  "<inertial pos='0 0 -0.9' mass='0.7' diaginertia='1e-3 1e-3 1e-3'/>"
                                  "</body></body></worldbody></mujoco>");
    for (int trial = 0; trial < 20; trial++) {
        const double q1 = scene.qpos[0] = 0.4 * trial, q2 = scene.qpos[1] = 1 - 0.7 * trial;
        const double w1 = scene.qvel[0] = 2 - 0.3 * trial, w2 = scene.qvel[1] = 0.5 * trial;
        const double c = m2 * l1 * l2 * cos(q2), s = m2 * l1 * l2 * sin(q2);
        const double m22 = m2 * l2 * l2 + spin, m12 = m22 + c;
        const double m11 = (m1 + m2) * l1 * l1 + spin + armature + m22 + 2 * c;
        const double weight = m2 * GRAVITY * l2 * sin(q1 + q2), determinant = m11 * m22 - m12 * m12;
        const double f1 = s * w2 * (2 * w1 + w2) - (m1 + m2) * GRAVITY * l1 * sin(q1) - weight;
        const double f2 = -s * w1 * w1 - weight;
        scene_run(&scene, 1);
        assert_near((scene.qvel[0] - w1) / h, (m22 * f1 - m12 * f2) / determinant, 1e-9);
        assert_near((scene.qvel[1] - w2) / h, (m11 * f2 - m12 * f1) / determinant, 1e-9);
    }
    scene_close(&scene);
}

/* A top on a ball joint precesses steadily at the rate p where I3 w3 p - I1 p^2 cos(tilt) = m g l. */
Test(dynamics_motion, a_top_precesses) {
    const double tilt = 0.5, rate = 3, mass = 1, length = 0.1, about_pivot = 0.01 + mass * length * length;
    test_scene scene =
        scene_open(TN_LAW_MUJOCO, "<mujoco><option timestep='5e-5'/><worldbody><body><joint type='ball'/>"
                                  "<inertial pos='0 0 0.1' mass='1' diaginertia='0.01 0.01 0.018'/>"
                                  "</body></worldbody></mujoco>");
    tn_quat_store(scene.qpos, tn_quat_about((tn_vec3){0, 1, 0}, tilt));
    scene.qvel[0] = -rate * sin(tilt);
    scene.qvel[2] = (mass * GRAVITY * length + about_pivot * rate * rate * cos(tilt)) / (0.018 * rate);
    scene_run(&scene, 10000);
    const tn_vec3 axis = tn_quat_matrix(tn_quat_load(scene.qpos)).axis[2];
    assert_near(acos(axis.z), tilt, 0.01 * tilt);
    assert_near(atan2(axis.y, axis.x), rate * 0.5, 0.01 * rate * 0.5);
    scene_close(&scene);
}

/* (m + armature + h d) v+ = (m + armature) v + h gear ctrl, which is stable for any damping. */
Test(dynamics_motion, a_driven_damped_slider) {
    for (int k = 0; k < 8; k++) {
        const double h = 0.01, inertia = 2 + 0.5, damping = pow(30, k % 4 - 1), force = 3 * 0.8;
        test_scene scene =
            scene_open(k < 4 ? TN_LAW_MUJOCO : TN_LAW_COULOMB,
                       "<mujoco><option timestep='0.01'/><worldbody><body>"
                       "<joint name='j' type='slide' axis='1 1 0' armature='0.5' damping='%.17g'/>"
                       "<geom size='0.1' mass='2'/></body></worldbody>"
                       "<actuator><motor joint='j' gear='3' ctrlrange='-1 0.8'/></actuator></mujoco>",
                       damping);
        scene.ctrl[0] = 5;
        scene_run(&scene, 100);
        const double want = force / damping * (1 - pow(inertia / (inertia + h * damping), 100));
        assert_near(scene.qvel[0], want, 1e-10 * want);
        scene_close(&scene);
    }
}
