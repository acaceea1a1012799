#include <string.h>

#include "grad/trial.h"
#include "model/model.h"
#include "support/scene.h"
#include "support/scratch.h"
#include "support/sensor_rig.h"

/* A 3 kg point on a 0.5 m arm, held level by its motor. Each site's z is the world's. */
Test(step_sensor, a_level_arm_reads_its_weight_or_its_fall) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        test_scene scene = scene_open(
            law,
            "<mujoco><worldbody><body><joint name='j' axis='0 -1 0'/><site name='root'/><site name='tip' "
            "pos='0.5 0 0'/>"
            "<inertial pos='0.5 0 0' mass='3' diaginertia='1e-14 1e-14 1e-14'/></body></worldbody>"
            "<actuator><motor name='m' joint='j'/></actuator><sensor><accelerometer name='a' site='tip'/>"
            "<force name='f' site='root'/><torque name='t' site='root'/><velocimeter name='v' site='tip'/>"
            "<gyro name='g' site='tip' cutoff='1.5'/></sensor></mujoco>");
        scene.qvel[0] = 2;
        assert_near(scene_signal(&scene, "site.tip.x"), 0.5, 0);
        assert_near(scene_signal(&scene, "sensor.v.2"), 1, 1e-15);
        assert_near(scene_signal(&scene, "sensor.g.1"), -1.5, 0);
        assert_near(scene_signal(&scene, "sensor.a.0"), -2, 1e-11);
        assert_near(scene_signal(&scene, "sensor.a.2"), 0, 1e-11);
        scene.ctrl[0] = 1.5 * GRAVITY;
        assert_near(scene_signal(&scene, "sensor.a.2"), GRAVITY, 1e-11);
        assert_near(scene_signal(&scene, "sensor.f.0"), -6, 1e-11);
        assert_near(scene_signal(&scene, "sensor.f.2"), 3 * GRAVITY, 1e-11);
        assert_near(scene_signal(&scene, "sensor.t.1"), -1.5 * GRAVITY, 1e-11);
        scene_set(&scene, "body.1.mass", 6);
        assert_near(scene_signal(&scene, "sensor.a.2"), GRAVITY / 2, 1e-11);
        scene_close(&scene);
    }
}

static const char LOADED_FOOT[] =
    "<mujoco><worldbody>" FLOOR
    "<body pos='0 0 0.1'><freejoint/><geom type='box' size='0.1 0.1 0.1' mass='2'/>"
    "<site name='all' type='box' size='0.11 0.11 0.11'/><site name='corner' pos='0.1 0.1 -0.1' size='0.01'/>"
    "<body pos='0 0 0.2'><geom size='0.05' mass='1'/><site name='neck'/></body></body></worldbody>"
    "<sensor><touch name='all' site='all'/><touch name='corner' site='corner'/><force name='neck' "
    "site='neck'/>"
    "<force name='root' site='all'/></sensor></mujoco>";

Test(step_sensor, a_resting_foot_feels_the_weight_on_it) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        test_scene scene = scene_open(law, "%s", LOADED_FOOT);
        scene_run(&scene, 500);
        assert_near(scene_signal(&scene, "sensor.all.0"), 3 * GRAVITY, 1e-5);
        assert_near(scene_signal(&scene, "sensor.corner.0"), 3 * GRAVITY / 4, 1e-5);
        assert_near(scene_signal(&scene, "sensor.neck.2"), GRAVITY, 1e-5);
        assert_near(scene_signal(&scene, "sensor.root.2"), 0, 1e-5);
        scene_close(&scene);
    }
}

Test(step_sensor, reading_changes_no_bit_of_the_rollout) {
    test_scene read = scene_open(TN_LAW_COULOMB, "%s", LOADED_FOOT),
               unread = scene_open(TN_LAW_COULOMB, "%s", LOADED_FOOT);
    read.qvel[0] = unread.qvel[0] = 1;
    for (int step = 0; step < 50; step++) {
        cr_assert(scene_signal(&read, "sensor.all.0") >= 0);
        cr_assert_eq(scene_run(&read, 1).sweeps, scene_run(&unread, 1).sweeps);
    }
    for (int i = 0; i < read.nq + read.nv; i++) assert_near(read.qpos[i], unread.qpos[i], 0);
    scene_close(&read);
    scene_close(&unread);
}

Test(step_sensor, an_unconverged_solve_gives_no_reading) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, "%s", LOADED_FOOT);
    scene_run(&scene, 5);
    scene.options.max_iterations = 0;
    scene_restart(&scene);
    for (int attempt = 0; attempt < 2; attempt++) {
        double value = -1;
        tn_error err;
        cr_assert_eq(tn_sim_signal(scene.sim, scene.qpos, NULL, "sensor.all.0", &value, &err),
                     TN_NOT_CONVERGED);
        assert_contains(err.message, "residual");
        assert_near(value, -1, 0);
    }
    scene_close(&scene);
}

