#include <stdlib.h>
#include <string.h>

#include "support/scene.h"

/* No overlap is left if the mujoco law finds no contact. */
static void separate(test_scene *scene) {
    assert_ok(tn_separate(scene->sim, scene->qpos, &err));
    double *state = calloc((size_t)scene->nq + (size_t)scene->nv, sizeof *state);
    memcpy(state, scene->qpos, (size_t)scene->nq * sizeof *state);
    assert_ok(tn_step(scene->sim, state, NULL, &scene->report, &err));
    cr_assert_eq(scene->report.contacts, 0);
    free(state);
}

#define CAPSULE(pose, mass)                                                                                  \
    "<body " pose "><freejoint/><geom type='capsule' size='0.05 0.2' mass='" mass "'/></body>"

static test_scene three_capsules(const int order[3]) {
    static const char *const BODIES[] = {CAPSULE("pos='0 0 0'", "1"),
                                         CAPSULE("pos='0.04 0.01 0.05' euler='50 0 0'", "3"),
                                         CAPSULE("pos='0.01 0.05 -0.02' euler='10 70 0'", "10")};
    return scene_open(TN_LAW_MUJOCO, "<mujoco><worldbody>%s%s%s</worldbody></mujoco>", BODIES[order[0]],
                      BODIES[order[1]], BODIES[order[2]]);
}

static tn_vec3 mass_moment(const double *qpos) {
    return tn_add_scaled(tn_add_scaled(tn_vec3_load(qpos), 3, tn_vec3_load(qpos + 7)), 10,
                         tn_vec3_load(qpos + 14));
}

Test(step_separate, keeps_the_centre_of_mass_in_any_order) {
    static const int ORDERS[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    test_scene first = three_capsules(ORDERS[0]);
    const tn_vec3 before = mass_moment(first.qpos);
    separate(&first);
    assert_near(tn_norm(tn_sub(mass_moment(first.qpos), before)), 0, 1e-9);
    for (int k = 1; k < COUNT(ORDERS); k++) {
        test_scene other = three_capsules(ORDERS[k]);
        separate(&other);
        for (int i = 0; i < other.nq; i++)
            assert_near(other.qpos[i], first.qpos[7 * ORDERS[k][i / 7] + i % 7], 1e-8);
        scene_close(&other);
    }
    scene_close(&first);
}

Test(step_separate, two_bodies_move_inversely_to_their_masses) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, "<mujoco><worldbody>%s%s</worldbody></mujoco>",
                                  CAPSULE("pos='0 0 0'", "1"), CAPSULE("pos='0.06 0 0' euler='90 0 0'", "3"));
    scene.qvel[1] = 2;
    separate(&scene);
    assert_near(scene.qpos[0], -0.03, 1e-8);
    assert_near(scene.qpos[7], 0.07, 1e-8);
    assert_near(scene.qvel[1], 2, 0);
    scene_close(&scene);
}

Test(step_separate, clears_a_squashed_pile) {
    for (unsigned long seed = 0; seed < 20; seed++) {
        test_scene scene = scene_pile(TN_LAW_MUJOCO, "elliptic", 8, seed);
        for (int body = 0; body < 8; body++) scene.qpos[7 * body + 2] /= 5;
        separate(&scene);
        scene_close(&scene);
    }
}

Test(step_separate, names_geoms_that_have_no_room) {
    test_scene scene = scene_open(
        TN_LAW_MUJOCO, "<mujoco><worldbody>" FLOOR "<body pos='0 0 0.05'><joint type='slide' axis='1 0 0'/>"
                       "<geom name='ball' size='0.1'/></body></worldbody></mujoco>");
    tn_error err;
    cr_assert_eq(tn_separate(scene.sim, scene.qpos, &err), TN_NOT_CONVERGED);
    cr_assert_not_null(strstr(err.message, "'floor' and 'ball'"), "%s", err.message);
    assert_near(scene.qpos[0], 0, 0);
    scene_close(&scene);
}
