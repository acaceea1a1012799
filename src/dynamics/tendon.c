#include "dynamics/tendon.h"

#include "dynamics/chain.h"
#include "dynamics/wrap.h"
#include "dynamics/wrap_chain.h"

tn_tendon_span tn_tendon_span_of(const tn_kinematics *kinematics, const tn_tendon_term *term) {
    tn_tendon_span span;
    for (int side = 0; side < 2; side++) {
        span.bodies[side] = kinematics->model->sites[term->sites[side]].body;
        span.ends[side] = tn_site_point(kinematics, term->sites[side]);
    }
    const tn_vec3 offset = tn_sub(span.ends[1], span.ends[0]);
    span.length = tn_norm(offset);
    span.direction = tn_vec3_select(span.length < TN_SHORTEST_SPAN, tn_vec3_splat(1, 0, 0),
                                    tn_scale(1 / span.length, offset));
    return span;
}

void tn_tendon_route_find(tn_tendon_route *route, const tn_kinematics *kinematics,
                          const tn_tendon_term *term) {
    if (tn_is_wrap_chain(kinematics->model, term)) {
        tn_wrap_chain_route(route, kinematics, term);
        return;
    }
    const tn_tendon_span chord = tn_tendon_span_of(kinematics, term);
    route->length = chord.length;
    route->lines[0] = (tn_tendon_line){chord.ends[0], chord.direction};
    if (term->wrap_count == 0) return;
    route->lines[1] = route->lines[0];
    tn_wrap wrap;
    tn_wrap_find(&wrap, kinematics, &kinematics->model->tendon_wraps[term->first_wrap], chord.ends);
    if (!tn_any(wrap.touches)) return;
    route->length = tn_select(wrap.touches, wrap.length, chord.length);
    route->lines[1].point = tn_vec3_select(wrap.touches, chord.ends[1], chord.ends[0]);
    for (int k = 0; k < 2; k++)
        route->lines[k].direction = tn_vec3_select(
            wrap.touches, tn_climbing_direction(&wrap.frame, wrap.pitch, wrap.legs[k].direction),
            chord.direction);
}

/* A dof lengthens a line by the velocity that it gives one end, along the line. */
static void add_line(tn_real *moments, const tn_kinematics *kinematics, const tn_tendon_line *line,
                     const int bodies[2], tn_real factor) {
    const tn_model *model = kinematics->model;
    tn_chain chain = tn_chain_between(model, bodies[0], bodies[1]);
    if (tn_chain_is_empty(chain)) return;
    tn_spatial wrenches[2];
    for (int side = 0; side < 2; side++)
        wrenches[side] = chain.next[side] < 0
                             ? (tn_spatial){0}
                             : tn_line_wrench(kinematics, line, side ? factor : -factor, bodies[side]);
    while (tn_chain_next(&chain, model))
        moments[chain.dof] += tn_spatial_dot(&kinematics->dof_twists[chain.dof], &wrenches[chain.side]);
}

/* These add to moments[nv], and return the term's length. */
static tn_real add_route(tn_real *moments, const tn_kinematics *kinematics, const tn_tendon_term *term) {
    tn_tendon_route route;
    tn_tendon_route_find(&route, kinematics, term);
    for (int k = 0; k <= term->wrap_count; k++) {
        const int bodies[2] = {tn_term_body(kinematics->model, term, k),
                               tn_term_body(kinematics->model, term, k + 1)};
        add_line(moments, kinematics, &route.lines[k], bodies, term->factor);
    }
    return term->factor * route.length;
}

static tn_real add_joint(tn_real *moments, const tn_kinematics *kinematics, const tn_tendon_term *term) {
    const tn_joint *joint = &kinematics->model->joints[term->joint];
    moments[joint->first_dof] += term->factor;
    return term->factor * kinematics->qpos[joint->first_qpos];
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
        for (int k = tendon->first_term; k < tendon->first_term + tendon->term_count; k++)
            path.length +=
                (tendon->spatial ? add_route : add_joint)(by_dof, kinematics, &model->tendon_terms[k]);
        for (int k = 0; k < path.dof_count; k++) {
            path.moments[k] = by_dof[path.dofs[k]];
            by_dof[path.dofs[k]] = tn_splat(0);
        }
        paths[t] = path;
    }
    return paths;
}
