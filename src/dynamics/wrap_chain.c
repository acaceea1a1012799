#include "dynamics/wrap_chain.h"

void tn_wrap_chain_place(tn_wrap_chain *chain, const tn_kinematics *kinematics, const tn_tendon_term *term) {
    const tn_model *model = kinematics->model;
    const tn_tendon_wrap *wraps = model->tendon_wraps + term->first_wrap;
    chain->frame = tn_geom_pose(kinematics, wraps->geom);
    chain->winding = chain->sense = tn_splat(0);
    for (int k = 0; k < term->wrap_count + 2; k++) {
        const bool is_site = k == 0 || k > term->wrap_count;
        const tn_vec3 centre = is_site ? tn_site_point(kinematics, term->sites[k > 0])
                                       : tn_geom_pose(kinematics, wraps[k - 1].geom).pos;
        chain->centres[k] = chain->sides[k] = tn_to_local(&chain->frame, centre);
        if (!is_site && wraps[k - 1].side_site >= 0)
            chain->sides[k] = tn_to_local(&chain->frame, tn_site_point(kinematics, wraps[k - 1].side_site));
    }
    if (wraps->hinge < 0) return;
    const tn_joint *hinge = &model->joints[wraps->hinge];
    chain->sense =
        tn_select(tn_dot(hinge->unit_axis, model->geoms[wraps->geom].frame.rot.axis[2]) < 0, -1, 1);
    chain->winding =
        -chain->sense * (2 * M_PI * wraps->wound + kinematics->qpos[hinge->first_qpos] - hinge->reference);
}

void tn_wrap_chain_solve(tn_belt *belt, const tn_wrap_chain *chain, const tn_model *model,
                         const tn_tendon_term *term, int lane) {
    const tn_tendon_wrap *wraps = model->tendon_wraps + term->first_wrap;
    belt->node_count = term->wrap_count + 2;
    belt->spool = wraps->hinge >= 0;
    belt->winding = TN_LANE(chain->winding, lane);
    for (int k = 0; k < belt->node_count; k++)
        belt->nodes[k] = (tn_belt_node){
            tn_vec3_lane(&chain->centres[k], lane), tn_vec3_lane(&chain->sides[k], lane),
            k == 0 || k > term->wrap_count ? 0 : TN_LANE(model->geoms[wraps[k - 1].geom].size[0], lane)};
    tn_belt_solve(belt);
}

void tn_wrap_chain_route(tn_tendon_route *route, const tn_kinematics *kinematics,
                         const tn_tendon_term *term) {
    tn_wrap_chain chain;
    tn_wrap_chain_place(&chain, kinematics, term);
    TN_FOR_LANES(lane, TN_ALL_LANES) {
        tn_belt belt;
        tn_wrap_chain_solve(&belt, &chain, kinematics->model, term, lane);
        TN_LANE(route->length, lane) = belt.length;
        for (const tn_belt_leg *leg = belt.legs; leg < belt.legs + belt.leg_count; leg++)
            for (int k = leg->from; k < leg->to; k++) {
                tn_vec3_put_lane(&route->lines[k].point, leg->point, lane);
                tn_vec3_put_lane(&route->lines[k].direction, leg->direction, lane);
            }
    }
    for (tn_tendon_line *line = route->lines; line <= route->lines + term->wrap_count; line++)
        *line = (tn_tendon_line){tn_to_world(&chain.frame, line->point),
                                 tn_apply(&chain.frame.rot, line->direction)};
}
