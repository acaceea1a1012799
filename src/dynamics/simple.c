#include "dynamics/simple.h"

/* MuJoCo's tolerances for calling two frames the same, and a component of an axis zero. */
static const double SAME_FRAME = 1e-6, NO_COMPONENT = 1e-14;

/* Only the last joint may turn. */
static bool has_simple_joints(const tn_model *model, const tn_body *body) {
    for (int j = 0; j < body->joint_count; j++) {
        const tn_joint *joint = &model->joints[body->first_joint + j];
        int components = 0;
        for (int k = 0; k < 3; k++) components += fabs(tn_component(joint->unit_axis, k)) > NO_COMPONENT;
        if (joint->type == TN_JOINT_FREE || (joint->type != TN_JOINT_BALL && components != 1) ||
            (joint->type != TN_JOINT_SLIDE && j + 1 < body->joint_count) || tn_norm(joint->pos) != 0)
            return false;
    }
    return true;
}

static bool holds_heavy_tendon(const tn_model *model, int body) {
    for (const tn_tendon *tendon = model->tendons; tendon < model->tendons + model->tendon_count; tendon++) {
        const tn_tendon_term *terms = model->tendon_terms + tendon->first_term;
        for (int k = 0; tendon->spatial && tendon->armature != 0 && k < tendon->term_count; k++)
            if (model->sites[terms[k].sites[0]].body == body || model->sites[terms[k].sites[1]].body == body)
                return true;
    }
    return false;
}

bool tn_is_simple_body(const tn_model *model, int index) {
    const tn_body *body = &model->bodies[index];
    if (body->tree < 0 || model->trees[body->tree].body_count > 1 || model->bodies[body->parent].parent > 0)
        return false;
    return has_simple_joints(model, body) && tn_norm(body->inertial.pos) < SAME_FRAME &&
           tn_norm(body->inertial.unit_quat.v) < SAME_FRAME && !holds_heavy_tendon(model, index);
}

bool tn_is_plain_slider(const tn_model *model, int index) {
    const tn_body *body = &model->bodies[index];
    return tn_is_simple_body(model, index) &&
           model->joints[body->first_joint + body->joint_count - 1].type == TN_JOINT_SLIDE;
}
