#include "constraint/travel.h"

#include "dynamics/mocap.h"

tn_vec3 tn_pivot_of(const tn_kinematics *kinematics, int body) {
    const tn_joint *joint = tn_pivot_joint(kinematics->model, body);
    const int weld = kinematics->model->bodies[body].weld;
    return joint->type == TN_JOINT_FREE ? kinematics->inertials[weld].pos
                                        : tn_to_world(&kinematics->bodies[weld], joint->pos);
}

static tn_body_travel own_travel(const tn_kinematics *kinematics, int body, const tn_spatial *twist) {
    const tn_model *model = kinematics->model;
    const int tree = model->bodies[body].tree;
    if (tree < 0) return (tn_body_travel){0};
    const tn_vec3 pivot = tn_pivot_of(kinematics, body);
    const tn_real h = model->timestep;
    const tn_vec3 velocity = tn_velocity_at(twist, tn_sub(pivot, tn_tree_origin(kinematics, tree)));
    return (tn_body_travel){pivot, tn_scale(h, tn_add_scaled(velocity, h, tn_gravity_of(model))),
                            tn_scale(h, twist->angular)};
}

tn_body_travel tn_travel_of(const tn_kinematics *kinematics, int body, const tn_spatial *twist) {
    tn_body_travel travel = own_travel(kinematics, body, twist);
    const int carrier = tn_mocap_may_move(kinematics->model) ? tn_carrier_of(kinematics->model, body) : 0;
    if (!carrier) return travel;
    if (kinematics->model->bodies[body].tree < 0) travel.pivot = kinematics->bodies[carrier].pos;
    const tn_spatial carried = tn_carried_travel(kinematics, body, travel.pivot);
    return (tn_body_travel){travel.pivot, tn_add(travel.shift, carried.linear),
                            tn_add(travel.turn, carried.angular)};
}

tn_travel *tn_body_travels(const tn_kinematics *kinematics, const tn_spatial *twists,
                           const tn_contact_set found[TN_WIDTH], tn_arena *arena) {
    const tn_model *model = kinematics->model;
    tn_travel *travels = tn_arena_array(arena, tn_travel, TN_WIDTH * model->body_count);
    bool *needed = tn_arena_zeros(arena, bool, model->body_count);
    if (arena->failed) return NULL;
    for (int lane = 0; lane < TN_WIDTH; lane++)
        for (int index = 0; index < tn_pair_count(model, &found[lane].candidates); index++)
            for (int side = 0; side < 2; side++)
                needed[model->geoms[tn_paired_geom(model, &found[lane].candidates, index, side)].body] = true;
    for (int body = 0; body < model->body_count; body++) {
        if (!needed[body]) continue;
        const tn_body_travel travel = tn_travel_of(kinematics, body, &twists[body]);
        for (int lane = 0; lane < TN_WIDTH; lane++)
            travels[lane * model->body_count + body] = tn_travel_in_lane(&travel, &model->bodies[body], lane);
    }
    return travels;
}
