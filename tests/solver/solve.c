#include <stdio.h>

#include "step/step.h"
#include "support/random.h"
#include "support/scene.h"

static const struct {
    tn_law law;
    const char *cone;
} LAWS[] = {{TN_LAW_MUJOCO, "pyramidal"}, {TN_LAW_MUJOCO, "elliptic"}, {TN_LAW_COULOMB, "elliptic"}};

/* The normal alone asks for no force, but the cone does. The force is MuJoCo 4.2.0's. */
Test(solver_solve, a_rising_sliding_sphere_leaves_the_apex_of_its_cone) {
    for (int k = 0; k < 4 * 5; k++) {
        const int heading = k / 4;
        const double mass = pow(10, heading - 2);
        test_scene scene =
            scene_open(TN_LAW_MUJOCO,
                       "<mujoco><option cone='elliptic'/><default><geom friction='0.5'/></default>"
                       "<worldbody>" FLOOR "<body pos='0 0 0.0499'><freejoint/>"
                       "<geom name='ball' size='0.05' mass='%g'/></body></worldbody></mujoco>",
                       mass);
        scene_use_solver(&scene, (tn_solver)(k % 4));
        tn_vec3_store(scene.qvel, (tn_vec3){2 * cos(heading), 2 * sin(heading), 0.2});
        scene_run(&scene, 1);
        assert_near(scene_force_on(&scene, "ball").z / mass, 46.8749, 1e-4);
        scene_close(&scene);
    }
}

Test(solver_solve, one_sweep_stops_a_face_on_impact_without_spin) {
    for (int k = 0; k < 3 * 3 * 4; k++) {
        const int size = k / 3 % 3, decade = 12 + k / 9;
        const double half = 0.1 * pow(4, size - 1), mass = pow(20, k % 3 - 1), speed = 2000;
        test_scene scene = scene_box(TN_LAW_COULOMB, k % 2 ? 0.001 : 0.01, half, mass, 0);
        scene_set(&scene, "geom.box.stiffness", pow(10, decade));
        scene_set(&scene, "geom.floor.stiffness", pow(10, decade));
        scene.options.max_iterations = 1;
        scene_use_solver(&scene, TN_SOLVER_PGS);
        scene.qvel[2] = -speed;
        scene_try_step(&scene);
        cr_assert_eq(scene.report.sweeps, 1);
        assert_near(scene.qvel[2], 0, 5e-3 * speed);
        const double torque_impulse = 2 * mass * half * half / 3 * tn_norm(tn_vec3_load(scene.qvel + 3));
        assert_near(torque_impulse, 0, 5e-3 * mass * speed * half);
        scene_close(&scene);
    }
}

Test(solver_solve, thirty_two_coplanar_contacts_converge) {
    for (int k = 0; k < 3 * COUNT(LAWS); k++) {
        char feet[2048];
        for (int foot = 0, length = 0; foot < 8; foot++)
            length += snprintf(feet + length, sizeof feet - (size_t)length,
                               "<geom type='box' size='0.02 0.03 0.01' pos='%g %g 0'/>", 0.2 * cos(foot),
                               0.1 * sin(foot));
        test_scene scene = scene_open(LAWS[k / 3].law,
                                      "<mujoco><option cone='%s'/><worldbody>" FLOOR
                                      "<body pos='0 0 0.00999'><freejoint/>%s</body></worldbody></mujoco>",
                                      LAWS[k / 3].cone, feet);
        scene.options.tolerance = 1e-10;
        scene_restart(&scene);
        scene.qvel[0] = scene.qvel[5] = k % 3 * (k % 3 == 1 ? 0.01 : 1);
        scene_run(&scene, 1);
        cr_assert_eq(scene.report.contacts, 32);
        cr_assert_leq(scene.report.residual, 1e-10);
        scene_close(&scene);
    }
}

