#include "render/track.h"

#include <string.h>

#include "common/memory.h"
#include "common/message.h"
#include "common/paths.h"
#include "process/meter.h"
#include "render/playback.h"
#include "setup/inputs.h"

_Static_assert(sizeof(pose) == 7 * sizeof(double), "tn_geom_poses writes straight into poses");

static const double FARTHEST = 1e12;
static const double TOLERATED_ACCELERATION = 20; /* m/s^2 or rad/s^2, between a step and a trajectory. */

bool gives_positions(const invocation *call, const tn_trajectory *table) {
    playback player;
    return playback_open(&player, call, table, NULL) != TN_OK || call->nq == 0 ||
           player.missing_positions < call->nq;
}

static tn_status place_geoms(const invocation *call, const double *state, const double *ctrl, frame *shot,
                             tn_error *err) {
    double *poses = new_array(double, 7 * tn_model_count(call->model, TN_GEOM));
    shot->poses = (pose *)poses;
    TRY(tn_geom_poses_under(call->model, state, ctrl, poses, err));
    for (int geom = 0; geom < tn_model_count(call->model, TN_GEOM); geom++)
        if (!(length(shot->poses[geom].position) < FARTHEST))
            return refuse(err, "geom '%s' is too far away to draw: beyond %g m",
                          tn_model_name(call->model, TN_GEOM, geom), FARTHEST);
    return TN_OK;
}

/* Those of the step that has just been taken. */
static tn_status collect_forces(const invocation *call, const tn_report *report, frame *shot, tn_error *err) {
    for (int i = 0; i < report->contacts; i++) {
        tn_contact contact = {.size = sizeof contact};
        tn_geom_shape later = {.size = sizeof later};
        TRY(tn_sim_contact(call->sim, i, &contact, err));
        const bool second_is_later = contact.geom[1] > contact.geom[0];
        TRY(tn_geom_describe(call->model, contact.geom[second_is_later], &later, err));
        const vec force = scaled(second_is_later == (later.moves != 0) ? 1 : -1, vec_of(contact.force));
        if (length(force) > 0) list_add(&shot->forces, (contact_force){vec_of(contact.point), force});
    }
    return TN_OK;
}

/* Whether a step changed the velocities roughly as the trajectory does. A measured state may lie deep in a
 * stiff floor, from which a step finds a force that never acted. */
static bool agrees(const invocation *call, const double *before, const double *stepped,
                   const double *recorded) {
    double miss = 0, change = 0;
    for (int i = call->nq; i < call->nq + call->nv; i++) {
        miss = fmax(miss, fabs(stepped[i] - recorded[i]));
        change = fmax(change, fabs(recorded[i] - before[i]));
    }
    return miss <= change + TOLERATED_ACCELERATION * call->timestep;
}

/* How many frames show no forces, by cause. */
typedef struct {
    int unsolved, contradicted;
} omissions;

/* `ahead` plays the same trajectory one step later. */
static tn_status find_forces(const playback *player, playback *ahead, double time, frame *shot,
                             omissions *omitted, tn_error *err) {
    const invocation *call = player->call;
    const size_t bytes = (size_t)state_size(call) * sizeof(double);
    double *stepped = memcpy(new_array(double, state_size(call)), player->state, bytes);
    TRY(playback_seek(ahead, time + call->timestep, err));
    for (int i = call->actuated; i < call->nu; i++) {
        const int next = next_pose_column(call, i);
        if (next >= 0) player->ctrl[next] = ahead->ctrl[i];
    }
    tn_report report = {.size = sizeof report};
    if (tn_step(call->sim, stepped, player->ctrl, &report, NULL) != TN_OK) {
        omitted->unsolved++;
        return TN_OK;
    }
    TRY(collect_forces(call, &report, shot, err));
    /* No row follows the last, so it is trusted if all before it were. */
    const bool trusted = player->row + 1 == player->table->rows && omitted->contradicted == 0;
    if (trusted || shot->forces.count == 0 || agrees(call, player->state, stepped, ahead->state))
        return TN_OK;
    shot->forces.count = 0;
    omitted->contradicted++;
    return TN_OK;
}

