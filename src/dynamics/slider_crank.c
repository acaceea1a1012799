#include "dynamics/slider_crank.h"

tn_slider_crank tn_slider_crank_of(const tn_kinematics *kinematics, const tn_actuator *actuator) {
    const tn_model *model = kinematics->model;
    tn_slider_crank c = {.slider = tn_site_pose(kinematics, actuator->reference_site),
                         .crank = tn_site_pose(kinematics, actuator->site),
                         .chain = tn_chain_between(model, model->sites[actuator->reference_site].body,
                                                   model->sites[actuator->site].body)};
    const tn_vec3 axis = c.slider.rot.axis[2];
    c.offset = tn_sub(c.crank.pos, c.slider.pos);
    c.along = tn_dot(c.offset, axis);
    c.across = tn_add_scaled(c.offset, -c.along, axis);
    c.square = actuator->rod_length * actuator->rod_length - tn_dot(c.across, c.across);
    const tn_real root = tn_sqrt(tn_max(c.square, 0));
    c.slant = tn_select(c.square > 0, 1 / root, 0);
    c.travel = c.along - root;
    c.push = tn_add_scaled(axis, c.slant, c.across);
    return c;
}

/* The slider's body feels the opposite force along the same line, so both act at the crank's site. */
void tn_drive_crank(tn_tendon_path *path, const tn_kinematics *kinematics, const tn_actuator *actuator) {
    const tn_slider_crank c = tn_slider_crank_of(kinematics, actuator);
    path->length = actuator->gear[0] * c.travel;
    for (tn_chain chain = c.chain; tn_chain_next(&chain, kinematics->model);) {
        path->dofs[path->dof_count] = chain.dof;
        path->moments[path->dof_count++] =
            actuator->gear[0] * tn_dot(c.push, tn_chain_velocity(kinematics, &chain, c.crank.pos));
    }
}

tn_real tn_crank_margin(const tn_kinematics *kinematics, const tn_actuator *actuator) {
    return tn_abs(tn_slider_crank_of(kinematics, actuator).square) /
           (actuator->rod_length * actuator->rod_length);
}
