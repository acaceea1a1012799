#include "adjoint/constraint/softness.h"

/* A value on one of its bounds is differentiated within them. */
static void bounded_vjp(tn_softness_bar *softness_bar, const tn_softness *softness, int index,
                        tn_bar bounded_bar) {
    const tn_real value = softness->solimp[index];
    softness_bar->solimp[index] +=
        tn_bar_where((value >= TN_LEAST_IMPEDANCE) & (value <= TN_MOST_IMPEDANCE), bounded_bar);
}

void tn_soft_compliance_vjp(tn_soft_bar *bar, tn_bar compliance_bar, tn_real impedance,
                            tn_real inverse_weight) {
    const tn_bar own_bar =
        tn_bar_where(tn_soft_compliance(impedance, inverse_weight) > TN_TINY, compliance_bar);
    bar->impedance -= inverse_weight / (impedance * impedance) * own_bar;
    bar->inverse_weight += (1 - impedance) / impedance * own_bar;
}

tn_bar tn_soft_target_vjp(tn_soft_bar *bar, tn_bar target_bar, const tn_spring *spring, tn_real impedance,
                          tn_real position, bool positioned, tn_real velocity, tn_real timestep) {
    const tn_bar pull_bar = -timestep * target_bar;
    bar->timestep -= spring->damping * velocity * target_bar;
    bar->damping += velocity * pull_bar;
    if (positioned) {
        bar->timestep -= spring->stiffness * impedance * position * target_bar;
        bar->stiffness += impedance * position * pull_bar;
        bar->impedance += spring->stiffness * position * pull_bar;
        bar->position += spring->stiffness * impedance * pull_bar;
    }
    return target_bar + spring->damping * pull_bar;
}

/* Each half of the sigmoid is y = x^p / m^(p - 1): dy = y (p dx / x - (p - 1) dm / m + ln(x / m) dp). */
void tn_impedance_vjp(tn_softness_bar *softness_bar, tn_soft_bar *bar, const tn_softness *softness,
                      const tn_impedance *d, tn_real position) {
    bounded_vjp(softness_bar, softness, 0, (1 - d->rise) * bar->impedance);
    bounded_vjp(softness_bar, softness, 1, d->rise * bar->impedance);
    if (!tn_any(d->rising)) return;
    const tn_mask lower = d->depth <= d->midpoint;
    const tn_real x = tn_select(d->rising, tn_select(lower, d->depth, 1 - d->depth), 1),
                  m = tn_select(lower, d->midpoint, 1 - d->midpoint);
    const tn_bar log_bar =
        tn_bar_where(d->rising, tn_select(lower, d->rise, 1 - d->rise) * (d->high - d->low) * bar->impedance);
    const tn_bar depth_bar = d->power / x * log_bar;
    bar->position += tn_bar_where(d->rising, d->depth / position * depth_bar);
    softness_bar->solimp[2] -= tn_bar_where(d->rising, d->depth / softness->solimp[2] * depth_bar);
    bounded_vjp(softness_bar, softness, 3, (1 - d->power) / m * log_bar);
    softness_bar->solimp[4] +=
        tn_bar_where(softness->solimp[4] >= 1, tn_select(lower, 1, -1) * tn_each(log, x / m) * log_bar);
}

void tn_spring_vjp(tn_softness_bar *softness_bar, tn_soft_bar *bar, const tn_softness *softness,
                   const tn_spring *spring, const tn_model *model) {
    const tn_real *solref = softness->solref, top = spring->top_impedance;
    const tn_mask timed = solref[0] > 0, has_ratio = solref[1] > 0;
    const tn_bar log_stiffness_bar = spring->stiffness * bar->stiffness,
                 log_damping_bar = spring->damping * bar->damping;
    bounded_vjp(softness_bar, softness, 1, -(2 * log_stiffness_bar + log_damping_bar) / top);
    softness_bar->solref[1] -= tn_bar_where(timed & (solref[1] != 0), 2 * log_stiffness_bar / solref[1]);
    if (!tn_all(timed & has_ratio)) {
        softness_bar->solref[0] -= tn_bar_where(tn_not(timed), bar->stiffness / (top * top));
        softness_bar->solref[1] -= tn_bar_where(tn_not(has_ratio), bar->damping / top);
    }
    const tn_bar time_bar = tn_bar_where(
        timed, -(2 * log_stiffness_bar + tn_bar_where(has_ratio, log_damping_bar)) / spring->time_constant);
    const tn_mask as_given =
        tn_mask_if(!tn_bounds_time_constants(model)) | (solref[0] >= 2 * model->timestep);
    softness_bar->solref[0] += tn_bar_where(as_given, time_bar);
    bar->timestep += tn_bar_where(tn_not(as_given), 2 * time_bar);
}

void tn_flag_softness_bounds(const tn_model_bar *model_bar, const tn_softness *used, const tn_softness *given,
                             const tn_softness_bar *used_bar) {
    const tn_model *model = model_bar->model;
    if (!model_bar->ties) return;
    const tn_mask two_steps = used->solref[0] == 2 * model->timestep;
    if (tn_bounds_time_constants(model) && tn_any(two_steps)) {
        tn_flag_tie(model_bar, &given->solref[0], tn_bar_where(two_steps, used_bar->solref[0]));
        tn_flag_tie(model_bar, &model->timestep, tn_bar_where(two_steps, used_bar->solref[0]));
    }
    for (int k = 0; k < 5; k++) {
        const tn_real value = used->solimp[k];
        const tn_mask on_bound =
            k == 4 ? value == 1 : (value == TN_LEAST_IMPEDANCE) | (value == TN_MOST_IMPEDANCE);
        if (k != 2 && tn_any(on_bound))
            tn_flag_tie(model_bar, &given->solimp[k], tn_bar_where(on_bound, used_bar->solimp[k]));
    }
}

void tn_softness_accumulate(const tn_model_bar *model_bar, const tn_softness *softness,
                            const tn_softness_bar *bar) {
    tn_flag_softness_bounds(model_bar, softness, softness, bar);
    for (int k = 0; k < 2; k++) *tn_field_bar(model_bar, &softness->solref[k]) += bar->solref[k];
    for (int k = 0; k < 5; k++) *tn_field_bar(model_bar, &softness->solimp[k]) += bar->solimp[k];
}
