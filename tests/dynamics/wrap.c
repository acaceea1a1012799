/* Tendons around and through spheres and cylinders. */
#include "dynamics/tendon.h"
#include "support/rig_trial.h"
#include "support/scene.h"
#include "support/tendon_rigs.h"

/* A unit obstacle at the origin. The second site slides along x. */
#define POST(type, first, side, last)                                                                        \
    "<mujoco><worldbody><geom name='g' type='" type "' size='1 1' contype='0' conaffinity='0'/>"             \
    "<site name='a' pos='" first "'/><site name='side' pos='" side "'/><body pos='" last "'>"                \
    "<joint type='slide' axis='1 0 0'/><geom size='0.1'/><site name='b'/></body></worldbody>"                \
    "<tendon><spatial stiffness='10' springlength='1'><site site='a'/><geom geom='g' sidesite='side'/>"      \
    "<site site='b'/></spatial></tendon></mujoco>"

static void expect_path(const char *mjcf, double length, double moment) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, "%s", mjcf);
    tn_arena arena = {0};
    tn_kinematics kinematics;
    cr_assert(tn_kinematics_compute(&kinematics, scene.model, scene.qpos, &arena));
    const tn_tendon_path *path = tn_tendons_compute(&kinematics, &arena);
    assert_near(path->length, length, 1e-13);
    assert_near(path->moments[0], moment, 1e-13);
    tn_arena_free(&arena);
    scene_close(&scene);
}

Test(dynamics_wrap, takes_the_side_of_its_side_site) {
    expect_path(POST("cylinder", "-1 3 0", "0 2 0", "1 3 0"), 2, 1);
    expect_path(POST("cylinder", "-1 3 0", "0 -2 0", "1 3 0"), 6 + M_PI, 0);
    expect_path(POST("sphere", "-1 0 3", "0 0.5 -2", "1 0 3"), 6 + M_PI, 0);
    expect_path(POST("sphere", "-2 0 0", "0 0 2", "2 0 0"), 2 * sqrt(3) + M_PI / 3, sqrt(3) / 2);
}

Test(dynamics_wrap, climbs_a_cylinder_as_a_helix) {
    const double level = 2 * sqrt(3) + M_PI / 3, length = hypot(level, 5);
    expect_path(POST("cylinder", "-2 0 -1", "0 2 0", "2 0 4"), length, sqrt(3) / 2 * level / length);
}

Test(dynamics_wrap, passes_through_a_geom_that_holds_its_side_site) {
    expect_path(POST("sphere", "-4 4 0", "0 0 0", "4 4 0"), 10, 0.8);
    expect_path(POST("cylinder", "-0.04 1.03 0", "0 0 0", "40 31 0"), 50.05, 0.8);
    expect_path(POST("sphere", "-4 0.5 0", "0 0 0", "4 0.5 0"), 8, 1);
}

Test(dynamics_wrap, runs_straight_from_a_site_inside_the_geom) {
    expect_path(POST("sphere", "-0.5 0 0", "0 2 0", "3 0 0"), 3.5, 1);
}

static int kink_steps(const char *mjcf) {
    trial run = trial_open(trial_model(mjcf, TN_LAW_MUJOCO), 1, NULL);
    trial_weigh_final(&run, "qvel.0");
    trial_differentiate(&run);
    const int steps = run.gradient.kink_steps;
    cr_expect(isfinite(trial_derivative(&run, "geom.g.size.0")));
    trial_close(&run);
    return steps;
}

Test(dynamics_wrap, flags_its_kinks) {
    cr_expect_eq(kink_steps(POST("cylinder", "-2 0.9 0", "0 2 0", "2 0.9 0")), 0);
    cr_expect_eq(kink_steps(POST("cylinder", "-2 1 0", "0 2 0", "2 1 0")), 1, "it grazes the geom");
    cr_expect_eq(kink_steps(POST("cylinder", "-1 0 0", "0 2 0", "2 0.5 0")), 1, "it starts on the geom");
    cr_expect_eq(kink_steps(POST("sphere", "-2 0 0", "0 2 0", "2 0 0")), 1, "any plane would do");
}

Test(dynamics_wrap, derivatives_match_differences) {
    for (int k = 0; k < COUNT(WRAP_RIGS); k++) {
        expect_rig_matches_differences(WRAP_RIGS[k], INTEGRATORS[k % COUNT(INTEGRATORS)], TN_LAW_MUJOCO,
                                       0.03);
        expect_rig_matches_differences(WRAP_RIGS[k], "Euler", TN_LAW_COULOMB, 0.03);
    }
}

Test(dynamics_wrap, lanes_that_take_different_ways_agree_with_width_1) {
    for (int k = 0; k < COUNT(WRAP_RIGS); k++)
        expect_rig_agrees_in_lanes(WRAP_RIGS[k], "implicitfast", k % 2 ? TN_LAW_COULOMB : TN_LAW_MUJOCO, 0.3);
}
