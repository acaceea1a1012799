#include "optimize/sampling.h"

#include <gsl/gsl_randist.h>
#include <string.h>

/* The first draws change the guess, and the rest change the best so far. */
enum { WIDE_DRAWS = 32, DRAWS = 64, MOST_PIECES = 8 };

/* Add a broken line of random height to each control. */
static void perturb(double *controls, const tn_goal *goal, double amplitude, gsl_rng *rng) {
    const int pieces = 1 + (int)gsl_rng_uniform_int(rng, MOST_PIECES);
    for (int i = 0; i < goal->nu; i++) {
        double knots[MOST_PIECES + 1];
        for (int k = 0; k <= pieces; k++) knots[k] = gsl_ran_gaussian(rng, amplitude * goal->unit[i]);
        for (int step = 0; step < goal->steps; step++) {
            const double place = (double)step * pieces / goal->steps, share = place - floor(place);
            controls[(size_t)step * goal->nu + i] +=
                (1 - share) * knots[(int)place] + share * knots[(int)place + 1];
        }
    }
}

/* Where the best draw leaves the last state's cost alone, as when a body has yet to be hit, it is only
 * the idlest. Then take the first large draw that lowers that cost, whatever its controls cost. */
static bool leave_plateau(tn_course *found, tn_course *trial, const tn_goal *goal, const tn_course *guess,
                          gsl_rng *rng, tn_worker *worker) {
    for (int draw = 0; draw < 2 * DRAWS && !(found->last_cost < guess->last_cost); draw++) {
        tn_course_copy(trial, guess, goal);
        perturb(trial->controls, goal, gsl_ran_flat(rng, 1, 3), rng);
        if (!tn_course_run(trial, goal, &(tn_policy){.course = trial}, worker, NULL)) return false;
        if (isfinite(trial->cost) && trial->last_cost < guess->last_cost) tn_course_copy(found, trial, goal);
    }
    return true;
}

bool tn_sample_course(tn_course *found, const tn_goal *goal, const tn_course *guess, unsigned long seed,
                      tn_worker *worker) {
    tn_course trial;
    /* In the arena, because GSL's own allocation aborts if it fails. */
    gsl_rng rng = {gsl_rng_taus2, tn_arena_take(&worker->scratch, gsl_rng_taus2->size)};
    if (!tn_course_open(&trial, goal, &worker->scratch)) return false;
    gsl_rng_set(&rng, seed);
    found->cost = INFINITY;
    for (int draw = 0; draw < DRAWS; draw++) {
        const bool wide = draw < WIDE_DRAWS || isinf(found->cost);
        tn_course_copy(&trial, wide ? guess : found, goal);
        perturb(trial.controls, goal, (wide ? 1 : 0.4) * pow(10, -gsl_rng_uniform(&rng)), &rng);
        if (!tn_course_run(&trial, goal, &(tn_policy){.course = &trial}, worker, NULL)) return false;
        if (trial.cost < found->cost) tn_course_copy(found, &trial, goal);
    }
    const bool flat = guess->last_cost > 0 && found->last_cost == guess->last_cost;
    return !flat || leave_plateau(found, &trial, goal, guess, &rng, worker);
}
