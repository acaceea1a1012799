/* Every derivative of seeded random rollouts, against differences. */
#include <string.h>

#include "grad/random_scene.h"
#include "step/step.h"
#include "support/scene.h"

enum { SCENES = 2 * SCENE_CYCLE, STEPS = 3 };

/* Whether the two trees push on each other in the first step. */
static bool trees_touch(const trial *run) {
    tn_sim *sim = NULL;
    tn_report report;
    assert_ok(tn_sim_create(run->model, NULL, &sim, &err));
    assert_ok(tn_step_run(sim, run->start, run->controls, &report, &err));
    bool touch = false;
    for (int i = 0; i < report.contacts; i++) {
        tn_contact contact = {.size = sizeof contact};
        assert_ok(tn_sim_contact(sim, i, &contact, &err));
        touch |= contact.geom[0] > 0 && contact.regime != TN_OPEN;
    }
    tn_sim_free(sim);
    return touch;
}

static void compare_scenes(tn_law law, const char *cone, int first_seed) {
    const tn_options options = tight_options();
    int compared = 0, touching = 0;
    double worst_error = 0;
    for (int seed = first_seed; seed < first_seed + SCENES; seed++) {
        trial run = random_trial(seed, law, cone, STEPS, &options);
        trial_differentiate(&run);
        if (run.gradient.kink_steps == 0) {
            compared++;
            touching += trees_touch(&run);
            const disagreement worst = trial_compare(&run);
            cr_expect(worst.error <= GRADIENT_TOLERANCE, "seed %d: %s", seed, worst.where);
            worst_error = fmax(worst_error, worst.error);
        }
        trial_close(&run);
    }
    cr_log_info("law %d, %s: %d of %d scenes compared, %d with the trees touching; worst error %.2g", law,
                cone, compared, SCENES, touching, worst_error);
    cr_assert_geq(compared, 0.9 * SCENES, "only %d scenes were free of kinks", compared);
    cr_assert_geq(touching, 0.7 * SCENES, "the trees touch in only %d scenes", touching);
}

Test(grad_differences, mujoco_law_with_pyramids) {
    compare_scenes(TN_LAW_MUJOCO, "pyramidal", 0);
}

Test(grad_differences, mujoco_law_with_cones) {
    compare_scenes(TN_LAW_MUJOCO, "elliptic", 10000);
}

Test(grad_differences, coulomb_law) {
    compare_scenes(TN_LAW_COULOMB, "elliptic", 20000);
}

Test(grad_differences, the_reference_pose_follows_the_parameters) {
    const tn_options options = tight_options();
    for (int seed = 0; seed < 8; seed++) {
        trial run = random_trial(seed, (tn_law)(seed % 2), "elliptic", 2, &options);
        run.rollout.start = NULL;
        trial_differentiate(&run);
        assert_matches_differences(&run);
        trial_close(&run);
    }
}

/* Let a scene run, then compare its next two steps. False if those sit on a kink. */
static bool compare_later_steps(test_scene scene, int steps) {
    /* Equal frictions are a kink of their own. */
    for (int g = 0; g < scene.model->geom_count; g++)
        for (int k = 0; k < 3; k++) scene.model->geoms[g].surface.friction[k] *= 1 + 0.01 * g;
    scene_run(&scene, steps);
    const tn_options options = tight_options();
    tn_model *model = NULL;
    assert_ok(tn_model_copy(scene.model, &model, &err));
    trial run = trial_open(model, 2, &options);
    memcpy(run.start, scene.qpos, (size_t)tn_state_size(model) * sizeof(double));
    gsl_rng *rng = seeded_rng(0);
    trial_weigh_randomly(&run, rng);
    trial_differentiate(&run);
    const bool smooth = run.gradient.kink_steps == 0;
    if (smooth) assert_matches_differences(&run);
    gsl_rng_free(rng);
    trial_close(&run);
    scene_close(&scene);
    return smooth;
}

/* Large islands, stiff contacts that stick, and parameters at their defaults, many of which are zero. */
Test(grad_differences, piles_and_stacks) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        cr_assert(compare_later_steps(scene_stack(law, 6, 0.003, 5, 0), 50));
        int compared = 0;
        for (unsigned long seed = 0; seed < 6 && compared < 2; seed++)
            compared += compare_later_steps(scene_pile(law, "elliptic", 8, seed), 300);
        cr_assert_eq(compared, 2, "too many piles sit on kinks");
    }
}
