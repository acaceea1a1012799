#include "adjoint/step/sensor_tendons.h"

#include "adjoint/dynamics/armature.h"
#include "adjoint/dynamics/feedback.h"
#include "adjoint/dynamics/lookahead.h"
#include "adjoint/dynamics/slopes.h"
#include "adjoint/step/sensor_loads.h"
#include "dynamics/damping.h"

static void term_vjp(const tn_sensing_bar *bar, const tn_spatial_bar *wrench_bar, const tn_tendon_term *term,
                     const tn_subtree *subtree, tn_vec3 point) {
    tn_tendon_route route;
    tn_tendon_route_bar route_bar = {0};
    tn_tendon_route_find(&route, bar->at->kinematics, term);
    for (int k = 0; k <= term->wrap_count; k++) {
        const tn_tendon_line *line = &route.lines[k];
        const double scale = tn_line_sign(bar->at, term, k, subtree) * term->factor;
        route_bar.lines[k].direction =
            tn_bar_scale(scale, tn_bar_velocity_at(wrench_bar, tn_sub(line->point, point)));
        route_bar.lines[k].point = tn_bar_cross(tn_scale(scale, line->direction), wrench_bar->angular);
    }
    tn_tendon_route_vjp(bar->kinematics, &route_bar, term);
}

/* `ahead` is the speed at the step's end. Returns its adjoint. */
static tn_bar spring_vjp(const tn_sensing_bar *bar, tn_bar force_bar, int index, double ahead) {
    const tn_model *model = bar->at->model;
    const tn_tendon *tendon = &model->tendons[index];
    const double length = bar->at->forces->tendons[index].length, stretch = tn_tendon_stretch(tendon, length),
                 implicit = tn_implicit_stiffness(bar->at->forces, index),
                 later = length + model->timestep * ahead;
    const tn_bar stretch_bar = tn_tendon_secant_vjp(bar->model_bar, -stretch * force_bar, tendon, stretch) -
                               (tn_tendon_secant(model, tendon, stretch) - implicit) * force_bar,
                 later_bar = tn_tendon_stretch_vjp(bar->model_bar, -implicit * force_bar, tendon, later);
    tn_implicit_stiffness_vjp(bar->forces, index, (stretch - tn_tendon_stretch(tendon, later)) * force_bar);
    bar->forces->tendons[index].length +=
        tn_tendon_stretch_vjp(bar->model_bar, stretch_bar, tendon, length) + later_bar;
    *tn_field_bar(bar->model_bar, &model->timestep) += ahead * later_bar;
    return model->timestep * later_bar;
}

/* Returns change_bar. */
static tn_bar actuator_vjp(const tn_sensing_bar *bar, tn_bar force_bar, int index, double change) {
    const tn_model *model = bar->at->model;
    const bool looks_ahead = tn_law_of(model)->conserving && tn_has_feedback(&model->actuators[index]);
    const double *gear = model->actuators[index].gear,
                 damping = looks_ahead ? tn_damping_of(bar->at->forces, model->tendon_count + index) : 0;
    bar->forces->efforts[index].force += *gear * force_bar;
    *tn_field_bar(bar->model_bar, gear) +=
        (bar->at->forces->efforts[index].force - 2 * damping * *gear * change) * force_bar;
    if (looks_ahead) tn_actuator_damping_vjp(bar->forces, index, -*gear * *gear * change * force_bar);
    return -damping * *gear * *gear * force_bar;
}

