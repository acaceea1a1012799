/* The forces of a fluid on geoms with a fluid shape. */
#include "model/fluid_shape.h"
#include "support/energy.h"
#include "support/mjcf.h"
#include "support/rig_trial.h"
#include "support/scratch.h"
#include "support/tendon_rigs.h"

#define SWIMMER(medium)                                                                                      \
    "<mujoco><option gravity='0 0 0' " medium "/><worldbody><body><freejoint/>"                              \
    "<geom name='g' mass='1' fluidshape='ellipsoid' %s/></body></worldbody></mujoco>"

Test(dynamics_fluid_ellipsoid, a_spinning_ball_feels_drag_and_the_magnus_force) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, SWIMMER("density='10' viscosity='0.5'"), "size='0.1'");
    scene.qvel[0] = 2;
    scene.qvel[5] = 3;
    scene_run(&scene, 1);
    const double displaced = 10 * 4 * M_PI / 3 * 1e-3;
    assert_near((scene.qvel[0] - 2) / 0.002, -(10 * 0.5 * M_PI * 0.01 * 4 + 6 * M_PI * 0.1 * 0.5 * 2), 1e-11);
    /* A ball's added mass is half of what it displaces, and takes that much from the Magnus force. */
    assert_near(scene.qvel[1] / 0.002, displaced / 2 * 6, 1e-6);
    scene_close(&scene);
}

/* Lamb, Hydrodynamics, section 114. The quadrature is good to about 1e-6 at this ratio. */
Test(dynamics_fluid_ellipsoid, a_prolate_spheroid_has_lambs_added_mass) {
    const tn_fluid_outline outline = tn_fluid_outline_of(&(tn_geom){.type = TN_ELLIPSOID, .size = {2, 1, 1}});
    const double e = sqrt(0.75), along = 2 * (1 - e * e) / (e * e * e) * (atanh(e) - e);
    assert_near(outline.kappas[0], along, 1e-6);
    assert_near(outline.kappas[1], 1 - along / 2, 1e-6);
}

Test(dynamics_fluid_ellipsoid, under_coulomb_a_light_plate_in_water_only_loses_energy) {
    test_scene scene =
        scene_open(TN_LAW_COULOMB, SWIMMER("density='1000'"), "type='box' size='0.3 0.2 0.01'");
    memcpy(scene.qvel, (double[]){1, -2, 3, 4, 5, -6}, 6 * sizeof(double));
    for (int k = 0; k < 200; k++) {
        const double before = scene_energy(&scene);
        scene_run(&scene, 1);
        cr_assert(scene_energy(&scene) < before, "step %d", k);
    }
    scene_close(&scene);
}

Test(dynamics_fluid_ellipsoid, derivatives_match_differences) {
    for (int k = 0; k < COUNT(FLUID_RIGS) * COUNT(INTEGRATORS); k++)
        expect_rig_matches_differences(FLUID_RIGS[k % COUNT(FLUID_RIGS)], INTEGRATORS[k / COUNT(FLUID_RIGS)],
                                       TN_LAW_MUJOCO, 0.3);
    for (int k = 0; k < COUNT(FLUID_RIGS); k++)
        expect_rig_matches_differences(FLUID_RIGS[k], "Euler", TN_LAW_COULOMB, 0.3);
}

Test(dynamics_fluid_ellipsoid, so_do_those_by_the_geoms_of_simple_and_massless_bodies) {
    gsl_rng *rng = seeded_rng(1);
    trial run = rig_trial(SPECIAL_FLUID_RIG, "implicitfast", TN_LAW_MUJOCO, 2);
    trial_shake(&run, rng, 0.3, 1);
    trial_differentiate(&run);
    for (int p = 0; p < tn_model_count(run.model, TN_PARAMETER); p++) {
        if (!strstr(tn_model_name(run.model, TN_PARAMETER, p), "fin.")) continue;
        const disagreement own = trial_compare_parameter(&run, p);
        cr_expect(own.error <= GRADIENT_TOLERANCE, "%s", own.where);
    }
    trial_close(&run);
    gsl_rng_free(rng);
}

Test(dynamics_fluid_ellipsoid, lanes_agree_with_width_1) {
    for (int k = 0; k < COUNT(FLUID_RIGS); k++) {
        expect_rig_agrees_in_lanes(FLUID_RIGS[k], k == 0 ? "implicit" : "implicitfast", TN_LAW_MUJOCO, 0.3);
        expect_rig_agrees_in_lanes(FLUID_RIGS[k], "Euler", TN_LAW_COULOMB, 0.3);
    }
}

Test(dynamics_fluid_ellipsoid, coefficients_are_saved_in_their_attribute, IN_SCRATCH_FOLDER) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, SWIMMER(""), "size='0.1'");
    scene_set(&scene, "geom.g.fluidcoef.3", 2);
    assert_ok(tn_model_save(scene.model, "saved.xml", &err));
    assert_contains(file_text("saved.xml"), "fluidcoef=\"0.5 0.25 1.5 2 1\"");
    scene_close(&scene);
}
