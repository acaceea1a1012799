/* Gradients through bounces, against closed forms and differences. */
#include "grad/trial.h"
#include "jacobian.h"
#include "support/bounce_rig.h"

enum { Z = 2, QVEL = 7 };

/* Uses the scene up. */
static trial trial_of(test_scene scene, int steps) {
    const tn_options options = tight_options();
    tn_model *model = scene.model;
    scene.model = NULL;
    scene_close(&scene);
    return trial_open(model, steps, &options);
}

/* The heights span several steps' travel, and some of them land exactly at a step's end. */
Test(step_bounce_gradients, an_elastic_ball_mirrors_its_height) {
    trial run = trial_of(bounce_scene(0.002, 0, 1, BOUNCE_BALL), 500);
    trial_weigh_final(&run, "qpos.2");
    for (int k = 0; k < 25; k++) {
        run.start[Z] = 1.001 + 0.0005 * k;
        run.start[QVEL + Z] = -2;
        assert_near(trial_differentiate(&run), 1.199 - 0.0005 * k, 1e-5);
        assert_near(run.gradient.start[Z], -1, 1e-5);
    }
    trial_close(&run);
}

/* With t = T - sqrt(2 H / g), the gap is e sqrt(2 g H) t - g t^2 / 2. */
Test(step_bounce_gradients, a_dropped_ball_follows_its_closed_form) {
    trial run = trial_of(bounce_scene(0.001, GRAVITY, 0.8, BOUNCE_BALL), 700);
    trial_weigh_final(&run, "qpos.2");
    run.start[Z] = 1.1;
    assert_near((trial_differentiate(&run) - 0.1) / 0.57765, 1, 0.02);
    assert_near(run.gradient.start[Z] / 0.19055, 1, 0.02);
    assert_near(trial_derivative(&run, "geom.a.restitution") / 1.10061, 1, 0.02);
    trial_close(&run);
}

#define PUCK(name, place)                                                                                    \
    "<body pos='" place " 1'><joint type='slide' axis='1 0 0' name='" name "x'/><joint type='slide' "        \
    "axis='0 1 0' name='" name "y'/><geom name='" name "' size='0.1' mass='1' condim='1'/></body>"

Test(step_bounce_gradients, equal_balls_trade_velocities) {
    trial run = trial_of(bounce_scene(0.002, 0, 1, PUCK("a", "0 0") PUCK("b", "0.52 0")), 500);
    run.start[4] = 1;
    trial_weigh_final(&run, "qpos.2");
    assert_near(0.52 + trial_differentiate(&run), 1.2, 1e-5);
    for (int i = 0; i < 8; i += 2) assert_near(run.gradient.start[i], i % 4 == 0, 1e-5);
    trial_close(&run);
}

/* The task of Zhong, Han and Brikis. Its loss is the second ball's squared distance from the origin, plus 0.1
 * times the integral of the squared force. */
Test(step_bounce_gradients, a_pushed_ball_strikes_another) {
    static const double WANTED[] = {-0.39867, -0.32125, -0.49779, -0.22213};
    enum { STEPS = 480 };
    trial run = trial_of(bounce_scene_with(1.0 / STEPS, 0, 1, PUCK("a", "-2 -2") PUCK("b", "-1 -1"),
                                           "<actuator><motor joint='ax'/><motor joint='ay'/></actuator>"),
                         STEPS);
    assert_ok(tn_model_set(run.model, "geom.a.size.0", 0.2, &err));
    assert_ok(tn_model_set(run.model, "geom.b.size.0", 0.2, &err));
    for (int i = 0; i < 2 * STEPS; i++) run.controls[i] = 3;
    trial_loss(&run);
    const int target = STEPS * run.rollout.signal_count + 2;
    const double x = run.values[target] - 1, y = run.values[target + 1] - 1;
    assert_near((x * x + y * y + 1.8) / 2.0591, 1, 0.02);
    run.weights[target] = 2 * x, run.weights[target + 1] = 2 * y;
    trial_differentiate(&run);
    for (int i = 0; i < 8; i++) assert_near(run.gradient.start[i] / WANTED[i / 2], 1, 0.02);
    trial_close(&run);
}

/* The normal at the impact depends on the miss distance alone, and so does the velocity after it. The normal
 * at the start of the step would give this derivative a size of about 5. */
