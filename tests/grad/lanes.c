/* The lanes of an adjoint are independent losses. The tape, which the other suites check, uses the first. */
#include "adjoint/dynamics/constants.h"
#include "adjoint/step/signal.h"
#include "adjoint/step/step.h"
#include "grad/random_scene.h"

/* The gradient of the one-step loss in `lane`, with unrelated numbers in the others. */
static void assert_lane_matches_tape(const trial *run, int lane, const tn_options *options) {
    const tn_model *model = run->model;
    tn_arena arena = {0};
    const tn_model_bar model_bar = {model, tn_arena_zeros(&arena, tn_bar, model->slot_count)};
    tn_bar *state_bar = tn_arena_zeros(&arena, tn_bar, tn_tangent_size(model));
    tn_bar *ctrl_bar = tn_arena_zeros(&arena, tn_bar, model->nu);
    tn_bar *values_bar = tn_arena_array(&arena, tn_bar, model->signal_count);
    int *indices = tn_arena_array(&arena, int, model->signal_count);
    const tn_signal_set signals = {model, indices, model->signal_count};

    tn_sim *sim = NULL;
    tn_report report;
    tn_step_adjoint adjoint;
    assert_ok(tn_sim_create(model, options, &sim, &err));
    assert_ok(tn_step_run(sim, run->start, run->controls, &report, &err));
    assert_ok(tn_step_adjoint_prepare(&adjoint, sim, &err));
    for (int time = 1; time >= 0; time--) {
        for (int i = 0; i < signals.count; i++) {
            indices[i] = i;
            for (int k = 0; k < TN_LANES; k++)
                values_bar[i][k] = k == lane ? run->weights[time * signals.count + i] : sin(i + k);
        }
        assert_ok(tn_signals_vjp(&model_bar, state_bar, ctrl_bar, values_bar, sim, &signals,
                                 time ? sim->step.next_state : run->start, run->controls, &err));
        if (time) cr_assert(tn_step_vjp(&model_bar, state_bar, ctrl_bar, &adjoint));
    }
    assert_ok(tn_model_derive_vjp(&model_bar, &arena, &err));

    for (int i = 0; i < tn_tangent_size(model); i++)
        assert_near(state_bar[i][lane], run->gradient.start[i], 0);
    for (int i = 0; i < model->nu; i++) assert_near(ctrl_bar[i][lane], run->gradient.controls[i], 0);
    for (int i = 0; i < model->parameter_count; i++)
        assert_near(model_bar.slots[model->parameters[i].slot][lane], run->gradient.parameters[i], 0);
    tn_sim_free(sim);
    tn_arena_free(&arena);
}

Test(grad_lanes, each_gives_the_same_bits_whatever_the_others_hold) {
    for (int seed = 0; seed < 3 * SCENE_CYCLE; seed++) {
        const int variant = seed / SCENE_CYCLE;
        trial run = random_trial(seed, variant == 2 ? TN_LAW_COULOMB : TN_LAW_MUJOCO,
                                 variant == 0 ? "pyramidal" : "elliptic", 1, NULL);
        trial_differentiate(&run);
        for (int lane = 0; lane < TN_LANES; lane++) assert_lane_matches_tape(&run, lane, NULL);
        trial_close(&run);
    }
}
