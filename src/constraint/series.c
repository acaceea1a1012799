#include "constraint/series.h"

/* A pure damper in series with a spring takes all the strain, and two of them share its rate. */
tn_series tn_series_of(const tn_softness *a, const tn_softness *b) {
    tn_series series = {.timed = (a->solref[0] > 0) & (b->solref[0] > 0)};
    tn_real *k = series.stiffness, *damping = series.damping;
    for (int side = 0; side < 2; side++) {
        const tn_real *solref = (side ? b : a)->solref, period = solref[0] * solref[1];
        k[side] = tn_select(solref[0] > 0, 1 / (period * period), -solref[0]);
        damping[side] = tn_select(solref[0] > 0, 2 / solref[0], -solref[1]);
    }
    series.elastic = (k[0] > 0) & (k[1] > 0);
    for (int side = 0; side < 2; side++) {
        const tn_real share = series.shares[side] =
            tn_select(k[0] + k[1] > 0, tn_series_share(k[side], k[!side]),
                      tn_series_share(damping[side], damping[!side]));
        series.weights[side] = tn_select(series.elastic, share * tn_sqrt(2 * share), share);
        series.mixed_stiffness += share * k[side];
        series.mixed_damping += series.weights[side] * damping[side];
    }
    return series;
}

tn_softness tn_softness_in_series(const tn_softness *a, const tn_softness *b) {
    const tn_series series = tn_series_of(a, b);
    const tn_real k = series.mixed_stiffness, damping = series.mixed_damping;
    tn_softness mixed = {.solref = {tn_select(series.timed, 2 / damping, -k),
                                    tn_select(series.timed, damping / (2 * tn_sqrt(k)), -damping)}};
    for (int i = 0; i < 5; i++)
        mixed.solimp[i] = i < 2 ? 2 * tn_series_share(a->solimp[i], b->solimp[i]) * a->solimp[i]
                                : (a->solimp[i] + b->solimp[i]) / 2;
    return mixed;
}
