/* A thread takes a pack of steps at once. Each step's Jacobian then has its own rows in the lanes. */
#include <stdlib.h>

#include "linearize.h"
#include "model/state.h"
#include "team.h"

typedef struct {
    const tn_step_batch *batch;
    const tn_linearization *wanted;
    tn_linearization_plan plan;
    tn_team team;
    int pack_size;
    tn_item_log log;
} batch_call;

static double *part_of(double *array, int item, int rows, int columns) {
    return array ? array + (size_t)item * rows * columns : NULL;
}

static tn_linearization arrays_of_item(const tn_linearization *all, const tn_model *model, int item) {
    const int x = tn_tangent_size(model), u = tn_control_count(model), p = all->parameter_count,
              y = all->signal_count;
    tn_linearization own = *all;
    own.A = part_of(all->A, item, x, x);
    own.B = part_of(all->B, item, x, u);
    own.P = part_of(all->P, item, x, p);
    own.C = part_of(all->C, item, y, x);
    own.D = part_of(all->D, item, y, u);
    own.Q = part_of(all->Q, item, y, p);
    own.next_state = part_of(all->next_state, item, 1, tn_state_size(model));
    return own;
}

static tn_status linearize_lane(const batch_call *call, tn_pack *pack, int l, int item) {
    tn_lane *lane = &pack->lanes[l];
    const tn_linearization wanted = arrays_of_item(call->wanted, lane->sim->model, item);
    TN_TRY(lane->status);
    TN_TRY(tn_pack_expose(pack, l, &lane->error));
    return tn_linearize_last_step(lane->sim, lane->state, lane->ctrl, &call->plan, &wanted, &lane->report,
                                  &lane->error);
}

static bool run_pack(tn_worker *worker, int index, void *context) {
    batch_call *call = context;
    const tn_step_batch *batch = call->batch;
    const tn_model *model = worker->sim->model;
    const size_t size = (size_t)tn_state_size(model);
    const int first = index * call->pack_size, count = tn_pack_count(index, call->pack_size, batch->count);
    double *next_states = tn_arena_array(&worker->scratch, double, count *size);
    if (worker->scratch.failed) return false;
    tn_lane_set live = 0;
    for (int l = 0, item = first; l < count; l++, item++) {
        tn_lane *lane = &worker->pack.lanes[l];
        tn_sim_reset(lane->sim); /* The model stays, so the lane needs no more than a cold start. */
        lane->state = batch->states + item * size;
        lane->ctrl = batch->controls ? batch->controls + (size_t)item * tn_control_count(model) : NULL;
        lane->next_state = next_states + l * size;
        lane->report = (tn_report){0};
        lane->status = tn_state_check(model, lane->state, lane->ctrl, &lane->error);
        if (lane->status == TN_OK) live |= 1U << l;
    }
    tn_pack_step(&worker->pack, live);
    for (int l = 0, item = first; l < count; l++, item++) {
        const tn_lane *lane = &worker->pack.lanes[l];
        const tn_status status = linearize_lane(call, &worker->pack, l, item);
        if (batch->reports) batch->reports[item] = lane->report;
        tn_note_item(&call->log, item, status, &lane->error);
    }
    return true;
}

static tn_status run_batch(batch_call *call, const tn_model *model, const tn_options *options,
                           tn_arena *arena, tn_error *err) {
    const tn_step_batch *batch = call->batch;
    TN_TRY(tn_team_start(&call->team, model, options,
                         batch->count <= 1 && batch->threads >= 0 ? 1 : batch->threads, err));
    TN_TRY(tn_plan_linearization(&call->plan, model, call->wanted, arena, err));
    call->pack_size = tn_team_pack_size(&call->team, batch->count);
    const bool done = tn_team_run(&call->team, tn_packs_for(batch->count, call->pack_size), run_pack, call);
    TN_TRY(tn_check_stop(call->team.workers->sim, err));
    return done ? tn_outcome_of_items(&call->log, err) : tn_out_of_memory(err);
}

tn_status tn_linearize_batch(const tn_model *model, const tn_options *options, const tn_step_batch *batch,
                             const tn_linearization *wanted, tn_error *err) {
    TN_TRY(tn_check_struct(batch, "batch", err));
    TN_TRY(tn_linearization_check(wanted, err));
    if (batch->count < 0)
        return tn_fail(err, TN_BAD_INPUT, "the batch has %d items; give 0 or more", batch->count);
    if (batch->count > 0 && !batch->states) return tn_fail(err, TN_BAD_INPUT, "the batch's states are NULL");
    batch_call call = {
        .batch = batch, .wanted = wanted, .log = {.statuses = batch->statuses, .errors = batch->errors}};
    tn_arena arena = {0};
    const tn_status status = run_batch(&call, model, options, &arena, err);
    free(call.plan.directions.rates.items);
    tn_team_free(&call.team);
    tn_arena_free(&arena);
    return status;
}