Test(step_bounce_gradients, the_normal_is_that_of_the_time_of_impact) {
    trial run = trial_of(
        bounce_scene(0.002, 0, 1, PUCK("a", "-0.2 0.1") "<geom size='0.1' pos='0 0 1' condim='1'/>"), 30);
    run.start[2] = 1;
    trial_weigh_final(&run, "qvel.1");
    assert_near(trial_differentiate(&run), sqrt(3) / 2, 1e-4);
    assert_near(run.gradient.start[0], 0, 0.05);
    trial_close(&run);
}

Test(step_bounce_gradients, separate_balls_that_land_together_keep_their_own_times) {
    trial run = trial_of(
        bounce_scene(0.002, 0, 1, BOUNCE_BALL "<body pos='1 0 0'><freejoint/><geom size='0.1'/></body>"), 10);
    assert_ok(tn_model_set(run.model, "geom.floor.restitution", 1, &err));
    run.start[Z] = run.start[7 + Z] = 0.111;
    run.start[14 + Z] = run.start[20 + Z] = -2;
    trial_weigh_final(&run, "qpos.9");
    trial_differentiate(&run);
    assert_near(run.gradient.start[Z], 0, 1e-9);
    assert_near(run.gradient.start[6 + Z], -1, 1e-5);
    trial_close(&run);
}

/* z+ = r - e (z - r + h v) and v+ = -e v: the position does not just move with the new velocity. */
Test(step_bounce_gradients, the_jacobian_of_a_step_with_a_bounce) {
    enum { VZ = 6 + Z };
    test_scene scene = bounce_scene(0.002, 0, 0.5, BOUNCE_BALL);
    scene.qpos[Z] = 0.101;
    scene.qvel[Z] = -2;
    scene_run(&scene, 1);
    double rows[12][12];
    assert_ok(tn_step_jacobian(scene.sim, &(tn_directions){0}, rows[0], &err));
    assert_near(rows[Z][Z], -0.5, 1e-5);
    assert_near(rows[Z][VZ], -0.001, 1e-8);
    assert_near(rows[VZ][Z], 0, 1e-5);
    assert_near(rows[VZ][VZ], -0.5, 1e-5);
    scene_close(&scene);
}

typedef struct {
    const char *bodies, *rest;
    double qvel[24];
    double restitution, everywhere; /* That of "a" unless it is 0.6, and that of the other geoms. */
} throw;

#define FREE(place, geom) "<body " place "><freejoint/><geom mass='1' " geom "/></body>"
#define BRICK "name='a' type='box' size='0.1 0.08 0.06' friction='0.3' priority='1'"

#define SENSORS                                                                                              \
    "<sensor><accelerometer site='s'/><force site='s'/><torque site='s'/><touch site='s'/><frameangacc "     \
    "objtype='site' objname='s'/><contact reduce='netforce' data='force torque'/></sensor>"
#define STRIKER FREE("pos='-0.207 0.01 1.02'", "name='a' size='0.1' friction='0.1' priority='1'")
#define ROW(second, third)                                                                                   \
    STRIKER FREE("pos='0 0 1'", "size='0.1' condim='1'")                                                     \
        FREE("pos='" second " 0 1'", "size='0.1' condim='1'")                                                \
            FREE("pos='" third " 0 1'", "size='0.1' condim='1'")
#define ARM(name, y, joint)                                                                                  \
    "<body pos='0 " y " 1.5'><joint name='" name "' axis='0 1 0' " joint                                     \
    "/><geom size='0.1' pos='0 0 -0.5'/></body>"

