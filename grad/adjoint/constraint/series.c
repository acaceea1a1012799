#include "adjoint/constraint/series.h"

/* k = (T Z)^-2 and b = 2 / T, or their negatives as they are given. */
static void solref_vjp(const tn_model_bar *model_bar, tn_bar stiffness_bar, tn_bar damping_bar,
                       const tn_real solref[2], tn_real stiffness, tn_real damping) {
    tn_bar *solref_bar = tn_field_bar(model_bar, solref);
    const tn_bar log_period_bar = -2 * stiffness * stiffness_bar;
    solref_bar[0] +=
        tn_bar_select(solref[0] > 0, (log_period_bar - damping * damping_bar) / solref[0], -stiffness_bar);
    solref_bar[1] += tn_bar_select(solref[0] > 0, log_period_bar / solref[1], -damping_bar);
}

/* A harmonic mean changes with each value by twice the square of its share. The damping jumps where a
 * stiffness leaves 0, which is a tie. */
void tn_softness_in_series_vjp(const tn_model_bar *model_bar, const tn_softness_bar *mixed_bar,
                               const tn_softness *a, const tn_softness *b) {
    const tn_series series = tn_series_of(a, b);
    const tn_real k = series.mixed_stiffness, damping = series.mixed_damping, root = tn_sqrt(k),
                  total = series.stiffness[0] + series.stiffness[1];
    const tn_bar *solref_bar = mixed_bar->solref;
    const tn_bar stiffness_bar =
        tn_bar_select(series.timed, -damping / (4 * k * root) * solref_bar[1], -solref_bar[0]);
    const tn_bar damping_bar = tn_bar_select(
        series.timed, solref_bar[1] / (2 * root) - 2 / (damping * damping) * solref_bar[0], -solref_bar[1]);
    for (int side = 0; side < 2; side++) {
        const tn_softness *own = side ? b : a, *other = side ? a : b;
        const tn_real share = series.shares[side];
        const tn_real by_share = 1.5 * (tn_sqrt(2 * share) * series.damping[side] -
                                        tn_sqrt(2 * series.shares[!side]) * series.damping[!side]);
        solref_vjp(model_bar,
                   2 * share * share * stiffness_bar -
                       tn_bar_where(series.elastic, by_share * share / total * damping_bar),
                   tn_select(total > 0, series.weights[side], 2 * share * share) * damping_bar, own->solref,
                   series.stiffness[side], series.damping[side]);
        tn_flag_tie(model_bar, own->solref, tn_bar_where(series.stiffness[side] == 0, damping_bar));
        for (int i = 0; i < 5; i++) {
            const tn_real part = tn_series_share(own->solimp[i], other->solimp[i]);
            *tn_field_bar(model_bar, &own->solimp[i]) +=
                (i < 2 ? 2 * part * part : tn_splat(0.5)) * mixed_bar->solimp[i];
        }
    }
}
