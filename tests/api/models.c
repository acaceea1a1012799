/* Models with nothing to move, and models that change under a workspace or a tape. */
#include <float.h>
#include <stdio.h>

#include "api/calls.h"
#include "support/mjcf.h"

TestSuite(api_models, IN_SCRATCH_FOLDER);

Test(api_models, without_degrees_of_freedom) {
    static const char *const MODELS[] = {
        MJCF(""), MJCF("<option integrator='RK4'/><worldbody><body><geom size='1'/></body></worldbody>"),
        MJCF(
            "<option integrator='implicitfast'/><worldbody><geom size='1'/><body mocap='true'><geom "
            "size='1'/>"
            "<site name='s'/></body></worldbody><actuator><general site='s' dyntype='integrator'/></actuator>"
            "<sensor><accelerometer site='s'/></sensor>")};
    static const char *const MUST_WORK[] = {"tn_step(", "tn_linearize(", "tn_separate(", "tn_snapshot_",
                                            "tn_model_"};
    for (int i = 0; i < 6; i++) {
        tn_model *model = model_from_mjcf(MODELS[i / 2]);
        assert_ok(tn_model_set_law(model, (tn_law)(i % 2), &err));
        write_files(model);
        for (const call *c = CALLS; c->run; c++) {
            arguments *a = arguments_open(model);
            if (!a->signal) a->rollout->signal_count = a->wanted->signal_count = 0;
            const tn_status status = call_checked(c, a, MODELS[i / 2]);
            bool must_work = call_takes(c, "rollout");
            for (int k = 0; k < 5; k++) must_work |= strstr(c->text, MUST_WORK[k]) != NULL;
            must_work &= !call_takes(c, "table"); /* Its columns are no signals of these models. */
            cr_expect(status == TN_OK || (status == TN_BAD_INPUT && !must_work), "model %d: %s gives %d", i,
                      c->text, status);
            arguments_close(a);
        }
        tn_model_free(model);
    }
}

static void change_mass(tn_model *model) {
    assert_ok(tn_model_set(model, "body.1.mass", 3, &err));
}

static void change_law(tn_model *model) {
    assert_ok(tn_model_set_law(model, TN_LAW_COULOMB, &err));
}

/* A tape refuses until it records again. A batch's tape has its own copy, and a workspace follows. */
Test(api_models, changed_under_a_workspace_or_a_tape) {
    tn_model *model = sound_model();
    write_files(model);
    for (int i = 0; i < 2; i++)
        for (const call *c = CALLS; c->run; c++) {
            arguments *a = arguments_open(model);
            (i ? change_law : change_mass)(a->model);
            const bool stale = call_takes(c, "tape") && !call_takes(c, "rollout");
            cr_expect_eq(call_checked(c, a, "after a change"), stale ? TN_BAD_INPUT : TN_OK, "%s", c->text);
            arguments_close(a);
        }
    tn_model_free(model);
}

Test(api_models, a_used_workspace_steps_a_changed_model_as_a_new_one_does) {
    tn_model *model = sound_model();
    for (int i = 0; i < 2; i++) {
        arguments *a = arguments_open(model);
        (i ? change_law : change_mass)(a->model);
        double fresh[CAPACITY];
        memcpy(fresh, a->state, sizeof fresh);
        assert_ok(tn_sim_create(a->model, NULL, &a->made.sim, &err));
        assert_ok(tn_step(a->made.sim, fresh, NULL, NULL, &err));
        tn_sim_reset(a->sim);
        assert_ok(tn_step(a->sim, a->state, NULL, NULL, &err));
        for (int k = 0; k < CAPACITY; k++) assert_near(a->state[k], fresh[k], 0);
        arguments_close(a);
    }
    tn_model_free(model);
}

Test(api_models, a_contact_keeps_the_force_of_its_own_step) {
    tn_model *model = sound_model();
    arguments *a = arguments_open(model);
    tn_contact before = {.size = sizeof before};
    assert_ok(tn_sim_contact(a->sim, 0, &before, &err));
    cr_assert_gt(before.force[2], 0);
    assert_ok(tn_model_set(a->model, "option.timestep", 0.01, &err));
    assert_ok(tn_sim_contact(a->sim, 0, a->contact, &err));
    assert_near(a->contact->force[2], before.force[2], 0);
    arguments_close(a);
    tn_model_free(model);
}

static void try_physics(const tn_model *model, const char *circumstance) {
    arguments *a = arguments_open(model);
    for (const call *c = CALLS; c->run; c++) {
        if (call_takes(c, "folder") || call_takes(c, "parameter")) continue;
        if (!call_takes(c, "state") && !call_takes(c, "sim") && !call_takes(c, "tape")) continue;
        memset(&a->made, 0, sizeof a->made);
        a->own.report.residual = 0;
        call_checked(c, a, circumstance);
    }
    arguments_close(a);
}

/* Whatever tn_model_set lets through, no call may then return a NaN as a success. */
static void try_extreme_parameters(tn_law law) {
    static const double EXTREMES[] = {0, DBL_TRUE_MIN, 1e-160, 1e-20, 1e20, -1e29, 1e160, DBL_MAX, -DBL_MAX};
    tn_model *model = sound_model(), *changed;
    assert_ok(tn_model_set_law(model, law, &err));
    for (int p = 0; p < tn_model_count(model, TN_PARAMETER); p++)
        for (size_t e = 0; e < sizeof EXTREMES / sizeof *EXTREMES; e++) {
            const char *name = tn_model_name(model, TN_PARAMETER, p);
            char circumstance[128];
            snprintf(circumstance, sizeof circumstance, "with %s = %g", name, EXTREMES[e]);
            assert_ok(tn_model_copy(model, &changed, &err));
            if (tn_model_set(changed, name, EXTREMES[e], NULL) == TN_OK) try_physics(changed, circumstance);
            tn_model_free(changed);
        }
    tn_model_free(model);
}

Test(api_models, extreme_parameters_under_the_mujoco_law) {
    try_extreme_parameters(TN_LAW_MUJOCO);
}

Test(api_models, extreme_parameters_under_the_coulomb_law) {
    try_extreme_parameters(TN_LAW_COULOMB);
}
