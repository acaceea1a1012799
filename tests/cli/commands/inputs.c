/* Applied forces and mocap poses in each command. */
#include <stdio.h>

#include "cli/shell.h"
#include "support/input_rig.h"

TestSuite(cli_inputs, IN_SHELL);

static void write_rig(void) {
    char text[2048];
    (void)snprintf(text, sizeof text, INPUT_RIG, "Euler");
    write_file("rig.xml", text);
    write_file(
        "u.csv",
        "time,xfrc.finger.1,mocap.pusher.x,mocap.target.qw,mocap.target.qx,mocap.target.qy,mocap.target.qz\n"
        "0,0,0.5,1,0,0,0\n0.01,2,0.503,,,,\n0.03,-1,0.51,-1,-0.1,0,0\n");
}

/* After three steps x = h^2 (3 f0 + 2 f1 + f2) / m. */
Test(cli_inputs, a_push_has_the_closed_form_s_derivatives) {
    write_file("push.csv", "time,XFRC_cart_0 (N)\n0,4\n0.02,10\n");
    printed result = run_shell(
        "tenon gradient slider.xml --controls push.csv --steps 3 --of qpos.0 --wrt qfrc.0 --check --json", 0);
    double value, by[2][3], sum, ctrl;
    assert_unpacks(result, "{sf s{s[fff!] s[fff!] s[[f!]]} s{sf}}", "value", &value, "gradient",
                   "xfrc.cart.0", &by[0][0], &by[0][1], &by[0][2], "qfrc.0", &by[1][0], &by[1][1], &by[1][2],
                   "ctrl", &ctrl, "differences", "xfrc.cart.0_sum", &sum);
    assert_near(value, 1e-4 * (5 * 4 + 10) / 2, 1e-15);
    for (int i = 0; i < 6; i++) assert_near(by[i / 3][i % 3], 1e-4 * (3 - i % 3) / 2, 1e-15);
    assert_near(sum, 3e-4, 1e-10);
    result = run_shell(
        "tenon linearize slider.xml --controls push.csv --wrt body.cart.mass --wrt xfrc.cart.0 --json", 0);
    assert_unpacks(result, "{s[[f!][f!]] s[[ff!][ff!]]}", "B", &ctrl, &ctrl, "P", &by[0][0], &by[0][1],
                   &by[1][0], &by[1][1]);
    assert_near(by[1][0], -0.01 * 4 / 4, 1e-15);
    assert_near(by[1][1], 0.01 / 2, 1e-15);
}

Test(cli_inputs, resumed_and_replayed_runs_have_the_bits_of_the_first) {
    write_rig();
    run_shell("set -e; for law in mujoco coulomb; do run=\"tenon simulate rig.xml --law $law\";"
              "$run --key moved --controls u.csv --steps 20 --out whole.csv;"
              "$run --key moved --controls u.csv --steps 7 --snapshot s.json;"
              "$run --resume s.json --controls u.csv --steps 13 --out rest.csv;"
              "(head -1 whole.csv; tail -14 whole.csv) | cmp - rest.csv;"
              "$run --start whole.csv --controls whole.csv --out again.csv; cmp whole.csv again.csv;"
              "$run --key moved --steps 9 --out whole.csv; $run --key moved --steps 4 --snapshot s.json;"
              "$run --resume s.json --steps 5 --out rest.csv;"
              "(head -1 whole.csv; tail -6 whole.csv) | cmp - rest.csv; done",
              0);
    assert_contains(file_text("rest.csv"), "ctrl.0,mocap.target.x");
    cr_assert_null(strstr(file_text("again.csv"), "next"));
}

static double written(const char *path, const char *signal, int row) {
    tn_model *model = NULL;
    tn_trajectory *table = NULL;
    assert_ok(tn_model_load("rig.xml", &model, &err));
    assert_ok(tn_trajectory_load(model, path, &table, &err));
    double value = NAN;
    for (int c = 0; c < table->columns; c++)
        if (strcmp(table->names[c], signal) == 0) value = table->values[row * table->columns + c];
    tn_trajectory_free(table);
    tn_model_free(model);
    return value;
}

/* The last quaternion has the other sign, and the body still takes the shorter way. */
Test(cli_inputs, poses_hold_under_mujoco_and_glide_between_samples_under_coulomb) {
    write_rig();
    write_file("far.csv", "time,mocap.target.x\n0,0\n0.1,0.01\n");
    run_shell("tenon simulate rig.xml --controls u.csv --out held.csv && tenon simulate rig.xml --controls "
              "u.csv --law coulomb --out glides.csv && tenon simulate rig.xml --controls far.csv --law "
              "coulomb --out jumps.csv",
              0);
    assert_near(written("held.csv", "mocap.pusher.x", 4), 0.5, 0);
    assert_near(written("held.csv", "mocap.target.qx", 14), 0, 0);
    assert_near(written("glides.csv", "mocap.pusher.x", 4), 0.5024, 1e-15);
    assert_near(written("glides.csv", "mocap.target.qx", 5), sin(atan(0.1) / 3), 1e-15);
    assert_near(written("glides.csv", "xfrc.finger.1", 4), 0, 0);
    assert_near(written("jumps.csv", "mocap.target.x", 49), 0, 0);
}

