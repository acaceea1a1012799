#include "optimize/terms.h"

#include <math.h>

double tn_terms_cost(int state, const double *values, double *gradient, double *hessian, void *user) {
    const tn_terms *all = user;
    double cost = 0;
    for (const tn_term *term = all->terms.items; term < all->terms.items + all->terms.count; term++) {
        const double target = term->targets ? term->targets[state] : term->target;
        if (state < term->first || state > term->last || isnan(target)) continue;
        const double miss = values[term->signal] - target;
        cost += term->weight * miss * miss;
        if (gradient) gradient[term->signal] += 2 * term->weight * miss;
        if (hessian) hessian[(size_t)term->signal * (all->signals.count + 1)] += 2 * term->weight;
    }
    return cost;
}
