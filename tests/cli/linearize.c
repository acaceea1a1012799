#include <string.h>

#include "cli/shell.h"

TestSuite(cli_linearize, IN_SHELL);

/* v+ = v + h 4 u / m and x+ = x + h v+, with h = 0.01 and m = 2. */
Test(cli_linearize, a_slider_has_the_jacobians_of_its_formula) {
    write_file("controls.csv", "time,ctrl.0\n0,0.5\n");
    const printed result = run_shell(
        "tenon linearize slider.xml --controls controls.csv --wrt body.cart.mass --of body.cart.x --json", 0);
    double got[10];
    assert_unpacks(result, "{s[[ff!][ff!]!] s[[f!][f!]!] s[[f!][f!]!] s[[ff!]!]}", "A", got, got + 1, got + 2,
                   got + 3, "B", got + 4, got + 5, "P", got + 6, got + 7, "C", got + 8, got + 9);
    const double want[] = {1, 0.01, 0, 1, 2e-4, 0.02, -5e-5, -5e-3, 1, 0};
    for (int i = 0; i < 10; i++) assert_near(got[i], want[i], 1e-14);
}

Test(cli_linearize, an_unconverged_step_gives_no_numbers) {
    const printed result = run_shell(
        "tenon linearize stack.xml --steps 20 --solver pgs --max-iterations 1 --warm-start none --json", 3);
    cr_assert_eq(strlen(result.out), 0);
    assert_contains(result.errors, "residual");
}

Test(cli_linearize, bench_times_all_three) {
    double times[3];
    const printed result = run_shell("tenon bench slider.xml --steps 5 --json", 0);
    assert_unpacks(result, "{sf sf sf}", "step_us", times, "gradient_us", times + 1, "linearize_us",
                   times + 2);
    for (int i = 0; i < 3; i++) cr_assert_gt(times[i], 0);
}
