/* Distances, rays and contacts. */
#include <stdio.h>

#include "grad/trial.h"
#include "support/bounce_rig.h"
#include "support/scratch.h"
#include "support/sight_rig.h"

TestSuite(step_sensor_geometry, IN_SCRATCH_FOLDER);

Test(step_sensor_geometry, a_ball_over_a_table_has_its_height) {
    test_scene scene = scene_open(
        TN_LAW_MUJOCO,
        "<mujoco><worldbody><geom name='table' type='box' size='1 1 0.1'/><body name='ball' pos='0.3 0 0.5'>"
        "<freejoint/><geom size='0.15'/><site name='down' zaxis='0.6 0 -0.8'/></body></worldbody><sensor>"
        "<distance name='d' body1='ball' geom2='table' cutoff='1'/><distance name='short' body1='ball' "
        "geom2='table' cutoff='0.1'/><fromto name='f' body1='ball' geom2='table' cutoff='1'/>"
        "<normal name='n' body1='ball' geom2='table' cutoff='1'/><rangefinder name='r' "
        "site='down'/></sensor></mujoco>");
    assert_near(scene_signal(&scene, "sensor.d.0"), 0.25, 1e-15);
    assert_near(scene_signal(&scene, "sensor.short.0"), 0.1, 0);
    assert_near(scene_signal(&scene, "sensor.f.2"), 0.35, 1e-15);
    assert_near(scene_signal(&scene, "sensor.f.5"), 0.1, 1e-15);
    assert_near(scene_signal(&scene, "sensor.n.2"), -1, 1e-15);
    assert_near(scene_signal(&scene, "sensor.r.0"), 0.5, 1e-15);
    scene.qpos[2] = 0.2;
    assert_near(scene_signal(&scene, "sensor.d.0"), -0.05, 1e-15);
    assert_near(scene_signal(&scene, "sensor.n.2"), 1, 1e-15);
    scene.qpos[2] = 2;
    assert_near(scene_signal(&scene, "sensor.r.0"), -1, 0);
    scene_close(&scene);
}

Test(step_sensor_geometry, adjoints_match_differences_for_every_shape) {
    gsl_rng *rng = seeded_rng(1);
    for (int number = 0; number < SIGHT_RIGS; number++) {
        if ((number / SIGHT_SHAPES + 1) % SIGHT_SHAPES != number % SIGHT_SHAPES) continue;
        trial run = trial_open(trial_model(sight_rig(number, rng), TN_LAW_MUJOCO), 0, NULL);
        trial_weigh_randomly(&run, rng);
        trial_differentiate(&run);
        const disagreement worst = trial_compare(&run);
        cr_expect(worst.error <= GRADIENT_TOLERANCE, "rig %d: %s", number, worst.where);
        trial_close(&run);
    }
    gsl_rng_free(rng);
}

Test(step_sensor_geometry, a_resting_box_has_four_contacts_that_carry_its_weight) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        test_scene scene = scene_open(
            law,
            "<mujoco><worldbody>" FLOOR "<body name='box' pos='0.3 0 0.1'><freejoint/><geom type='box' "
            "size='0.1 0.1 0.1' mass='2'/></body></worldbody><sensor><contact name='each' body1='box' "
            "num='5' "
            "data='found force normal'/><contact name='net' body2='box' reduce='netforce' data='force pos'/>"
            "</sensor></mujoco>");
        scene_run(&scene, 500);
        assert_near(scene_signal(&scene, "sensor.each.21"), 4, 0);
        assert_near(scene_signal(&scene, "sensor.each.22"), GRAVITY / 2, 1e-5);
        assert_near(scene_signal(&scene, "sensor.each.27"), -1, 0);
        assert_near(scene_signal(&scene, "sensor.each.28"), 0, 0);
        assert_near(scene_signal(&scene, "sensor.net.2"), 2 * GRAVITY, 1e-5);
        assert_near(scene_signal(&scene, "sensor.net.3"), 0.3, 1e-6);
        scene_close(&scene);
    }
}

Test(step_sensor_geometry, a_contact_holds_the_whole_impulse_of_a_bounce) {
    test_scene scene =
        bounce_scene_with(0.002, 0, 0.5, BOUNCE_BALL, "<sensor><contact name='c' data='force'/></sensor>");
    scene.qpos[2] = 0.107;
    scene.qvel[2] = -2;
    double impulse = 0;
    for (int step = 0; step < 5; step++) {
        impulse += 0.002 * scene_signal(&scene, "sensor.c.0");
        scene_run(&scene, 1);
    }
    assert_near(impulse, scene.qvel[2] + 2, 1e-9);
    cr_assert_gt(impulse, 2.99);
    scene_close(&scene);
}

#define SENSING(sensor)                                                                                      \
    "<mujoco><asset><mesh name='lost' file='lost.stl'/></asset><worldbody><geom name='g' size='1'/><site "   \
    "name='s'/>"                                                                                             \
    "<geom type='mesh' mesh='lost' contype='0' conaffinity='0'/><camera name='c' mode='track'/>"             \
    "<camera name='wide' resolution='9000 9000'/></worldbody>\n<sensor>" sensor "</sensor></mujoco>"

Test(step_sensor_geometry, a_broken_sensor_is_refused_with_its_line) {
    const char *cases[][2] = {
        {SENSING("<distance geom1='g'/>"), ":2: <distance> takes exactly one of geom2, body2 and site2"},
        {SENSING("<distance geom1='g' geom2='g'/>"), "from 'g' to itself"},
        {SENSING("<contact geom1='g' site='s'/>"), "at most one of"},
        {SENSING("<contact data='force found'/>"), "'found' out of order"},
        {SENSING("<contact data='forse'/>"), "'forse' in it"},
        {SENSING("<contact num='0'/>"), "num is 0"},
        {SENSING("<contact num='2000000000' data='force'/>"), "numbers in all sensors"},
        {SENSING("<contact data='linvel' reduce='netforce'/>"), "has no linvel"},
        {SENSING("<camprojection site='s' camera='d'/>"), "no camera 'd'"},
        {SENSING("<gyro site='s' nsample='2' interval='0.1 -0.1'/>"), "interval is"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        tn_model *model;
        assert_refused(tn_model_parse(cases[i][0], &model, &err), cases[i][1]);
    }
}

Test(step_sensor_geometry, a_sensor_that_cannot_be_read_is_refused_only_when_asked_for) {
    const char *cases[][2] = {
        {SENSING("<rangefinder name='x' site='s'/>"), "lost.stl"},
        {SENSING("<gyro name='x' site='s' delay='0.1'/>"), ":2: <gyro> has a delay, but no nsample"},
        {SENSING("<framepos name='x' objtype='camera' objname='c'/>"), "mode"},
        {SENSING("<insidesite name='x' site='s' objtype='geom' objname='g' enclosed='true'/>"), "enclosed"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        tn_model *model = trial_model(cases[i][0], TN_LAW_MUJOCO);
        int index;
        assert_contains(tn_model_name(model, TN_NOTICE, 0), cases[i][1]);
        assert_refused(tn_model_find(model, TN_SIGNAL, "sensor.x.0", &index, &err), "'x' is not supported");
        tn_model_free(model);
    }
}
