#include "adjoint/dynamics/wrap.h"

/* Of the way in the plane, and of the height between its ends. */
typedef struct {
    tn_bar level, rise;
    tn_bar headings[2]; /* The legs' angles. */
} plan_bar;

/* length and pitch are the polar form of (level, rise). */
static plan_bar climb_vjp(const tn_tendon_route_bar *route_bar, const tn_wrap *wrap) {
    const tn_sincos pitch = wrap->pitch;
    plan_bar plan;
    tn_bar pitch_bar = {0};
    for (int k = 0; k < 2; k++) {
        const tn_planar u = wrap->legs[k].direction;
        const tn_vec3_bar local = tn_bar_apply_transposed(&wrap->frame.rot, route_bar->lines[k].direction);
        plan.headings[k] = pitch.cos * (u.x * local.y - u.y * local.x);
        pitch_bar += pitch.cos * local.z - pitch.sin * (u.x * local.x + u.y * local.y);
    }
    plan.level = pitch.cos * route_bar->length - pitch.sin / wrap->length * pitch_bar;
    plan.rise = pitch.sin * route_bar->length + pitch.cos / wrap->length * pitch_bar;
    return plan;
}

/* The way is stationary, so its length changes as if the points of contact stayed on the circle. A leg turns
 * by the sideways motion of its ends over its length. Where a contact slides by the angle a, its leg turns by
 * `slide` a, which is zero for a tangent; at a mirror point a is the mean of the legs' turns. Returns
 * radius_bar. */
static tn_bar plan_vjp(tn_vec3_bar ends_bar[2], const plan_bar *plan, const tn_wrap *wrap) {
    tn_real reciprocals[2], slides[2];
    for (int k = 0; k < 2; k++) {
        const tn_wrap_leg *leg = &wrap->legs[k];
        reciprocals[k] = tn_select(leg->length >= TN_SHORTEST_SPAN, 1 / leg->length, 0);
        slides[k] = (k ? -1.0 : 1.0) * wrap->radius * tn_planar_dot(leg->direction, wrap->normals[k]) *
                    reciprocals[k];
    }
    const tn_bar slide_bar =
        (slides[0] * plan->headings[0] + slides[1] * plan->headings[1]) / (2 - slides[0] - slides[1]);
    tn_bar radius_bar = wrap->arc * plan->level;
    for (int k = 0; k < 2; k++) {
        const tn_planar u = wrap->legs[k].direction;
        const tn_bar sideways_bar = reciprocals[k] * (plan->headings[k] + slide_bar);
        const tn_vec3_bar local =
            tn_bar_scale(k ? 1.0 : -1.0, (tn_vec3_bar){u.x * plan->level - u.y * sideways_bar,
                                                       u.y * plan->level + u.x * sideways_bar, plan->rise});
        radius_bar -= wrap->normals[k].x * local.x + wrap->normals[k].y * local.y;
        ends_bar[k] = tn_bar_apply(&wrap->frame.rot, local);
    }
    return radius_bar;
}

/* A sphere's plane has the normal unit(first x last), and turning it about that changes nothing. Where the
 * ends span no plane it is taken as fixed. */
static void face_ends_vjp(tn_vec3_bar ends_bar[2], tn_vec3_bar turn_bar, const tn_vec3 arms[2],
                          const tn_wrap *wrap) {
    const tn_real area = wrap->ends[0].x * wrap->ends[1].y;
    const tn_vec3_bar product_bar = tn_bar_scale(-1 / area, tn_bar_cross(wrap->frame.rot.axis[2], turn_bar));
    tn_cross_vjp(&ends_bar[0], &ends_bar[1], tn_vec3_bar_where(area >= TN_LEAST_WRAP_AREA, product_bar),
                 arms[0], arms[1]);
}

void tn_flag_wrap_kink(const tn_model_bar *model_bar, const tn_tendon_route_bar *route_bar, int wrap_count,
                       tn_mask lanes) {
    for (int k = 0; k <= wrap_count; k++) {
        const tn_vec3_bar effect_bar = tn_vec3_bar_where(lanes, route_bar->lines[k].direction);
        tn_flag_kink(model_bar, effect_bar.x);
        tn_flag_kink(model_bar, effect_bar.y);
        tn_flag_kink(model_bar, effect_bar.z);
    }
}

void tn_wrap_vjp(const tn_kinematics_bar *bar, tn_vec3_bar ends_bar[2], const tn_tendon_route_bar *route_bar,
                 const tn_wrap *wrap, const tn_tendon_wrap *obstacle) {
    if (tn_any(wrap->at_kink)) tn_flag_wrap_kink(bar->model_bar, route_bar, 1, wrap->at_kink);
    if (!tn_any(wrap->touches)) return;
    const tn_geom *geom = &bar->kinematics->model->geoms[obstacle->geom];
    const plan_bar plan = climb_vjp(route_bar, wrap);
    tn_vec3_bar own_bar[2], turn_bar = {0};
    *tn_field_bar(bar->model_bar, &geom->size[0]) +=
        tn_bar_where(wrap->touches, plan_vjp(own_bar, &plan, wrap));
    tn_vec3 arms[2];
    for (int k = 0; k < 2; k++) {
        const tn_vec3 direction = tn_climbing_direction(&wrap->frame, wrap->pitch, wrap->legs[k].direction);
        arms[k] = tn_apply(&wrap->frame.rot, wrap->ends[k]);
        tn_bar_accumulate(&turn_bar, tn_bar_cross(direction, route_bar->lines[k].direction));
        tn_bar_deduct(&turn_bar, tn_bar_cross(arms[k], own_bar[k]));
    }
    tn_pose_bar *geom_bar = &bar->geoms[obstacle->geom];
    if (geom->type == TN_SPHERE)
        face_ends_vjp(own_bar, turn_bar, arms, wrap);
    else
        tn_bar_accumulate(&geom_bar->turn, tn_vec3_bar_where(wrap->touches, turn_bar));
    for (int k = 0; k < 2; k++) {
        const tn_vec3_bar end_bar = tn_vec3_bar_where(wrap->touches, own_bar[k]);
        tn_bar_accumulate(&ends_bar[k], end_bar);
        tn_bar_deduct(&geom_bar->pos, end_bar);
    }
}
