/* Tendons over chains of idlers, and on spools. */
#include "dynamics/tendon.h"
#include "support/rig_trial.h"
#include "support/scene.h"
#include "support/scratch.h"
#include "support/tendon_rigs.h"

static double length_at(const test_scene *scene, double qpos) {
    tn_arena arena = {0};
    tn_kinematics kinematics;
    cr_assert(tn_kinematics_compute(&kinematics, scene->model, &qpos, &arena));
    const double length = tn_tendons_compute(&kinematics, &arena)->length;
    tn_arena_free(&arena);
    return length;
}

/* clang-format off */
/* Up over a unit idler, and along the top of two more, of which the first has a joint. */
#define ROW(joint, middle, path)                                                                             \
    "<mujoco><worldbody><site name='a' pos='-1 -2 0'/><site name='b' pos='11 -3 0'/>"                        \
    IDLER("p", "0 0 0", "1", "-2 2 0") IDLER("r", "10 0 0", "1", "12 2 0")                                   \
    "<body>" joint middle "</body></worldbody><tendon>\n" BELT("a", path, "b") "</tendon></mujoco>"
#define LIFT "<joint type='slide' axis='0 1 0'/>"
#define MIDDLE IDLER("q", "5 0 0", "1", "5 2 0")
#define ALL OVER("p") OVER("q") OVER("r")

#define WINCH(joint, anchor, geom)                                                                           \
    "<mujoco><worldbody><site name='b' pos='3 1 0'/><body>" joint "<geom name='g' type='cylinder' size='1 1'/>" \
    "<site name='a' pos='" anchor "'/></body></worldbody><tendon>\n" BELT("a", "<geom geom='g' " geom "/>", "b") \
    "</tendon></mujoco>"
/* clang-format on */

Test(dynamics_wrap_chain, an_idler_counts_only_while_it_touches) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, ROW(LIFT, MIDDLE, ALL));
    assert_near(length_at(&scene, -0.5), 2 + 10 + 3 + M_PI, 1e-13);
    assert_near(length_at(&scene, 0.5), 2 + 2 * hypot(5, 0.5) + 3 + M_PI, 1e-13);
    scene_close(&scene);
}

Test(dynamics_wrap_chain, a_spool_winds_by_its_radius_and_runs_out) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, WINCH("<joint/>", "0 1 0", "turns='2'"));
    assert_near(length_at(&scene, 0), 3 + 4 * M_PI, 1e-13);
    assert_near(length_at(&scene, 20), 23 + 4 * M_PI, 1e-13);
    assert_near(length_at(&scene, -4.5 * M_PI), hypot(2, 1), 1e-13);
    assert_near(length_at(&scene, -31) - length_at(&scene, -30), 1, 1e-13);
    scene_close(&scene);
}

Test(dynamics_wrap_chain, an_anchor_on_the_surface_is_a_tie_of_the_radius_and_no_kink_of_the_motion) {
    trial run = trial_open(trial_model(WINCH("<joint/>", "0.6 0.8 0", "turns='2'"), TN_LAW_MUJOCO), 5, NULL);
    trial_weigh_final(&run, "qvel.0");
    trial_differentiate(&run);
    int radius;
    assert_ok(tn_model_find(run.model, TN_PARAMETER, "geom.g.size.0", &radius, &err));
    cr_expect(run.tied[radius]);
    cr_expect_eq(run.gradient.kink_steps, 0);
    trial_close(&run);
}

Test(dynamics_wrap_chain, a_fault_is_named_with_its_line) {
    static const char *const FAULTS[][2] = {
        {ROW("<joint axis='1 0 0'/>", MIDDLE, ALL), "'q' can tilt"},
        {ROW(LIFT, "<geom name='q' size='1'/><site name='q' pos='0 2 0'/>", ALL), "'q' must be a cylinder"},
        {ROW(LIFT, "<frame euler='1 0 0'>" MIDDLE "</frame>", ALL), "'q' is not parallel"},
        {ROW(LIFT, IDLER("q", "5 0 0", "1", "5 0.5 3"), ALL), "sidesite that lies outside"},
        {ROW(LIFT, MIDDLE, ALL OVER("p")), "'p' appears twice"},
        {ROW("<joint/>", MIDDLE, OVER("p") "<geom geom='q' turns='1'/>"), "straight after its anchor"},
        {ROW("<joint/>", MIDDLE, "<geom geom='q' turns='1'/>"), "must be in its body"},
        {ROW(LIFT, MIDDLE, "<geom geom='q' capstan='0.2'/>"), "capstan"},
        {WINCH(LIFT, "0 1 0", "turns='1'"), "last joint is a hinge"},
        {WINCH("<joint axis='0 1 0'/>", "0 1 0", "turns='1'"), "must be parallel"},
        {WINCH("<joint/>", "0 0 1", "turns='1'"), "not be on its axis"},
        {WINCH("<joint/>", "0 1 0", "turns='1' sidesite='b'"), "cannot have a sidesite"},
    };
    for (int k = 0; k < COUNT(FAULTS); k++) {
        tn_model *model;
        assert_refused(tn_model_parse(FAULTS[k][0], &model, &err), FAULTS[k][1]);
        assert_refused(tn_model_parse(FAULTS[k][0], &model, &err), ":2: ");
    }
}

Test(dynamics_wrap_chain, derivatives_match_differences) {
    for (int k = 0; k < COUNT(CHAIN_RIGS); k++) {
        expect_rig_matches_differences(CHAIN_RIGS[k], "implicitfast", TN_LAW_MUJOCO, 0.01);
        expect_rig_matches_differences(CHAIN_RIGS[k], "Euler", TN_LAW_COULOMB, 0.01);
    }
}

Test(dynamics_wrap_chain, lanes_agree_with_width_1) {
    for (int k = 0; k < COUNT(CHAIN_RIGS); k++)
        expect_rig_agrees_in_lanes(CHAIN_RIGS[k], "implicitfast", TN_LAW_MUJOCO, 0.3);
}
