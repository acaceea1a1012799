#include "step/sensor_tendons.h"

#include "dynamics/armature.h"
#include "dynamics/damping.h"
#include "dynamics/slopes.h"

tn_spatial tn_tendon_leverage(const tn_sensing *at, int index, const tn_subtree *subtree, tn_vec3 point) {
    const tn_tendon *tendon = &at->model->tendons[index];
    const tn_tendon_term *terms = at->model->tendon_terms + tendon->first_term;
    tn_spatial sum = {0};
    for (const tn_tendon_term *term = terms; tendon->spatial && term < terms + tendon->term_count; term++) {
        tn_tendon_route route;
        bool is_found = false;
        for (int k = 0; k <= term->wrap_count; k++) {
            const int sign = tn_line_sign(at, term, k, subtree);
            if (sign == 0) continue;
            if (!is_found) tn_tendon_route_find(&route, at->kinematics, term);
            is_found = true;
            const tn_spatial unit =
                tn_force_at(route.lines[k].direction, tn_sub(route.lines[k].point, point));
            tn_spatial_accumulate(&sum, sign * term->factor, &unit);
        }
    }
    return sum;
}

/* The forces that take time to act. Under coulomb, the dampers and part of the spring see the step's end. */
static double lasting_force(const tn_sensing *at, int index) {
    const tn_model *model = at->model;
    const tn_tendon *tendon = &model->tendons[index];
    const tn_tendon_path *path = &at->forces->tendons[index];
    const bool looks_ahead = tn_law_of(model)->conserving;
    const double h = model->timestep, speed = tn_tendon_velocity(path, at->forces->qvel),
                 change = looks_ahead ? h * tn_tendon_velocity(path, at->motion.qacc) : 0;
    const tn_slopes slopes = tn_tendon_slopes(at->forces, index);
    double force = -slopes.rate * speed - slopes.damping * change;
    if (!model->disabled.spring) {
        const double stretch = tn_tendon_stretch(tendon, path->length),
                     implicit = tn_implicit_stiffness(at->forces, index);
        force -= (tn_tendon_secant(model, tendon, stretch) - implicit) * stretch +
                 implicit * tn_tendon_stretch(tendon, path->length + h * (speed + change));
    }
    for (int a = 0; a < model->actuator_count; a++) {
        if (!tn_drives_tendon(&model->actuators[a], index)) continue;
        const double gear = model->actuators[a].gear[0],
                     damping = looks_ahead ? tn_damping_of(at->forces, model->tendon_count + a) : 0;
        force += gear * (at->forces->efforts[a].force - damping * gear * change);
    }
    return tendon->wraps ? force : force - tendon->armature * tn_tendon_curvature(at->forces, tendon);
}

double tn_tendon_force(const tn_sensing *at, int index) {
    const tn_constraints *constraints = &at->solved->constraints;
    double force = at->solved->role == TN_IMPACT ? 0 : lasting_force(at, index);
    for (const tn_constraint *own = constraints->items; own < constraints->items + constraints->count; own++)
        for (int side = 0; side < 2; side++)
            if (tn_constrains_tendon(at, own, side, index))
                force += own->combination.factors[side] *
                         at->solved->solution.impulses[own->group->first_row] / at->model->timestep;
    return force - at->model->tendons[index].armature *
                       tn_tendon_velocity(&at->forces->tendons[index], at->motion.qacc);
}

void tn_subtract_tendon_loads(tn_spatial *sum, const tn_sensing *at, const tn_subtree *subtree,
                              tn_vec3 point) {
    for (int t = 0; t < at->model->tendon_count; t++) {
        const tn_spatial leverage = tn_tendon_leverage(at, t, subtree, point);
        if (tn_spatial_dot(&leverage, &leverage) != 0)
            tn_spatial_accumulate(sum, -tn_tendon_force(at, t), &leverage);
    }
}
