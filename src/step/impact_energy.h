/* The limit on an impact's energy.
 *
 * A law that prescribes the normal velocity can add energy where friction reverses or stops a slip. With the
 * solved change d = w - v and the velocity u = v + lag kick, the part s of all impulses adds
 *     s d' M u + s^2 d' M d / 2.
 * So each island takes  s = min(1, -2 d' M u / d' M d),  the most that adds nothing. Scaled impulses stay
 * within their cones, conserve momentum, and keep to every support and equality. Against a moving mocap
 * body, d' M u also holds the impulses' product with that body's velocity, so its work does not count. */
#ifndef TN_STEP_IMPACT_ENERGY_H
#define TN_STEP_IMPACT_ENERGY_H

#include "constraint/carried.h"
#include "step/step.h"

/* Vectors of length nv. */
typedef struct {
    double *change, *velocity; /* d and u */
    double *impulse;           /* M d */
} tn_energy_terms;

/* Both return false if memory runs out. */
bool tn_energy_terms_of(tn_energy_terms *terms, const tn_step_data *impact, tn_arena *arena);
/* Set an impact's scales and solution from its unscaled solution. Lowers *margin where a scale is near 1. */
bool tn_limit_energy(tn_step_data *impact, double *margin, tn_arena *arena);

static inline double tn_island_dot(const tn_island *island, const double *x, const double *y) {
    double sum = 0;
    for (int k = 0; k < island->dof_count; k++) sum += x[island->dofs[k]] * y[island->dofs[k]];
    return sum;
}

static inline bool tn_island_holds(const tn_problem *problem, const tn_island *island,
                                   const tn_group *group) {
    const int place = problem->place_in_island[group->dofs[0]];
    return place < island->dof_count && island->dofs[place] == group->dofs[0];
}
static inline bool tn_is_carried_in(const tn_step_data *impact, const tn_island *island,
                                    const tn_manifold_rows *manifold) {
    return tn_manifold_is_carried(impact->model, manifold) &&
           tn_island_holds(&impact->problem, island, manifold->group);
}

#endif
