/* The damping matrix D, which stands for -d applied / d qvel where a step is implicit in the velocity.
 *
 * D is stored as M is, so it couples a dof only with its ancestors. A damper that would need other
 * entries is explicit under the mujoco law, as in MuJoCo. Under coulomb and the discrete integrator it is a
 * row of the constraint problem instead (constraint/damper.h). Under coulomb, D is continuous in the state.
 */
#ifndef TN_DYNAMICS_DAMPING_H
#define TN_DYNAMICS_DAMPING_H

#include "dynamics/forces.h"
#include "dynamics/mass.h"

typedef enum {
    TN_DAMP_NOTHING,
    TN_DAMP_JOINTS,
    TN_DAMP_ALL, /* Also tendons, actuators and drag. */
} tn_damping_scope;

static inline tn_damping_scope tn_damping_scope_of(const tn_model *model) {
    if (tn_law_of(model)->conserving || model->integrator >= TN_IMPLICIT_FAST) return TN_DAMP_ALL;
    if (model->integrator == TN_RK4 || model->disabled.euler_damp || model->disabled.damper)
        return TN_DAMP_NOTHING;
    return TN_DAMP_JOINTS;
}

/* Whether MuJoCo would store D as it stores M, with only the diagonal of a simple body. */
static inline bool tn_simplifies_damping(const tn_model *model) {
    return model->integrator == TN_IMPLICIT_FAST && !tn_law_of(model)->conserving;
}

/* The lanes in which MuJoCo keeps only the diagonal of the derivative of a tree's drag. */
static inline tn_mask tn_has_diagonal_drag(const tn_model *model, const tn_tree *tree) {
    if (tree->dof_count == 1) return tn_mask_if(false);
    if (tn_is_discrete(model)) return tn_has_diagonal_mass(model, tree->first_body);
    return tn_simplifies_damping(model) ? tn_is_simple_body(model, tree->first_body) : tn_mask_if(false);
}
bool tn_any_diagonal_drag(const tn_model *model);

/* False only if D is zero. */
bool tn_has_damping(const tn_model *model);
/* mass += h D. False if memory runs out. */
bool tn_add_damping(const tn_forces *forces, tn_real *mass, tn_arena *scratch);

/* product[nv] = damping x, for a matrix that holds only what tn_add_damping added. */
void tn_damping_multiply(const tn_forces *forces, const tn_real *damping, const tn_real *x, tn_real *product);

/* The dampers that act along a path: first the tendons, then the actuators. */
static inline int tn_damper_count(const tn_model *model) {
    return model->tendon_count + model->actuator_count;
}
static inline const tn_tendon_path *tn_damper_path(const tn_forces *forces, int damper) {
    const int tendons = forces->kinematics->model->tendon_count;
    return damper < tendons ? &forces->tendons[damper] : &forces->transmissions[damper - tendons];
}
tn_real tn_damping_of(const tn_forces *forces, int damper);

/* Whether the path's dofs do not lie on one line of ancestors, so that D has no room for it. */
static inline bool tn_spans_branches(const tn_model *model, const tn_tendon_path *path) {
    for (int k = 1; k < path->dof_count; k++)
        if (tn_ancestor_from(model, path->dofs[k - 1], path->dofs[k]) != path->dofs[k]) return true;
    return false;
}
static inline bool tn_needs_damper_row(const tn_model *model, const tn_tendon_path *path) {
    return tn_damps_in_solve(model) && tn_spans_branches(model, path);
}
/* Take the dampers that have rows out of forces->applied. */
void tn_withdraw_row_dampers(const tn_forces *forces);

#endif
