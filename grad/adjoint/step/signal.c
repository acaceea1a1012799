#include "adjoint/step/signal.h"

#include "adjoint/model/inputs.h"
#include "adjoint/step/bounce.h"
#include "adjoint/step/sensed_contacts.h"
#include "adjoint/step/sensor_frames.h"
#include "adjoint/step/sensor_history.h"
#include "adjoint/step/swing.h"
#include "base/error.h"
#include "dynamics/actuation.h"

static void value_vjp(const tn_sensing_bar *bar, tn_bar *ctrl_bar, tn_bar value_bar,
                      const tn_signal *signal) {
    const tn_model *model = bar->at->model;
    if (signal->type == TN_SIGNAL_SENSOR) {
        const tn_sensor *sensor = &model->sensors[signal->index];
        if (sensor->history.samples > 0 && sensor->delay == 0)
            tn_flag_tie(bar->model_bar, &sensor->delay, value_bar);
        (tn_signal_is_recalled(bar->at, signal) ? tn_sense_recalled_vjp
                                                : tn_sense_vjp)(bar, value_bar, sensor, signal->component);
    } else if (signal->type == TN_SIGNAL_CTRL) {
        ctrl_bar[signal->index] += value_bar;
    } else if (signal->type == TN_SIGNAL_INPUT) {
        tn_input_value_vjp(bar->model_bar, ctrl_bar, value_bar, &model->inputs[signal->index]);
    } else if (signal->type != TN_SIGNAL_STATE) {
        const tn_object frame = {signal->type == TN_SIGNAL_BODY_POSITION ? TN_OBJECT_BODY : TN_OBJECT_SITE,
                                 signal->index};
        tn_bar_accumulate(&tn_sensed_pose_bar(bar, frame)->pos,
                          tn_bar_along(value_bar, tn_mat3_identity().axis[signal->component]));
    } else if (signal->index < model->nq) {
        tn_qpos_entry_vjp(bar, value_bar, signal->index);
    } else {
        bar->state[signal->index - model->nq + model->nv] += value_bar;
    }
}

/* Give `bar` the forces, and start its own parts from zero. False if memory runs out. */
static bool attach_forces(tn_sensing_bar *bar, const tn_forces_bar *forces) {
    const tn_sensing *at = bar->at;
    bar->kinematics = &forces->kinematics;
    bar->forces = forces;
    bar->bodies = tn_arena_zeros(forces->arena, tn_body_motion_bar, at->model->body_count);
    if (at->solved) {
        bar->qacc = tn_arena_zeros(forces->arena, tn_bar, at->model->nv);
        bar->loads.impulses = tn_arena_zeros(forces->arena, tn_bar, at->solved->problem.row_count);
        bar->loads.tendons = tn_arena_zeros(forces->arena, tn_bar, at->model->tendon_count);
        bar->loads.wrenches = tn_arena_zeros(forces->arena, tn_spatial_bar, at->solved->problem.group_count);
    }
    return !forces->arena->failed;
}

/* Start from zero. Without forces, only the kinematics in `room` are used. False if memory runs out. */
static bool open_bar(tn_sensing_bar *bar, tn_forces_bar *room, const tn_model_bar *model_bar,
                     tn_bar *ctrl_bar, tn_arena *arena) {
    const tn_sensing *at = bar->at;
    if (!at->kinematics) return true;
    bar->kinematics = &room->kinematics;
    bar->cameras = tn_arena_zeros(arena, tn_pose_bar, at->model->camera_count);
    if (at->contacts) bar->contacts = tn_arena_zeros(arena, tn_sensed_contact_bar, at->contacts->count);
    if (at->forces)
        return tn_forces_bar_open(room, at->forces, model_bar, bar->state, ctrl_bar, arena) &&
               attach_forces(bar, room);
    const bool opened = tn_kinematics_bar_open(&room->kinematics, at->kinematics, model_bar, arena);
    room->kinematics.ctrl = ctrl_bar;
    return opened;
}

