/* The loads of spatial tendons on a subtree, for force and torque sensors. */
#ifndef TN_STEP_SENSOR_TENDONS_H
#define TN_STEP_SENSOR_TENDONS_H

#include "step/sensor_subtrees.h"

/* sum -= their wrench, about `point`. */
void tn_subtract_tendon_loads(tn_spatial *sum, const tn_sensing *at, const tn_subtree *subtree,
                              tn_vec3 point);

/* The wrench of a unit force that lengthens one tendon. */
tn_spatial tn_tendon_leverage(const tn_sensing *at, int index, const tn_subtree *subtree, tn_vec3 point);
/* The whole force that lengthens it: of its spring, damper, actuators, constraints and armature. */
double tn_tendon_force(const tn_sensing *at, int index);

/* With which sign that force acts on the subtree along one line of a term; 0 if it does not. */
static inline int tn_line_sign(const tn_sensing *at, const tn_tendon_term *term, int line,
                               const tn_subtree *subtree) {
    int sign = 0;
    for (int side = 0; side < 2; side++) {
        const int body = tn_term_body(at->model, term, line + side);
        if (tn_subtree_holds(subtree, body) && tn_senses_tree(at, at->model->bodies[body].tree))
            sign += 2 * side - 1;
    }
    return sign;
}
static inline bool tn_constrains_tendon(const tn_sensing *at, const tn_constraint *constraint, int side,
                                        int index) {
    return !constraint->linkage && constraint->combination.terms[side].path == &at->forces->tendons[index];
}

#endif
