#include "constraint/softness.h"

/* A positive solref is (time constant, damping ratio); any other is (-stiffness, -damping). */
tn_spring tn_spring_of(const tn_softness *softness, const tn_model *model) {
    const tn_real *solref = softness->solref, top = tn_bounded_impedance(softness->solimp[1]);
    const tn_mask timed = solref[0] > 0, has_ratio = solref[1] > 0;
    const tn_real time = !tn_bounds_time_constants(model)
                             ? solref[0]
                             : tn_select(timed, tn_max(solref[0], 2 * model->timestep), solref[0]);
    const tn_real period = top * time * solref[1];
    return (tn_spring){.stiffness = tn_select(timed, 1, -solref[0]) /
                                    tn_select(timed, tn_max(TN_TINY, period * period), top * top),
                       .damping = tn_select(has_ratio, 2, -solref[1]) /
                                  tn_select(has_ratio, tn_max(TN_TINY, top * time), top),
                       .time_constant = time,
                       .top_impedance = top};
}
