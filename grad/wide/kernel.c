/* Compiled at each width above 1, where TN_ENTRY is the one global name. */
#include "wide/kernel.h"

#include <string.h>

#include "adjoint/step/step.h"
#include "model/inputs.h"
#include "model/wide.h"
#include "step/record.h"

struct tn_wide {
    tn_sim sim;
    tn_wide_model model;
    const tn_plain_model *topology;         /* Where the model's came from; NULL if that has changed since. */
    const tn_plain_model *loaded[TN_WIDTH]; /* Likewise for each lane's parameters. */
    tn_real *state, *ctrl, *next_state;

    /* Of reverse steps: */
    tn_bar *state_bar, *ctrl_bar;
    tn_model_bar model_bar;
    tn_ties ties;
    bool *wanted, *named; /* [slot_count] */
    bool wants_slots;     /* Whether any is wanted. */
    tn_lane_set held;     /* The lanes whose slots' adjoints are here, and not where `owners` point. */
    tn_wide_reverse_step owners[TN_WIDTH];

    tn_arena memory;  /* Holds this struct and its arrays. */
    tn_arena scratch; /* The narrow phase's. */
};

static tn_wide *open_wide(const tn_plain_model *plain) {
    tn_arena memory = {0};
    tn_wide *wide = tn_arena_zeros(&memory, tn_wide, 1);
    if (wide && tn_wide_model_open(&wide->model, plain, &memory)) {
        const tn_model *model = wide->sim.model = wide->model_bar.model = wide->model.model;
        wide->sim.plain_scratch = &wide->scratch;
        wide->state = tn_arena_array(&memory, tn_real, tn_state_size(model));
        wide->next_state = tn_arena_array(&memory, tn_real, tn_state_size(model));
        wide->ctrl = tn_arena_array(&memory, tn_real, tn_control_count(model));
        wide->state_bar = tn_arena_array(&memory, tn_bar, tn_tangent_size(model));
        wide->ctrl_bar = tn_arena_array(&memory, tn_bar, tn_control_count(model));
        wide->model_bar.slots = tn_arena_zeros(&memory, tn_bar, model->slot_count);
        wide->model_bar.ties = &wide->ties;
        wide->ties.tied = tn_arena_zeros(&memory, uint8_t, model->slot_count);
        wide->wanted = tn_arena_zeros(&memory, bool, model->slot_count);
        wide->named = tn_arena_zeros(&memory, bool, model->slot_count);
        wide->memory = memory;
    }
    if (!memory.failed) return wide;
    tn_arena_free(&memory);
    return NULL;
}

static void close_wide(tn_wide *wide) {
    tn_arena memory = wide->memory;
    tn_sim_release(&wide->sim);
    tn_arena_free(&wide->scratch);
    tn_arena_free(&memory);
}

static void forget(tn_wide *wide, const tn_plain_model *model) {
    if (wide->topology == model) wide->topology = NULL;
    for (int lane = 0; lane < TN_WIDTH; lane++)
        if (wide->loaded[lane] == model) wide->loaded[lane] = NULL;
}

static tn_lane_set lanes_with(const tn_plain_model *const models[TN_WIDTH], const tn_plain_model *model) {
    tn_lane_set lanes = 0;
    for (int lane = 0; lane < TN_WIDTH; lane++) lanes |= (tn_lane_set)(models[lane] == model) << lane;
    return lanes;
}

/* Give each lane its model, unless it has it already. Only a live lane's model is sure to exist, so the
 * topology must come from one of those. */
static void load_models(tn_wide *wide, const tn_plain_model *const models[TN_WIDTH]) {
    if (!lanes_with(models, wide->topology)) {
        wide->topology = models[0];
        tn_wide_model_copy_topology(&wide->model, wide->topology);
        for (int lane = 0; lane < TN_WIDTH; lane++) wide->loaded[lane] = NULL;
    }
    for (int lane = 0; lane < TN_WIDTH; lane++) {
        if (wide->loaded[lane] == models[lane]) continue;
        const tn_lane_set alike = lanes_with(models, models[lane]);
        tn_wide_model_set(&wide->model, models[lane], alike);
        TN_FOR_LANES(other, alike) wide->loaded[other] = models[lane];
        wide->sim.next_pose.known = false;
    }
}

/* An idle lane copies a live one, so that it holds nothing that could fail or add a contact. */
static int source_of(int lane, tn_lane_set live) {
    return live >> lane & 1U ? lane : tn_first_lane(live);
}