/* qacc = (w - v) / h + swing. Adds the adjoint of w to velocity_bar. False if memory runs out. */
static bool acceleration_vjp(const tn_sensing_bar *bar, tn_bar *velocity_bar) {
    const tn_model *model = bar->at->model;
    const tn_forces_bar *forces = bar->forces;
    tn_bar *qacc_bar = bar->qacc;
    if (forces->arena->failed) return false;
    tn_motion motion = bar->at->motion;
    if (motion.qvel) {
        tn_body_motions_vjp(bar->kinematics, forces->qvel, qacc_bar, bar->bodies, NULL, &motion);
        tn_add_swing_vjp(forces, qacc_bar);
    } else {
        /* An impact's is a motion from rest, less the part of gravity. */
        motion.qvel = bar->at->solved->bounce.at_rest->qvel;
        tn_body_motions_vjp(bar->kinematics, NULL, qacc_bar, bar->bodies, NULL, &motion);
        if (!model->disabled.gravity)
            tn_field_accumulate(forces->model_bar, &model->gravity, bar->bodies[0].acceleration.linear);
    }
    for (int i = 0; i < model->nv; i++) {
        const tn_bar change_bar = qacc_bar[i] / model->timestep;
        velocity_bar[i] += change_bar;
        forces->qvel[i] -= change_bar;
        *tn_field_bar(forces->model_bar, &model->timestep) -=
            (bar->at->solved->solution.velocity[i] - bar->at->solved->qvel[i]) / model->timestep * change_bar;
    }
    return true;
}

static tn_status solved_vjp(const tn_sensing_bar *bar, tn_error *err) {
    const tn_forces_bar *forces = bar->forces;
    tn_bar *velocity_bar = tn_arena_zeros(forces->arena, tn_bar, bar->at->model->nv);
    if (!acceleration_vjp(bar, velocity_bar)) return tn_out_of_memory(err);
    tn_stage_adjoint adjoint;
    TN_TRY(tn_stage_adjoint_prepare(&adjoint, bar->at->solved, forces->arena, err));
    adjoint.solve.load_bar = &bar->loads;
    return tn_stage_vjp(forces, velocity_bar, &adjoint) ? TN_OK : tn_out_of_memory(err);
}

static tn_status close_bar(const tn_sensing_bar *bar, tn_error *err) {
    if (bar->cameras) tn_cameras_vjp(bar);
    if (bar->contacts) (void)tn_sensed_contacts_vjp(bar, bar->contacts, bar->at->contacts);
    if (bar->forces) {
        if (bar->qacc) return solved_vjp(bar, err);
        tn_body_motions_vjp(bar->kinematics, bar->forces->qvel, NULL, bar->bodies, NULL, &bar->at->motion);
        return tn_forces_vjp(bar->forces) ? TN_OK : tn_out_of_memory(err);
    }
    if (bar->at->kinematics) tn_kinematics_vjp(bar->kinematics, bar->state);
    return TN_OK;
}

/* The sensors' terms along a chain of bounces. */
typedef struct {
    tn_stage_reader reader;
    const tn_sensing *at;
    const tn_signal_set *signals;
    const tn_bar *values_bar;
    const tn_sensed_contact_bar *contacts_bar;
} chain_reader;

static bool term_vjp(const tn_stage_reader *reader, int stage, const tn_forces_bar *forces,
                     tn_reading_bar *reading) {
    const chain_reader *chain = (const chain_reader *)reader;
    const tn_sensing *at = &chain->at->chain[stage];
    tn_sensing_bar bar = {.at = at, .model_bar = forces->model_bar, .state = forces->qpos};
    bar.cameras = tn_arena_zeros(forces->arena, tn_pose_bar, at->model->camera_count);
    if (!attach_forces(&bar, forces)) return false;
    for (int i = 0; i < chain->signals->count; i++) {
        const tn_signal *signal = &at->model->signals[chain->signals->indices[i]];
        if (signal->type != TN_SIGNAL_SENSOR || !tn_sensor_is_mean(&at->model->sensors[signal->index]) ||
            tn_signal_is_recalled(chain->at, signal))
            continue;
        const tn_sensor *sensor = &at->model->sensors[signal->index];
        reading->weight += tn_sense(at, sensor, signal->component) * chain->values_bar[i];
        tn_sense_vjp(&bar, tn_chain_weight(at->solved) * chain->values_bar[i], sensor, signal->component);
    }
    tn_cameras_vjp(&bar);
    if (chain->contacts_bar)
        reading->weight += tn_sensed_contacts_vjp(&bar, chain->contacts_bar, chain->at->contacts);
    reading->loads = bar.loads;
    return acceleration_vjp(&bar, reading->velocity);
}

