#include "optimize/sampling.h"

#include <gsl/gsl_randist.h>
#include <string.h>

/* The first draws change the guess, and the rest change the best so far. */
enum { WIDE_DRAWS = 32, DRAWS = 64, MOST_PIECES = 8 };

/* Add a broken line of random height to each control. */
static void perturb(double *controls, const tn_goal *goal, double amplitude, gsl_rng *rng) {
    const int pieces = 1 + (int)gsl_rng_uniform_int(rng, MOST_PIECES);
    for (int i = 0; i < goal->chosen; i++) {
        double knots[MOST_PIECES + 1];
        for (int k = 0; k <= pieces; k++) knots[k] = gsl_ran_gaussian(rng, amplitude * goal->unit[i]);
        for (int step = 0; step < goal->steps; step++) {
            const double place = (double)step * pieces / goal->steps, share = place - floor(place);
            controls[(size_t)step * goal->nu + i] +=
                (1 - share) * knots[(int)place] + share * knots[(int)place + 1];
        }
    }
}

typedef struct {
    tn_plan_trajectory *found, trial;
    gsl_rng rng;
} sampler;

static bool improve_by_draws(sampler *samplers, int count, const tn_goal *goal,
                             const tn_plan_trajectory *guess, tn_worker *worker) {
    for (int draw = 0; draw < DRAWS; draw++) {
        tn_policy_run runs[TN_MAX_WIDTH];
        for (sampler *s = samplers; s < samplers + count; s++) {
            const bool wide = draw < WIDE_DRAWS || isinf(s->found->cost);
            tn_plan_trajectory_copy(&s->trial, wide ? guess : s->found, goal);
            perturb(s->trial.controls, goal, (wide ? 1 : 0.4) * pow(10, -gsl_rng_uniform(&s->rng)), &s->rng);
            runs[s - samplers] = tn_open_loop(&s->trial, NULL);
        }
        if (!tn_run_policies(runs, count, goal, worker)) return false;
        for (sampler *s = samplers; s < samplers + count; s++)
            if (s->trial.cost < s->found->cost) tn_plan_trajectory_copy(s->found, &s->trial, goal);
    }
    return true;
}

/* Where the best draw leaves the last state's cost alone, as when a body has yet to be hit, it is only
 * the idlest. Then take the first large draw that lowers that cost, whatever its controls cost. */
static bool leave_plateau(sampler *samplers, int count, const tn_goal *goal, const tn_plan_trajectory *guess,
                          tn_worker *worker) {
    for (int draw = 0; draw < 2 * DRAWS && guess->last_cost > 0; draw++) {
        tn_policy_run runs[TN_MAX_WIDTH];
        sampler *flat[TN_MAX_WIDTH];
        int flat_count = 0;
        for (sampler *s = samplers; s < samplers + count; s++) {
            if (s->found->last_cost != guess->last_cost) continue;
            tn_plan_trajectory_copy(&s->trial, guess, goal);
            perturb(s->trial.controls, goal, gsl_ran_flat(&s->rng, 1, 3), &s->rng);
            runs[flat_count] = tn_open_loop(&s->trial, NULL);
            flat[flat_count++] = s;
        }
        if (flat_count == 0) break;
        if (!tn_run_policies(runs, flat_count, goal, worker)) return false;
        for (int i = 0; i < flat_count; i++)
            if (isfinite(flat[i]->trial.cost) && flat[i]->trial.last_cost < guess->last_cost)
                tn_plan_trajectory_copy(flat[i]->found, &flat[i]->trial, goal);
    }
    return true;
}

bool tn_sample(const tn_sampling *searches, int count, const tn_goal *goal, const tn_plan_trajectory *guess,
               tn_worker *worker) {
    sampler samplers[TN_MAX_WIDTH];
    for (int i = 0; i < count; i++) {
        /* In the arena, because GSL's own allocation aborts if it fails. */
        samplers[i] = (sampler){.found = searches[i].found,
                                .rng = {gsl_rng_taus2, tn_arena_take(&worker->scratch, gsl_rng_taus2->size)}};
        if (!tn_plan_trajectory_open(&samplers[i].trial, goal, &worker->scratch)) return false;
        gsl_rng_set(&samplers[i].rng, searches[i].seed);
        searches[i].found->cost = INFINITY;
    }
    return improve_by_draws(samplers, count, goal, guess, worker) &&
           leave_plateau(samplers, count, goal, guess, worker);
}