tn_status track_from_recording(const invocation *call, const tn_trajectory *table, frame_times times,
                               bool with_forces, track *made, tn_error *err) {
    *made = (track){.label = file_name_of(table->source), .frames = new_array(frame, times.count)};
    playback player, ahead;
    TRY(playback_open(&player, call, table, err));
    TRY(playback_open(&ahead, call, table, err));
    if (player.missing_positions > 0 && !call->args.key)
        say("notice: %s gives %d of the %d entries of qpos; the rest keep the reference pose, or that of "
            "--key",
            table->source, call->nq - player.missing_positions, call->nq);
    omissions omitted = {0};
    meter_start("finding poses and contacts");
    for (int i = 0; i < times.count; i++) {
        meter_advance((double)i / times.count);
        TRY(playback_seek(&player, times.items[i], err));
        const char *moment = new_text("%s: at %.13g s", table->source, table->times[0] + times.items[i]);
        TRY(blame(moment, place_geoms(call, player.state, player.ctrl, &made->frames[i], err), err));
        if (with_forces) TRY(find_forces(&player, &ahead, times.items[i], &made->frames[i], &omitted, err));
    }
    progress_end();
    if (omitted.unsolved > 0)
        say("notice: %d of %d frames show no forces, because their step was not solved", omitted.unsolved,
            times.count);
    if (omitted.contradicted > 0)
        say("notice: %d of %d frames show no forces, because the model's would not give the trajectory's "
            "motion; --rollout shows those of the model's own",
            omitted.contradicted, times.count);
    return TN_OK;
}

static int step_of(const invocation *call, double time) {
    return (int)lround(time / call->timestep);
}

/* controls[steps][nu] */
static tn_status rollout_controls(const playback *start, int steps, double **controls, tn_error *err) {
    const invocation *call = start->call;
    const size_t nu = (size_t)call->nu;
    *controls = new_array(double, steps *nu);
    for (int step = 0; step < steps; step++) memcpy(*controls + step * nu, start->ctrl, nu * sizeof(double));
    return tn_trajectory_controls(call->model, start->table, steps, *controls, err);
}

tn_status track_from_rollout(const invocation *call, const tn_trajectory *table, frame_times times,
                             bool with_forces, track *made, tn_error *err) {
    *made = (track){.label = "simulated", .frames = new_array(frame, times.count)};
    const double needed = times.items[times.count - 1] / call->timestep;
    if (needed >= TN_MAX_STEPS)
        return refuse(err, "--rollout would take %.3g steps; the limit is %d", needed, TN_MAX_STEPS);
    const int steps = step_of(call, times.items[times.count - 1]) + 1;
    playback start;
    double *controls = NULL;
    TRY(playback_open(&start, call, table, err));
    tn_error unused;
    if (start.missing_positions > 0 && tn_trajectory_start(call->model, table, start.state, &unused) != TN_OK)
        say("notice: %s", unused.message);
    TRY(playback_seek(&start, 0, err));
    TRY(rollout_controls(&start, steps, &controls, err));
    int unconverged = 0;
    meter_start("simulating");
    for (int step = 0, next = 0; step < steps; step++) {
        meter_advance((double)step / steps);
        const int first = next;
        for (; next < times.count && step_of(call, times.items[next]) == step; next++)
            TRY(place_geoms(call, start.state, controls + (size_t)step * call->nu, &made->frames[next], err));
        tn_report report = {.size = sizeof report};
        const tn_status status =
            tn_step(call->sim, start.state, controls + (size_t)step * call->nu, &report, err);
        if (status != TN_OK && status != TN_NOT_CONVERGED)
            return blame(new_text("--rollout stopped at step %d (%g s)", step, step * call->timestep), status,
                         err);
        unconverged += status != TN_OK;
        for (int i = first; i < next && with_forces && status == TN_OK; i++)
            TRY(collect_forces(call, &report, &made->frames[i], err));
    }
    progress_end();
    if (unconverged > 0) say("notice: %d of the rollout's %d steps did not converge", unconverged, steps);
    return TN_OK;
}