/* A row that is NULL gives zeros. */
static void gather(tn_real *numbers, const double *const rows[TN_WIDTH], int count) {
    bool all_given = true;
    for (int lane = 0; lane < TN_WIDTH; lane++) all_given &= rows[lane] != NULL;
    if (all_given) {
        for (int i = 0; i < count; i++) numbers[i] = tn_gather(rows, i);
        return;
    }
    memset(numbers, 0, (size_t)count * sizeof *numbers);
    for (int lane = 0; lane < TN_WIDTH; lane++)
        if (rows[lane]) tn_lane_put(numbers, rows[lane], count, lane);
}

/* A row that is NULL leaves its mocap bodies at their parameters. */
static void gather_controls(tn_wide *wide, const double *const rows[TN_WIDTH]) {
    const tn_model *model = wide->sim.model;
    gather(wide->ctrl, rows, tn_control_count(model));
    for (int i = model->nu; i < tn_control_count(model); i++) {
        const tn_real rest = tn_input_value(model, NULL, tn_input_in(model, i));
        for (int lane = 0; lane < TN_WIDTH; lane++)
            if (!rows[lane]) TN_LANE(wide->ctrl[i], lane) = TN_LANE(rest, lane);
    }
}

static void swap_caches(tn_sim *sim, const tn_wide_step *lanes, tn_lane_set live) {
    TN_FOR_LANES(lane, live) {
        const tn_cache own = sim->cache[lane];
        sim->cache[lane] = *lanes[lane].cache;
        *lanes[lane].cache = own;
    }
}

static void begin_step(tn_wide *wide, const tn_options *options, tn_lane_set live) {
    wide->sim.options = *options;
    wide->sim.lanes = live;
    wide->sim.deferred = 0;
    tn_arena_reset(&wide->scratch);
}

static tn_lane_set step(tn_wide *wide, const tn_options *options, const tn_wide_step *lanes,
                        tn_lane_set live) {
    tn_sim *sim = &wide->sim;
    const tn_plain_model *models[TN_WIDTH];
    const double *states[TN_WIDTH], *controls[TN_WIDTH];
    for (int lane = 0; lane < TN_WIDTH; lane++) {
        const tn_wide_step *source = &lanes[source_of(lane, live)];
        models[lane] = source->model;
        states[lane] = source->state;
        controls[lane] = source->ctrl;
    }
    load_models(wide, models);
    gather(wide->state, states, tn_state_size(sim->model));
    gather_controls(wide, controls);

    tn_report reports[TN_WIDTH];
    begin_step(wide, options, live);
    swap_caches(sim, lanes, live);
    const tn_status status = tn_step_run(sim, wide->state, wide->ctrl, reports, NULL);
    swap_caches(sim, lanes, live);
    const tn_lane_set done = status == TN_OK ? live & ~sim->deferred : 0;
    TN_FOR_LANES(lane, done) {
        tn_lane_get(lanes[lane].next_state, sim->step.next_state, tn_state_size(sim->model), lane);
        *lanes[lane].report = reports[lane];
    }
    return done;
}

static size_t record_lane(tn_wide *wide, int lane, tn_record_detail detail, tn_record *record) {
    return tn_step_record(&wide->sim, lane, detail, record);
}

static void copy_ends(const tn_wide *wide, int lane, double *state, double *ctrl, double *next_state) {
    const tn_model *model = wide->sim.model;
    tn_lane_get(state, wide->state, tn_state_size(model), lane);
    tn_lane_get(ctrl, wide->ctrl, tn_control_count(model), lane);
    tn_lane_get(next_state, wide->sim.step.next_state, tn_state_size(model), lane);
}

static int largest_island(const tn_wide *wide) {
    const tn_problem *problem = &wide->sim.step.problem;
    int most = 0;
    for (int i = 0; i < problem->island_count; i++)
        if (problem->islands[i].tree_count > most) most = problem->islands[i].tree_count;
    return most;
}

/* Set the lanes' recorded steps up again, and return the lanes in which that worked. */
static tn_lane_set replay(tn_wide *wide, tn_step_adjoint *adjoint, const tn_options *options,
                          const tn_wide_reverse_step *lanes, tn_lane_set live) {
    tn_sim *sim = &wide->sim;
    const tn_plain_model *models[TN_WIDTH];
    const double *states[TN_WIDTH], *controls[TN_WIDTH], *next_states[TN_WIDTH];
    const tn_record *records[TN_WIDTH];
    for (int lane = 0; lane < TN_WIDTH; lane++) {
        const tn_wide_reverse_step *source = &lanes[source_of(lane, live)];
        models[lane] = source->model;
        states[lane] = source->state;
        controls[lane] = source->ctrl;
        next_states[lane] = source->next_state;
        records[lane] = source->record;
    }
    load_models(wide, models);
    gather(wide->state, states, tn_state_size(sim->model));
    gather_controls(wide, controls);
    gather(wide->next_state, next_states, tn_state_size(sim->model));
    begin_step(wide, options, TN_ALL_LANES);
    const bool ready =
        tn_step_replay(sim, wide->state, wide->ctrl, records, wide->next_state, NULL) == TN_OK &&
        tn_step_adjoint_prepare(adjoint, sim, NULL) == TN_OK;
    return ready ? live & ~sim->deferred : 0;
}

