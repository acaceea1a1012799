/* The coulomb law against closed forms. */
#include "support/scene.h"

static const double DEGREE = M_PI / 180;
static const struct { double half_side, mass; } CUBES[] = {{0.05, 1}, {0.01, 0.02}, {0.4, 60}};

/* A cube at rest on a slope that falls along x, turned by `heading`. */
static test_scene cube_on_slope(int cube, double h, double friction, double slope, double heading) {
    test_scene scene = scene_box(TN_LAW_COULOMB, h, CUBES[cube].half_side, CUBES[cube].mass, friction);
    scene_set(&scene, "option.gravity.0", GRAVITY * sin(slope));
    scene_set(&scene, "option.gravity.2", -GRAVITY * cos(slope));
    tn_quat_store(scene.qpos + 3, tn_quat_about((tn_vec3){0, 0, 1}, heading));
    return scene;
}

Test(constraint_coulomb, sliding_down_a_slope_does_not_depend_on_heading) {
    const double slope = 40 * DEGREE, want = GRAVITY * (sin(slope) - 0.6 * cos(slope));
    for (int k = 0; k < 4 * 4 * COUNT(CUBES); k++) {
        const double h = k % 5 ? 0.001 : 0.005;
        test_scene scene = cube_on_slope(k / 16, h, 0.6, slope, k % 4 * 15 * DEGREE);
        scene_use_solver(&scene, (tn_solver)(k / 4 % 4));
        /* A heavy cube on soft springs would lift a corner as it lands, and friction keeps that chatter up.
         */
        scene_set(&scene, "geom.box.stiffness", 1e6 * CUBES[k / 16].mass);
        scene_set(&scene, "geom.floor.stiffness", 1e6 * CUBES[k / 16].mass);
        scene_run(&scene, 300);
        const double before = scene.qvel[0], drift = scene.qvel[1];
        scene_run(&scene, 100);
        assert_near((scene.qvel[0] - before) / (100 * h), want, 1e-4);
        assert_near((scene.qvel[1] - drift) / (100 * h), 0, 1e-4);
        assert_near(scene.qpos[1], 0, 1e-4 * scene.qpos[0]);
        cr_assert_eq(scene_contact(&scene, 0).regime, TN_SLIDING);
        scene_close(&scene);
    }
}

static double stopping_distance(int cube, double h, double heading) {
    test_scene scene = cube_on_slope(cube, h, 0.5, 0, 0);
    scene.qvel[0] = 6 * cos(heading);
    scene.qvel[1] = 6 * sin(heading);
    for (int step = 0; step < lround(2 / h); step++) {
        scene_run(&scene, 1);
        cr_assert_lt(scene.qpos[2] - CUBES[cube].half_side, 1e-6);
    }
    assert_near(hypot(scene.qvel[0], scene.qvel[1]), 0, 1e-4);
    const double distance = scene.qpos[0] * cos(heading) + scene.qpos[1] * sin(heading);
    scene_close(&scene);
    return distance;
}

Test(constraint_coulomb, a_fast_cube_stays_down_and_stops_in_time) {
    const double want = 6 * 6 / (2 * 0.5 * GRAVITY);
    for (int cube = 0; cube < COUNT(CUBES); cube++) {
        const double error = stopping_distance(cube, 0.001, 0.4 * cube) - want;
        assert_near(error, 0, 0.002 * want); /* Euler's method loses v h / 2. */
        cr_assert_gt(fabs(stopping_distance(cube, 0.004, 0.4 * cube) - want), 2 * fabs(error));
    }
}

Test(constraint_coulomb, a_cube_does_not_creep) {
    for (int k = 0; k < 2 * COUNT(CUBES); k++) {
        const double h = k % 2 ? 0.002 : 0.001;
        test_scene scene = cube_on_slope(k / 2, h, 0.6, 20 * DEGREE, 0.3 * k);
        scene_run(&scene, 200); /* It leans as its springs take the load. */
        const tn_vec3 start = tn_vec3_load(scene.qpos);
        scene_run(&scene, (int)lround(10 / h));
        assert_near(tn_norm(tn_sub(tn_vec3_load(scene.qpos), start)), 0, 1e-5);
        cr_assert_eq(scene_contact(&scene, 0).regime, TN_STICKING);
        scene_close(&scene);
    }
}

Test(constraint_coulomb, a_pinched_capsule_stays) {
    for (int k = 0; k < 4; k++) {
        const double h = k % 2 ? 0.002 : 0.001;
        test_scene scene = scene_open(
            TN_LAW_COULOMB,
            "<mujoco><option timestep='%g'/><default><geom friction='0.7' type='box' size='0.005 0.02 0.02' "
            "mass='0.05'/><joint type='slide' axis='1 0 0'/></default><worldbody>"
            "<body euler='%d 0 0'><freejoint/><geom type='capsule' size='0.01 0.04' mass='0.045'/></body>"
            "<body pos='-0.015 0 0'><joint name='left'/><geom name='left'/></body>"
            "<body pos='0.015 0 0'><joint name='right'/><geom name='right'/></body></worldbody>"
            "<actuator><motor joint='left'/><motor joint='right' gear='-1'/></actuator></mujoco>",
            h, 30 * k);
        scene.ctrl[0] = scene.ctrl[1] = 12;
        scene_run(&scene, 100);
        for (int step = 0; step < lround(10 / h); step++) {
            scene_run(&scene, 1);
            assert_near(scene_force_on(&scene, "left").x, -12, 1e-4);
            assert_near(scene_force_on(&scene, "right").x, 12, 1e-4);
        }
        assert_near(tn_norm(tn_vec3_load(scene.qpos)), 0, 1e-5);
        scene_close(&scene);
    }
}

