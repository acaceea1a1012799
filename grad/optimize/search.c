#include "optimize/search.h"

#include "optimize/sampling.h"

enum { DEFAULT_STARTS = 16, FIRST_ROUND_ITERATIONS = 20, MOST_DOUBLINGS = 3, ITERATIONS_PER_REPORT = 10 };
enum { ENTRANTS_PER_THREAD = 2 };              /* Between reports. */
static const double SHARE_OF_TOURNAMENT = 0.9; /* In the progress. */

typedef struct {
    tn_search *search;
    tn_course guess;
    tn_ilqr *entrants;
    int count;
    int first;         /* Of those that run together. */
    double work, done; /* In turns that an entrant takes. */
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
    const int number = t->first + item;
    tn_course *course = &t->entrants[number].course;
    tn_course_copy(course, &t->guess, goal);
    const unsigned long seed = 1000003UL * goal->request->seed + (unsigned long)number;
    return number == 0 || tn_sample_course(course, goal, &t->guess, seed, worker);
}

static bool train(tn_worker *worker, int item, void *context) {
    const tournament *t = context;
    tn_ilqr *entrant = &t->entrants[t->first + item];
    return isinf(entrant->course.cost) ||
           tn_ilqr_improve(entrant, &t->search->goal, ITERATIONS_PER_REPORT, &(tn_team){worker, 1});
}

/* Give every entrant a turn, a few at a time, and remember the best course. */
static bool take_turns(tournament *t, tn_job *turn) {
    tn_search *search = t->search;
    for (t->first = 0; t->first < t->count && !search->interrupted;) {
        const int together = (int)tn_min(ENTRANTS_PER_THREAD * search->team.count, t->count - t->first);
        if (!tn_team_run(&search->team, together, turn, t)) return false;
        for (const int end = t->first + together; t->first < end; t->first++) {
            tn_ilqr *entrant = &t->entrants[t->first];
            search->report->iterations += entrant->iterations;
            entrant->iterations = 0;
            if (entrant->course.cost < search->best.course.cost)
                tn_course_copy(&search->best.course, &entrant->course, &search->goal);
        }
        t->done += together;
        report_progress(search, SHARE_OF_TOURNAMENT * t->done / t->work);
    }
    return true;
}

/* Sort by cost, keeping ties in order. */
static void drop_worse_half(tournament *t) {
    for (int i = 0; i < t->count; i++) {
        const tn_ilqr moved = t->entrants[i];
        int place = i;
        for (; place > 0 && moved.course.cost < t->entrants[place - 1].course.cost; place--)
            t->entrants[place] = t->entrants[place - 1];
        t->entrants[place] = moved;
    }
    t->count = (t->count + 1) / 2;
}

static int turns_in(int round) {
    return (FIRST_ROUND_ITERATIONS << (round < MOST_DOUBLINGS ? round : MOST_DOUBLINGS)) /
           ITERATIONS_PER_REPORT;
}

bool tn_search_widely(tn_search *search) {
    const int starts = search->goal.request->starts ? search->goal.request->starts : DEFAULT_STARTS;
    tournament t = {.search = search,
                    .entrants = tn_arena_array(&search->arena, tn_ilqr, starts),
                    .count = starts,
                    .work = starts};
    for (int i = 0; i < starts && !search->arena.failed; i++)
        (void)tn_ilqr_open(&t.entrants[i], &search->goal, &search->arena);
    if (!tn_course_open(&t.guess, &search->goal, &search->arena)) return false;
    tn_course_copy(&t.guess, &search->best.course, &search->goal);
    for (int round = 0, count = starts; count > 1; round++, count = (count + 1) / 2)
        t.work += count * turns_in(round);
    report_progress(search, 0);
    if (!take_turns(&t, enter)) return false;
    for (int round = 0; t.count > 1; round++, drop_worse_half(&t))
        for (int turn = 0; turn < turns_in(round); turn++)
            if (!take_turns(&t, train)) return false;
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
