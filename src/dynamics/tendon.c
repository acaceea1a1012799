#include "dynamics/tendon.h"

#include "base/kernel.h"
#include "dynamics/chain.h"
#include "dynamics/wrap.h"
#include "dynamics/wrap_chain.h"

TN_KERNEL tn_vec3 direction_of(tn_vec3 offset, tn_real length) {
    return tn_vec3_select(length < TN_SHORTEST_SPAN, tn_vec3_splat(1, 0, 0), tn_scale(1 / length, offset));
}

tn_tendon_span tn_tendon_span_of(const tn_kinematics *kinematics, const tn_tendon_term *term) {
    tn_tendon_span span;
    for (int side = 0; side < 2; side++) {
        span.bodies[side] = kinematics->model->sites[term->sites[side]].body;
        span.ends[side] = tn_site_point(kinematics, term->sites[side]);
    }
    const tn_vec3 offset = tn_sub(span.ends[1], span.ends[0]);
    span.length = tn_norm(offset);
    span.direction = direction_of(offset, span.length);
    return span;
}

TN_KERNEL void route_between(tn_tendon_route *route, const tn_kinematics *kinematics,
                             const tn_tendon_term *term, const tn_vec3 ends[2]) {
    if (tn_is_wrap_chain(kinematics->model, term)) {
        tn_wrap_chain_route(route, kinematics, term);
        return;
    }
    const tn_vec3 offset = tn_sub(ends[1], ends[0]);
    route->length = tn_norm(offset);
    route->lines[0] = (tn_tendon_line){ends[0], direction_of(offset, route->length)};
    if (term->wrap_count == 0) return;
    route->lines[1] = route->lines[0];
    tn_wrap wrap;
    tn_wrap_find(&wrap, kinematics, &kinematics->model->tendon_wraps[term->first_wrap], ends);
    if (!tn_any(wrap.touches)) return;
    route->length = tn_select(wrap.touches, wrap.length, route->length);
    route->lines[1].point = tn_vec3_select(wrap.touches, ends[1], ends[0]);
    for (int k = 0; k < 2; k++)
        route->lines[k].direction = tn_vec3_select(
            wrap.touches, tn_climbing_direction(&wrap.frame, wrap.pitch, wrap.legs[k].direction),
            route->lines[k].direction);
}

void tn_tendon_route_find(tn_tendon_route *route, const tn_kinematics *kinematics,
                          const tn_tendon_term *term) {
    const tn_vec3 ends[2] = {tn_site_point(kinematics, term->sites[0]),
                             tn_site_point(kinematics, term->sites[1])};
    route_between(route, kinematics, term, ends);
}

/* A dof lengthens a line by the velocity that it gives one end, along the line. The dofs that move both ends
 * do not. */
TN_KERNEL void add_line(tn_real *moments, const tn_kinematics *kinematics, const tn_tendon_line *line,
                        int first_body, int second_body, tn_real factor) {
    const tn_model *model = kinematics->model;
    const tn_dof *dofs = model->dofs;
    int first = model->bodies[first_body].last_dof, second = model->bodies[second_body].last_dof;
    while (first != second) {
        if (first > second) {
            const tn_spatial wrench = tn_line_wrench(kinematics, line, -factor, first_body);
            for (; first > second; first = dofs[first].parent)
                moments[first] += tn_spatial_dot(&kinematics->dof_twists[first], &wrench);
        } else {
            const tn_spatial wrench = tn_line_wrench(kinematics, line, factor, second_body);
            for (; second > first; second = dofs[second].parent)
                moments[second] += tn_spatial_dot(&kinematics->dof_twists[second], &wrench);
        }
    }
}

/* These add to moments[nv], and return the tendon's length. */
static tn_real add_routes(tn_real *moments, const tn_kinematics *kinematics, const tn_tendon *tendon) {
    const tn_model *model = kinematics->model;
    const tn_tendon_term *terms = model->tendon_terms + tendon->first_term;
    tn_real length = {0};
    tn_vec3 ends[2] = {0};
    for (const tn_tendon_term *term = terms; term < terms + tendon->term_count; term++) {
        ends[0] = term > terms && term->sites[0] == term[-1].sites[1]
                      ? ends[1]
                      : tn_site_point(kinematics, term->sites[0]);
        ends[1] = tn_site_point(kinematics, term->sites[1]);
        tn_tendon_route route;
        route_between(&route, kinematics, term, ends);
        length += term->factor * route.length;
        for (int k = 0; k <= term->wrap_count; k++)
            add_line(moments, kinematics, &route.lines[k], tn_term_body(model, term, k),
                     tn_term_body(model, term, k + 1), term->factor);
    }
    return length;
}

static tn_real add_joints(tn_real *moments, const tn_kinematics *kinematics, const tn_tendon *tendon) {
    const tn_tendon_term *terms = kinematics->model->tendon_terms + tendon->first_term;
    tn_real length = {0};
    for (const tn_tendon_term *term = terms; term < terms + tendon->term_count; term++) {
        const tn_joint *joint = &kinematics->model->joints[term->joint];
        moments[joint->first_dof] += term->factor;
        length += term->factor * kinematics->qpos[joint->first_qpos];
    }
    return length;
}

tn_tendon_path *tn_tendons_compute(const tn_kinematics *kinematics, tn_arena *arena) {
    const tn_model *model = kinematics->model;
    tn_tendon_path *paths = tn_arena_array(arena, tn_tendon_path, model->tendon_count);
    if (model->tendon_count == 0) return paths;
    tn_real *moments = tn_arena_array(arena, tn_real, model->tendon_dof_count),
            *by_dof = tn_arena_zeros(arena, tn_real, model->nv);
    if (arena->failed) return NULL;
    for (int t = 0; t < model->tendon_count; t++) {
        const tn_tendon *tendon = &model->tendons[t];
        tn_tendon_path path = {.dof_count = tendon->dof_count,
                               .dofs = model->tendon_dofs + tendon->first_dof,
                               .moments = moments + tendon->first_dof};
        path.length =
            tendon->spatial ? add_routes(by_dof, kinematics, tendon) : add_joints(by_dof, kinematics, tendon);
        for (int k = 0; k < path.dof_count; k++) {
            path.moments[k] = by_dof[path.dofs[k]];
            by_dof[path.dofs[k]] = tn_splat(0);
        }
        paths[t] = path;
    }
    return paths;
}
