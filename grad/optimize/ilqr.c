#include "optimize/ilqr.h"

#include <string.h>

static const double FIRST_DAMPING = 0.1, LEAST_DAMPING = 1e-8, MOST_DAMPING = 1e8;
/* Shares of the cost: what a flat point promises, and what a slow iteration gains. */
static const double FLAT_SHARE = 1e-9, SLOW_SHARE = 1e-5;
/* Trial k takes a stride of STRIDE_RATIO^k. */
static const double STRIDE_RATIO = 0.4;
enum { TRIALS = 6, MOST_SLOW_ITERATIONS = 10 };

typedef struct {
    tn_ilqr *ilqr;
    const tn_goal *goal;
    const tn_team *team;
    tn_expansion expansion;
    tn_course trials[TRIALS];
    int first_trial; /* Of those that run together. */
} iteration;

bool tn_ilqr_open(tn_ilqr *ilqr, const tn_goal *goal, tn_arena *arena) {
    const size_t entries = (size_t)goal->steps * goal->nu;
    *ilqr = (tn_ilqr){.feedback = {.nudges = tn_arena_zeros(arena, double, entries),
                                   .gains = tn_arena_zeros(arena, double, entries * goal->tangent_size)}};
    ilqr->damping = FIRST_DAMPING;
    return tn_course_open(&ilqr->course, goal, arena);
}

static bool run_trial(tn_worker *worker, int item, void *context) {
    iteration *it = context;
    const int trial = it->first_trial + item;
    const tn_policy policy = {&it->ilqr->course, it->ilqr->feedback.nudges, it->ilqr->feedback.gains,
                              pow(STRIDE_RATIO, trial)};
    return tn_course_run(&it->trials[trial], it->goal, &policy, worker, NULL);
}

/* The longest stride that lowers the cost, however many run at once. *chosen is TRIALS if none does. */
static bool search_line(iteration *it, int *chosen) {
    for (*chosen = 0, it->first_trial = 0; *chosen < TRIALS; ++*chosen) {
        if (*chosen == it->first_trial) {
            const int count = (int)tn_min(it->team->count, TRIALS - *chosen);
            if (!tn_team_run(it->team, count, run_trial, it)) return false;
            it->first_trial += count;
        }
        if (it->trials[*chosen].cost < it->ilqr->course.cost) break;
    }
    return true;
}

static void accept(iteration *it, int trial) {
    tn_ilqr *ilqr = it->ilqr;
    const bool slow = ilqr->course.cost - it->trials[trial].cost < SLOW_SHARE * fabs(ilqr->course.cost);
    ilqr->slow_iterations = slow ? ilqr->slow_iterations + 1 : 0;
    if (ilqr->slow_iterations == MOST_SLOW_ITERATIONS) ilqr->end = TN_ILQR_STALLED;
    ilqr->damping = tn_max(ilqr->damping * (trial == 0 ? 0.3 : trial < 3 ? 1 : 2), LEAST_DAMPING);
    tn_course_copy(&ilqr->course, &it->trials[trial], it->goal);
}

static double cost_scale(const iteration *it) {
    return tn_max(fabs(it->ilqr->course.cost), it->goal->small_cost);
}

static tn_status pass_backwards(iteration *it, double damping) {
    tn_ilqr *ilqr = it->ilqr;
    return tn_riccati(&ilqr->feedback, it->goal, &ilqr->course, &it->expansion,
                      damping * cost_scale(it) / it->goal->steps, &it->team->workers->scratch);
}

static bool is_refused(const iteration *it) {
    for (int step = 0; step < it->goal->steps; step++)
        if (it->expansion.refused[step]) return true;
    return false;
}

/* Raise the damping until a step lowers the cost. */
static bool descend(iteration *it) {
    tn_ilqr *ilqr = it->ilqr;

    for (; ilqr->damping <= MOST_DAMPING; ilqr->damping *= 10) {
        const tn_status status = pass_backwards(it, ilqr->damping);
        if (status == TN_NO_SPACE) return false;
        if (status != TN_OK) continue;
        if (-ilqr->feedback.slope <= FLAT_SHARE * cost_scale(it)) {
            ilqr->end = ilqr->damping <= FIRST_DAMPING ? TN_ILQR_FLAT : TN_ILQR_KINK;
            return true;
        }
        int trial;
        if (!search_line(it, &trial)) return false;
        if (trial == TRIALS) continue;
        accept(it, trial);
        return true;
    }
    ilqr->end = TN_ILQR_KINK;
    return true;
}

static bool iterate(iteration *it) {
    it->ilqr->iterations++;
    if (!tn_expand(&it->expansion, it->goal, &it->ilqr->course, it->team)) return false;
    if (is_refused(it)) it->ilqr->end = TN_ILQR_REFUSED;
    return it->ilqr->end != TN_ILQR_GOING || descend(it);
}

bool tn_ilqr_improve(tn_ilqr *ilqr, const tn_goal *goal, int iterations, const tn_team *team) {
    tn_arena *arena = &team->workers->scratch;
    const tn_arena_mark mark = arena->top;
    iteration it = {.ilqr = ilqr, .goal = goal, .team = team};
    bool fine = tn_expansion_open(&it.expansion, goal, arena);
    for (int trial = 0; trial < TRIALS; trial++)
        fine = fine && tn_course_open(&it.trials[trial], goal, arena);
    for (int i = 0; fine && i < iterations && ilqr->end == TN_ILQR_GOING; i++) fine = iterate(&it);
    tn_arena_release(arena, mark);
    return fine;
}

bool tn_ilqr_settle_gains(tn_ilqr *ilqr, const tn_goal *goal, const tn_team *team) {
    iteration it = {.ilqr = ilqr, .goal = goal, .team = team};
    if (!tn_expansion_open(&it.expansion, goal, &team->workers->scratch) ||
        !tn_expand(&it.expansion, goal, &ilqr->course, team))
        return false;
    tn_status status = TN_NOT_FINITE;
    for (double damping = LEAST_DAMPING;
         status == TN_NOT_FINITE && damping <= MOST_DAMPING && !is_refused(&it); damping *= 100)
        status = pass_backwards(&it, damping);
    if (status != TN_OK)
        memset(ilqr->feedback.gains, 0, (size_t)goal->steps * goal->nu * goal->tangent_size * sizeof(double));
    return status != TN_NO_SPACE;
}
