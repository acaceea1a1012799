#include "constraint/softness.h"

static double bounded(double impedance) {
    return tn_clamp(impedance, TN_LEAST_IMPEDANCE, TN_MOST_IMPEDANCE);
}

/* A positive solref is (time constant, damping ratio); any other is (-stiffness, -damping). */
tn_spring tn_spring_of(const tn_softness *softness, const tn_model *model) {
    const double *solref = softness->solref, top = bounded(softness->solimp[1]);
    const double time =
        solref[0] > 0 && !model->disabled.refsafe ? tn_max(solref[0], 2 * model->timestep) : solref[0];
    const double period = top * time * solref[1];
    return (tn_spring){.stiffness =
                           solref[0] > 0 ? 1 / tn_max(TN_TINY, period * period) : -solref[0] / (top * top),
                       .damping = solref[1] > 0 ? 2 / tn_max(TN_TINY, top * time) : -solref[1] / top,
                       .time_constant = time,
                       .top_impedance = top};
}

/* x^p / m^(p - 1) */
static double power_law(double x, double midpoint, double power) {
    return x * (power == 2 ? x / midpoint : pow(x / midpoint, power - 1));
}

tn_impedance tn_impedance_at(const tn_softness *softness, double position) {
    const double *solimp = softness->solimp;
    tn_impedance d = {.low = bounded(solimp[0]),
                      .high = bounded(solimp[1]),
                      .midpoint = bounded(solimp[3]),
                      .power = tn_max(1, solimp[4]),
                      .rise = 0.5};
    if (solimp[2] > TN_TINY) {
        d.depth = fabs(position) / solimp[2];
        d.rising = d.depth > 0 && d.depth < 1;
        d.rise = !d.rising               ? tn_min(d.depth, 1)
                 : d.depth <= d.midpoint ? power_law(d.depth, d.midpoint, d.power)
                                         : 1 - power_law(1 - d.depth, 1 - d.midpoint, d.power);
    }
    d.value = d.low + d.rise * (d.high - d.low);
    return d;
}
