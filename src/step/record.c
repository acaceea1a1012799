#include "step/record.h"

#include <string.h>

#include "base/error.h"
#include "step/runge_kutta.h"
#if TN_WIDTH == 1
#include "step/bounce.h"
#include "step/noslip.h"
#endif

_Static_assert(sizeof(tn_manifold) % sizeof(double) == 0 && sizeof(tn_contact_point) % sizeof(double) == 0 &&
                   sizeof(tn_timed_source) % sizeof(double) == 0,
               "each array of a record must leave the next one aligned");

typedef struct {
    char *bytes; /* NULL to measure only. */
    size_t used;
    int lane;
} writer;

/* The place for the next array, or NULL if the writer only measures. */
static void *append(writer *out, size_t bytes) {
    out->used += bytes;
    return out->bytes ? out->bytes + out->used - bytes : NULL;
}

static void put_bytes(writer *out, const void *items, size_t bytes) {
    void *place = append(out, bytes);
    if (place && bytes > 0) memcpy(place, items, bytes);
}

static void put_numbers(writer *out, const tn_real *numbers, int count) {
    double *place = append(out, (size_t)count * sizeof *place);
    if (place) tn_lane_get(place, numbers, count, out->lane);
}

/* A lane's rows are those of its blocks, in order. Returns how many there are. */
static int put_impulses(writer *out, const tn_problem *problem, const tn_real *impulses) {
    const size_t before = out->used;
    if (TN_WIDTH == 1)
        put_numbers(out, impulses, problem->row_count);
    else
        for (const tn_block *block = problem->blocks; block < problem->blocks + problem->block_count; block++)
            if (block->lanes >> out->lane & 1U)
                put_numbers(out, impulses + block->first_row, block->row_count);
    return (int)((out->used - before) / sizeof(double));
}

static void put_stage(writer *out, const tn_step_data *stage, const tn_solution *solution,
                      const tn_contact_set *found, tn_record_detail detail) {
    const tn_model *model = stage->model;
    const size_t start = out->used;
    tn_stage_record head = {.extra_margin = stage->extra_margin}, *place = append(out, sizeof head);
    put_numbers(out, solution->velocity, model->nv);
    head.row_count = put_impulses(out, &stage->problem, solution->impulses);
    if (detail >= TN_RECORD_CONTACTS) {
        head.manifold_count = found->manifolds.count;
        head.point_count = found->points.count;
        head.source_count = found->sources.count;
        put_bytes(out, found->manifolds.items, sizeof(tn_manifold) * head.manifold_count);
        put_bytes(out, found->points.items, sizeof(tn_contact_point) * head.point_count);
        put_bytes(out, found->sources.items, sizeof(tn_timed_source) * head.source_count);
    }
    if (detail >= TN_RECORD_MATRICES) {
        put_numbers(out, stage->problem.free_velocity, model->nv);
        put_numbers(out, stage->problem.mass, model->mass_entries);
        put_numbers(out, stage->problem.factor, model->mass_entries);
    }
    head.bytes = out->used - start;
    if (place) *place = head;
}

/* The stages after the first in a chain of bounces. Returns whether the step may have any. */
static bool put_bounces(writer *out, const tn_sim *sim, tn_record_detail detail) {
#if TN_WIDTH == 1
    const tn_contact_set *found = sim->bounces.found.items;
    for (const tn_step_data *stage = sim->step.next; stage; stage = stage->next, found++)
        if (stage->role == TN_IMPACT)
            put_stage(out, stage, &stage->bounce.unscaled, NULL, TN_RECORD_SOLUTIONS);
        else
            put_stage(out, stage, &stage->solution, found, detail);
    return tn_may_bounce(&sim->step);
#else
    (void)out, (void)sim, (void)detail;
    return false;
#endif
}

size_t tn_step_record(tn_sim *sim, int lane, tn_record_detail detail, tn_record *record) {
    writer out = {(char *)record, sizeof *record, lane};
    bool needs_width_1 = tn_sensor_history_size(sim->model) > 0;
    for (int k = 0; k < tn_stage_count(sim->model); k++) {
        const tn_step_data *stage = tn_stage_of(sim, k);
        put_stage(&out, stage, tn_soft_solution(stage), &tn_found_in(sim, k)[lane], detail);
        needs_width_1 |= stage->extra_margin > 0;
    }
    needs_width_1 |= put_bounces(&out, sim, detail);
    if (detail >= TN_RECORD_MATRICES && sim->implicit.factor)
        put_numbers(&out, sim->implicit.factor, sim->model->mass_entries);
    if (record) *record = (tn_record){out.used, detail, needs_width_1};
    return out.used;
}

/* The arrays of a stage's record. Only those within its detail may be read. */
typedef struct {
    const double *velocity, *impulses;
    tn_contact_set found;
    const double *free_velocity;
} stage_arrays;

