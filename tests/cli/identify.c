#include "cli/shell.h"
#include "support/mjcf.h"

TestSuite(cli_identify, IN_SHELL);

Test(cli_identify, recovers_a_mass_from_a_driven_recording_and_writes_it) {
    write_file("controls.csv", "time,ctrl.0\n0,1\n0.2,-2\n0.5,0\n");
    run_shell("tenon simulate slider.xml --set body.cart.mass=3 --controls controls.csv --out run.csv", 0);
    const printed result =
        run_shell("tenon identify slider.xml run.csv --fit body.cart.mass --out fitted.xml --json", 0);
    int converged;
    double mass, error;
    assert_unpacks(result, "{sb s{s{sf sf}!} s[]}", "converged", &converged, "parameters", "body.cart.mass",
                   "value", &mass, "stderr", &error, "warnings");
    cr_assert(converged);
    assert_near(mass, 3, 1e-4);
    assert_near(error, 0, 1e-3);
    assert_contains(result.errors, "iteration");
    tn_model *fitted = model_from_mjcf(file_text("fitted.xml"));
    assert_near(parameter_of(fitted, "body.cart.mass"), mass, 0);
    tn_model_free(fitted);
}
