#include <stdio.h>

#include "builder/run.h"
#include "model/model.h"
#include "support/scene.h"

static const double BLOCK[] = {0.3, 0.2, 0.1}, ORIGIN[3], X_AXIS[] = {1, 0, 0}, Z_AXIS[] = {0, 0, 1};

static tn_frame frame_of(tn_vec3 pos, tn_quat quat) {
    tn_frame frame;
    tn_vec3_store(frame.pos, pos);
    tn_quat_store(frame.quat, quat);
    return frame;
}

/* A frame that is a different one for each seed. */
static tn_frame some_frame(int seed) {
    const tn_vec3 spread = {sin(1.7 * seed), sin(2.9 * seed + 1), sin(4.3 * seed + 2)};
    return frame_of(tn_scale(0.3, (tn_vec3){spread.y, spread.z, spread.x}), tn_quat_exp(tn_scale(2, spread)));
}

static tn_pose pose_of(const tn_frame *frame) {
    return (tn_pose){tn_vec3_load(frame->pos), tn_quat_matrix(tn_quat_load(frame->quat))};
}

static tn_frame seen_from(const tn_frame *viewer, const tn_frame *frame) {
    const tn_pose pose = pose_of(viewer);
    return frame_of(
        tn_to_local(&pose, tn_vec3_load(frame->pos)),
        tn_quat_product(tn_quat_conjugate(tn_quat_load(viewer->quat)), tn_quat_load(frame->quat)));
}

static void add_block(tn_builder *builder, const char *name, const tn_frame *in_world) {
    tn_builder_body(builder, name, in_world);
    tn_builder_geom(builder, name, name, NULL, "box", BLOCK, 2);
}

static tn_model *weightless(tn_builder *builder) {
    tn_model *model = finished(builder);
    assert_ok(tn_model_set(model, "option.gravity.2", 0, &err));
    return model;
}

static void assert_at(const tn_model *model, const run_end *end, const char *body, tn_vec3 pos,
                      double tolerance) {
    for (int k = 0; k < 3; k++) {
        char signal[32];
        (void)snprintf(signal, sizeof signal, "body.%s.%c", body, "xyz"[k]);
        assert_near(signal_at(model, end, signal), tn_component(pos, k), tolerance);
    }
}

/* Two turned blocks that overlap, hinged on a pin that lies anywhere. */
static tn_model *hinged_blocks(int seed, bool by_frames) {
    const tn_frame first = some_frame(3 * seed), second = some_frame(3 * seed + 1),
                   pin = some_frame(3 * seed + 2);
    const tn_frame in_first = seen_from(&first, &pin), in_second = seen_from(&second, &pin);
    double axes[2][3];
    tn_vec3_store(axes[0], tn_scale(3, pose_of(&in_first).rot.axis[2]));
    tn_vec3_store(axes[1], pose_of(&in_second).rot.axis[2]);
    tn_builder *builder = new_builder();
    add_block(builder, "a", &first);
    add_block(builder, "b", by_frames ? NULL : &second);
    if (by_frames)
        tn_builder_joint(builder, "j", "a", &in_first, "b", &in_second,
                         (tn_axis[6]){[TN_TURN_Z] = {.mode = TN_AXIS_FREE}});
    else
        tn_builder_hinge(builder, "j", "a", in_first.pos, axes[0], "b", in_second.pos, axes[1], NULL);
    return weightless(builder);
}

Test(builder_joints, pivots_and_frames_give_one_model_that_stays_at_rest) {
    for (int seed = 0; seed < 12; seed++) {
        tn_model *by_pivots = hinged_blocks(seed, false), *by_frames = hinged_blocks(seed, true);
        cr_assert_eq(by_pivots->parameter_count, by_frames->parameter_count);
        for (int p = 0; p < by_pivots->parameter_count; p++) {
            const char *name = tn_model_name(by_pivots, TN_PARAMETER, p);
            assert_near(parameter_of(by_frames, name), parameter_of(by_pivots, name), 1e-14);
        }
        const run_end end = run_for(by_pivots, 0.2, NULL);
        assert_at(by_pivots, &end, "b", tn_vec3_load(some_frame(3 * seed + 1).pos), 1e-14);
        for (int i = 0; i < by_pivots->nv; i++) assert_near(end.state[by_pivots->nq + i], 0, 0);
        tn_model_free(by_pivots);
        tn_model_free(by_frames);
    }
}

