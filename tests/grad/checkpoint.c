/* A tape keeps to its budget, and the budget shows in no bit of a gradient. */
#include <stdlib.h>

#include "grad/random_scene.h"
#include "support/random_tree.h"
#include "tape.h"

static void assert_same(const double *got, const double *want, int count) {
    for (int i = 0; i < count; i++) assert_near(got[i], want[i], 0);
}

static void assert_same_gradient(const trial *got, const trial *want) {
    const tn_model *model = got->model;
    assert_same(got->gradient.start, want->gradient.start, tn_tangent_size(model));
    assert_same(got->gradient.controls, want->gradient.controls, got->rollout.steps * model->nu);
    assert_same(got->gradient.parameters, want->gradient.parameters, model->parameter_count);
    assert_near(got->gradient.growth, want->gradient.growth, 0);
    cr_assert_eq(got->gradient.kink_steps, want->gradient.kink_steps);
}

static trial scene(int seed, tn_law law, int steps) {
    if (seed == 2 * TREE_CYCLE) return bouncing_trial(steps, NULL);
    return seed < TREE_CYCLE ? random_tree_trial(seed, law, steps, NULL)
                             : random_trial(seed, law, "elliptic", steps, NULL);
}

/* From a window of one step, with checkpoints thinned many times over, to a few long windows. */
Test(grad_checkpoint, changes_no_bit) {
    static const size_t BUDGETS[] = {8000, 1, 3000};
    for (int k = 0; k <= 4 * TREE_CYCLE; k++) {
        trial whole = scene(k / 2, (tn_law)(k % 2), 100), parts = scene(k / 2, (tn_law)(k % 2), 100);
        const double loss = trial_differentiate(&whole);
        cr_assert_eq(whole.tape->trail.head.step - whole.tape->trail.first_step, 100);
        for (int b = 0; b < TN_COUNT_OF(BUDGETS); b++) {
            parts.rollout.memory = BUDGETS[b];
            assert_near(trial_differentiate(&parts), loss, 0);
            cr_assert_lt(parts.tape->trail.head.step, 100, "nothing was run again");
            assert_same_gradient(&parts, &whole);
        }
        assert_ok(tn_tape_reverse(parts.tape, parts.weights, &parts.gradient, &err));
        assert_same_gradient(&parts, &whole);
        trial_close(&whole);
        trial_close(&parts);
    }
}

/* Kept whole, these steps would take 40 times the smaller budget, and their checkpoints do not all fit. */
Test(grad_checkpoint, memory_stays_within_the_budget) {
    trial run =
        trial_open(trial_model("<mujoco><worldbody><geom type='plane' size='1 1 1'/><body pos='0 0 0.2'>"
                               "<freejoint/><geom size='0.1'/></body></worldbody></mujoco>",
                               TN_LAW_COULOMB),
                   5000, NULL);
    trial_weigh_final(&run, "qpos.0");
    for (run.rollout.memory = 240000; run.rollout.memory >= 24000; run.rollout.memory /= 10) {
        trial_differentiate(&run);
        assert_near(run.gradient.start[0], 1, 1e-12);
        const tn_trail *trail = &run.tape->trail;
        cr_assert_leq(trail->window.capacity + trail->checkpoints.capacity, run.rollout.memory);
    }
    trial_close(&run);
}
