#include "optimize/search.h"

#include "optimize/sampling.h"

enum { DEFAULT_STARTS = 16, FIRST_ROUND_ITERATIONS = 20, ITERATIONS_PER_REPORT = 10 };
static const double SHARE_OF_TOURNAMENT = 0.8; /* In the progress. */

typedef struct {
    tn_search *search;
    tn_ilqr *entrants;
    int count;
    int iterations; /* To be taken now. */
} tournament;

static void report_progress(tn_search *search, double progress) {
    const tn_plan_request *request = search->goal.request;
    search->report->cost = search->best.course.cost;
    search->report->progress = progress;
    search->interrupted |= request->on_progress && request->on_progress(search->report, request->user);
}

static bool enter(tn_worker *worker, int item, void *context) {
    const tournament *t = context;
    const tn_goal *goal = &t->search->goal;
    tn_course *course = &t->entrants[item].course;
    tn_course_copy(course, &t->search->best.course, goal);
    const unsigned long seed = 1000003UL * goal->request->seed + (unsigned long)item;
    return item == 0 || tn_sample_course(course, goal, &t->search->best.course, seed, worker);
}

static bool train(tn_worker *worker, int item, void *context) {
    const tournament *t = context;
    tn_ilqr *entrant = &t->entrants[item];
    return isinf(entrant->course.cost) ||
           tn_ilqr_improve(entrant, &t->search->goal, t->iterations, &(tn_team){worker, 1});
}

/* Sort by cost, keeping ties in order, and remember the leader. */
static void rank(tournament *t) {
    tn_search *search = t->search;
    for (int i = 0; i < t->count; i++) {
        const tn_ilqr moved = t->entrants[i];
        int place = i;
        for (; place > 0 && moved.course.cost < t->entrants[place - 1].course.cost; place--)
            t->entrants[place] = t->entrants[place - 1];
        t->entrants[place] = moved;
    }
    for (int i = 0; i < t->count; i++) {
        search->report->iterations += t->entrants[i].iterations;
        t->entrants[i].iterations = 0;
    }
    if (t->entrants->course.cost < search->best.course.cost)
        tn_course_copy(&search->best.course, &t->entrants->course, &search->goal);
}

bool tn_search_widely(tn_search *search) {
    const int starts = search->goal.request->starts ? search->goal.request->starts : DEFAULT_STARTS;
    tournament t = {search, tn_arena_array(&search->arena, tn_ilqr, starts), starts, ITERATIONS_PER_REPORT};
    for (int i = 0; i < starts && !search->arena.failed; i++)
        (void)tn_ilqr_open(&t.entrants[i], &search->goal, &search->arena);
    if (search->arena.failed || !tn_team_run(&search->team, starts, enter, &t)) return false;
    const int rounds = (int)ceil(log2(starts));
    for (int round = 0; round < rounds; round++, t.count = (t.count + 1) / 2) {
        const int iterations = FIRST_ROUND_ITERATIONS << (round < 3 ? round : 3);
        for (int done = t.iterations; done <= iterations && !search->interrupted; done += t.iterations) {
            if (!tn_team_run(&search->team, t.count, train, &t)) return false;
            rank(&t);
            report_progress(search, SHARE_OF_TOURNAMENT * (round + (double)done / iterations) / rounds);
        }
    }
    return true;
}

bool tn_search_refine(tn_search *search, int iterations) {
    tn_ilqr *best = &search->best;
    const double before = search->report->progress;
    const int earlier = search->report->iterations;
    while (best->iterations < iterations && best->end == TN_ILQR_GOING && !search->interrupted) {
        if (!tn_ilqr_improve(best, &search->goal,
                             (int)tn_min(ITERATIONS_PER_REPORT, iterations - best->iterations),
                             &search->team))
            return false;
        search->report->iterations = earlier + best->iterations;
        report_progress(search, before + (1 - before) * best->iterations / iterations);
    }
    return true;
}
