#include "adjoint/dynamics/slider_crank.h"

#include "adjoint/dynamics/chain.h"

/* d root = slant (rod d rod - across . d across), and d slant = -slant^2 d root. */
static void linkage_vjp(const tn_kinematics_bar *bar, const tn_actuator *actuator, const tn_slider_crank *c,
                        tn_bar travel_bar, tn_vec3_bar push_bar) {
    const tn_vec3 axis = c->slider.rot.axis[2];
    const tn_bar half_square_bar =
        -c->slant * (travel_bar + c->slant * c->slant * tn_bar_dot(c->across, push_bar));
    *tn_field_bar(bar->model_bar, &actuator->rod_length) += actuator->rod_length * half_square_bar;
    const tn_vec3_bar across_bar =
        tn_bar_sub(tn_bar_scale(c->slant, push_bar), tn_bar_along(half_square_bar, c->across));
    const tn_bar along_bar = travel_bar - tn_bar_dot(axis, across_bar);
    const tn_vec3_bar offset_bar = tn_bar_add(across_bar, tn_bar_along(along_bar, axis)),
                      axis_bar = tn_bar_add(tn_bar_sub(push_bar, tn_bar_scale(c->along, across_bar)),
                                            tn_bar_along(along_bar, c->offset));
    tn_bar_accumulate(&bar->sites[actuator->site].pos, offset_bar);
    tn_bar_deduct(&bar->sites[actuator->reference_site].pos, offset_bar);
    tn_fixed_direction_vjp(&bar->sites[actuator->reference_site], axis_bar, axis);
}

void tn_drive_crank_vjp(const tn_kinematics_bar *bar, const tn_tendon_path_bar *path_bar,
                        const tn_actuator *actuator) {
    const tn_slider_crank c = tn_slider_crank_of(bar->kinematics, actuator);
    const tn_real gear = actuator->gear[0];
    const tn_bar *moment_bar = path_bar->moments;
    tn_vec3_bar force_bar = {0};
    for (tn_chain chain = c.chain; tn_chain_next(&chain, bar->kinematics->model); moment_bar++) {
        tn_bar_accumulate(&force_bar,
                          tn_bar_along(*moment_bar, tn_chain_velocity(bar->kinematics, &chain, c.crank.pos)));
        tn_bar_accumulate(
            &bar->sites[actuator->site].pos,
            tn_chain_velocity_vjp(bar, tn_bar_along(gear * *moment_bar, c.push), &chain, c.crank.pos));
    }
    *tn_field_bar(bar->model_bar, actuator->gear) +=
        c.travel * path_bar->length + tn_bar_dot(c.push, force_bar);
    linkage_vjp(bar, actuator, &c, gear * path_bar->length, tn_bar_scale(gear, force_bar));
}
