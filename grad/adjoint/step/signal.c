#include "adjoint/step/signal.h"

#include "adjoint/math/scalar.h"
#include "adjoint/step/sensor_frames.h"
#include "adjoint/step/stage.h"
#include "base/error.h"

static void value_vjp(const tn_sensing_bar *bar, tn_bar *ctrl_bar, tn_bar value_bar,
                      const tn_signal *signal) {
    const tn_model *model = bar->at->model;
    if (signal->type == TN_SIGNAL_SENSOR) {
        const tn_sensor *sensor = &model->sensors[signal->index];
        if (sensor->cutoff > 0)
            value_bar *=
                tn_clamp_slope(tn_sense(bar->at, sensor, signal->component), -sensor->cutoff, sensor->cutoff);
        tn_sense_vjp(bar, value_bar, sensor, signal->component);
    } else if (signal->type == TN_SIGNAL_CTRL) {
        ctrl_bar[signal->index] += value_bar;
    } else if (signal->type != TN_SIGNAL_STATE) {
        const tn_object frame = {signal->type == TN_SIGNAL_BODY_POSITION ? TN_OBJECT_BODY : TN_OBJECT_SITE,
                                 signal->index};
        tn_bar_gain(&tn_sensed_pose_bar(bar, frame)->pos,
                    tn_bar_along(value_bar, tn_mat3_identity().axis[signal->component]));
    } else if (signal->index < model->nq) {
        tn_qpos_entry_vjp(bar, value_bar, signal->index);
    } else {
        bar->state[signal->index - model->nq + model->nv] += value_bar;
    }
}

/* Start from zero. Without forces, only the kinematics in `room` are used. False if memory runs out. */
static bool open_bar(tn_sensing_bar *bar, tn_forces_bar *room, const tn_model_bar *model_bar,
                     tn_bar *ctrl_bar, tn_arena *arena) {
    const tn_sensing *at = bar->at;
    if (!at->kinematics) return true;
    bar->kinematics = &room->kinematics;
    if (!at->forces) return tn_kinematics_bar_open(&room->kinematics, at->kinematics, model_bar, arena);
    bar->forces = room;
    bar->bodies = tn_arena_zeros(arena, tn_body_motion_bar, at->model->body_count);
    if (at->solved) {
        bar->loads.impulses = tn_arena_zeros(arena, tn_bar, at->solved->problem.row_count);
        bar->loads.wrenches = tn_arena_zeros(arena, tn_spatial_bar, at->solved->problem.group_count);
    }
    return tn_forces_bar_open(room, at->forces, model_bar, bar->state, ctrl_bar, arena);
}

/* qacc = (w - v) / h, and then the stage that gave w and the impulses. */
static tn_status solved_vjp(const tn_sensing_bar *bar, tn_error *err) {
    const tn_model *model = bar->at->model;
    const tn_forces_bar *forces = bar->forces;
    tn_bar *velocity_bar = tn_arena_zeros(forces->arena, tn_bar, model->nv);
    if (forces->arena->failed) return tn_out_of_memory(err);
    tn_body_motions_vjp(bar->kinematics, forces->qvel, velocity_bar, bar->bodies, NULL, &bar->at->motion);
    for (int i = 0; i < model->nv; i++) {
        velocity_bar[i] /= model->timestep;
        forces->qvel[i] -= velocity_bar[i];
        *tn_field_bar(forces->model_bar, &model->timestep) -= bar->at->motion.qacc[i] * velocity_bar[i];
    }
    tn_stage_adjoint adjoint;
    TN_TRY(tn_stage_adjoint_prepare(&adjoint, bar->at->solved, forces->arena, err));
    adjoint.solve.load_bar = &bar->loads;
    return tn_stage_vjp(forces, velocity_bar, &adjoint) ? TN_OK : tn_out_of_memory(err);
}

static tn_status close_bar(const tn_sensing_bar *bar, tn_error *err) {
    if (bar->forces) {
        if (bar->at->solved) return solved_vjp(bar, err);
        tn_body_motions_vjp(bar->kinematics, bar->forces->qvel, NULL, bar->bodies, NULL, &bar->at->motion);
        return tn_forces_vjp(bar->forces) ? TN_OK : tn_out_of_memory(err);
    }
    if (bar->at->kinematics) tn_kinematics_vjp(bar->kinematics, bar->state);
    return TN_OK;
}

tn_status tn_signals_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                         const tn_bar *values_bar, tn_sim *sim, const tn_signal_set *signals,
                         const double *state, const double *ctrl, tn_error *err) {
    const tn_arena_mark mark = sim->arena.top;
    tn_sensing at;
    TN_TRY(tn_sensing_open(&at, sim, signals, state, ctrl, err));
    tn_forces_bar room;
    tn_sensing_bar bar = {.at = &at};
    bar.state = state_bar;
    if (!open_bar(&bar, &room, model_bar, ctrl_bar, &sim->arena)) return tn_out_of_memory(err);
    for (int i = 0; i < signals->count; i++)
        value_vjp(&bar, ctrl_bar, values_bar[i], &at.model->signals[signals->indices[i]]);
    TN_TRY(close_bar(&bar, err));
    tn_arena_release(&sim->arena, mark);
    return TN_OK;
}
