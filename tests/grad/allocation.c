/* A step and its adjoint leave the heap alone once the scene has been as busy before. */
#include <stdio.h>
#include <stdlib.h>

#include "faults/heap.h"
#include "grad/random_scene.h"
#include "support/pairs.h"
#include "support/random_tree.h"
#include "support/workshop.h"

/* Leaning on each other in one island, large enough for the broad phase's tree. */
static tn_model *row_of_solids(tn_law law) {
    static const char *const TYPES[] = {"box", "sphere", "capsule"};
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    fputs("<mujoco><worldbody><geom type='plane' size='1 1 1'/>", out);
    for (int i = 0; i < 30; i++)
        fprintf(out,
                "<body pos='%g 0 %g'><joint type='free' damping='0.01'/>"
                "<geom type='%s' size='0.05 %s 0.05'/></body>",
                0.09999 * i, i % 3 == 2 ? 0.05999 : 0.04999, TYPES[i % 3], i % 3 == 2 ? "0.01" : "0.05");
    fputs("</worldbody></mujoco>", out);
    fclose(out);
    tn_model *model = trial_model(text, law);
    free(text);
    return model;
}

static long allocations_in_gradient(trial *run) {
    const long before = heap_allocations();
    trial_differentiate(run);
    return heap_allocations() - before;
}

static void assert_second_gradient_allocates_nothing(trial run) {
    cr_assert_gt(allocations_in_gradient(&run), 0, "the counter is not connected");
    const long count = allocations_in_gradient(&run);
    cr_assert_eq(count, 0, "%ld allocations", count);
    trial_close(&run);
}

Test(grad_allocation, none_in_a_repeated_rollout_and_its_adjoint) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        assert_second_gradient_allocates_nothing(trial_open(row_of_solids(law), 3, NULL));
        for (int seed = 0; seed < SCENE_CYCLE; seed++)
            assert_second_gradient_allocates_nothing(random_trial(seed, law, "pyramidal", 5, NULL));
    }
}

Test(grad_allocation, none_where_meshes_and_cylinders_lie_on_each_other) {
    static char text[65536];
    char *end = text + sprintf(text, "<mujoco>%s<worldbody><geom type='plane' size='1 1 1'/>", mesh_assets());
    for (int shape = SHAPE_CYLINDER; shape < SHAPE_KINDS; shape++)
        end += sprintf(end, "<body pos='.01 0 %g' euler='1 1 %d'><freejoint/><geom %s/></body>",
                       0.03 + 0.07 * (SHAPE_KINDS - 1 - shape), 20 * shape, shape_attributes(shape));
    sprintf(end, "</worldbody></mujoco>");
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++)
        assert_second_gradient_allocates_nothing(trial_open(trial_model(text, law), 3, NULL));
}

Test(grad_allocation, none_with_any_integrator_or_actuator) {
    for (int seed = 0; seed < 3 * TREE_CYCLE; seed++) {
        const tn_law law = seed < 2 * TREE_CYCLE ? TN_LAW_MUJOCO : TN_LAW_COULOMB;
        assert_second_gradient_allocates_nothing(random_tree_trial(seed, law, 5, NULL));
    }
}

Test(grad_allocation, none_with_checkpoints) {
    for (int seed = 0; seed < TREE_CYCLE; seed++) {
        trial run = random_tree_trial(seed, (tn_law)(seed % 2), 40, NULL);
        run.rollout.memory = 5000;
        assert_second_gradient_allocates_nothing(run);
    }
}

Test(grad_allocation, none_with_sensors_and_every_kind_of_element) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        gsl_rng *rng = seeded_rng(0);
        trial run = trial_open(trial_model(WORKSHOP(""), law), 5, NULL);
        trial_shake(&run, rng, 0.01, 0.5);
        assert_second_gradient_allocates_nothing(run);
        gsl_rng_free(rng);
    }
}

Test(grad_allocation, none_in_further_steps_of_any_solver) {
    for (int variant = 0; variant < 8; variant++) {
        tn_options options;
        tn_options_default(&options, sizeof options);
        options.solver = (tn_solver)(variant / 2);
        options.max_iterations = 20;
        trial run = trial_open(row_of_solids((tn_law)(variant % 2)), 0, NULL);
        tn_sim *sim = NULL;
        assert_ok(tn_sim_create(run.model, &options, &sim, &err));
        long settled = 0;
        for (int k = 0; k < 12; k++) {
            if (k == 3) settled = heap_allocations();
            const tn_status status = tn_step(sim, run.start, NULL, NULL, NULL);
            if (status != TN_OK && status != TN_NOT_CONVERGED) cr_assert_fail("status %d", status);
        }
        const long count = heap_allocations() - settled;
        cr_assert_eq(count, 0, "%ld allocations in variant %d", count, variant);
        tn_sim_free(sim);
        trial_close(&run);
    }
}

Test(grad_allocation, none_in_repeated_bounces) {
    trial run = trial_open(row_of_solids(TN_LAW_COULOMB), 3, NULL);
    assert_ok(tn_model_set(run.model, "geom.0.restitution", 0.5, &err));
    for (int body = 0; body < 3; body++) run.start[30 * 7 + 6 * body + 2] = -1;
    assert_second_gradient_allocates_nothing(run);
}
