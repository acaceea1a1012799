#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>

#include "rivals.h"

enum { KNOTS = 12, MOST_CONTROLS = 32, BATCH = 16 };

/* Each control is a broken line. */
typedef struct {
    double knots[MOST_CONTROLS][KNOTS];
    double cost;
} candidate;

static double cost_of(const tn_model *model, const tn_plan_request *request, const candidate *tried) {
    const int nu = tn_model_count(model, TN_CTRL);
    double *controls = calloc(
        (size_t)request->steps * nu + ((size_t)request->steps + 1) * request->signal_count, sizeof(double));
    if (!controls) return INFINITY;
    double *values = controls + (size_t)request->steps * nu, cost = INFINITY;
    for (int step = 0; step < request->steps; step++) {
        const double place = (KNOTS - 1.0) * step / request->steps, share = place - floor(place);
        for (int i = 0; i < nu; i++)
            controls[step * nu + i] =
                (1 - share) * tried->knots[i][(int)place] + share * tried->knots[i][(int)place + 1];
    }
    const tn_rollout rollout = {.size = sizeof rollout,
                                .steps = request->steps,
                                .start = request->start,
                                .controls = controls,
                                .signal_count = request->signal_count,
                                .signals = request->signals};
    tn_tape *tape = NULL;
    if (tn_tape_create(model, NULL, &tape, NULL) == TN_OK &&
        tn_tape_record(tape, &rollout, values, NULL) == TN_OK) {
        cost = 0;
        for (int k = 0; k <= request->steps; k++)
            cost +=
                request->cost(k, values + (size_t)k * request->signal_count, NULL, NULL, request->cost_user);
    }
    tn_tape_free(tape);
    free(controls);
    return cost;
}

void search_randomly(const tn_model *model, const tn_plan_request *request) {
    static candidate best, batch[BATCH];
    best = (candidate){.cost = INFINITY};
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    while (tn_model_count(model, TN_CTRL) <= MOST_CONTROLS &&
           !request->on_progress(&(tn_plan){.cost = best.cost}, request->user)) {
        for (int b = 0; b < BATCH; b++) {
            const double amplitude = pow(10, -2.5 * gsl_rng_uniform(rng));
            for (int i = 0; i < MOST_CONTROLS; i++)
                for (int k = 0; k < KNOTS; k++)
                    batch[b].knots[i][k] = best.knots[i][k] + gsl_ran_gaussian(rng, amplitude);
        }
#pragma omp parallel for schedule(dynamic)
        for (int b = 0; b < BATCH; b++) batch[b].cost = cost_of(model, request, &batch[b]);
        for (int b = 0; b < BATCH; b++)
            if (batch[b].cost < best.cost) best = batch[b];
    }
    gsl_rng_free(rng);
}
