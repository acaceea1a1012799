#include "constraint/rule.h"

/* With the slip direction t and s = |target_t - J_t w|:
 *     df_n = c_n d(shortfall_n) + c_t t . d(shortfall_t),
 *     df_t = t df_n + (f_n / s) (I - t t') d(shortfall_t).
 * The convex cone has c_n = c_t = 1 / (R_n + R_t), and so a symmetric G; Coulomb's has 1 / R_n and 0. */
static void sliding_gains(tn_gain *gains, const tn_block *block, const tn_row *rows, const double *x,
                          tn_projection projection, double tangent_weight, const double *lean) {
    const bool convex = block->rule == TN_CONVEX_CONE;
    const double normal_gain = 1 / (rows[0].compliance + (convex ? rows[1].compliance : 0));
    const double slip_gain = convex ? normal_gain : 0;
    const double slip =
        rows[1].compliance * projection.normal + tangent_weight * (projection.tangent - projection.normal);
    const double turn_gain = projection.normal / slip;
    double direction[TN_MAX_BLOCK_ROWS];
    for (int i = 1; i < block->row_count; i++) direction[i] = x[i] / projection.tangent;
    if (!lean) lean = direction;
    gains[0].at[0] = normal_gain;
    for (int i = 1; i < block->row_count; i++) {
        gains[0].at[i] = slip_gain * direction[i];
        gains[i].at[0] = normal_gain * (convex ? direction[i] : lean[i]);
        for (int j = 1; j < block->row_count; j++)
            gains[i].at[j] = slip_gain * direction[i] * direction[j] +
                             turn_gain * ((i == j) - (lean[i] * direction[j] + lean[j] * direction[i]) / 2);
    }
}

void tn_block_gains(tn_gain *gains, const tn_block *block, const tn_row *rows, const double *x,
                    tn_projection projection, double tangent_weight, const double *lean) {
    if (projection.regime == TN_SLIDING && block->rule != TN_INTERVAL) {
        sliding_gains(gains, block, rows, x, projection, tangent_weight, lean);
        return;
    }
    for (int i = 0; i < block->row_count; i++) {
        gains[i] = (tn_gain){{0}};
        if (projection.regime == TN_STICKING) gains[i].at[i] = 1 / rows[i].compliance;
    }
}
