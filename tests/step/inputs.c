/* Applied forces and mocap poses against closed forms. */
#include "support/input_rig.h"
#include "support/scratch.h"

enum { ROOM = 64 };
static const double H = 0.002;

typedef struct {
    tn_model *model;
    tn_sim *sim;
    double state[ROOM], ctrl[ROOM];
} run;

static run open_run(tn_model *model, tn_law law, const char *key) {
    run r = {.model = model};
    assert_ok(tn_model_set_law(model, law, &err));
    assert_ok(tn_sim_create(model, NULL, &r.sim, &err));
    assert_ok(tn_model_start(model, key, r.state, r.ctrl, &err));
    return r;
}

static void close_run(run *r) {
    tn_sim_free(r->sim);
    tn_model_free(r->model);
}

static double signal_of(run *r, const char *name) {
    double value = NAN;
    assert_ok(tn_sim_signal(r->sim, r->state, r->ctrl, name, &value, &err));
    return value;
}

/* Move one coordinate of a mocap body steadily. Its next pose is the last control. */
static void glide(run *r, const char *name, double speed, int steps) {
    double *now = &r->ctrl[column_of(r->model, name)],
           *next = &r->ctrl[tn_model_count(r->model, TN_CTRL) - 1];
    for (int step = 0; step < steps; step++, *now = *next) {
        *next = *now + H * speed;
        assert_ok(tn_step(r->sim, r->state, r->ctrl, NULL, &err));
    }
}

#define WEIGHTLESS(bodies, rest) MJCF("<option gravity='0 0 0'/><worldbody>" bodies "</worldbody>" rest)

/* Its centre of mass lies off its origin and it is turned, so any other point or axes would show. */
Test(step_inputs, a_wrench_acts_at_the_centre_of_mass_in_world_axes) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        tn_model *model = model_from_mjcf(WEIGHTLESS("<body name='b' euler='0 0 90'><freejoint/><inertial "
                                                     "pos='0 0.3 0' mass='2' diaginertia='4 4 4'/></body>",
                                                     ""));
        run r = open_run(WITH_INPUTS(model, "xfrc.b"), law, NULL);
        r.ctrl[2] = 3, r.ctrl[3] = 8;
        assert_ok(tn_step(r.sim, r.state, r.ctrl, NULL, &err));
        const double want[] = {0, 0, H * 3 / 2, 0, -H * 8 / 4, 0};
        for (int i = 0; i < 6; i++) assert_near(r.state[7 + i], want[i], 1e-14);
        close_run(&r);
    }
}

/* The wrist holds up 2 kg, less 5 N of lift, and cancels a torque of 3 N m. A motor's worth of qfrc turns it.
 */
Test(step_inputs, sensors_feel_applied_forces) {
    tn_model *model = model_from_mjcf(
        MJCF("<worldbody><body name='b'><joint type='slide' axis='1 0 0'/><site name='s'/>"
             "<geom size='0.1' mass='2' pos='0.5 0 0'/></body></worldbody><sensor><force name='f' site='s'/>"
             "<torque name='t' site='s'/><accelerometer name='a' site='s'/></sensor>"));
    run r = open_run(WITH_INPUTS(model, "xfrc.b", "qfrc.0"), TN_LAW_MUJOCO, NULL);
    r.ctrl[0] = 1, r.ctrl[2] = 5, r.ctrl[4] = 3, r.ctrl[6] = 7;
    assert_near(signal_of(&r, "sensor.a.0"), (1 + 7) / 2.0, 1e-12);
    assert_near(signal_of(&r, "sensor.f.0"), 7, 1e-12);
    assert_near(signal_of(&r, "sensor.f.2"), 2 * 9.81 - 5, 1e-12);
    assert_near(signal_of(&r, "sensor.t.1"), -0.5 * (2 * 9.81 - 5) - 3, 1e-12);
    close_run(&r);
}