static const throw THROWS[] = {
    /* Glancing off a fixed ball, and gripping the floor with torsion and rolling. */
    {FREE("pos='-0.17 0.11 1.02'",
          "name='a' size='0.1' friction='0.1' priority='1'") "<geom size='0.1' pos='0 0 1'/>",
     "", .qvel = {2, 0.1, 0.2, 1, 2, 3}},
    {FREE("pos='0 0 0.107'", "name='a' size='0.1' condim='6' priority='1'"), "",
     .qvel = {1, 0.3, -2, 1, 2, 3}},
    /* So slow that the rebound fades. */
    {FREE("pos='0 0 0.10005'", "name='a' size='0.1' priority='1'"), "", .qvel = {0.2, 0, -0.073}},
    /* A corner; a face within the gap that counts as touching; corners in turn within one step. */
    {FREE("pos='0 0 0.125' euler='20 30 10'", BRICK), "", .qvel = {1, 0.3, -2, 1, 2, 3}},
    {FREE("pos='0 0 0.067' euler='0.01 0.017 10'", BRICK), "", .qvel = {3, 0.3, -2}},
    {FREE("pos='0 0 0.067' euler='0.2 0.3 10'", BRICK), "", .qvel = {3, 0.3, -2}},
    /* Onto a body that rests on the floor. */
    {FREE("pos='0.02 0.01 0.207'", "name='a' size='0.1' priority='1'")
         FREE("pos='0 0 0.04998'", "type='box' size='0.1 0.1 0.05'"),
     "", .qvel = {0.3, 0.1, -2, 0, 0, 0, 0.5, 0.4, 0, 0, 0, 1}},
    /* A driven, damped leg. */
    {"<body pos='0 0 0.39'><joint name='lift' type='slide' damping='2'/><joint name='hip' axis='0 1 0' "
     "damping='0.3' armature='0.01'/><geom type='capsule' size='0.03' fromto='0 0 0 0.1 0 -0.2'/>"
     "<body pos='0.1 0 -0.2'><joint type='ball' damping='0.1' stiffness='1'/><geom name='a' type='capsule' "
     "size='0.03' fromto='0 0 0 -0.06 0.03 -0.15' friction='0.5' priority='1'/></body></body>",
     "<tendon><fixed armature='0.1'><joint joint='lift' coef='1'/><joint joint='hip' "
     "coef='0.2'/></fixed></tendon>"
     "<actuator><motor joint='lift'/><general joint='hip' dyntype='filter' dynprm='0.02'/></actuator>",
     .qvel = {-2, 1, 0.5, -1, 2}},
    /* So much friction that the energy limits the impact, beside a body that it does not reach. */
    {"<body pos='0 0 0.196' euler='3 30 0'><freejoint/><site name='s' size='0.3'/><geom name='a' "
     "type='capsule' size='0.02 0.2' priority='1'/></body>" FREE("pos='1 0 0.0999'", "size='0.1'"),
     SENSORS, .qvel = {-0.7, 0.1, -1, 0.1, 0.2, 0.3, 0.5, 0.1, 0, 1, 2, 3}, .restitution = 0.98},
    /* Sensors on a body with a child, and on the floor under it and under a body that is not struck. */
    {"<site name='ground' type='box' size='2 2 0.01'/><body pos='0 0 0.107'><freejoint/><site name='foot' "
     "size='0.2'/><geom name='a' size='0.1' mass='1' priority='1' friction='0.1'/>"
     "<body pos='0.02 0 0.2'><joint axis='0 1 0'/><site name='s' pos='0.01 0.02 0'/><geom size='0.05' "
     "pos='0.1 0 0'/></body></body>" FREE("pos='1 0 0.0999'", "size='0.1'"),
     SENSORS "<sensor><touch site='foot'/><touch site='ground'/><force site='ground'/></sensor>",
     .qvel = {1, 0.3, -2, 1, 2, 3, 1, 0.5, 0.1, 0, 1, 2, 3}},
    /* A spinning body whose mass is off its origin, which slides on a second foot. */
    {"<body pos='0 0 0.0999' euler='0 -3 0'><freejoint/><geom size='0.1' mass='1' friction='0.1' "
     "priority='1'/>"
     "<geom name='a' size='0.1' pos='0.3 0.1 0' mass='2' friction='0.1' priority='1'/></body>",
     "", .qvel = {1, 0.3, -0.01, 1, 7, 9}},
    /* Along a row with small gaps, and with small overlaps. */
    {ROW("0.2001", "0.40025"), "", .qvel = {2, 0.1, 0.2}, .everywhere = 0.8},
    {ROW("0.19992", "0.39987"), "", .qvel = {2, 0.1, 0.2}, .everywhere = 0.8},
    /* Onto a weld and a connect, a coupling with dry friction, and a stop. */
    {STRIKER "<body name='b' pos='0 0 1'><freejoint/><site name='s'/><geom size='0.1' mass='1'/></body>"
             "<body name='c' pos='0.1 0.3 1.1'><freejoint/><geom size='0.1' mass='2'/></body>",
     SENSORS "<equality><weld body1='b' body2='c'/><connect body1='c' anchor='0 0.1 0.2'/></equality>",
     .qvel = {2, 0.1, 0.2, 0, 0, 0, 0.1, 0, 0.1}},
    {STRIKER ARM("b", "0", "frictionloss='0.1'") ARM("c", "1", ""),
     "<equality><joint joint1='c' joint2='b' polycoef='0 2 0.3 0 0'/></equality>",
     .qvel = {2, 0.1, 0.2, 0, 0, 0, 0.3, 0.5}},
    {STRIKER ARM("b", "0", "range='-0.003 90'"), "<sensor><jointlimitfrc joint='b'/></sensor>",
     .qvel = {2, 0.1, 0.2, 0, 0, 0, -0.002}},
};

