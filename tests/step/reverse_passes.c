/* A step that has just run can be differentiated again and again, as a Jacobian needs. */
#include <stdlib.h>

#include "adjoint/step/step.h"
#include "grad/trial.h"
#include "support/random_tree.h"

/* The row for the last velocity, in the last lane, against the tape's, which replays the step. */
static void assert_passes_match_the_tape(trial *run) {
    const tn_model *model = run->model;
    tn_sim *sim = NULL;
    tn_report report;
    tn_step_adjoint adjoint;
    trial_weigh_final(run, tn_model_name(model, TN_SIGNAL, model->nq + model->nv - 1));
    trial_differentiate(run);
    assert_ok(tn_sim_create(model, NULL, &sim, &err));
    assert_ok(tn_step_run(sim, run->start, run->controls, &report, &err));
    assert_ok(tn_step_adjoint_prepare(&adjoint, sim, &err));
    for (int pass = 0; pass < 3; pass++) {
        tn_arena arena = {0};
        const tn_model_bar model_bar = {model, tn_arena_zeros(&arena, tn_bar, model->slot_count)};
        tn_bar *state_bar = tn_arena_zeros(&arena, tn_bar, tn_tangent_size(model));
        tn_bar *ctrl_bar = tn_arena_zeros(&arena, tn_bar, model->nu);
        for (int i = 0; i < tn_tangent_size(model); i++) state_bar[i][0] = sin(i + pass);
        state_bar[2 * model->nv - 1][TN_LANES - 1] = 1;
        cr_assert(tn_step_vjp(&model_bar, state_bar, ctrl_bar, &adjoint));
        for (int i = 0; i < tn_tangent_size(model); i++)
            assert_near(state_bar[i][TN_LANES - 1], run->gradient.start[i], 0);
        for (int i = 0; i < model->nu; i++)
            assert_near(ctrl_bar[i][TN_LANES - 1], run->gradient.controls[i], 0);
        tn_arena_free(&arena);
    }
    tn_sim_free(sim);
}

Test(step_reverse_passes, each_gives_the_bits_of_the_tape) {
    for (int seed = 0; seed < 4 * TREE_CYCLE; seed++) {
        char *text = random_tree((tree_recipe){.seed = seed, .most_bodies = 6, .constraints = true});
        trial run =
            trial_open(trial_model(text, seed < 3 * TREE_CYCLE ? TN_LAW_MUJOCO : TN_LAW_COULOMB), 1, NULL);
        for (int i = run.model->nq; i < tn_state_size(run.model); i++) run.start[i] = cos(i);
        assert_passes_match_the_tape(&run);
        trial_close(&run);
        free(text);
    }
}