/* The least turn that takes x to z leaves y alone, so the child's origin ends up on -y from the pivot. */
Test(builder_joints, a_child_that_is_out_of_line_turns_as_little_as_it_can) {
    tn_builder *builder = new_builder();
    add_block(builder, "b", &(tn_frame){.pos = {5, 5, 5}});
    tn_builder_hinge(builder, "j", "world", Z_AXIS, Z_AXIS, "b", (double[]){0.25, 0.5, 0}, X_AXIS, NULL);
    tn_model *model = finished(builder);
    const run_end start = run_for(model, 0, NULL);
    assert_at(model, &start, "b", (tn_vec3){0, -0.5, 0.75}, 1e-15);
    tn_model_free(model);
}

static tn_model *driven_hinge(tn_axis turn) {
    tn_builder *builder = new_builder();
    add_block(builder, "b", NULL);
    tn_builder_hinge(builder, "j", "world", ORIGIN, Z_AXIS, "b", ORIGIN, Z_AXIS, &turn);
    return finished(builder);
}

Test(builder_joints, servos_follow_the_slowest_targets) {
    for (int slowness = 4; slowness <= 10; slowness += 3) {
        const double rate = pow(10, -slowness);
        tn_model *model = driven_hinge((tn_axis){.mode = TN_AXIS_VELOCITY_SERVO, .damping = 1e3});
        run_end end = run_for(model, 1, &rate);
        assert_near(end.state[1] / rate, 1, 1e-12);
        assert_near(end.state[0] / rate, 1, 1e-3);
        tn_model_free(model);

        /* On a ramp, a position servo trails by damping / stiffness seconds. */
        model = driven_hinge((tn_axis){.mode = TN_AXIS_POSITION_SERVO, .stiffness = 500, .damping = 10});
        tn_sim *sim = NULL;
        assert_ok(tn_sim_create(model, NULL, &sim, &err));
        end = run_for(model, 0, NULL);
        for (int step = 0; step < 1000; step++)
            assert_ok(tn_step(sim, end.state, (double[]){rate * step * model->timestep}, NULL, &err));
        assert_near(end.state[1] / rate, 1, 1e-9);
        assert_near(end.state[0] / rate, 2 - 10.0 / 500, 1e-9);
        tn_sim_free(sim);
        tn_model_free(model);
    }
}

Test(builder_joints, a_dc_motor_reaches_its_speed_without_load) {
    tn_builder *builder = new_builder();
    add_block(builder, "b", NULL);
    tn_builder_hinge(builder, "j", "world", ORIGIN, Z_AXIS, "b", ORIGIN, Z_AXIS, NULL);
    tn_builder_actuator(builder, "m", "dcmotor",
                        (const char *[]){"joint", "j", "resistance", "0.5", "motorconst", "4", NULL});
    tn_model *model = finished(builder);
    assert_near(run_for(model, 2, (double[]){12}).state[1], 12.0 / 4, 1e-9);
    tn_model_free(model);
}

Test(builder_joints, a_motor_is_bounded_by_its_max_force) {
    tn_model *model = driven_hinge((tn_axis){.mode = TN_AXIS_MOTOR, .max_force = 0.5});
    const double inertia = 2 * (BLOCK[0] * BLOCK[0] + BLOCK[1] * BLOCK[1]) / 3;
    assert_near(run_for(model, 1, (double[]){0.25}).state[1], 0.25 / inertia, 1e-12);
    assert_near(run_for(model, 1, (double[]){-9}).state[1], -0.5 / inertia, 1e-12);
    tn_model_free(model);
}

/* A block on a tilted joint, whose frame lies off the block's centre so that gravity loads every axis. */
static tn_model *tilted_joint(const tn_axis axes[6]) {
    const tn_frame in_world = some_frame(1), in_block = some_frame(2);
    tn_builder *builder = new_builder();
    add_block(builder, "b", NULL);
    tn_builder_joint(builder, "j", "world", &in_world, "b", &in_block, axes);
    return finished(builder);
}

/* Where the block is once the joint has slid, and then turned about x, y and z. */
static tn_vec3 block_position(const double q[6]) {
    const tn_frame in_world = some_frame(1), in_block = some_frame(2), none = {.quat = {1}};
    tn_vec3 point = tn_vec3_load(seen_from(&in_block, &none).pos);
    for (int k = 2; k >= 0; k--) {
        const tn_mat3 turn = tn_quat_matrix(tn_quat_about(tn_mat3_identity().axis[k], q[3 + k]));
        point = tn_apply(&turn, point);
    }
    const tn_pose base = pose_of(&in_world);
    return tn_to_world(&base, tn_add(tn_vec3_load(q), point));
}

static const tn_axis SERVO = {.mode = TN_AXIS_POSITION_SERVO, .stiffness = 1e4, .damping = 300};