Test(step_bounce_gradients, match_differences) {
    enum { STEPS = 8 };
    gsl_rng *rng = seeded_rng(0);
    for (const throw *one = THROWS; one < THROWS + COUNT(THROWS); one++) {
        test_scene scene = bounce_scene_with(0.002, GRAVITY, 0, one->bodies, one->rest);
        scene_set_geoms(&scene, 1, "restitution", one->everywhere);
        scene_set(&scene, "geom.a.restitution", one->restitution ? one->restitution : 0.6);
        scene_set(&scene, "geom.a.stiffness", 1e5);
        scene_set(&scene, "geom.a.dissipation", 1);
        const int nq = scene.nq, nv = scene.nv;
        trial run = trial_of(scene, STEPS);
        for (int i = 0; i < nv; i++) run.start[nq + i] = one->qvel[i];
        for (int i = 0; i < STEPS * tn_model_count(run.model, TN_CTRL); i++)
            run.controls[i] = gsl_ran_flat(rng, -3, 3);
        trial_weigh_randomly(&run, rng);
        trial_differentiate(&run);
        const disagreement worst = trial_compare(&run);
        cr_expect(fabs(trial_derivative(&run, "geom.a.restitution")) > 1e-3, "throw %td has no bounce",
                  one - THROWS);
        cr_expect(worst.error <= GRADIENT_TOLERANCE, "throw %td: %s", one - THROWS, worst.where);
        trial_close(&run);
    }
    gsl_rng_free(rng);
}

/* The three balls trade velocities, so the last ends where the first would have been, two diameters on. That
 * holds for gaps and for overlaps, and so between them. */
Test(step_bounce_gradients, an_impact_passes_through_a_neighbour_that_just_touches) {
    trial run =
        trial_of(bounce_scene(0.002, 0, 1, PUCK("s", "-0.2107 0") PUCK("a", "0 0") PUCK("b", "0.2 0")), 20);
    run.start[6] = 1;
    trial_weigh_final(&run, "qpos.4");
    assert_near(trial_differentiate(&run), 0.04 - 0.0107, 1e-6);
    for (int i = 0; i < 6; i += 2) assert_near(run.gradient.start[i], i == 0, 1e-4);
    trial_close(&run);
}

/* Without restitution between them, the neighbour shares the impact if it touches, and less with each
 * micrometre. */
Test(step_bounce_gradients, a_support_that_just_touches_is_a_kink) {
    for (int apart = 0; apart < 2; apart++) {
        test_scene scene =
            bounce_scene(0.002, 0, 1, PUCK("a", "-0.2007 0") PUCK("b", "0 0") PUCK("c", "0.2 0"));
        scene.qpos[4] = apart ? 5e-5 : 0;
        scene.qvel[0] = 1;
        scene_run(&scene, 1);
        cr_assert_eq(scene.report.regime_margin < TN_KINK_MARGIN, !apart, "%g", scene.report.regime_margin);
        scene_close(&scene);
    }
}

/* Raising either raises the contact's. The ball leaves at e times 2 m/s. */
Test(step_bounce_gradients, each_of_two_equal_restitutions_has_the_derivative_from_above) {
    trial run = trial_of(bounce_scene(0.002, 0, 0.5, FREE("pos='0 0 0.107'", "name='a' size='0.1'")), 5);
    assert_ok(tn_model_set(run.model, "geom.floor.restitution", 0.5, &err));
    run.start[QVEL + Z] = -2;
    trial_weigh_final(&run, "qvel.2");
    trial_differentiate(&run);
    assert_near(trial_derivative(&run, "geom.a.restitution"), 2, 1e-4);
    assert_near(trial_derivative(&run, "geom.floor.restitution"), 2, 1e-4);
    trial_close(&run);
}