/* The adjoint of a signal before its cutoff. A reading exactly at that is differentiated within it. */
static tn_bar cutoff_vjp(const tn_model_bar *model_bar, tn_bar value_bar, const tn_sensing *at,
                         const tn_signal *signal) {
    const tn_sensor *sensor = signal->type == TN_SIGNAL_SENSOR ? &at->model->sensors[signal->index] : NULL;
    if (!sensor || tn_sensor_bound(sensor) <= 0 || tn_signal_is_recalled(at, signal)) return value_bar;
    const double size = fabs(tn_sense_whole(at, sensor, signal->component));
    /* A distance that is not found is the cutoff itself, however far off the geoms are. */
    if (sensor->type == TN_SENSOR_DISTANCE && size == sensor->cutoff) return value_bar;
    if (fabs(size / sensor->cutoff - 1) < TN_KINK_MARGIN) tn_flag_kink(model_bar, value_bar);
    return size > sensor->cutoff ? (tn_bar){0} : value_bar;
}

/* No step starts from a rollout's last state, so only its sensors can meet a kink there. */
static bool senses_on_kink(const tn_sensing *at, const tn_sim *sim) {
    if (at->solved) return tn_sensor_report(sim)->regime_margin < TN_KINK_MARGIN;
    return at->forces && tn_actuation_margin(at->forces) < TN_KINK_MARGIN;
}

tn_status tn_sensing_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                         const tn_bar *values_bar, const tn_sensing *at, const tn_signal_set *signals,
                         tn_error *err) {
    tn_forces_bar room;
    tn_sensing_bar bar = {.at = at, .model_bar = model_bar};
    bar.state = state_bar;
    tn_bar *uncut_bar = tn_arena_array(at->arena, tn_bar, signals->count);
    if (!open_bar(&bar, &room, model_bar, ctrl_bar, at->arena) || at->arena->failed)
        return tn_out_of_memory(err);
    for (int i = 0; i < signals->count; i++) {
        const tn_signal *signal = &at->model->signals[signals->indices[i]];
        uncut_bar[i] = cutoff_vjp(model_bar, values_bar[i], at, signal);
        if (!tn_bar_is_zero(uncut_bar[i])) value_vjp(&bar, ctrl_bar, uncut_bar[i], signal);
    }
    if (at->arena->failed) return tn_out_of_memory(err);
    TN_TRY(close_bar(&bar, err));
    const chain_reader chain = {{term_vjp}, at, signals, uncut_bar, bar.contacts};
    return at->chain ? tn_chain_readings_vjp(model_bar, state_bar, ctrl_bar, &chain.reader, at->solved,
                                             at->arena, err)
                     : TN_OK;
}

tn_status tn_signals_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                         const tn_bar *values_bar, tn_sim *sim, const tn_signal_set *signals,
                         const double *state, const double *ctrl, tn_error *err) {
    const tn_arena_mark mark = sim->arena.top;
    tn_sensing at;
    TN_TRY(tn_sensing_open(&at, sim, signals, state, ctrl, err));
    const bool on_kink = model_bar->ties && senses_on_kink(&at, sim);
    for (int i = 0; on_kink && i < signals->count; i++) {
        const tn_signal *signal = &at.model->signals[signals->indices[i]];
        if (signal->type == TN_SIGNAL_SENSOR)
            tn_flag_kink(model_bar, cutoff_vjp(model_bar, values_bar[i], &at, signal));
    }
    TN_TRY(tn_sensing_vjp(model_bar, state_bar, ctrl_bar, values_bar, &at, signals, err));
    tn_arena_release(&sim->arena, mark);
    return TN_OK;
}