/* Returns the adjoint of J qacc. */
static tn_bar lasting_force_vjp(const tn_sensing_bar *bar, tn_bar force_bar, int index, double acceleration) {
    const tn_model *model = bar->at->model;
    const tn_forces *forces = bar->at->forces;
    const tn_tendon *tendon = &model->tendons[index];
    const bool looks_ahead = tn_law_of(model)->conserving;
    const double speed = tn_tendon_velocity(&forces->tendons[index], forces->qvel),
                 change = looks_ahead ? model->timestep * acceleration : 0;
    const tn_slopes slopes = tn_tendon_slopes(forces, index);
    tn_tendon_slopes_vjp(bar->forces, index,
                         (tn_slopes_bar){.rate = -speed * force_bar, .damping = -change * force_bar});
    const tn_bar ahead_bar =
        model->disabled.spring ? (tn_bar){0} : spring_vjp(bar, force_bar, index, speed + change);
    tn_tendon_velocity_vjp(&bar->forces->tendons[index], bar->forces->qvel,
                           ahead_bar - slopes.rate * force_bar, &forces->tendons[index], forces->qvel);
    tn_bar change_bar = ahead_bar - slopes.damping * force_bar;
    for (int a = 0; a < model->actuator_count; a++)
        if (tn_drives_tendon(&model->actuators[a], index))
            change_bar += actuator_vjp(bar, force_bar, a, change);
    if (!tendon->wraps) {
        *tn_field_bar(bar->model_bar, &tendon->armature) -= tn_tendon_curvature(forces, tendon) * force_bar;
        tn_tendon_curvature_vjp(bar->forces, -tendon->armature * force_bar, tendon);
    }
    if (!looks_ahead) return (tn_bar){0};
    *tn_field_bar(bar->model_bar, &model->timestep) += acceleration * change_bar;
    return model->timestep * change_bar;
}

/* The second tendon of an equality has the factor -p'(x), where x is its length less its reference. */
static void coupling_vjp(const tn_sensing_bar *bar, tn_bar factor_bar, const tn_equality *equality) {
    const int index = equality->objects[1];
    const double *reference = tn_coupling_reference(bar->at->model, equality, 1),
                 x = bar->at->forces->tendons[index].length - *reference;
    double power = 1, bend = 0;
    for (int k = 1; k < TN_COUNT_OF(equality->polynomial); k++, power *= x) {
        *tn_field_bar(bar->model_bar, &equality->polynomial[k]) -= k * power * factor_bar;
        if (k + 1 < TN_COUNT_OF(equality->polynomial))
            bend += (k + 1) * k * equality->polynomial[k + 1] * power;
    }
    bar->forces->tendons[index].length -= bend * factor_bar;
    *tn_field_bar(bar->model_bar, reference) += bend * factor_bar;
}

static void force_vjp(const tn_sensing_bar *bar, tn_bar force_bar, int index) {
    const tn_sensing *at = bar->at;
    const tn_constraints *constraints = &at->solved->constraints;
    for (const tn_constraint *own = constraints->items; own < constraints->items + constraints->count; own++)
        for (int side = 0; side < 2; side++) {
            if (!tn_constrains_tendon(at, own, side, index)) continue;
            const int row = own->group->first_row;
            tn_row_force_vjp(bar, own->combination.factors[side] * force_bar, row);
            if (side == 1)
                coupling_vjp(bar, at->solved->solution.impulses[row] / at->model->timestep * force_bar,
                             &at->model->equalities[own->element]);
        }
    bar->loads.tendons[index] += force_bar / at->model->timestep;
    const tn_tendon_path *path = &at->forces->tendons[index];
    const double *armature = &at->model->tendons[index].armature,
                 acceleration = tn_tendon_velocity(path, at->motion.qacc);
    tn_bar acceleration_bar = -*armature * force_bar;
    *tn_field_bar(bar->model_bar, armature) -= acceleration * force_bar;
    if (at->solved->role != TN_IMPACT)
        acceleration_bar += lasting_force_vjp(bar, force_bar, index, acceleration);
    tn_tendon_velocity_vjp(&bar->forces->tendons[index], bar->qacc, acceleration_bar, path, at->motion.qacc);
}

void tn_subtract_tendon_loads_vjp(const tn_sensing_bar *bar, const tn_spatial_bar *sum_bar,
                                  const tn_subtree *subtree, tn_vec3 point) {
    const tn_model *model = bar->at->model;
    for (int t = 0; t < model->tendon_count; t++) {
        const tn_spatial leverage = tn_tendon_leverage(bar->at, t, subtree, point);
        if (tn_spatial_dot(&leverage, &leverage) == 0) continue;
        force_vjp(bar, -tn_spatial_bar_dot(&leverage, sum_bar), t);
        tn_spatial_bar leverage_bar = {0};
        tn_spatial_bar_accumulate(&leverage_bar, -tn_tendon_force(bar->at, t), sum_bar);
        for (int k = 0; k < model->tendons[t].term_count; k++)
            term_vjp(bar, &leverage_bar, &model->tendon_terms[model->tendons[t].first_term + k], subtree,
                     point);
    }
}