Test(solver_solve, a_heavy_cube_stands_on_a_light_one) {
    for (int k = 0; k < 4; k++) {
        const double h = k % 2 ? 0.005 : 0.001, mass = k < 2 ? 100 : 1000, offset = 0.004 * k;
        test_scene scene = scene_open(
            TN_LAW_COULOMB,
            "<mujoco><option timestep='%g'/><default><geom type='box' size='0.1 0.1 "
            "0.1'/></default><worldbody>" FLOOR "<body pos='0 0 0.1'><freejoint/><geom mass='1'/></body>"
            "<body pos='%g 0 0.3' euler='0 0 %d'><freejoint/><geom mass='%g'/></body></worldbody></mujoco>",
            h, offset, 10 * k, mass);
        scene_run(&scene, (int)lround(10 / h));
        assert_near(scene_force_on(&scene, "floor").z, -(mass + 1) * GRAVITY, 1e-5 * mass * GRAVITY);
        const double sag = 2 * mass * GRAVITY / (4 * 5e5);
        assert_near(scene.qpos[7], offset, sag);
        assert_near(scene.qpos[9], 0.3 - sag, sag / 2);
        scene_close(&scene);
    }
}

Test(solver_solve, every_step_of_a_pile_converges) {
    for (int k = 0; k < 4 * COUNT(LAWS); k++) {
        test_scene scene = scene_pile(LAWS[k % 3].law, LAWS[k % 3].cone, 8, (unsigned long)k);
        scene_use_solver(&scene, k / 3 % 2 ? TN_SOLVER_NEWTON : TN_SOLVER_AUTO);
        scene_run(&scene, 600);
        cr_assert_geq(scene.report.contacts, 8);
        for (int body = 0; body < 8; body++) assert_near(scene.qpos[7 * body + 2], 0.2, 0.2);
        scene_close(&scene);
    }
}

/* The mujoco law has one answer, whatever the solver and wherever it starts. */
Test(solver_solve, cold_warm_and_junk_seeds_agree) {
    gsl_rng *rng = seeded_rng(1);
    for (int k = 0; k < 2 * 4; k++) {
        test_scene warm = scene_pile(TN_LAW_MUJOCO, LAWS[k % 2].cone, 4, (unsigned long)k);
        test_scene other = scene_pile(TN_LAW_MUJOCO, LAWS[k % 2].cone, 4, (unsigned long)k);
        scene_run(&warm, 250);
        other.options.tolerance = 1e-10;
        other.options.max_iterations = 100000;
        for (int junk = 0; junk < 2; junk++) {
            scene_use_solver(&other, (tn_solver)(k / 2));
            scene_copy_state(&other, &warm);
            if (junk) scene_run(&other, 1);
            for (int e = 0; e < other.sim->cache->count; e++)
                other.sim->cache->items[e].impulse =
                    tn_spatial_of(random_vec3(rng, 100), random_vec3(rng, 1));
            scene_copy_state(&other, &warm);
            cr_assert_eq(scene_run(&other, 1).cache_hits > 0, junk);
            scene_run(&warm, 1);
            for (int i = 0; i < warm.nv; i++) assert_near(other.qvel[i], warm.qvel[i], 1e-6);
        }
        scene_close(&warm);
        scene_close(&other);
    }
    gsl_rng_free(rng);
}

enum { HEAP = 6 };

/* Bodies pressed into each other and the floor, listed in the given order. */
static test_scene heap(int law, const int order[HEAP]) {
    static const char *const BODIES[HEAP][2] = {
        {"pos='0 0 0.049'", "type='box' size='0.1 0.1 0.05'"},
        {"pos='0.03 0.01 0.128' euler='0 0 20'", "type='box' size='0.04 0.04 0.03'"},
        {"pos='-0.05 0 0.138'", "size='0.04'"},
        {"pos='0 0 0.195' euler='0 97 0'", "type='capsule' size='0.03 0.07'"},
        {"pos='0.139 0.01 0.039'", "size='0.04' density='9000'"},
        {"pos='0.15 0.07 0.029'", "size='0.03'"}};
    char text[1024];
    for (int i = 0, length = 0; i < HEAP; i++)
        length +=
            snprintf(text + length, sizeof text - (size_t)length, "<body %s><freejoint/><geom %s/></body>",
                     BODIES[order[i]][0], BODIES[order[i]][1]);
    test_scene scene =
        scene_open(LAWS[law].law, "<mujoco><option cone='%s'/><worldbody>" FLOOR "%s</worldbody></mujoco>",
                   LAWS[law].cone, text);
    for (int i = 0; i < HEAP; i++)
        for (int k = 0; k < 6; k++) scene.qvel[6 * i + k] = 0.1 * sin(6 * order[i] + k);
    scene.options.max_iterations = 5;
    scene_use_solver(&scene, TN_SOLVER_JACOBI);
    cr_assert_eq(scene_try_step(&scene), TN_NOT_CONVERGED);
    cr_assert_eq(scene.report.islands, 1);
    return scene;
}