#define HAND(geom) "<body name='m' mocap='true' pos='0 0 -0.1'>" geom "</body>"
#define MARKED                                                                                               \
    MJCF("<worldbody>" HAND("<site name='s' pos='1 0 0'/>") "</worldbody><keyframe><key name='k' mpos='1 2 " \
                                                            "3' mquat='2 0 0 2'/></keyframe>")

Test(step_inputs, what_is_not_given_of_a_pose_follows_the_parameters) {
    run r = open_run(WITH_INPUTS(model_from_mjcf(MARKED), "mocap.m.x", "mocap.m.qz"), TN_LAW_MUJOCO, NULL);
    cr_assert_eq(tn_model_count(r.model, TN_CTRL), 5);
    r.ctrl[0] = 7, r.ctrl[1] = r.ctrl[4] = 3;
    assert_ok(tn_model_set(r.model, "body.m.pos.1", 4, &err));
    assert_near(signal_of(&r, "site.s.x"), 7, 1e-15);
    assert_near(signal_of(&r, "site.s.y"), 5, 1e-15);
    assert_near(signal_of(&r, "mocap.m.z"), -0.1, 0);
    double x = NAN;
    assert_ok(tn_sim_signal(r.sim, r.state, NULL, "site.s.x", &x, &err));
    assert_near(x, 1, 0);
    r.ctrl[1] = r.ctrl[4] = 0;
    assert_refused(tn_step(r.sim, r.state, r.ctrl, NULL, &err), "mocap.m.qw to qz has length 0");
    r.ctrl[0] = NAN;
    assert_refused(tn_step(r.sim, r.state, r.ctrl, NULL, &err), "mocap.m.x is nan");
    close_run(&r);
}

Test(step_inputs, a_keyframe_s_poses_are_applied_or_refused) {
    tn_model *model = model_from_mjcf(MARKED);
    double room[ROOM];
    cr_assert_eq(tn_model_count(model, TN_CTRL) + tn_model_count(model, TN_NOTICE), 0);
    assert_refused(tn_model_start(model, "k", room, room, &err), "tn_model_add_key_inputs");
    assert_ok(tn_model_add_key_inputs(model, "k", &err));
    run r = open_run(model, TN_LAW_MUJOCO, "k");
    assert_near(signal_of(&r, "site.s.x"), 1, 1e-15);
    assert_near(signal_of(&r, "site.s.y"), 3, 1e-15);
    tn_model_clear_inputs(model);
    assert_near(signal_of(&r, "site.s.y"), 0, 0);
    close_run(&r);
    assert_refused(tn_model_parse(MJCF("<worldbody>" HAND(
                                      "") "</worldbody><keyframe>\n<key mpos='1 2 3 4'/></keyframe>"),
                                  &model, &err),
                   "mpos has 4 numbers");
}

Test(step_inputs, a_name_that_is_no_input_gets_its_cause) {
    tn_model *model =
        model_from_mjcf(WEIGHTLESS(HAND("") "<body name='b'><joint/><geom size='1'/></body>", ""));
    const char *const CASES[][2] = {{"mocap.b.x", "'b' is not a mocap body"},
                                    {"mocap.m.w", ".qw .qx"},
                                    {"xfrc.b.6", "torques in .3 to .5"},
                                    {"xfrc.world", "takes no force"},
                                    {"qfrc.1", "qfrc.0"},
                                    {"qpos.0", "is no input"}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        assert_refused(tn_model_add_input(model, CASES[i][0], &err), CASES[i][1]);
    cr_assert_eq(tn_model_count(model, TN_INPUT), 0);
    tn_model_free(model);
}

#define TRAY                                                                                                 \
    MJCF_WORLD(                                                                                              \
        HAND("<geom type='box' size='1 1 0.1' friction='0.5'/>") "<body pos='0 0 0.05'><freejoint/><geom "   \
                                                                 "type='box' size='0.05 0.05 0.05' "         \
                                                                 "friction='0.5'/></body>")

/* The box slips at mu g until it has the tray's speed. Under mujoco, friction sees a tray that stands still.
 */
Test(step_inputs, a_tray_drags_a_box_under_coulomb_only) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        run r = open_run(WITH_INPUTS(model_from_mjcf(TRAY), "mocap.m.x", "mocap.m.next.x"), law, NULL);
        glide(&r, "mocap.m.x", 0, 50);
        glide(&r, "mocap.m.x", 1, 50);
        assert_near(r.state[7], law == TN_LAW_COULOMB ? 0.5 * 9.81 * 0.1 : 0, 1e-3);
        glide(&r, "mocap.m.x", 1, 100);
        assert_near(r.state[7], law == TN_LAW_COULOMB ? 1 : 0, 1e-5);
        close_run(&r);
    }
}

