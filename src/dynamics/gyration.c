#include "dynamics/gyration.h"

tn_inertia tn_lone_inertia(const tn_kinematics *kinematics, const tn_tree *tree) {
    tn_inertia sum = kinematics->inertias[tree->first_body];
    for (int b = 1; b < tree->body_count; b++)
        tn_inertia_add(&sum, &kinematics->inertias[tree->first_body + b]);
    return sum;
}

tn_spatial tn_spin_twist(const tn_kinematics *kinematics, const tn_tree *tree, const tn_real *rates) {
    tn_spatial twist = {0};
    for (int i = tree->first_dof + 3; i < tree->first_dof + 6; i++)
        tn_spatial_accumulate(&twist, rates[i], &kinematics->dof_twists[i]);
    return twist;
}

tn_spatial tn_gyration_change(const tn_inertia *inertia, const tn_spatial *spin, const tn_spatial *change) {
    const tn_spatial momentum = tn_momentum(inertia, spin), momentum_change = tn_momentum(inertia, change);
    const tn_spatial turned = tn_wrench_rate(change, &momentum);
    tn_spatial wrench = tn_wrench_rate(spin, &momentum_change);
    tn_spatial_accumulate(&wrench, 1, &turned);
    return wrench;
}
