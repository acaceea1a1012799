/* Each option of the step has exact derivatives under both laws, and the same bits in lanes. */
#include <criterion/criterion.h>
#include <criterion/parameterized.h>

#include "grad/trial.h"
#include "model/law.h"
#include "support/lane_trial.h"
#include "support/option_rig.h"
#include "support/scene.h"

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
        expect_lanes_agree(&(lane_trial){OPTION_VARIANTS[index / 2].name, run.model, run.start, .seed = 1, .items = 5,
                                         .steps = 4, .displacement = 1e-3, .speed = 0.2,
                                         .parameters = SCALED_PARAMETERS},
                           &totals);
        trial_close(&run);
    }
    expect_mostly_wide(&totals, 0.5);
}
