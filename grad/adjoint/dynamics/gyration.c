#include "adjoint/dynamics/gyration.h"

void tn_gyration_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, const tn_product_bar *product,
                     const tn_tree *tree, const tn_real *qvel) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_inertia inertia = tn_lone_inertia(kinematics, tree);
    const tn_spatial spins[2] = {tn_spin_twist(kinematics, tree, qvel),
                                 tn_spin_twist(kinematics, tree, product->x)};
    const tn_spatial wrench = tn_gyration_change(&inertia, &spins[0], &spins[1]);
    tn_spatial_bar wrench_bar = {0}, spins_bar[2] = {0};
    for (int i = tree->first_dof; i < tree->first_dof + 6; i++) {
        tn_spatial_bar_accumulate_along(&wrench_bar, product->result_bar[i], &kinematics->dof_twists[i]);
        tn_spatial_bar_accumulate_along(&bar->dof_twists[i], product->result_bar[i], &wrench);
    }
    for (int k = 0; k < 2; k++) {
        const tn_spatial momentum = tn_momentum(&inertia, &spins[k]);
        tn_spatial_bar momentum_bar = {0};
        tn_wrench_rate_vjp(&spins_bar[!k], &momentum_bar, &wrench_bar, &spins[!k], &momentum);
        for (int b = tree->first_body; b < tree->first_body + tree->body_count; b++)
            tn_inertia_product_vjp(&bar->inertias[b], &momentum_bar, &spins[k]);
        const tn_spatial_bar spin_bar = tn_bar_momentum(&inertia, &momentum_bar);
        tn_spatial_bar_accumulate(&spins_bar[k], 1, &spin_bar);
    }
    tn_dof_sum_vjp(bar, qvel_bar, &spins_bar[0], qvel, tree->first_dof + 3, 3);
    tn_dof_sum_vjp(bar, product->x_bar, &spins_bar[1], product->x, tree->first_dof + 3, 3);
}
