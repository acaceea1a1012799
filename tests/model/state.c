#include "support/mjcf.h"
#include "support/random.h"
#include "support/scratch.h"

enum { NQ = 12, NV = 10 };
static const char CHAIN[] =
    MJCF("<worldbody><body pos='1 2 3' quat='0 2 0 0'><freejoint/><geom size='0.1'/>"
         "<body><joint type='ball'/><geom size='0.1'/>"
         "<body><joint name='hinge' ref='90'/><geom size='0.1'/></body></body></body></worldbody>"
         "<actuator><motor joint='hinge'/></actuator>"
         "<keyframe><key name='moved' qpos='4 5 6' qvel='7' ctrl='8'/></keyframe>");

Test(model_state, a_keyframe_overrides_the_leading_entries_of_the_reference) {
    tn_model *model = model_from_mjcf(CHAIN);
    const double reference[NQ + NV] = {1, 2, 3, 0, 1, 0, 0, 1, 0, 0, 0, M_PI / 2};
    const double moved[NQ + NV] = {4, 5, 6, 0, 1, 0, 0, 1, 0, 0, 0, M_PI / 2, 7};
    double state[NQ + NV], ctrl = NAN;
    assert_ok(tn_model_start(model, NULL, state, &ctrl, &err));
    for (int i = 0; i < NQ + NV; i++) assert_near(state[i], reference[i], 1e-15);
    assert_near(ctrl, 0, 0);
    assert_ok(tn_model_start(model, "moved", state, &ctrl, &err));
    for (int i = 0; i < NQ + NV; i++) assert_near(state[i], moved[i], 1e-15);
    assert_near(ctrl, 8, 0);
    assert_refused(tn_model_start(model, "move", state, NULL, &err), "did you mean 'moved'");
    tn_model_free(model);
}

Test(model_state, difference_undoes_move) {
    tn_model *model = model_from_mjcf(CHAIN);
    gsl_rng *rng = seeded_rng(1);
    double from[NQ + NV], to[NQ + NV], tangent[2 * NV], found[2 * NV];
    assert_ok(tn_model_start(model, NULL, to, NULL, &err));
    for (int trial = 0; trial < 20; trial++) {
        for (int i = 0; i < 2 * NV; i++) tangent[i] = gsl_ran_flat(rng, -1.5, 1.5);
        memcpy(from, to, sizeof from);
        tn_state_move(model, to, tangent);
        tn_state_difference(model, from, to, found);
        for (int i = 0; i < 2 * NV; i++) assert_near(found[i], tangent[i], 1e-13);
    }
    gsl_rng_free(rng);
    tn_model_free(model);
}
