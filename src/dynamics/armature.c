#include "dynamics/armature.h"

#include "dynamics/mass.h"

void tn_add_armature_mass(const tn_model *model, const tn_tendon_path *tendons, tn_real *mass) {
    for (int t = 0; t < model->tendon_count; t++)
        tn_mass_add_outer(model, mass, &tendons[t], model->tendons[t].armature, false);
}

/* With direction n, and relative velocity u and acceleration a:  length'' = n . a + length |n'|^2. */
tn_span_motion tn_span_motion_of(const tn_forces *forces, const tn_tendon_term *term) {
    const tn_kinematics *kinematics = forces->kinematics;
    tn_span_motion motion = {.span = tn_tendon_span_of(kinematics, term)};
    const tn_tendon_span *span = &motion.span;
    for (int side = 0; side < 2; side++) {
        const int body = span->bodies[side], tree = kinematics->model->bodies[body].tree;
        motion.drifts[side] = tn_body_drift(kinematics, forces->qvel, body);
        if (tree >= 0) motion.arms[side] = tn_sub(span->ends[side], tn_tree_origin(kinematics, tree));
        motion.velocities[side] = tn_velocity_at(&motion.drifts[side].twist, motion.arms[side]);
        motion.acceleration = tn_add_scaled(motion.acceleration, tn_splat(side ? 1.0 : -1.0),
                                            tn_drift_at(&motion.drifts[side], motion.arms[side]));
    }
    const tn_vec3 relative = tn_sub(motion.velocities[1], motion.velocities[0]);
    const tn_vec3 across = tn_add_scaled(relative, -tn_dot(span->direction, relative), span->direction);
    motion.swing = tn_scale(tn_select(span->length >= TN_SHORTEST_SPAN, 1 / span->length, 0), across);
    motion.curvature = tn_dot(span->direction, motion.acceleration) + tn_dot(motion.swing, relative);
    return motion;
}

tn_real tn_tendon_curvature(const tn_forces *forces, const tn_tendon *tendon) {
    const tn_tendon_term *terms = forces->kinematics->model->tendon_terms + tendon->first_term;
    tn_real curvature = {0};
    for (int k = 0; k < tendon->term_count; k++)
        curvature += terms[k].factor * tn_span_motion_of(forces, &terms[k]).curvature;
    return curvature;
}

void tn_add_armature_bias(const tn_forces *forces) {
    const tn_model *model = forces->kinematics->model;
    for (int t = 0; t < model->tendon_count; t++) {
        const tn_tendon *tendon = &model->tendons[t];
        if (tendon->spatial && tn_any(tendon->armature != 0))
            tn_tendon_apply(&forces->tendons[t], -tendon->armature * tn_tendon_curvature(forces, tendon),
                            forces->applied);
    }
}
