/* Every constraint's adjoint against differences, over the start and every parameter. */
#include <stdio.h>
#include <string.h>

#include "grad/trial.h"
#include "model/model.h"
#include "support/constraint_rig.h"

static void check_rig(int rig, tn_law law, const char *options_element) {
    enum { STEPS = 4 };
    gsl_rng *rng = seeded_rng(1 + (unsigned long)rig);
    const tn_options options = tight_options();
    char text[8192];
    cr_assert(snprintf(text, sizeof text, "<mujoco>%s%s", options_element,
                       CONSTRAINT_RIGS[rig] + strlen("<mujoco>")) < (int)sizeof text);
    trial run = trial_open(trial_model(text, law), STEPS, &options);
    const int nv = run.model->nv;
    double tangent[64] = {0};
    for (int i = 0; i < 2 * nv; i++)
        tangent[i] = gsl_ran_flat(rng, -1, 1) * (i >= nv ? 2 : rig == RIG_PAIRS ? 1e-4 : 0.05);
    tn_state_move(run.model, run.start, tangent);
    /* The first signals are the state. */
    for (int i = 0; i < tn_state_size(run.model); i++)
        run.weights[STEPS * run.rollout.signal_count + i] = gsl_ran_flat(rng, -1, 1);
    trial_differentiate(&run);
    assert_matches_differences(&run);
    trial_close(&run);
    gsl_rng_free(rng);
}

#define UNDER_BOTH_LAWS(name, rig)                                                                           \
    Test(constraint_gradients, name##_under_mujoco) {                                                        \
        check_rig(rig, TN_LAW_MUJOCO, "");                                                                   \
    }                                                                                                        \
    Test(constraint_gradients, name##_under_coulomb) {                                                       \
        check_rig(rig, TN_LAW_COULOMB, "");                                                                  \
    }

UNDER_BOTH_LAWS(limits, RIG_LIMITS)
UNDER_BOTH_LAWS(dry_friction, RIG_FRICTION)
UNDER_BOTH_LAWS(couplings, RIG_COUPLINGS)
UNDER_BOTH_LAWS(linkages, RIG_LINKAGES)
UNDER_BOTH_LAWS(explicit_pairs, RIG_PAIRS)

Test(constraint_gradients, equalities_and_limits_whose_rows_are_weighed) {
    check_rig(RIG_LINKAGES, TN_LAW_MUJOCO, "<option><flag diagexact='enable'/></option>");
    check_rig(RIG_LINKAGES, TN_LAW_MUJOCO, "<option integrator='discrete'/>");
    check_rig(RIG_COUPLINGS, TN_LAW_MUJOCO, "<option integrator='discrete'/>");
    check_rig(RIG_LIMITS, TN_LAW_MUJOCO, "<option integrator='discrete'/>");
}

/* w = w0 - loss T / inertia, even from a loss of zero. */
Test(constraint_gradients, a_rotor_slows_in_proportion_to_its_friction) {
    for (int k = 0; k < 8; k++) {
        const double inertia = k & 2 ? 3 : 1, loss = k & 4 ? 0 : 0.5;
        tn_model *model =
            trial_model("<mujoco><option timestep='0.001'/><worldbody><body><joint name='axle'/>"
                        "<inertial pos='0 0 0' mass='1' diaginertia='3 3 1'/></body></worldbody></mujoco>",
                        (tn_law)(k & 1));
        assert_ok(tn_model_set(model, "joint.axle.frictionloss", loss, &err));
        assert_ok(tn_model_set(model, "joint.axle.armature", inertia - 1, &err));
        trial run = trial_open(model, 1000, NULL);
        run.start[1] = 2;
        trial_weigh_final(&run, "qvel.0");
        assert_near(trial_differentiate(&run), 2 - loss / inertia, 1e-10);
        assert_near(trial_derivative(&run, "joint.axle.frictionloss"), -1 / inertia, 1e-10);
        trial_close(&run);
    }
}