Test(constraint_coulomb, corners_sink_as_springs_in_series) {
    for (int cube = 0; cube < COUNT(CUBES); cube++) {
        test_scene scene = cube_on_slope(cube, 0.002, 0.5, 0, 0.2);
        scene_set(&scene, "geom.box.stiffness", 3e5);
        scene_set(&scene, "geom.floor.stiffness", 6e5);
        scene_run(&scene, 1000);
        const double want = CUBES[cube].mass * GRAVITY / (4 * 2e5);
        /* The solver's tolerance is a part of one step's fall, g h^2: about 4e-13 m. */
        assert_near(CUBES[cube].half_side - scene.qpos[2], want, 1e-12);
        scene_close(&scene);
    }
}

#define BALL                                                                                                 \
    "<mujoco><option timestep='%g'/><default><geom condim='%d' friction='0.4 0.01 0.002'/></default>"        \
    "<worldbody>" FLOOR "<body pos='0 0 0.1'><freejoint/><geom name='ball' size='0.1' mass='2'/></body>"     \
    "</worldbody></mujoco>"

Test(constraint_coulomb, the_normal_force_is_hunt_and_crossleys) {
    const double h = 0.001, depth = 0.002, stiffness = 1e4, dissipation = 0.7;
    test_scene scene = scene_open(TN_LAW_COULOMB, BALL, h, 1);
    scene_set(&scene, "geom.ball.stiffness", 2 * stiffness);
    scene_set(&scene, "geom.floor.stiffness", 2 * stiffness);
    scene_set(&scene, "geom.ball.dissipation", dissipation - 0.2);
    scene_set(&scene, "geom.floor.dissipation", dissipation + 0.2);
    for (int k = -3; k <= 3; k++) {
        scene.qpos[2] = 0.1 - depth;
        scene.qvel[2] = 0.4 * k;
        scene_run(&scene, 1);
        const double u = scene.qvel[2];
        assert_near(scene_force_on(&scene, "ball").z,
                    fmax(0, stiffness * (depth - h * u - dissipation * depth * u)), 1e-6);
    }
    scene_close(&scene);
}

Test(constraint_coulomb, a_skidding_ball_rolls_on_at_five_sevenths) {
    test_scene scene = scene_open(TN_LAW_COULOMB, BALL, 0.001, 3);
    scene.qvel[0] = 1.4;
    scene_run(&scene, 500);
    assert_near(scene.qvel[0], 1, 1e-3);
    assert_near(scene.qvel[4], 10, 1e-2);
    scene_close(&scene);
}

Test(constraint_coulomb, torsional_and_rolling_friction_slow_a_ball) {
    const double weight = 2 * GRAVITY, inertia = 0.4 * 2 * 0.1 * 0.1;
    test_scene scene = scene_open(TN_LAW_COULOMB, BALL, 0.001, 4);
    scene.qvel[5] = 20;
    scene_run(&scene, 500);
    assert_near(scene.qvel[5], 20 - 0.5 * 0.01 * weight / inertia, 1e-4);
    scene_close(&scene);

    scene = scene_open(TN_LAW_COULOMB, BALL, 0.001, 6);
    scene.qvel[0] = 1;
    scene.qvel[4] = 10;
    scene_run(&scene, 1000);
    const double loss = 0.002 * weight / (inertia + 2 * 0.1 * 0.1);
    assert_near(10 - scene.qvel[4], loss, 0.01 * loss);
    scene_close(&scene);
}

/* Halving the spacing of a sweep through touch-down halves the largest change; a jump would stay. */
static double largest_change(int samples) {
    test_scene scene = scene_box(TN_LAW_COULOMB, 0.002, 0.05, 1, 0.5);
    double largest = 0, previous = 0;
    for (int k = 0; k <= samples; k++) {
        tn_vec3_store(scene.qpos, (tn_vec3){0, 0, 0.0499 + 0.006 * k / samples});
        tn_quat_store(scene.qpos + 3, tn_quat_about(tn_unit((tn_vec3){1, 2, 0}), 0.01));
        tn_vec3_store(scene.qvel, (tn_vec3){0.5, 0, -1});
        tn_vec3_store(scene.qvel + 3, (tn_vec3){0, 0, 0});
        scene_run(&scene, 1);
        if (k > 0) largest = fmax(largest, fabs(scene.qvel[2] - previous));
        previous = scene.qvel[2];
    }
    scene_close(&scene);
    return largest;
}

Test(constraint_coulomb, the_step_is_continuous_through_touch_down) {
    assert_near(largest_change(2000) / largest_change(1000), 0.5, 0.05);
}
