/* The checks that every small mechanism gets. A rig is MJCF that takes its integrator's name as for printf.
 */
#ifndef TN_TESTS_RIG_TRIAL_H
#define TN_TESTS_RIG_TRIAL_H

#include <stdio.h>

#include "grad/trial.h"
#include "support/lane_trial.h"

static inline trial rig_trial(const char *rig, const char *integrator, tn_law law, int steps) {
    char text[8192];
    cr_assert(snprintf(text, sizeof text, rig, integrator) < (int)sizeof text);
    const tn_options options = tight_options();
    return trial_open(trial_model(text, law), steps, &options);
}

/* By the state, the controls and every parameter, from a start that is displaced by up to so much. */
static inline void expect_rig_matches_differences(const char *rig, const char *integrator, tn_law law,
                                                  double displacement) {
    gsl_rng *rng = seeded_rng(strlen(rig) + strlen(integrator));
    trial run = rig_trial(rig, integrator, law, 2);
    trial_shake(&run, rng, displacement, 1);
    trial_differentiate(&run);
    const disagreement worst = trial_compare(&run);
    cr_expect(worst.error <= GRADIENT_TOLERANCE, "%s, law %d: %s in %s", integrator, law, worst.where, rig);
    trial_close(&run);
    gsl_rng_free(rng);
}

static inline void expect_rig_agrees_in_lanes(const char *rig, const char *integrator, tn_law law,
                                              double displacement) {
    if (!has_lanes()) cr_skip_test("this build has no lanes");
    trial run = rig_trial(rig, integrator, law, 1);
    lane_totals totals = {0};
    for (parameter_spread spread = SCALED_PARAMETERS; spread <= WOKEN_PARAMETERS; spread++)
        expect_lanes_agree(&(lane_trial){"rig", run.model, run.start, .seed = spread, .items = 9, .steps = 3,
                                         .displacement = displacement, .speed = 1, .parameters = spread},
                           &totals);
    expect_mostly_wide(&totals, 0.5);
    trial_close(&run);
}

#endif
