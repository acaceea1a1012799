#include "model/fluid_shape.h"

void tn_fluid_shapes_list(tn_model *model, tn_arena *arena) {
    int count = 0;
    for (int g = 0; g < model->geom_count; g++) count += model->geoms[g].has_fluid_shape;
    model->fluid_shapes = tn_arena_array(arena, tn_fluid_shape, count);
    for (int g = 0; !arena->failed && g < model->geom_count; g++) {
        tn_body *body = &model->bodies[model->geoms[g].body];
        if (!model->geoms[g].has_fluid_shape || body->tree < 0) continue;
        model->fluid_shapes[model->fluid_shape_count++] = (tn_fluid_shape){.geom = g};
        body->has_fluid_shapes = true;
    }
}

/* The 15-point Gauss-Kronrod rule on [0, 1], up to its middle. With these eight digits, and the substitution
 * below, it has MuJoCo's error: about 3e-4 for a thin wing. */
static const double NODES[8] = {0.00427231, 0.02544604, 0.06756779, 0.12923441,
                                0.20695638, 0.29707742, 0.39610752, 0.5};
static const double WEIGHTS[8] = {0.01146766, 0.03154605, 0.05239501, 0.07032663,
                                  0.08450236, 0.09517529, 0.10221647, 0.10474107};

/* kappa is the integral over l > 0 of a b c / sqrt((a^2 + l)^3 (b^2 + l) (c^2 + l)), where a is the axis's
 * own radius. Substitute l = scale x^3 / (1 - x)^2. */
static void integrate_kappa(tn_fluid_outline *outline, int axis) {
    const double *radii = outline->radii, product = radii[0] * radii[1] * radii[2];
    const double scale = pow(product * radii[axis] * radii[axis], 0.4);
    for (int n = 0; n < 15; n++) {
        const double x = n < 8 ? NODES[n] : 1 - NODES[14 - n], rest = 1 - x,
                     l = scale * x * x * x / (rest * rest);
        double term = WEIGHTS[n < 8 ? n : 14 - n] * product * l * (3 - x) / (x * rest);
        double powers[3], shares[3], by_scale = 1;
        for (int k = 0; k < 3; k++) {
            const double sum = radii[k] * radii[k] + l;
            powers[k] = k == axis ? 3 : 1;
            shares[k] = radii[k] * radii[k] / sum;
            term /= k == axis ? sum * sqrt(sum) : sqrt(sum);
            by_scale -= powers[k] / 2 * (1 - shares[k]);
        }
        outline->kappas[axis] += term;
        for (int k = 0; k < 3; k++)
            outline->kappa_slopes[axis][k] += term * (1 + powers[k] * (0.4 * by_scale - shares[k]));
    }
}

tn_fluid_outline tn_fluid_outline_of(const tn_geom *geom) {
    const bool round = geom->type == TN_CAPSULE || geom->type == TN_CYLINDER, ball = geom->type == TN_SPHERE;
    tn_fluid_outline outline = {.sizes = {0, round || ball ? 0 : 1, ball ? 0 : round ? 1 : 2}};
    double *radii = outline.radii;
    for (int k = 0; k < 3; k++) radii[k] = geom->size[outline.sizes[k]];
    if (geom->type == TN_CAPSULE) radii[2] += geom->size[0];
    outline.volume = 4 * M_PI / 3 * radii[0] * radii[1] * radii[2];
    for (int k = 0; k < 3; k++) {
        const int first = k == 0 ? 1 : 0, second = k == 2 ? 1 : 2;
        outline.swept[k] = radii[first] >= radii[second] ? first : second;
        outline.moments[k] = 8 * M_PI / 15 * radii[k] * pow(radii[outline.swept[k]], 4);
        if (radii[k] > radii[outline.longest]) outline.longest = k;
        integrate_kappa(&outline, k);
    }
    outline.middle = outline.swept[outline.longest];
    return outline;
}

void tn_derive_fluid_shape(const tn_model *model, tn_fluid_shape *shape) {
    const tn_geom *geom = &model->geoms[shape->geom];
    const tn_fluid_outline outline = tn_fluid_outline_of(geom);
    const double *radii = outline.radii, *given = geom->fluid, mean = (radii[0] + radii[1] + radii[2]) / 3;
    for (int k = 0; k < 3; k++) {
        const double face = radii[(k + 1) % 3] * radii[(k + 2) % 3], spin = tn_spin_drag(geom, &outline, k);
        const tn_added_moment moment = tn_added_moment_of(&outline, k);
        shape->weights[k] = face * face;
        shape->weights[3 + k] = spin * spin;
        shape->added[k] =
            outline.volume * (outline.kappas[k] / (2 - outline.kappas[k]) - given[TN_MAGNUS_LIFT]);
        shape->added[3 + k] =
            fabs(moment.divisor) < TN_LEAST_ADDED_DIVISOR
                ? 0
                : outline.volume / 5 * moment.spread * moment.spread * moment.gap / moment.divisor;
    }
    shape->strengths[TN_FLOW_BLUNT] = M_PI * (given[TN_BLUNT_DRAG] - given[TN_SLENDER_DRAG]);
    shape->strengths[TN_FLOW_SLENDER] =
        M_PI * given[TN_SLENDER_DRAG] * radii[outline.longest] * radii[outline.middle];
    shape->strengths[TN_FLOW_SPIN] = 1;
    shape->strengths[TN_FLOW_VISCOUS] = 6 * M_PI * mean;
    shape->strengths[TN_FLOW_VISCOUS_SPIN] = 8 * M_PI * mean * mean * mean;
    shape->strengths[TN_FLOW_LIFT] = M_PI * given[TN_KUTTA_LIFT];
    shape->strengths[TN_FLOW_LIFT_ALONG] = -M_PI * given[TN_KUTTA_LIFT];
}