/* A wall of infinite mass at speed v sends a ball off at (1 + e) v, from where they meet. */
Test(step_inputs, a_paddle_strikes_a_ball_with_its_restitution) {
    for (int i = 1; i <= 2; i++) {
        const double e = 0.5 * i, v = 3;
        tn_model *model = model_from_mjcf(
            WEIGHTLESS(HAND("<geom type='box' size='1 1 0.1'/>") "<body pos='0 0 0.07'><freejoint/><geom "
                                                                 "name='ball' size='0.05'/></body>",
                       ""));
        run r = open_run(WITH_INPUTS(model, "mocap.m.z", "mocap.m.next.z"), TN_LAW_COULOMB, NULL);
        assert_ok(tn_model_set(model, "geom.ball.restitution", e, &err));
        glide(&r, "mocap.m.z", v, 50);
        assert_near(r.state[9], (1 + e) * v, 1e-4);
        assert_near(r.state[2], 0.07 + (1 + e) * (v * 0.1 - 0.02), 1e-5);
        close_run(&r);
    }
}

/* A tilted box is struck, slides and tumbles as it does when it meets a tray that stands still. */
Test(step_inputs, a_steady_motion_of_the_whole_scene_changes_nothing) {
    for (int i = 0; i < 2; i++) {
        run runs[2];
        for (int moves = 0; moves < 2; moves++) {
            tn_model *model = model_from_mjcf(MJCF_WORLD(
                HAND("<geom type='box' size='0.2 1 0.1'/>") "<body pos='0 0 0.07'><freejoint/>"
                                                            "<geom name='g' type='box' size='0.04 0.03 0.02' "
                                                            "euler='10 20 30'/></body>"));
            runs[moves] = open_run(WITH_INPUTS(model, "mocap.m.z", "mocap.m.next.z"), TN_LAW_COULOMB, NULL);
            assert_ok(tn_model_set(model, "geom.g.restitution", 0.8 * i, &err));
            runs[moves].state[9] = moves ? 0 : -3;
            glide(&runs[moves], "mocap.m.z", moves ? 3 : 0, 60);
        }
        for (int k = 7; k < 13; k++) assert_near(runs[1].state[k], runs[0].state[k] + (k == 9 ? 3 : 0), 1e-6);
        for (int moves = 0; moves < 2; moves++) close_run(&runs[moves]);
    }
}

/* MuJoCo's damper drags against the world, so its weld trails by twice the time constant. */
Test(step_inputs, a_weld_keeps_up_under_coulomb_and_trails_under_mujoco) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        tn_model *model =
            model_from_mjcf(WEIGHTLESS(HAND("") "<body name='b'><freejoint/><geom size='0.1'/></body>",
                                       "<equality><weld body1='m' body2='b'/></equality>"));
        run r = open_run(WITH_INPUTS(model, "mocap.m.x", "mocap.m.next.x"), law, NULL);
        glide(&r, "mocap.m.x", 0.5, 300);
        assert_near(r.ctrl[0] - r.state[0], law == TN_LAW_COULOMB ? 0 : 2 * 0.02 * 0.5, 1e-7);
        close_run(&r);
    }
}
