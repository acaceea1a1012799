#include "adjoint/constraint/surface.h"

#include "adjoint/constraint/law.h"
#include "adjoint/constraint/series.h"

/* value = part a + (1 - part) b. Returns part_bar. */
static tn_bar share_out(const tn_model_bar *model_bar, tn_bar value_bar, tn_real part, const tn_real *a,
                        const tn_real *b) {
    *tn_field_bar(model_bar, a) += part * value_bar;
    *tn_field_bar(model_bar, b) += (1 - part) * value_bar;
    return (*a - *b) * value_bar;
}

/* part = a / (a + b) */
static void part_vjp(const tn_model_bar *model_bar, tn_bar part_bar, const tn_real *a, const tn_real *b) {
    const tn_bar scaled = tn_bar_where(*a + *b >= TN_TINY, part_bar / ((*a + *b) * (*a + *b)));
    *tn_field_bar(model_bar, a) += *b * scaled;
    *tn_field_bar(model_bar, b) -= *a * scaled;
}

static void softness_vjp(const tn_model_bar *model_bar, const tn_softness_bar *bar, const tn_softness *mixed,
                         const tn_surface *a, const tn_surface *b) {
    tn_flag_softness_bounds(model_bar, mixed, &a->softness, bar);
    tn_flag_softness_bounds(model_bar, mixed, &b->softness, bar);
    if (model_bar->model->softness_mix == TN_MIX_SERIES && a != b) {
        tn_softness_in_series_vjp(model_bar, bar, &a->softness, &b->softness);
        return;
    }
    const tn_real half = tn_splat(0.5);
    const tn_mask averaged = tn_solrefs_average(&a->softness, &b->softness);
    for (int k = 0; k < 2; k++) {
        const tn_real *of_a = &a->softness.solref[k], *of_b = &b->softness.solref[k];
        share_out(model_bar, tn_bar_where(averaged, bar->solref[k]), half, of_a, of_b);
        if (!tn_all(averaged))
            tn_smaller_vjp(model_bar, tn_bar_where(tn_not(averaged), bar->solref[k]), of_a, of_b);
    }
    for (int k = 0; k < 5; k++)
        share_out(model_bar, bar->solimp[k], half, &a->softness.solimp[k], &b->softness.solimp[k]);
}

/* With p = k_b / (k_a + k_b):  k = p k_a,  d = p d_a + (1 - p) d_b. */
static void series_vjp(const tn_model_bar *model_bar, const tn_interface_bar *bar, const tn_surface *a,
                       const tn_surface *b) {
    const tn_real part = b->stiffness / (a->stiffness + b->stiffness);
    const tn_bar part_bar = share_out(model_bar, bar->dissipation, part, &a->dissipation, &b->dissipation) +
                            a->stiffness * bar->stiffness;
    *tn_field_bar(model_bar, &a->stiffness) += part * bar->stiffness;
    part_vjp(model_bar, part_bar, &b->stiffness, &a->stiffness);
}

/* What passes the law's floor on friction. */
static tn_bar unfloored(const tn_model *model, tn_bar used_bar, tn_real given, tn_real used) {
    return tn_law_adjoint_of(model)->least_friction_is_zero ? used_bar
                                                            : tn_bar_where(given == used, used_bar);
}

/* For the values of an explicit pair, or of the override, which lie in the model. */
static void given_values_vjp(const tn_model_bar *model_bar, const tn_interface_bar *bar,
                             const tn_interface *interface, const tn_real friction[TN_FRICTION_AXES],
                             const tn_softness *softness, const tn_real *margin) {
    *tn_field_bar(model_bar, margin) += bar->margin;
    tn_softness_accumulate(model_bar, softness, &bar->softness);
    for (int axis = 0; axis < interface->condim - 1; axis++)
        *tn_field_bar(model_bar, &friction[axis]) +=
            unfloored(model_bar->model, bar->friction[axis], friction[axis], interface->friction[axis]);
}

/* A geometric mean has no derivative by a coefficient of 0, which is a tie. */
static void mixed_friction_vjp(const tn_model_bar *model_bar, tn_bar used_bar, tn_real used, const tn_real *a,
                               const tn_real *b) {
    const tn_model *model = model_bar->model;
    const tn_real mixed = a == b ? *a : tn_mixed_friction(model, *a, *b);
    const tn_bar mixed_bar = unfloored(model, used_bar, mixed, used);
    if (a == b || model->friction_mix == TN_MIX_LARGER) {
        tn_larger_vjp(model_bar, mixed_bar, a, b);
    } else if (model->friction_mix == TN_MIX_SMALLER) {
        tn_smaller_vjp(model_bar, mixed_bar, a, b);
    } else {
        for (int side = 0; side < 2; side++) {
            const tn_real *own = side ? b : a;
            *tn_field_bar(model_bar, own) += tn_bar_where(*own > 0, mixed / (2 * *own) * mixed_bar);
            tn_flag_tie(model_bar, own, tn_bar_where(*own == 0, mixed_bar));
        }
    }
}

static void friction_vjp(const tn_model_bar *model_bar, const tn_interface_bar *bar,
                         const tn_interface *interface, const tn_surface *a, const tn_surface *b) {
    /* A coefficient's two axes are summed first: where a contact sticks, they cancel. */
    tn_bar kinds_bar[3] = {0};
    for (int axis = 0; axis < interface->condim - 1; axis++)
        kinds_bar[tn_friction_kind(axis)] += bar->friction[axis];
    for (int kind = 0; kind < 3 && interface->condim >= tn_condim_for(kind); kind++)
        mixed_friction_vjp(model_bar, kinds_bar[kind], interface->friction[kind + (kind > 0)],
                           &a->friction[kind], &b->friction[kind]);
}

void tn_interface_vjp(const tn_model_bar *model_bar, const tn_interface_bar *bar,
                      const tn_interface *interface, const tn_surface *a, const tn_surface *b) {
    /* A leading surface acts as if blended with itself, except that its springs are not in series. */
    const tn_surface *leader = tn_leading_surface(a, b);
    const tn_geom_pair *pair = interface->pair;
    const tn_contact_values *override = &model_bar->model->override;
    if (model_bar->model->enabled.override) {
        given_values_vjp(model_bar, bar, interface, override->friction, &override->softness,
                         &override->margin);
    } else if (pair) {
        given_values_vjp(model_bar, bar, interface, pair->friction, &pair->softness, &pair->margin);
    } else {
        *tn_field_bar(model_bar, &a->margin) += bar->margin;
        *tn_field_bar(model_bar, &b->margin) += bar->margin;
        friction_vjp(model_bar, bar, interface, leader ? leader : a, leader ? leader : b);
        if (!tn_bars_are_zero((const tn_bar *)&bar->softness, sizeof bar->softness / sizeof(tn_bar)))
            softness_vjp(model_bar, &bar->softness, &interface->softness, leader ? leader : a,
                         leader ? leader : b);
    }
    if (tn_bar_is_zero(bar->stiffness) && tn_bar_is_zero(bar->dissipation)) return;
    if (leader) {
        *tn_field_bar(model_bar, &leader->stiffness) += bar->stiffness;
        *tn_field_bar(model_bar, &leader->dissipation) += bar->dissipation;
    } else {
        series_vjp(model_bar, bar, a, b);
    }
}
