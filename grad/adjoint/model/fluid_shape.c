#include "adjoint/model/fluid_shape.h"

#include "model/fluid_shape.h"

/* Most quantities are products of powers of the radii, so `logs` collects d loss / d log radius. */
typedef struct {
    tn_bar logs[3], kappas[3], log_volume;
    tn_bar *given; /* The geom's coefficients. */
} outline_bar;

static void added_vjp(outline_bar *bar, const tn_bar added_bar[6], const tn_fluid_shape *shape,
                      const tn_fluid_outline *outline, int axis) {
    const int j = (axis + 1) % 3, k = (axis + 2) % 3;
    const double rest = 2 - outline->kappas[axis];
    bar->log_volume += shape->added[axis] * added_bar[axis] + shape->added[3 + axis] * added_bar[3 + axis];
    bar->kappas[axis] += 2 * outline->volume / (rest * rest) * added_bar[axis];
    bar->given[TN_MAGNUS_LIFT] -= outline->volume * added_bar[axis];
    const tn_added_moment m = tn_added_moment_of(outline, axis);
    if (fabs(m.divisor) < TN_LEAST_ADDED_DIVISOR) return;
    const tn_bar product_bar = outline->volume / (5 * m.divisor) * added_bar[3 + axis],
                 divisor_bar = -shape->added[3 + axis] / m.divisor * added_bar[3 + axis],
                 spread_bar = 2 * m.spread * m.gap * product_bar + 2 * divisor_bar,
                 sum_bar = -m.gap * divisor_bar,
                 gap_bar = m.spread * m.spread * product_bar - m.sum * divisor_bar;
    bar->logs[j] += 2 * outline->radii[j] * outline->radii[j] * (sum_bar + spread_bar);
    bar->logs[k] += 2 * outline->radii[k] * outline->radii[k] * (sum_bar - spread_bar);
    bar->kappas[k] += gap_bar;
    bar->kappas[j] -= gap_bar;
}

static void moment_vjp(outline_bar *bar, tn_bar moment_bar, const tn_fluid_outline *outline, int axis) {
    bar->logs[axis] += outline->moments[axis] * moment_bar;
    bar->logs[outline->swept[axis]] += 4 * outline->moments[axis] * moment_bar;
}

static void weights_vjp(outline_bar *bar, const tn_bar weights_bar[6], const tn_fluid_shape *shape,
                        const tn_geom *geom, const tn_fluid_outline *outline, int axis) {
    for (int other = 1; other < 3; other++)
        bar->logs[(axis + other) % 3] += 2 * shape->weights[axis] * weights_bar[axis];
    const tn_bar spin_bar = 2 * tn_spin_drag(geom, outline, axis) * weights_bar[3 + axis];
    bar->given[TN_ANGULAR_DRAG] += outline->moments[axis] * spin_bar;
    bar->given[TN_SLENDER_DRAG] += (outline->moments[outline->middle] - outline->moments[axis]) * spin_bar;
    moment_vjp(bar, (geom->fluid[TN_ANGULAR_DRAG] - geom->fluid[TN_SLENDER_DRAG]) * spin_bar, outline, axis);
    moment_vjp(bar, geom->fluid[TN_SLENDER_DRAG] * spin_bar, outline, outline->middle);
}

static void strengths_vjp(outline_bar *bar, const tn_bar *strengths_bar, const tn_fluid_shape *shape,
                          const tn_fluid_outline *outline) {
    const double *radii = outline->radii, *strengths = shape->strengths;
    bar->given[TN_BLUNT_DRAG] += M_PI * strengths_bar[TN_FLOW_BLUNT];
    bar->given[TN_SLENDER_DRAG] +=
        M_PI * (radii[outline->longest] * radii[outline->middle] * strengths_bar[TN_FLOW_SLENDER] -
                strengths_bar[TN_FLOW_BLUNT]);
    bar->given[TN_KUTTA_LIFT] += M_PI * (strengths_bar[TN_FLOW_LIFT] - strengths_bar[TN_FLOW_LIFT_ALONG]);
    bar->logs[outline->longest] += strengths[TN_FLOW_SLENDER] * strengths_bar[TN_FLOW_SLENDER];
    bar->logs[outline->middle] += strengths[TN_FLOW_SLENDER] * strengths_bar[TN_FLOW_SLENDER];
    const tn_bar log_mean_bar = strengths[TN_FLOW_VISCOUS] * strengths_bar[TN_FLOW_VISCOUS] +
                                3 * strengths[TN_FLOW_VISCOUS_SPIN] * strengths_bar[TN_FLOW_VISCOUS_SPIN];
    for (int k = 0; k < 3; k++) bar->logs[k] += radii[k] / (radii[0] + radii[1] + radii[2]) * log_mean_bar;
}

void tn_derive_fluid_shape_vjp(const tn_model_bar *model_bar, const tn_fluid_shape *shape) {
    const tn_geom *geom = &model_bar->model->geoms[shape->geom];
    const tn_fluid_outline outline = tn_fluid_outline_of(geom);
    outline_bar bar = {.given = tn_field_bar(model_bar, geom->fluid)};
    strengths_vjp(&bar, tn_field_bar(model_bar, shape->strengths), shape, &outline);
    for (int k = 0; k < 3; k++) {
        added_vjp(&bar, tn_field_bar(model_bar, shape->added), shape, &outline, k);
        weights_vjp(&bar, tn_field_bar(model_bar, shape->weights), shape, geom, &outline, k);
    }
    tn_bar *sizes_bar = tn_field_bar(model_bar, geom->size);
    for (int k = 0; k < 3; k++) {
        tn_bar log_bar = bar.logs[k] + bar.log_volume;
        for (int axis = 0; axis < 3; axis++) log_bar += outline.kappa_slopes[axis][k] * bar.kappas[axis];
        sizes_bar[outline.sizes[k]] += log_bar / outline.radii[k];
        if (k == 2 && geom->type == TN_CAPSULE) sizes_bar[0] += log_bar / outline.radii[k];
    }
}