Test(builder_joints, each_axis_alone_is_free_limited_or_driven_while_the_rest_are_locked) {
    const tn_axis modes[] = {
        {.mode = TN_AXIS_FREE}, {.mode = TN_AXIS_LIMITED, .lower = -0.02, .upper = 0.02}, SERVO};
    for (int trial = 0; trial < 18; trial++) {
        const int k = trial / 3;
        tn_axis axes[6] = {0};
        axes[k] = modes[trial % 3];
        tn_model *model = tilted_joint(axes);
        cr_assert_eq(model->nv, 1);
        const run_end end = run_for(model, 0.4, (double[]){0.3});
        double q[6] = {0};
        q[k] = signal_at(model, &end, "joint.j.pos");
        assert_at(model, &end, "b", block_position(q), 1e-14);
        /* Stops and servos give way to the load by under 2 mm or 2 mrad. */
        if (axes[k].mode == TN_AXIS_FREE) cr_assert_gt(fabs(q[k]), 0.04);
        if (axes[k].mode == TN_AXIS_LIMITED) assert_near(fabs(q[k]), 0.02, 2e-3);
        if (axes[k].mode == TN_AXIS_POSITION_SERVO) assert_near(q[k], 0.3, 2e-3);
        tn_model_free(model);
    }
}

Test(builder_joints, axes_of_every_mode_work_together) {
    const tn_axis limited = {.mode = TN_AXIS_LIMITED, .lower = -0.1, .upper = 0.1};
    const tn_axis spinning = {.mode = TN_AXIS_VELOCITY_SERVO, .damping = 1e4};
    tn_model *model =
        tilted_joint((tn_axis[6]){SERVO, limited, {0}, SERVO, {.mode = TN_AXIS_FREE}, spinning});
    const run_end end = run_for(model, 1, (double[]){0.2, -0.4, 0.5});
    const double *s = end.state;
    assert_at(model, &end, "b", block_position((double[]){s[0], s[1], 0, s[2], s[3], s[4]}), 1e-14);
    assert_near(signal_at(model, &end, "joint.j.x.pos"), 0.2, 1e-2);
    assert_near(fabs(signal_at(model, &end, "joint.j.y.pos")), 0.1, 1e-2);
    assert_near(signal_at(model, &end, "joint.j.rx.pos"), -0.4, 1e-2);
    assert_near(signal_at(model, &end, "joint.j.rz.vel"), 0.5, 1e-2);
    tn_model_free(model);
}

Test(builder_joints, six_free_axes_fall_freely_on_a_ball) {
    const tn_axis loose = {.mode = TN_AXIS_FREE};
    tn_model *model = tilted_joint((tn_axis[6]){loose, loose, loose, loose, loose, loose});
    cr_assert_str_eq(tn_model_name(model, TN_JOINT, 3), "j.ball");
    const run_end end = run_for(model, 0.5, NULL);
    const tn_vec3 drop = {0, 0, GRAVITY * 0.5 * (0.5 + model->timestep) / 2};
    assert_at(model, &end, "b", tn_sub(block_position((double[6]){0}), drop), 1e-12);
    tn_model_free(model);
}

/* The same joint without limits says where a position puts the child. */
Test(builder_joints, limited_axes_start_within_their_limits_and_keep_their_zero) {
    const double starts[6] = {0.1, 0, -0.3, 0.8, -0.4, 0.5};
    const tn_frame in_world = some_frame(1), in_block = some_frame(2);
    tn_model *models[2];
    for (int limited = 0; limited < 2; limited++) {
        tn_axis axes[6];
        for (int k = 0; k < 6; k++)
            axes[k] = (tn_axis){.mode = TN_AXIS_MOTOR,
                                .lower = limited * (starts[k] > 0 ? starts[k] : -2),
                                .upper = limited * (starts[k] < 0 ? starts[k] : 2)};
        tn_builder *builder = new_builder();
        add_block(builder, "b", NULL);
        tn_builder_joint(builder, "j", "world", &in_world, "b", &in_block, axes);
        models[limited] = weightless(builder);
    }
    const run_end end = run_for(models[1], 0.1, NULL), moved = {{0.3, 0.2, -0.7, 1.1, -0.9, 1.4}};
    for (int k = 0; k < 6; k++) assert_near(end.state[k], starts[k], 1e-12);
    const tn_vec3 pos = {signal_at(models[0], &moved, "body.b.x"), signal_at(models[0], &moved, "body.b.y"),
                         signal_at(models[0], &moved, "body.b.z")};
    assert_at(models[1], &moved, "b", pos, 1e-14);
    tn_model_free(models[0]);
    tn_model_free(models[1]);
}
