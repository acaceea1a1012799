#include "setup/rollout.h"

#include <math.h>

#include "common/memory.h"
#include "common/message.h"

static const double DEFAULT_DURATION = 1; /* Seconds. */

const flag ROLLOUT_FLAGS[] = {
    {"steps", "N", "number of steps", FLAG_INTEGER, FIELD(steps), .least = 0, .most = TN_MAX_STEPS},
    {"duration", "SECONDS", "the same as a time (default: that of --controls, or 1)", FLAG_POSITIVE,
     FIELD(duration)},
    {"start", "FILE", "start from a trajectory's first values", FLAG_INPUT, FIELD(start)},
    {"key", "NAME", "start from a keyframe (default: the reference pose)", FLAG_TEXT, FIELD(key)},
    {"separate", NULL, "move overlapping geoms apart before starting", FLAG_SWITCH, FIELD(separate)},
    {"controls", "FILE", "take ctrl, xfrc, qfrc and mocap columns from a trajectory", FLAG_INPUT,
     FIELD(controls)},
    {0},
};

/* The time from the run's start to the last row of its controls, or 0 if it has passed that. */
static double time_left(const invocation *call, const tn_run *run) {
    const tn_trajectory *schedule = run->schedule;
    const double used = run->time - run->schedule_start;
    const double left = schedule->times[schedule->rows - 1] - schedule->times[0] - used;
    return used > 0 && left < call->timestep / 2 ? 0 : left;
}

static tn_status choose_steps(const invocation *call, const tn_run *run, int *steps, tn_error *err) {
    *steps = call->args.steps;
    if (*steps != NOT_GIVEN)
        return call->args.duration > 0 ? refuse(err, "give --steps or --duration, not both") : TN_OK;
    double duration = call->args.duration;
    if (duration == 0 && run->schedule) duration = time_left(call, run);
    if (duration == 0) duration = DEFAULT_DURATION;
    const double count = fmax(1, round(duration / call->timestep));
    if (count > TN_MAX_STEPS)
        return refuse(err, "%g s is %g steps; the limit is %d", duration, count, TN_MAX_STEPS);
    *steps = (int)count;
    return TN_OK;
}

static tn_status check_schedule(const invocation *call, const tn_run *run, tn_error *err) {
    double *first = new_array(double, call->nu);
    for (int i = 0; i < call->nu; i++) first[i] = NAN;
    TRY(tn_trajectory_controls(call->model, run->schedule, 1, first, err));
    bool any = call->nu == 0;
    for (int i = 0; i < call->nu; i++) any |= !isnan(first[i]);
    return any ? TN_OK
               : refuse(err,
                        "%s: no column is a control or an input, such as ctrl.0 or qfrc.0, and has a value",
                        call->args.controls);
}

static tn_status resume(invocation *call, rollout_setup *setup, tn_error *err) {
    const arguments *args = &call->args;
    TRY(tn_run_load(call->sim, setup->start, &setup->run, args->resume, err));
    if (setup->run.left_schedule && args->controls)
        say("notice: %s is not the file of controls that led to %s, so it starts at its first row",
            args->controls, args->resume);
    else if (setup->run.left_schedule)
        say("notice: a file of controls led to %s; without --controls, the last ones hold", args->resume);
    return TN_OK;
}

/* A keyframe, a trajectory and a snapshot each bring their controls. */
static tn_status choose_start(invocation *call, const tn_trajectory *recording, rollout_setup *setup,
                              tn_error *err) {
    const arguments *args = &call->args;
    if (args->start && args->key) return refuse(err, "give --start or --key, not both");
    if (args->resume && (args->start || args->key))
        return refuse(err, "--resume sets the start; leave out %s", args->start ? "--start" : "--key");
    setup->starts_at_reference = !args->start && !args->key && !args->resume && !args->separate;
    setup->start = new_array(double, state_size(call));
    TRY(blame("--key", tn_model_start(call->model, args->key, setup->start, setup->run.ctrl, err), err));
    if (recording) {
        TRY(tn_trajectory_start(call->model, recording, setup->start, err));
        TRY(tn_trajectory_controls(call->model, recording, 1, setup->run.ctrl, err));
    }
    return args->resume ? resume(call, setup, err) : TN_OK;
}

tn_status setup_rollout(invocation *call, rollout_setup *setup, tn_error *err) {
    tn_run *run = &setup->run;
    const tn_trajectory *start = NULL, *schedule = NULL;
    if (call->args.controls) TRY(invocation_read(call, call->args.controls, &schedule, err));
    if (call->args.start) TRY(invocation_read(call, call->args.start, &start, err));
    TRY(inputs_add(call, start, schedule, err));
    *run = (tn_run){.size = sizeof *run, .ctrl = new_array(double, call->nu), .schedule = schedule};
    if (schedule) TRY(check_schedule(call, run, err));
    TRY(choose_start(call, start, setup, err));
    TRY(choose_steps(call, run, &setup->steps, err));
    const size_t nu = (size_t)call->nu;
    setup->controls = new_array(double, (setup->steps + 1) * nu);
    TRY(tn_run_controls(call->model, run, setup->steps, setup->controls, err));
    const tn_run end = setup_run_after(call, setup, setup->steps);
    TRY(tn_run_controls(call->model, &end, 1, setup->controls + setup->steps * nu, err));
    setup->links = link_poses(call, setup->controls, setup->steps + 1);
    if (!call->args.separate) return TN_OK;
    return blame("--separate", tn_separate_under(call->sim, setup->start, setup->controls, err), err);
}

tn_run setup_run_after(const invocation *call, const rollout_setup *setup, int steps) {
    tn_run later = setup->run;
    if (steps > 0) later.time = tn_run_time(call->model, &setup->run, steps);
    return later;
}

const double *setup_controls(const invocation *call, const rollout_setup *setup, int step) {
    return setup->controls + (size_t)step * (size_t)call->nu;
}

const double *setup_times(const invocation *call, const rollout_setup *setup) {
    double *times = new_array(double, setup->steps + 1);
    for (int step = 0; step <= setup->steps; step++)
        times[step] = tn_run_time(call->model, &setup->run, step);
    return times;
}
