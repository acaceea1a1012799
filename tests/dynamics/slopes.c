/* Polynomial springs and dampers, and cables. */
#include "support/energy.h"
#include "support/mjcf.h"
#include "support/rig_trial.h"
#include "support/scratch.h"
#include "support/tendon_rigs.h"

/* 1 kg on a vertical slide, below a hook that is 1 m away at qpos 0. */
#define WEIGHT(gravity)                                                                                      \
    "<mujoco><option gravity='0 0 " gravity "'/><worldbody><site name='hook' pos='0 0 1'/><body>"            \
    "<joint name='j' type='slide' axis='0 0 -1' %s/><geom size='0.1' mass='1'/><site "                       \
    "name='eye'/></body></worldbody>"                                                                        \
    "<tendon><spatial name='t' %s><site site='hook'/><site site='eye'/></spatial></tendon></mujoco>"

/* Euler is explicit in all but a joint's damper. */
static double force_at(const char *joint, const char *tendon, double position, double velocity) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, WEIGHT("0"), joint, tendon);
    scene.qpos[0] = position;
    scene.qvel[0] = velocity;
    scene_run(&scene, 1);
    const double force = (scene.qvel[0] - velocity) / 0.002;
    scene_close(&scene);
    return force;
}

Test(dynamics_slopes, a_spring_is_a_plain_polynomial_and_a_damper_an_odd_one) {
    assert_near(force_at("stiffness='1 2 3'", "", -0.5, 0), 0.5 - 0.5 + 0.375, 1e-12);
    assert_near(force_at("", "stiffness='1 2 3' springlength='0.2 0.5'", 1.5, 0), -(2 + 8 + 24), 1e-11);
    assert_near(force_at("", "damping='1 2 3'", 0, -2), 2 + 8 + 24, 1e-11);
    assert_near(force_at("damping='1 2 3'", "", 0, -2), 34 / (1 + 0.002 * (1 + 8 + 36)), 1e-11);
}

Test(dynamics_slopes, a_cable_only_pulls_and_only_while_taut) {
    static const char CABLE[] = "stiffness='3' damping='2' springlength='0 1'";
    assert_near(force_at("", CABLE, -0.1, 5), 0, 0);
    assert_near(force_at("", CABLE, 1, -2), -3 * (1 - 4.0 / 5), 1e-11);
    assert_near(force_at("", CABLE, 1, 4), -3 * (1 + 2 * 8.0 / 10), 1e-11);
    assert_near(force_at("", "stiffness='3' damping='2' springlength='1e-6 1'", -0.1, 5), -10, 1e-11);
}

Test(dynamics_slopes, coulomb_solves_quadratic_drag_exactly_at_any_strength) {
    for (int tendon = 0; tendon < 2; tendon++) {
        static const char DRAG[] = "damping='0 5000'";
        test_scene scene = scene_open(TN_LAW_COULOMB, WEIGHT("0"), tendon ? "" : DRAG, tendon ? DRAG : "");
        scene.qvel[0] = 3;
        scene_run(&scene, 50);
        assert_near(scene.qvel[0], 3 / (1 + 5000 * 3 * 0.1), 1e-12);
        scene_close(&scene);
    }
}

Test(dynamics_slopes, under_coulomb_a_stiff_cubic_spring_settles_where_it_bears_the_load) {
    static const char *const SPRINGS[][2] = {{"stiffness='0 0 9.81e15'", ""},
                                             {"", "stiffness='0 0 9.81e15'"},
                                             {"", "stiffness='0 0 9.81e15' damping='50' springlength='0 1'"}};
    for (int k = 0; k < COUNT(SPRINGS); k++) {
        test_scene scene = scene_open(TN_LAW_COULOMB, WEIGHT("-9.81"), SPRINGS[k][0], SPRINGS[k][1]);
        scene_run(&scene, 500);
        assert_near(scene.qpos[0], 1e-5, 1e-11);
        scene_close(&scene);
    }
}

Test(dynamics_slopes, under_coulomb_a_soft_polynomial_spring_keeps_its_energy) {
    test_scene scene = scene_open(TN_LAW_COULOMB, WEIGHT("0"), "stiffness='10 30 200'", "");
    scene.qvel[0] = 1;
    scene_run(&scene, 5000);
    const double x = scene.qpos[0], v = scene.qvel[0];
    assert_near(v * v / 2 + 5 * x * x + 10 * x * x * x + 50 * x * x * x * x, 0.5, 0.005); /* h omega / 2 */
    scene_close(&scene);
}

Test(dynamics_slopes, derivatives_match_differences) {
    for (int k = 0; k < COUNT(SPRING_RIGS) * COUNT(INTEGRATORS); k++)
        expect_rig_matches_differences(SPRING_RIGS[k % COUNT(SPRING_RIGS)],
                                       INTEGRATORS[k / COUNT(SPRING_RIGS)], TN_LAW_MUJOCO, 0.02);
}

Test(dynamics_slopes, derivatives_match_differences_under_coulomb) {
    for (int k = 0; k < COUNT(SPRING_RIGS); k++)
        expect_rig_matches_differences(SPRING_RIGS[k], "Euler", TN_LAW_COULOMB, 0.02);
}

Test(dynamics_slopes, lanes_agree_with_width_1) {
    for (int k = 0; k < 2 * COUNT(SPRING_RIGS); k++)
        expect_rig_agrees_in_lanes(SPRING_RIGS[k / 2], "implicitfast", k % 2 ? TN_LAW_COULOMB : TN_LAW_MUJOCO,
                                   0.1);
}

Test(dynamics_slopes, further_terms_are_saved_in_their_attributes, IN_SCRATCH_FOLDER) {
    static const char *const NAMES[] = {"joint.j.dampingpoly.1", "joint.j.stiffnesspoly.0",
                                        "tendon.t.dampingpoly.0", "tendon.t.stiffnesspoly.1"};
    test_scene scene =
        scene_open(TN_LAW_MUJOCO, WEIGHT("0"), "damping='1 7' springdamper='1 1'", "damping='2 0'");
    for (int k = 0; k < COUNT(NAMES); k++) scene_set(&scene, NAMES[k], k + 3);
    assert_ok(tn_model_save(scene.model, "saved.xml", &err));
    cr_expect_null(strstr(file_text("saved.xml"), "tenon:"));
    tn_model *saved;
    assert_ok(tn_model_load("saved.xml", &saved, &err));
    for (int k = 0; k < COUNT(NAMES); k++) assert_near(parameter_of(saved, NAMES[k]), k + 3, 0);
    assert_near(parameter_of(saved, "joint.j.dampingpoly.0"), 7, 0);
    tn_model_free(saved);
    scene_close(&scene);
}
