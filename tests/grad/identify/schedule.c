#include "support/mjcf.h"
#include "support/recording.h"

static double swell(int actuator, double time) {
    return cos(5 * time + actuator);
}

/* The shortest window has 20 steps of 2 ms, and six triplings make that 29.16 s. */
Test(identify_schedule, windows_stop_growing_so_that_time_stays_linear) {
    tn_model *model = model_from_mjcf(
        MJCF("<worldbody><body><joint name='x' type='slide' axis='1 0 0' stiffness='9' damping='0.5'/>"
             "<geom size='0.1' mass='1'/></body></worldbody><actuator><motor joint='x'/></actuator>"));
    test_recording *recording = record(model, (recording_plan){NULL, 3 * 729 * 10, 2, "qpos,ctrl", swell});
    add_noise(recording, 1e-3, 0, 1);
    assert_ok(tn_model_set(model, "joint.x.damping", 1, &err));
    tn_fit *fit = fit_to(model, recording, "joint.x.damping", (tn_fit_request){0});
    assert_near(fit->values[0], 0.5, 0.005);
    assert_near(fit->window, 29.16, 0.01);
    tn_fit_free(fit);
    recording_free(recording);
    tn_model_free(model);
}

static double first_motor_only(int actuator, double time) {
    return actuator == 0 ? swell(actuator, time) : 0;
}

/* 32 recordings of 2,600 steps are so many that the early stages use only the even ones. Those leave the
 * second motor at rest, so only the last stage can find its gear. */
Test(identify_schedule, a_large_fit_ends_on_all_its_recordings) {
    enum { COUNT = 32 };
    tn_model *model = model_from_mjcf(
        MJCF("<worldbody><body><joint name='x' type='slide' axis='1 0 0' stiffness='9' damping='0.5'/>"
             "<geom size='0.1' mass='1'/></body></worldbody>"
             "<actuator><motor joint='x'/><motor name='second' joint='x' gear='2'/></actuator>"));
    test_recording *recordings[COUNT];
    const tn_trajectory *tables[COUNT];
    for (int r = 0; r < COUNT; r++) {
        recordings[r] =
            record(model, (recording_plan){NULL, 261, 10, "qpos,ctrl", r % 2 ? swell : first_motor_only});
        add_noise(recordings[r], 1e-3, 0, (unsigned long)r + 1);
        tables[r] = &recordings[r]->table;
    }
    assert_ok(tn_model_set(model, "joint.x.damping", 1, &err));
    assert_ok(tn_model_set(model, "actuator.second.gear", 1, &err));
    const char *names[] = {"joint.x.damping", "actuator.second.gear"};
    const tn_fit_request request = {.size = sizeof request,
                                    .parameter_count = 2,
                                    .parameters = names,
                                    .recording_count = COUNT,
                                    .recordings = tables,
                                    .threads = 1};
    tn_fit *fit;
    assert_ok(tn_identify(model, NULL, &request, &fit, &err));
    assert_near(fit->values[0], 0.5, 0.005);
    assert_near(fit->values[1], 2, 0.02);
    tn_fit_free(fit);
    for (int r = 0; r < COUNT; r++) recording_free(recordings[r]);
    tn_model_free(model);
}
