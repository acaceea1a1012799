#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/scene.h"

static test_scene tumbling_cube(tn_law law) {
    test_scene scene = scene_box(law, 0.002, 0.05, 0.4, 0.6);
    scene.qpos[2] = 0.07;
    tn_vec3_store(scene.qvel, (tn_vec3){1.5, 0.2, -0.5});
    tn_vec3_store(scene.qvel + 3, (tn_vec3){3, 9, -4});
    return scene;
}

static void assert_same_bits(const test_scene *a, const test_scene *b) {
    cr_assert_arr_eq(a->qpos, b->qpos, (size_t)(a->nq + a->nv) * sizeof *a->qpos);
}

/* Carry the state and the warm start over through a file. */
static void resume(test_scene *to, const test_scene *from) {
    char path[] = P_tmpdir "/tenon-snapshot-XXXXXX";
    cr_assert_eq(close(mkstemp(path)), 0);
    assert_ok(tn_snapshot_save(from->sim, from->qpos, path, &err));
    assert_ok(tn_snapshot_load(to->sim, to->qpos, path, &err));
    cr_assert_eq(unlink(path), 0);
}

Test(step_step, a_snapshot_resumes_bit_for_bit) {
    for (int k = 0; k < 2 * 4; k++) {
        test_scene whole = tumbling_cube((tn_law)(k % 2)), resumed = tumbling_cube((tn_law)(k % 2));
        scene_use_solver(&whole, (tn_solver)(k / 2));
        scene_use_solver(&resumed, (tn_solver)(k / 2));
        scene_run(&whole, 100);
        while (whole.report.cache_hits == 0) scene_run(&whole, 1);
        resume(&resumed, &whole);
        cr_assert_eq(scene_run(&resumed, 900).cache_hits, scene_run(&whole, 900).cache_hits);
        assert_same_bits(&whole, &resumed);
        scene_close(&whole);
        scene_close(&resumed);
    }
}

Test(step_step, a_snapshot_resumes_after_an_unconverged_step) {
    test_scene scenes[2];
    for (int k = 0; k < 2; k++) {
        scenes[k] = scene_stack(TN_LAW_COULOMB, 3, 0.003, 5, 1);
        scenes[k].options.max_iterations = 2;
        scene_use_solver(&scenes[k], TN_SOLVER_PGS);
    }
    cr_assert_eq(scene_try_step(&scenes[0]), TN_NOT_CONVERGED);
    cr_assert(!scenes[0].report.converged && scenes[0].report.residual > 1e-8);
    resume(&scenes[1], &scenes[0]);
    for (int step = 0; step < 200; step++)
        cr_assert_eq(scene_try_step(&scenes[0]), scene_try_step(&scenes[1]));
    assert_same_bits(&scenes[0], &scenes[1]);
    for (int k = 0; k < 2; k++) scene_close(&scenes[k]);
}

Test(step_step, a_failed_step_changes_neither_state_nor_warm_start) {
    static const double SPINS[] = {NAN, INFINITY, 1e29};
    for (int k = 0; k < 2 * COUNT(SPINS); k++) {
        test_scene calm = scene_stack((tn_law)(k % 2), 2, 0.003, 5, 1);
        test_scene upset = scene_stack((tn_law)(k % 2), 2, 0.003, 5, 1);
        scene_run(&calm, 20);
        scene_run(&upset, 20);
        upset.qvel[3] = upset.qvel[4] = 1000 * SPINS[k / 2];
        const tn_status status = scene_try_step(&upset);
        cr_assert(status == TN_BAD_INPUT || status == TN_NOT_FINITE);
        memcpy(upset.qvel + 3, calm.qvel + 3, 2 * sizeof *calm.qvel);
        scene_run(&calm, 20);
        scene_run(&upset, 20);
        assert_same_bits(&calm, &upset);
        scene_close(&calm);
        scene_close(&upset);
    }
}

/* The second ball is at rest, so it first looks for no contact with the wall that it is driven into. */
Test(step_step, a_struck_ball_does_not_tunnel) {
    test_scene scene =
        scene_open(TN_LAW_COULOMB, "<mujoco><option gravity='0 0 0' timestep='0.01'/><worldbody>" FLOOR
                                   "<body pos='0 0 0.06'><freejoint/><geom size='0.05' mass='0.1'/></body>"
                                   "<body pos='0 0 0.16'><freejoint/><geom size='0.05' mass='0.1'/></body>"
                                   "</worldbody></mujoco>");
    scene.qvel[8] = -20;
    scene_run(&scene, 1);
    assert_near(scene.qpos[2], 0.05, 1e-3);
    scene_close(&scene);
}

Test(step_step, bad_options_are_named) {
    test_scene scene = tumbling_cube(TN_LAW_MUJOCO);
    static const char *const WORDS[] = {"solver", "warm_start", "tolerance", "cache cell", "iteration cap"};
    tn_options options[] = {scene.options, scene.options, scene.options, scene.options, scene.options};
    options[0].solver = (tn_solver)9;
    options[1].warm_start = (tn_warm_start)9;
    options[2].tolerance = NAN;
    options[3].cache_cell = 0;
    options[4].max_iterations = -1;
    for (int k = 0; k < COUNT(WORDS); k++) {
        tn_sim *sim;
        tn_error err;
        cr_assert_eq(tn_sim_create(scene.model, &options[k], &sim, &err), TN_BAD_INPUT);
        cr_assert_not_null(strstr(err.message, WORDS[k]), "%s", err.message);
    }
    scene_close(&scene);
}