/* Translate flags by plain slot, which may be NULL, into `room`. */
static const bool *widen_flags(bool *room, const bool *plain, const tn_wide_model *model) {
    for (int slot = 0; plain && slot < model->model->slot_count; slot++)
        room[slot] = model->plain_slots[slot] >= 0 && plain[model->plain_slots[slot]];
    return plain ? room : NULL;
}

/* The sums go on in place, so that they have the order and the bits of width 1. */
static void hold(tn_wide *wide, const tn_wide_reverse_step *lanes, tn_lane_set wanted_lanes) {
    const int slot_count = wide->sim.model->slot_count, *plain_slots = wide->model.plain_slots;
    if (!wide->held) {
        const tn_wide_reverse_step *first = &lanes[tn_first_lane(wanted_lanes)];
        wide->model_bar.wanted = widen_flags(wide->wanted, first->wanted, &wide->model);
        wide->ties.named = widen_flags(wide->named, first->named, &wide->model);
        wide->wants_slots = !first->wanted || memchr(wide->wanted, true, (size_t)slot_count);
    }
    TN_FOR_LANES(lane, wanted_lanes & ~wide->held) {
        wide->owners[lane] = lanes[lane];
        for (int slot = 0; wide->wants_slots && slot < slot_count; slot++) {
            if (plain_slots[slot] < 0) continue;
            TN_LANE(wide->model_bar.slots[slot], lane) = lanes[lane].slots_bar[plain_slots[slot]];
            wide->ties.tied[slot] &= ~(1U << lane);
        }
    }
    wide->held |= wanted_lanes;
}

static void write_back(tn_wide *wide, tn_lane_set lanes) {
    const int slot_count = wide->sim.model->slot_count, *plain_slots = wide->model.plain_slots;
    TN_FOR_LANES(lane, lanes & wide->held) {
        const tn_wide_reverse_step *owner = &wide->owners[lane];
        for (int slot = 0; wide->wants_slots && slot < slot_count; slot++) {
            if (plain_slots[slot] < 0) continue;
            owner->slots_bar[plain_slots[slot]] = TN_LANE(wide->model_bar.slots[slot], lane);
            owner->tied[plain_slots[slot]] |= wide->ties.tied[slot] >> lane & 1U;
        }
    }
    wide->held &= ~lanes;
}

static tn_wide_reversal reverse(tn_wide *wide, const tn_options *options, const tn_wide_reverse_step *lanes,
                                tn_lane_set live) {
    const tn_model *model = wide->sim.model;
    tn_step_adjoint adjoint;
    const tn_lane_set done = replay(wide, &adjoint, options, lanes, live);
    if (!done) return (tn_wide_reversal){0};
    hold(wide, lanes, done);
    write_back(wide, ~done);

    const double *states_bar[TN_WIDTH] = {0}, *controls_bar[TN_WIDTH] = {0};
    TN_FOR_LANES(lane, done) {
        states_bar[lane] = lanes[lane].state_bar;
        controls_bar[lane] = lanes[lane].ctrl_bar;
        TN_LANE(wide->ties.least_effect, lane) = lanes[lane].least_effect;
    }
    gather(wide->state_bar, states_bar, tn_tangent_size(model));
    gather(wide->ctrl_bar, controls_bar, tn_control_count(model));
    wide->ties.met = 0;
    if (!tn_step_vjp(&wide->model_bar, wide->state_bar, wide->ctrl_bar, &adjoint))
        return (tn_wide_reversal){.lost_adjoint = wide->wants_slots};
    TN_FOR_LANES(lane, done) {
        tn_lane_get(lanes[lane].state_bar, wide->state_bar, tn_tangent_size(model), lane);
        tn_lane_get(lanes[lane].ctrl_bar, wide->ctrl_bar, tn_control_count(model), lane);
    }
    return (tn_wide_reversal){.done = done, .ties = wide->ties.met & done};
}

const tn_wide_kernel TN_ENTRY = {
    .width = TN_WIDTH,
#if defined __AVX512F__
    .needs = TN_NEEDS_AVX512,
#elif defined __AVX2__
    .needs = TN_NEEDS_AVX2,
#endif
    .open = open_wide,
    .close = close_wide,
    .forget = forget,
    .step = step,
    .record = record_lane,
    .copy_ends = copy_ends,
    .largest_island = largest_island,
    .reverse = reverse,
    .write_back = write_back,
};
