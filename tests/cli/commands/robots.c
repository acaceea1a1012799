/* URDF's flags, activations and recorded sensors. */
#include "cli/shell.h"

TestSuite(cli_robots, IN_SHELL);

#define BALL(name)                                                                                           \
    "<link name='" name "'><collision><geometry><sphere radius='0.25'/></geometry></collision><inertial>"    \
    "<mass value='1'/><inertia ixx='1' iyy='1' izz='1'/></inertial></link>"

Test(cli_robots, flags_complete_a_urdf_robot) {
    write_file("r.urdf", "<robot>" BALL("a") BALL("b") "<joint name='j' type='revolute'><parent link='a'/>"
                                                       "<child link='b'/></joint></robot>");
    int nv, nu;
    double height;
    const char *notice;
    printed result = run_shell("tenon info r.urdf --json", 0);
    assert_unpacks(result, "{si si s[s!]}", "nv", &nv, "nu", &nu, "notices", &notice);
    cr_assert(nv == 1 && nu == 0);
    assert_contains(notice, "r.urdf:1: joint 'j'");
    result = run_shell("tenon info r.urdf --floating-base --motors --json", 0);
    assert_unpacks(result, "{si si}", "nv", &nv, "nu", &nu);
    cr_assert(nv == 7 && nu == 1);
    result = run_shell("tenon gradient r.urdf --floating-base --floor --of body.a.z --steps 100 --json", 0);
    assert_unpacks(result, "{sf}", "value", &height);
    assert_near(height, 0.25, 1e-3);
    assert_contains(run_shell("tenon info slider.xml --floor", 2).errors, "for URDF");
}

/* One step of 0.5 s takes the activation, which is the force on 2 kg, from 0 to 0.5 x 8. */
Test(cli_robots, activations_and_sensors_are_written_and_differentiated) {
    write_file(
        "m.xml",
        "<mujoco><option timestep='0.5' gravity='0 0 0'/><worldbody><body><joint name='j' type='slide'/>"
        "<geom size='1' mass='2'/><site name='s'/></body></worldbody>"
        "<actuator><general joint='j' dyntype='integrator'/></actuator><keyframe><key name='k' "
        "ctrl='8'/></keyframe>"
        "<sensor><accelerometer name='a' site='s'/><clock name='r'/></sensor></mujoco>");
    double act, derivative;
    printed result =
        run_shell("tenon simulate m.xml --key k --steps 1 --record sensor.a.2 --out o.csv --json", 0);
    assert_unpacks(result, "{s[f!]}", "act", &act);
    assert_near(act, 4, 0);
    cr_assert_str_eq(file_text("o.csv"),
                     "time,qpos.0,qvel.0,act.0,ctrl.0,sensor.a.2\n0,0,0,0,8,0\n0.5,0,0,4,8,2\n");
    result = run_shell("tenon gradient m.xml --key k --steps 1 --of sensor.a.2 --json", 0);
    assert_unpacks(result, "{s{s[f!]}}", "gradient", "act", &derivative);
    assert_near(derivative, 0.5, 1e-15);
    assert_contains(run_shell("tenon simulate m.xml --record sensor.r.0 --out o.csv", 2).errors, "clock");
    assert_contains(run_shell("tenon simulate m.xml --record act.0 --out o.csv", 2).errors, "already has");
}
