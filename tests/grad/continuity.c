/* Under the coulomb law a rollout is a continuous function of its start: along a sweep, the largest jump
 * between neighbouring samples falls in proportion to their spacing. */
#include "support/scene.h"

enum { COARSE = 200, REFINEMENT = 4, STATE = 13 };

/* A cube of side 0.1 m starts on or above a fixed one, whose top is at z = 0. The sweep is from -1 to 1. */
typedef struct {
    double height, height_span, yaw_span, shift, shift_span;
    int steps;
} sweep;

static void final_state(test_scene *scene, const sweep *way, double t) {
    const double start[STATE] = {way->shift + t * way->shift_span,
                                 0,
                                 0.05 + way->height + t * way->height_span,
                                 cos(t * way->yaw_span / 2),
                                 0,
                                 0,
                                 sin(t * way->yaw_span / 2),
                                 0.05,
                                 0.02,
                                 -0.2};
    for (int i = 0; i < STATE; i++) scene->qpos[i] = start[i];
    tn_sim_reset(scene->sim);
    scene_run(scene, way->steps);
}

/* Of the final velocity, with spin taken at an arm of 5 cm. `*where` becomes the middle of that jump. */
static double largest_jump(test_scene *scene, const sweep *way, double half_width, double *where) {
    const double centre = *where;
    double last[6] = {0}, largest = 0;
    for (int i = 0; i <= COARSE; i++) {
        const double t = centre + half_width * (2.0 * i / COARSE - 1);
        final_state(scene, way, t);
        double jump = 0;
        for (int k = 0; k < 6; k++) {
            jump = hypot(jump, (scene->qvel[k] - last[k]) * (k < 3 ? 1 : 0.05));
            last[k] = scene->qvel[k];
        }
        if (i == 0 || jump <= largest) continue;
        largest = jump;
        *where = t - half_width / COARSE;
    }
    return largest;
}

/* Each round samples more closely around the largest jump of the last. Returns by how much that jump fell in
 * the last round: REFINEMENT for a continuous function, and 1 at a discontinuity. */
static double last_fall(tn_law law, sweep way) {
    enum { ROUNDS = 6 };
    test_scene scene = scene_open(
        law, "<mujoco><option cone='elliptic'/><default><geom type='box' size='0.05 0.05 0.05' "
             "friction='0.4'/></default><worldbody><geom pos='0 0 -0.05'/><body><freejoint/><geom/></body>"
             "</worldbody></mujoco>");
    double where = 0, jumps[ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        jumps[round] = largest_jump(&scene, &way, pow(REFINEMENT, -round), &where);
    cr_log_info("law %d: largest jumps %.3g, %.3g, %.3g, %.3g, %.3g, %.3g m/s", law, jumps[0], jumps[1],
                jumps[2], jumps[3], jumps[4], jumps[5]);
    scene_close(&scene);
    return jumps[ROUNDS - 2] / jumps[ROUNDS - 1];
}

Test(grad_continuity, drop_height) {
    const sweep way = {.height = 1.1e-3, .height_span = 1e-3, .steps = 6};
    assert_near(last_fall(TN_LAW_COULOMB, way), REFINEMENT, 0.1 * REFINEMENT);
    assert_near(last_fall(TN_LAW_MUJOCO, way), 1, 0.1); /* Its force jumps at touch-down. */
}

/* Four points become eight. One step, since by the next the cube has tilted, and tilted boxes can jump. */
Test(grad_continuity, yaw_through_zero) {
    const sweep way = {.height = -1e-5, .yaw_span = 0.1, .steps = 1};
    assert_near(last_fall(TN_LAW_COULOMB, way), REFINEMENT, 0.1 * REFINEMENT);
}

/* From flush, past where it tips. */
Test(grad_continuity, overhang) {
    const sweep way = {.shift = 0.03, .shift_span = 0.04, .steps = 2};
    assert_near(last_fall(TN_LAW_COULOMB, way), REFINEMENT, 0.1 * REFINEMENT);
}
