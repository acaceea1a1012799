#include "dynamics/simple.h"

/* MuJoCo's tolerances for calling two frames the same, and a component of an axis zero. */
static const double SAME_FRAME = 1e-6, NO_COMPONENT = 1e-14;

/* Whether at most one component is not zero, and so, for a unit axis, exactly one. */
static tn_mask is_principal(tn_vec3 axis) {
    const tn_mask x = tn_abs(axis.x) > NO_COMPONENT, y = tn_abs(axis.y) > NO_COMPONENT,
                  z = tn_abs(axis.z) > NO_COMPONENT;
    return tn_not((x & y) | (y & z) | (z & x));
}

/* Only the last joint may turn, and no two may slide along one axis. */
static tn_mask has_simple_joints(const tn_model *model, const tn_body *body) {
    tn_mask simple = tn_mask_if(true);
    for (int j = 0; j < body->joint_count; j++) {
        const tn_joint *joint = &model->joints[body->first_joint + j];
        if (joint->type != TN_JOINT_SLIDE && j + 1 < body->joint_count) return tn_mask_if(false);
        simple &= tn_norm(joint->pos) == 0;
        if (!tn_joint_has_quaternion(joint->type)) simple &= is_principal(joint->unit_axis);
        for (int k = 1; joint->type == TN_JOINT_SLIDE && k <= j; k++)
            simple &= tn_abs(tn_dot(joint->unit_axis, joint[-k].unit_axis)) < 0.5;
    }
    return simple;
}

static bool touches(const tn_model *model, const tn_tendon_term *term, int body) {
    if (term->joint >= 0) return model->joints[term->joint].body == body;
    for (int w = term->first_wrap; w < term->first_wrap + term->wrap_count; w++)
        if (model->geoms[model->tendon_wraps[w].geom].body == body) return true;
    return model->sites[term->sites[0]].body == body || model->sites[term->sites[1]].body == body;
}

static tn_mask holds_heavy_tendon(const tn_model *model, int body) {
    tn_mask holds = tn_mask_if(false);
    for (const tn_tendon *tendon = model->tendons; tendon < model->tendons + model->tendon_count; tendon++)
        for (int k = 0; tn_any(tendon->armature != 0) && k < tendon->term_count; k++)
            if (touches(model, &model->tendon_terms[tendon->first_term + k], body))
                holds |= tendon->armature != 0;
    return holds;
}

tn_mask tn_has_diagonal_mass(const tn_model *model, int index) {
    const tn_body *body = &model->bodies[index];
    if (body->is_never_simple) return tn_mask_if(false);
    if (body->tree < 0 || model->trees[body->tree].body_count > 1 || model->bodies[body->parent].parent > 0)
        return tn_mask_if(false);
    tn_mask simple = has_simple_joints(model, body);
    simple &= tn_norm(body->inertial.pos) < SAME_FRAME;
    simple &= tn_norm(body->inertial.unit_quat.v) < SAME_FRAME;
    return tn_any(simple) ? simple & tn_not(holds_heavy_tendon(model, index)) : simple;
}

tn_mask tn_is_simple_body(const tn_model *model, int index) {
    const tn_body *body = &model->bodies[index];
    if (body->joint_count == 0 || model->joints[body->first_joint].type == TN_JOINT_FREE)
        return tn_mask_if(false);
    return tn_has_diagonal_mass(model, index);
}

tn_mask tn_is_plain_slider(const tn_model *model, int index) {
    const tn_body *body = &model->bodies[index];
    const tn_mask simple = tn_is_simple_body(model, index);
    return simple &
           tn_mask_if(tn_any(simple) &&
                      model->joints[body->first_joint + body->joint_count - 1].type == TN_JOINT_SLIDE);
}
