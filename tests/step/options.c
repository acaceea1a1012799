/* Each option of the step has exact derivatives under both laws, and the same bits in lanes. */
#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <stdlib.h>
#include <string.h>

#include "grad/trial.h"
#include "model/law.h"
#include "support/lane_trial.h"
#include "support/mjcf.h"
#include "support/option_rig.h"
#include "support/scene.h"
#include "support/scratch.h"

enum { CASES = 2 * COUNT(OPTION_VARIANTS) };

ParameterizedTestParameters(step_options, derivatives_match_differences) {
    static int cases[CASES];
    for (int k = 0; k < CASES; k++) cases[k] = k;
    return cr_make_param_array(int, cases, CASES);
}

static trial open_case(int index, const tn_options *options) {
    const tn_law law = index % 2 ? TN_LAW_COULOMB : TN_LAW_MUJOCO;
    trial run = trial_open(trial_model(option_rig(&OPTION_VARIANTS[index / 2]), law), 2, options);
    gsl_rng *rng = seeded_rng(3);
    trial_shake(&run, rng, 1e-4, 0.05);
    gsl_rng_free(rng);
    return run;
}

ParameterizedTest(const int *index, step_options, derivatives_match_differences) {
    const tn_options options = tight_options();
    trial run = open_case(*index, &options);
    trial_differentiate(&run);
    const disagreement worst = trial_compare(&run);
    cr_expect(worst.error <= GRADIENT_TOLERANCE, "%s under %s: %s", OPTION_VARIANTS[*index / 2].name,
              tn_law_names[run.model->law], worst.where);
    trial_close(&run);
}

Test(step_options, lanes_have_the_same_bits) {
    if (!has_lanes()) cr_skip_test("this build or processor has only width 1");
    lane_totals totals = {0};
    for (int index = 0; index < CASES; index++) {
        trial run = open_case(index, NULL);
        expect_lanes_agree(&(lane_trial){OPTION_VARIANTS[index / 2].name, run.model, run.start, .seed = 1,
                                         .items = 5, .steps = 4, .displacement = 1e-3, .speed = 0.2,
                                         .parameters = SCALED_PARAMETERS},
                           &totals);
        trial_close(&run);
    }
    expect_mostly_wide(&totals, 0.5);
}

static trial open_named(const char *name) {
    const int index = (int)(option_variant_named(name) - OPTION_VARIANTS);
    const tn_options options = tight_options();
    return open_case(2 * index, &options);
}

Test(step_options, a_named_friction_of_zero_has_its_derivative_from_above) {
    static const char *const CASE[][2] = {{"noslip", "joint.0.frictionloss"},
                                          {"discrete", "joint.2.frictionloss"}};
    for (int k = 0; k < COUNT(CASE); k++) {
        trial run = open_named(CASE[k][0]);
        trial_differentiate(&run);
        int index;
        assert_ok(tn_model_find(run.model, TN_PARAMETER, CASE[k][1], &index, &err));
        cr_expect(run.tied[index]);
        tn_gradient named = {
            .size = sizeof named, .parameters = run.gradient.parameters, .wrt = &CASE[k][1], .wrt_count = 1};
        assert_ok(tn_tape_reverse(run.tape, run.weights, &named, &err));
        double losses[2];
        for (int i = 0; i < 2; i++) {
            assert_ok(tn_model_set(run.model, CASE[k][1], (i + 1) * 1e-7, &err));
            losses[i] = trial_loss(&run);
        }
        const double slope = (losses[1] - losses[0]) / 1e-7;
        assert_near(named.parameters[index], slope, 1e-3 * fabs(slope));
        trial_close(&run);
    }
}

/* Jacobians take their rows in lanes and by short cuts of their own. */
Test(step_options, jacobians_agree_with_gradients) {
    for (int index = 0; index < CASES; index += 2) {
        const tn_options options = tight_options();
        trial run = open_case(index, &options);
        const int size = tn_tangent_size(run.model), row = run.model->nv + 1;
        run.rollout.steps = 1;
        trial_weigh_final(&run, "qvel.1");
        trial_differentiate(&run);
        tn_sim *sim = NULL;
        double *A = calloc((size_t)size * size, sizeof *A);
        assert_ok(tn_sim_create(run.model, &options, &sim, &err));
        assert_ok(tn_linearize(sim, run.start, run.controls,
                               &(tn_linearization){sizeof(tn_linearization), .A = A}, NULL, &err));
        for (int i = 0; i < size; i++)
            assert_near(A[row * size + i], run.gradient.start[i], 1e-7 * (1 + fabs(run.gradient.start[i])));
        free(A);
        tn_sim_free(sim);
        trial_close(&run);
    }
}

Test(step_options, saved_models_keep_them) {
    static const char *const CASE[][2] = {{"override", "option.o_friction.1"},
                                          {"surfacevel", "geom.box.surfacevel.4"}};
    enter_scratch_folder();
    for (int k = 0; k < COUNT(CASE); k++) {
        trial run = open_named(CASE[k][0]);
        tn_model *again = NULL;
        assert_ok(tn_model_set(run.model, CASE[k][1], 0.125, &err));
        assert_ok(tn_model_save(run.model, "saved.xml", &err));
        assert_ok(tn_model_load("saved.xml", &again, &err));
        cr_expect(parameter_of(again, CASE[k][1]) == 0.125 && !strstr(file_text("saved.xml"), "tenon:"));
        assert_same_rollout(run.model, again, 10);
        tn_model_free(again);
        trial_close(&run);
    }
    remove_scratch_folder();
}

Test(step_options, those_that_are_not_simulated_are_refused_by_name) {
    static const option_variant REFUSED[] = {
        {"primalnoslip", "noslip_iterations='2'", .flags = "primalnoslip='enable'"},
        {"tendon 'cord'", .options = "integrator='discrete' noslip_iterations='2'"},
        {"diagexact", "integrator='discrete'", .flags = "diagexact='enable'"},
        {"speculative", .flags = "speculative='enable'"},
        {"adhesion", .box = "adhesion='1'"},
        {"adhesion", .pair = "adhesion='1'"}};
    for (int k = 0; k < COUNT(REFUSED); k++) {
        tn_model *model = NULL;
        tn_error err;
        cr_assert_eq(tn_model_parse(option_rig(&REFUSED[k]), &model, &err), TN_BAD_INPUT);
        cr_expect(strstr(err.message, REFUSED[k].name) && strstr(err.message, "not supported"), "%s",
                  err.message);
    }
}
