#include "cli/shell.h"

TestSuite(cli_simulate, IN_SHELL);

Test(cli_simulate, follows_a_file_of_controls) {
    write_file("controls.csv", "time,ctrl.0\n0,1\n0.1,0\n");
    const printed result =
        run_shell("tenon simulate slider.xml --controls controls.csv --duration 0.2 --out run.csv --json", 0);
    int steps, unconverged, count;
    double residual, position, velocity;
    assert_unpacks(result, "{si si sf si si si si s[f!] s[f!]}", "steps", &steps, "unconverged", &unconverged,
                   "max_residual", &residual, "sweeps", &count, "newton_iterations", &count, "cache_hits",
                   &count, "cache_misses", &count, "qpos", &position, "qvel", &velocity);
    cr_assert(steps == 20 && unconverged == 0 && residual == 0);
    /* Ten steps at a = 2 cover a h^2 (1 + ... + 10), and ten more coast. */
    assert_near(velocity, 0.2, 1e-14);
    assert_near(position, 2e-4 * 55 + 0.2 * 0.1, 1e-14);
    assert_contains(file_text("run.csv"), "time,qpos.0,qvel.0,ctrl.0\n0,0,0,1\n0.01,");
}

Test(cli_simulate, replays_its_own_trajectory) {
    write_file("given.csv", "time,qvel.0,ctrl.0\n0,0.3,1\n0.07,,-2\n0.29,,0.5\n0.4,,\n");
    run_shell("tenon simulate slider.xml --start given.csv --controls given.csv --out first.csv\n"
              "tenon simulate slider.xml --start first.csv --controls first.csv --out second.csv",
              0);
    assert_contains(file_text("first.csv"), "\n0,0,0.3,1\n");
    cr_assert_str_eq(file_text("second.csv"), file_text("first.csv"));
}

Test(cli_simulate, a_resumed_run_ends_as_an_unbroken_one) {
    run_shell("tenon simulate stack.xml --steps 20 --snapshot whole.json\n"
              "tenon simulate stack.xml --steps 10 --snapshot half.json\n"
              "tenon simulate stack.xml --steps 10 --resume half.json --snapshot resumed.json",
              0);
    cr_assert_str_eq(file_text("resumed.json"), file_text("whole.json"));
    cr_assert_str_neq(file_text("half.json"), file_text("whole.json"));
}

Test(cli_simulate, unconverged_steps_exit_3_and_everything_is_still_written) {
    const printed result = run_shell("tenon simulate stack.xml --steps 5 --solver pgs --max-iterations 1 "
                                     "--warm-start none --out run.csv --log log.csv --plot run.svg --json",
                                     3);
    int unconverged;
    assert_unpacks(result, "{si}", "unconverged", &unconverged);
    cr_assert_eq(unconverged, 5);
    assert_contains(result.errors, "the first is step 0, with residual");
    assert_contains(file_text("run.csv"), "\n0.01,");
    assert_contains(file_text("log.csv"), "time,step,converged,residual,");
    assert_contains(file_text("log.csv"), "\n0.008,4,0,");
    assert_contains(file_text("run.svg"), "sweeps");
}
