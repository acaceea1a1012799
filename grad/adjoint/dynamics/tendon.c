#include "adjoint/dynamics/tendon.h"

#include "adjoint/dynamics/wrap.h"
#include "adjoint/dynamics/wrap_chain.h"
#include "dynamics/chain.h"

tn_tendon_path_bar *tn_tendons_bar_open(const tn_model *model, const tn_tendon_path *paths, tn_arena *arena) {
    tn_tendon_path_bar *paths_bar = tn_arena_array(arena, tn_tendon_path_bar, model->tendon_count);
    for (int t = 0; !arena->failed && t < model->tendon_count; t++)
        paths_bar[t] = (tn_tendon_path_bar){.moments = tn_arena_zeros(arena, tn_bar, paths[t].dof_count)};
    return paths_bar;
}

/* Where the ends coincide, the direction is taken as fixed. */
void tn_tendon_span_vjp(const tn_kinematics_bar *bar, const tn_tendon_span_bar *span_bar,
                        const tn_tendon_span *span, const tn_tendon_term *term) {
    tn_vec3_bar offset_bar = tn_bar_along(span_bar->length, span->direction);
    tn_bar_accumulate(&offset_bar,
                      tn_vec3_bar_where(span->length >= TN_SHORTEST_SPAN,
                                        tn_unit_vjp(span_bar->direction, span->direction, span->length)));
    for (int side = 0; side < 2; side++) {
        const tn_site *site = &bar->kinematics->model->sites[term->sites[side]];
        const tn_pose *pose = &bar->kinematics->bodies[site->body];
        const tn_vec3_bar end_bar =
            tn_bar_add(span_bar->ends[side], tn_bar_scale(side ? 1.0 : -1.0, offset_bar));
        tn_fixed_point_vjp(&bar->bodies[site->body], end_bar, pose, span->ends[side]);
        tn_field_accumulate(bar->model_bar, &site->frame.pos, tn_bar_apply_transposed(&pose->rot, end_bar));
    }
}

void tn_tendon_route_vjp(const tn_kinematics_bar *bar, const tn_tendon_route_bar *route_bar,
                         const tn_tendon_term *term) {
    const tn_tendon_span chord = tn_tendon_span_of(bar->kinematics, term);
    const tn_tendon_line_bar *lines_bar = route_bar->lines;
    tn_tendon_span_bar chord_bar = {
        .ends = {lines_bar[0].point}, .direction = lines_bar[0].direction, .length = route_bar->length};
    if (tn_is_wrap_chain(bar->kinematics->model, term)) {
        chord_bar = (tn_tendon_span_bar){0};
        tn_wrap_chain_vjp(bar, chord_bar.ends, route_bar, term);
    } else if (term->wrap_count > 0) {
        const tn_tendon_wrap *obstacle = &bar->kinematics->model->tendon_wraps[term->first_wrap];
        tn_wrap wrap;
        tn_wrap_find(&wrap, bar->kinematics, obstacle, chord.ends);
        const tn_mask straight = tn_not(wrap.touches);
        chord_bar.length = tn_bar_where(straight, route_bar->length);
        chord_bar.direction =
            tn_vec3_bar_where(straight, tn_bar_add(lines_bar[0].direction, lines_bar[1].direction));
        tn_bar_accumulate(&chord_bar.ends[0], tn_vec3_bar_where(straight, lines_bar[1].point));
        chord_bar.ends[1] = tn_vec3_bar_where(wrap.touches, lines_bar[1].point);
        tn_wrap_vjp(bar, chord_bar.ends, route_bar, &wrap, obstacle);
    }
    tn_tendon_span_vjp(bar, &chord_bar, &chord, term);
}

/* A moment is a dof's twist times the line's wrench. */
static tn_tendon_line_bar add_line_vjp(const tn_kinematics_bar *bar, const tn_tendon_path_bar *path_bar,
                                       const tn_tendon_path *path, const tn_tendon_line *line,
                                       const int bodies[2], tn_real factor) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_model *model = kinematics->model;
    tn_tendon_line_bar line_bar = {0};
    tn_chain chain = tn_chain_between(model, bodies[0], bodies[1]);
    if (tn_chain_is_empty(chain)) return line_bar;
    tn_spatial wrenches[2];
    tn_spatial_bar wrenches_bar[2] = {0};
    for (int side = 0; side < 2; side++)
        wrenches[side] = chain.next[side] < 0
                             ? (tn_spatial){0}
                             : tn_line_wrench(kinematics, line, side ? factor : -factor, bodies[side]);
    for (int place = 0; tn_chain_next(&chain, model);) {
        while (path->dofs[place] != chain.dof) place++;
        tn_spatial_bar_accumulate_along(&bar->dof_twists[chain.dof], path_bar->moments[place],
                                        &wrenches[chain.side]);
        tn_spatial_bar_accumulate_along(&wrenches_bar[chain.side], path_bar->moments[place],
                                        &kinematics->dof_twists[chain.dof]);
    }
    for (int side = 0; side < 2; side++)
        if (model->bodies[bodies[side]].tree >= 0)
            tn_line_wrench_vjp(&line_bar, &wrenches_bar[side], kinematics, line, side ? factor : -factor,
                               bodies[side]);
    return line_bar;
}

/* A pulley's divisor is not a parameter. */
static void add_route_vjp(const tn_kinematics_bar *bar, const tn_tendon_path_bar *path_bar,
                          const tn_tendon_path *path, const tn_tendon_term *term) {
    const tn_model *model = bar->kinematics->model;
    tn_tendon_route route;
    tn_tendon_route_find(&route, bar->kinematics, term);
    tn_tendon_route_bar route_bar;
    route_bar.length = term->factor * path_bar->length;
    for (int k = 0; k <= term->wrap_count; k++) {
        const int bodies[2] = {tn_term_body(model, term, k), tn_term_body(model, term, k + 1)};
        route_bar.lines[k] = add_line_vjp(bar, path_bar, path, &route.lines[k], bodies, term->factor);
    }
    tn_tendon_route_vjp(bar, &route_bar, term);
}

static void add_joint_vjp(const tn_kinematics_bar *bar, tn_bar *qpos_bar, const tn_tendon_path_bar *path_bar,
                          const tn_tendon_path *path, const tn_tendon_term *term) {
    const tn_joint *joint = &bar->kinematics->model->joints[term->joint];
    qpos_bar[joint->first_dof] += term->factor * path_bar->length;
    *tn_field_bar(bar->model_bar, &term->factor) +=
        bar->kinematics->qpos[joint->first_qpos] * path_bar->length +
        path_bar->moments[tn_tendon_place_of(path, joint->first_dof)];
}

void tn_tendons_vjp(const tn_kinematics_bar *bar, tn_bar *qpos_bar, const tn_tendon_path_bar *paths_bar,
                    const tn_tendon_path *paths) {
    const tn_model *model = bar->kinematics->model;
    for (int t = 0; t < model->tendon_count; t++) {
        const tn_tendon *tendon = &model->tendons[t];
        for (int k = tendon->first_term; k < tendon->first_term + tendon->term_count; k++) {
            if (tendon->spatial)
                add_route_vjp(bar, &paths_bar[t], &paths[t], &model->tendon_terms[k]);
            else
                add_joint_vjp(bar, qpos_bar, &paths_bar[t], &paths[t], &model->tendon_terms[k]);
        }
    }
}