/* One row of the file is the pose of one step, and the end of the step before. */
Test(cli_inputs, a_pose_s_derivative_holds_its_effect_on_the_velocity) {
    write_rig();
    double values[2], by_step[3], mean = 0;
    for (int side = 0; side < 2; side++) {
        char text[128];
        (void)snprintf(text, sizeof text, "time,mocap.target.x\n0,0\n0.002,%.9g\n0.004,0.003\n",
                       0.001 + (side ? 1e-7 : -1e-7));
        write_file("path.csv", text);
        const printed result = run_shell("tenon gradient rig.xml --law coulomb --controls path.csv --steps 3 "
                                         "--of body.hand.x --tolerance 1e-12 --json",
                                         0);
        assert_unpacks(result, "{sf s{s[fff!]}}", "value", &values[side], "gradient", "mocap.target.x",
                       &by_step[0], &by_step[1], &by_step[2]);
        mean += by_step[1] / 2;
    }
    assert_near(mean, (values[1] - values[0]) / 2e-7, 1e-5 * fabs(mean));
}

Test(cli_inputs, a_fit_takes_recordings_with_different_inputs) {
    write_rig();
    write_file("twist.csv", "time,qfrc.0\n0,0.3\n0.02,-0.2\n0.04,0\n");
    const printed result =
        run_shell("run='tenon simulate rig.xml --set body.finger.mass=0.05 --set body.bob.mass=0.2';"
                  "$run --controls u.csv --out a.csv >log && $run --controls twist.csv --out b.csv >log &&"
                  "tenon identify rig.xml a.csv b.csv --fit body.finger.mass --fit body.bob.mass --json",
                  0);
    double finger, bob;
    assert_unpacks(result, "{s{s{sf} s{sf}}}", "parameters", "body.finger.mass", "value", &finger,
                   "body.bob.mass", "value", &bob);
    assert_near(finger, 0.05, 1e-6);
    assert_near(bob, 0.2, 1e-6);
    assert_contains(run_shell("tenon identify rig.xml a.csv b.csv --fit body.pusher.pos.0", 2).errors,
                    "b.csv has no such column");
}

/* To stand still, the motor with its gear of 4 must cancel the push. */
Test(cli_inputs, a_plan_meets_known_inputs_and_keeps_them) {
    write_file("push.csv", "time,xfrc.cart.0,ctrl.0\n0,2,9\n0.02,-1,9\n");
    write_file("task.json",
               "{\"model\": \"slider.xml\", \"steps\": 4, \"inputs\": \"push.csv\", \"running\": [{\"of\": "
               "\"qvel\"}], \"final\": [{\"of\": \"qvel\", \"weight\": 0.01}]}");
    run_shell("tenon optimize task.json --starts 1 --out plan.csv --gains gains.csv && cp slider.xml rig.xml",
              0);
    for (int step = 0; step < 4; step++) {
        assert_near(written("plan.csv", "xfrc.cart.0", step), step < 2 ? 2 : -1, 0);
        assert_near(written("plan.csv", "ctrl.0", step), step < 2 ? -0.5 : 0.25, 1e-4);
    }
    assert_contains(file_text("gains.csv"), "time,gain.0.0,gain.0.1\n");
}

Test(cli_inputs, bad_columns_are_refused_with_their_line_and_cause) {
    write_rig();
#define TURN "time,mocap.target.qw,mocap.target.qx,mocap.target.qy,mocap.target.qz\n"
    const char *const CASES[][3] = {
        {"time,mocap.target.qx,mocap.target.qy,mocap.target.qz\n0,0,0,0\n", "bad.csv:1",
         "no mocap.target.qw"},
        {TURN "0,1,0,0,0\n1,1,,0,0\n", "bad.csv:3", "only 3 of its parts"},
        {TURN "0,0,0,0,0\n", "bad.csv:2", "has length 0"},
        {"time,mocap.hand.x\n0,1\n", "bad.csv:1", "'hand' is not a mocap body"},
        {"time,ctrl.0,mocap_targt_x\n0,1,1\n", "bad.csv:1", "mocap.target.x"},
        {"time,ctrl.0,xfrc.hnad.0\n0,1,1\n", "bad.csv:1", "xfrc.hand.0"},
        {"time,ctrl.0,qfrc_applied.0\n0,1,1\n", "bad.csv:1", "no signal"},
        {"time,qfrc.0,QFRC_0\n0,1,1\n", "bad.csv:1", "repeats"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        write_file("bad.csv", CASES[i][0]);
        const printed result = run_shell("tenon simulate rig.xml --controls bad.csv", 2);
        for (int k = 1; k < 3; k++) assert_contains(result.errors, CASES[i][k]);
    }
}
