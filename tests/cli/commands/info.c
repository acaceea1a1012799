#include "cli/shell.h"

TestSuite(cli_info, IN_SHELL);

Test(cli_info, describes_the_model_with_its_settings) {
    const printed result = run_shell("tenon info slider.xml --set body.cart.mass=3 --json", 0);
    int nq, nv, nu, na;
    double timestep, mass;
    const char *name, *parameter;
    assert_unpacks(result, "{si si si si sf s[{} {ss sf}!] s[s]}", "nq", &nq, "nv", &nv, "nu", &nu, "na", &na,
                   "timestep", &timestep, "bodies", "name", &name, "mass", &mass, "parameters", &parameter);
    cr_assert(nq == 1 && nv == 1 && nu == 1 && na == 0 && timestep == 0.01 && mass == 3);
    cr_assert_str_eq(name, "cart");
    cr_assert_str_eq(parameter, "option.timestep");
    assert_contains(result.out, "\"actuator.push.gear\"");
}

Test(cli_info, tells_whose_each_control_and_activation_is) {
    write_file("m.xml",
               "<mujoco><worldbody><body><joint name='j'/><geom size='0.1'/></body></worldbody><actuator>"
               "<pid name='wrist' joint='j' ki='1' input='pos ff' nsample='2'/><motor name='fan' "
               "joint='j'/></actuator>"
               "<keyframe><key name='k' ctrl='1 2 3'/></keyframe></mujoco>");
    const char *text = run_shell("tenon info m.xml | tr -s ' '", 0).out;
    assert_contains(text, "wrist ctrl.0 ctrl.1 act.0\n fan ctrl.2\n\nhistories of delays act.1 to act.4\n");
    const printed result = run_shell("tenon info m.xml --json", 0);
    const char *name, *control;
    assert_unpacks(result, "{s[{} {ss s[s!] s[!]}!]}", "actuators", "name", &name, "ctrl", &control, "act");
    cr_assert_str_eq(name, "fan");
    cr_assert_str_eq(control, "ctrl.2");

    run_shell("tenon simulate m.xml --key k --steps 3 --plot p.svg", 0);
    const char *plot = file_text("p.svg");
    assert_contains(plot, ">wrist ctrl.1<");
    assert_contains(plot, ">wrist act.0<");
    assert_contains(plot, ">fan<");
    cr_assert_null(strstr(plot, "act.1"));
}