static stage_arrays arrays_of(const tn_stage_record *stage, const tn_model *model) {
    const double *velocity = (const double *)(stage + 1), *impulses = velocity + model->nv;
    tn_manifold *manifolds = (tn_manifold *)(impulses + stage->row_count);
    tn_contact_point *points = (tn_contact_point *)(manifolds + stage->manifold_count);
    tn_timed_source *sources = (tn_timed_source *)(points + stage->point_count);
    return (stage_arrays){velocity,
                          impulses,
                          {.manifolds = {.items = manifolds, .count = stage->manifold_count},
                           .points = {.items = points, .count = stage->point_count},
                           .sources = {.items = sources, .count = stage->source_count}},
                          (const double *)(sources + stage->source_count)};
}

/* False unless the lane has as many rows as it had when it was recorded. */
static bool take_impulses(tn_real *impulses, const tn_problem *problem, int lane, const double *recorded,
                          int count) {
    if (TN_WIDTH == 1) {
        if (count == problem->row_count) tn_lane_put(impulses, recorded, count, lane);
        return count == problem->row_count;
    }
    for (const tn_block *block = problem->blocks; block < problem->blocks + problem->block_count; block++) {
        if (!(block->lanes >> lane & 1U)) continue;
        if (block->row_count > count) return false;
        tn_lane_put(impulses + block->first_row, recorded, block->row_count, lane);
        recorded += block->row_count;
        count -= block->row_count;
    }
    return count == 0;
}

tn_status tn_record_read_solution(tn_record_reader *reader, const tn_problem *problem,
                                  const tn_solution *solution, tn_error *err) {
    for (int lane = 0; lane < TN_WIDTH; lane++) {
        const tn_stage_record *stage = reader->stages[lane];
        const stage_arrays arrays = arrays_of(stage, problem->model);
        tn_lane_put(solution->velocity, arrays.velocity, problem->model->nv, lane);
        if (!take_impulses(solution->impulses, problem, lane, arrays.impulses, stage->row_count))
            return tn_fail(err, TN_BAD_INPUT, "the step has other constraints than when it was recorded");
        reader->stages[lane] = (const tn_stage_record *)((const char *)stage + stage->bytes);
    }
    return TN_OK;
}

static bool reads_matrices(const tn_record_reader *reader) {
    return TN_WIDTH == 1 && reader->detail >= TN_RECORD_MATRICES;
}

tn_status tn_stage_replay(tn_sim *sim, tn_stage_context context, const tn_real *state, const tn_real *ctrl,
                          tn_record_reader *reader, tn_error *err) {
    const tn_model *model = sim->model;
    tn_cached_forward cached = {0};
    for (int lane = 0; lane < TN_WIDTH; lane++)
        cached.found[lane] = arrays_of(reader->stages[lane], model).found;
    if (reads_matrices(reader)) {
        cached.free_velocity = (const tn_real *)arrays_of(reader->stages[0], model).free_velocity;
        cached.mass = cached.free_velocity + model->nv;
        cached.factor = cached.mass + model->mass_entries;
    }
    context.cached = reader->detail >= TN_RECORD_CONTACTS ? &cached : NULL;
    TN_TRY(tn_stage_pose(sim, &context, state, ctrl, reader->stages[0]->extra_margin, err));
    TN_TRY(tn_record_read_solution(reader, &context.step->problem, &context.step->solution, err));
#if TN_WIDTH == 1
    if (tn_removes_slip(model)) return tn_remove_slip(context.step, NULL, &sim->arena, err);
#endif
    return TN_OK;
}

tn_status tn_step_replay(tn_sim *sim, const tn_real *state, const tn_real *ctrl,
                         const tn_record *const records[TN_WIDTH], tn_real *next_state, tn_error *err) {
    tn_record_reader reader = {.detail = TN_RECORD_MATRICES};
    for (int lane = 0; lane < TN_WIDTH; lane++) {
        reader.stages[lane] = (const tn_stage_record *)(records[lane] + 1);
        if (records[lane]->detail < reader.detail) reader.detail = records[lane]->detail;
    }
    TN_TRY(tn_stage_replay(sim, tn_first_context(sim), state, ctrl, &reader, err));
    for (int stage = 1; stage < tn_stage_count(sim->model); stage++) {
        state = tn_stage_state(sim, stage);
        if (!state) return tn_out_of_memory(err);
        TN_TRY(tn_stage_replay(sim, tn_stage_context_of(sim, stage, TN_PLAIN), state, ctrl, &reader, err));
    }
#if TN_WIDTH == 1
    if (tn_may_bounce(&sim->step)) TN_TRY(tn_bounces_replay(sim, &reader, err));
#endif
    if (sim->arena.failed) return tn_out_of_memory(err);
    return tn_step_resume(sim, next_state, reads_matrices(&reader) ? (tn_real *)reader.stages[0] : NULL, err);
}