Test(solver_solve, jacobi_stopped_early_ignores_the_order_of_bodies) {
    gsl_rng *rng = seeded_rng(2);
    for (int law = 0; law < COUNT(LAWS); law++) {

        int order[HEAP] = {0, 1, 2, 3, 4, 5};
        test_scene first = heap(law, order);
        for (int trial = 0; trial < 10; trial++) {
            gsl_ran_shuffle(rng, order, HEAP, sizeof *order);
            test_scene other = heap(law, order);
            for (int i = 0; i < other.nv; i++)
                assert_near(other.qvel[i], first.qvel[6 * order[i / 6] + i % 6], 1e-13);
            scene_close(&other);
        }
        scene_close(&first);
    }
    gsl_rng_free(rng);
}

/* The corners of a crooked stack that is still settling push against each other within each manifold. */
Test(solver_solve, pgs_does_not_stall_within_a_manifold) {
    for (unsigned long seed = 1; seed <= 10; seed++) {
        test_scene scene = scene_stack(TN_LAW_COULOMB, 4, 0.003, 5, seed);
        scene_use_solver(&scene, TN_SOLVER_PGS);
        scene_run(&scene, 10);
        scene_close(&scene);
    }
}

enum { FALL_STEPS = 150, FALL_TANGENT = 2 * 6 * 3 };

/* Of the top body's final height in a falling pile, with respect to the start. */
static void pile_gradient(tn_solver solver, tn_warm_start warm_start, double start_bar[FALL_TANGENT]) {
    test_scene scene = scene_pile(TN_LAW_MUJOCO, "elliptic", 3, 1);
    scene_run(&scene, 100);
    scene.options.solver = solver;
    scene.options.warm_start = warm_start;
    scene.options.tolerance = 1e-11;
    const tn_rollout rollout = {.size = sizeof rollout,
                                .steps = FALL_STEPS,
                                .start = scene.qpos,
                                .signal_count = 1,
                                .signals = (const char *[]){"qpos.16"}};
    double values[FALL_STEPS + 1];
    const double values_bar[FALL_STEPS + 1] = {[FALL_STEPS] = 1};
    tn_gradient gradient = {.size = sizeof gradient};
    gradient.start = start_bar;
    tn_tape *tape;
    assert_ok(tn_tape_create(scene.model, &scene.options, &tape, &err));
    assert_ok(tn_tape_record(tape, &rollout, values, &err));
    assert_ok(tn_tape_reverse(tape, values_bar, &gradient, &err));
    tn_tape_free(tape);
    scene_close(&scene);
}

/* As contacts come and go, seeds by index are junk. */
Test(solver_solve, the_gradient_does_not_depend_on_solver_or_seed) {
    double want[FALL_TANGENT], got[FALL_TANGENT];
    pile_gradient(TN_SOLVER_NEWTON, TN_WARM_START_NONE, want);
    cr_assert_gt(fabs(want[2]), 1e-4, "the lowest body has no effect on the top one");
    for (int k = 0; k < 4 * 3; k++) {
        pile_gradient((tn_solver)(k % 4), (tn_warm_start)(k / 4), got);
        for (int i = 0; i < FALL_TANGENT; i++) assert_near(got[i], want[i], 1e-6 * (1 + fabs(want[i])));
    }
}
