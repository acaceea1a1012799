#include "adjoint/dynamics/bias_derivative.h"

#include "adjoint/dynamics/inverse.h"

/* The bias c is quadratic in the velocity, so B x is exactly (c(v + x) - c(v - x)) / 2, however large x is.
 */
bool tn_bias_derivative_vjp(const tn_forces_bar *bar, const tn_product_bar *product) {
    const int nv = bar->model_bar->model->nv;
    for (int side = 0; side < 2; side++) {
        const double sign = side ? -1 : 1;
        const tn_arena_mark mark = bar->arena->top;
        tn_real *velocity = tn_arena_array(bar->arena, tn_real, nv);
        tn_bar *forces_bar = tn_arena_zeros(bar->arena, tn_bar, 2 * nv);
        if (bar->arena->failed) return false;
        tn_bar *velocity_bar = forces_bar + nv;
        for (int i = 0; i < nv; i++) {
            velocity[i] = bar->forces->qvel[i] + sign * product->x[i];
            forces_bar[i] = sign / 2 * product->result_bar[i];
        }
        tn_motion motion = {.qvel = velocity};
        if (!tn_inverse_dynamics(&motion, bar->forces->kinematics, bar->arena) ||
            !tn_inverse_dynamics_vjp(&bar->kinematics, velocity_bar, NULL, forces_bar, &motion, bar->arena))
            return false;
        for (int i = 0; i < nv; i++) {
            bar->qvel[i] += velocity_bar[i];
            product->x_bar[i] += sign * velocity_bar[i];
        }
        tn_arena_release(bar->arena, mark);
    }
    return true;
}