/* A free body has no parent to push it, whatever holds it. */
Test(step_sensor, a_welded_free_body_reads_no_torque) {
    test_scene scene = scene_open(TN_LAW_MUJOCO, "%s", sensor_rig("elliptic", "Euler"));
    scene_run(&scene, 20);
    const double torque[] = {scene_signal(&scene, "sensor.welded.0"), scene_signal(&scene, "sensor.welded.1"),
                             scene_signal(&scene, "sensor.welded.2")};
    assert_near(tn_norm(tn_vec3_load(torque)), 0, 1e-9);
    scene_close(&scene);
}

/* A 2 kg ball hangs at rest from a damped spring, on a slide that holds nothing of it. */
Test(step_sensor, a_tendon_takes_its_load_off_a_joint_and_a_fixed_body_reads_gravity) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        test_scene scene = scene_open(
            law,
            "<mujoco><worldbody><body pos='0 0 1'><geom size='0.1' mass='1'/><site name='hook'/></body><body>"
            "<joint type='slide'/><geom size='0.1' mass='2'/><site name='ball'/></body></worldbody><tendon>"
            "<spatial stiffness='20000' damping='300'><site site='hook'/><site "
            "site='ball'/></spatial></tendon>"
            "<sensor><force name='hook' site='hook'/><force name='ball' site='ball'/><accelerometer name='a' "
            "site='hook'/><e_potential name='e'/></sensor></mujoco>");
        scene_run(&scene, 3);
        assert_near(scene_signal(&scene, "sensor.ball.2"), 0, 1e-8);
        scene_run(&scene, 1000);
        assert_near(scene_signal(&scene, "sensor.hook.2"), 3 * GRAVITY, 1e-6);
        assert_near(scene_signal(&scene, "sensor.a.2"), GRAVITY, 0);
        assert_near(scene_signal(&scene, "sensor.e.0"), GRAVITY - 2 * GRAVITY * GRAVITY / 20000, 1e-9);
        scene_close(&scene);
    }
}

static void assert_every_kind_reads_something(const trial *run) {
    bool reads[TN_SENSOR_TYPE_COUNT] = {0};
    for (int i = 0; i < run->model->signal_count; i++)
        if (run->model->signals[i].type == TN_SIGNAL_SENSOR)
            reads[run->model->sensors[run->model->signals[i].index].type] |= run->values[i] != 0;
    for (int type = TN_SENSOR_TOUCH; type < TN_SENSOR_TYPE_COUNT; type++)
        cr_assert(reads[type], "type %d", type);
}

static void check_adjoints(tn_law law, const char *cone, const char *integrator) {
    const tn_options options = tight_options();
    trial run = trial_open(trial_model(sensor_rig(cone, integrator), law), 1, &options);
    gsl_rng *rng = seeded_rng(1);
    const int nv = tn_model_count(run.model, TN_QVEL), na = tn_model_count(run.model, TN_ACT);
    double tangent[64] = {0};
    for (int i = 0; i < 2 * nv + na; i++) tangent[i] = gsl_ran_flat(rng, -1, 1) * (i < nv ? 2e-4 : 0.1);
    tangent[7] += 0.07; /* The shoulder, past its stop. */
    tn_state_move(run.model, run.start, tangent);
    for (int i = 0; i < tn_model_count(run.model, TN_CTRL); i++)
        run.controls[i] = gsl_ran_flat(rng, -0.1, 0.1);
    trial_weigh_randomly(&run, rng);
    /* Unscaled, the rounding of the largest forces would drown the differences of everything else. */
    cr_assert(isfinite(trial_loss(&run)));
    for (int i = 0; i < 2 * run.rollout.signal_count; i++) run.weights[i] /= fmax(1, fabs(run.values[i]));
    trial_differentiate(&run);
    assert_every_kind_reads_something(&run);
    assert_matches_differences(&run);
    gsl_rng_free(rng);
    trial_close(&run);
}

Test(step_sensor, adjoints_match_differences_on_pyramids) {
    check_adjoints(TN_LAW_MUJOCO, "pyramidal", "Euler");
}

Test(step_sensor, adjoints_match_differences_on_cones) {
    check_adjoints(TN_LAW_MUJOCO, "elliptic", "RK4");
}

Test(step_sensor, adjoints_match_differences_under_coulomb) {
    check_adjoints(TN_LAW_COULOMB, "elliptic", "implicitfast");
}
