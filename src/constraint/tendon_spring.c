#include "constraint/tendon_spring.h"

#include "constraint/coordinate.h"
#include "dynamics/slopes.h"

/* The impulse -h stiffness (distance + h J w) from each end of the slack range, or from both as one. */
static bool add_ends(tn_problem *problem, const tn_tendon_path *path, const tn_real ends[2],
                     tn_real stiffness, tn_arena *arena) {
    const tn_real h = problem->model->timestep;
    const tn_mask slackens = ends[0] != ends[1];
    for (int kind = 0; kind < 3; kind++) { /* The lower end, the upper, or both as one. */
        const tn_lane_set lanes = tn_lanes_of((stiffness > 0) & (kind < 2 ? slackens : tn_not(slackens)));
        if (!lanes) continue;
        const double sign = kind == 1 ? -1 : 1;
        const tn_combination alone = tn_path_alone(path, sign);
        if (!tn_add_scalar_group(problem, &alone, arena)) return false;
        *(kind < 2 ? tn_problem_add_block(problem, TN_HALF_LINE, 1) : tn_problem_add_line(problem)) =
            (tn_row){.wrench = tn_spatial_scalar(tn_splat(1)),
                     .target = sign * (ends[kind % 2] - path->length) / h,
                     .compliance = 1 / (h * h * stiffness)};
        tn_problem_confine(problem, problem->block_count - 1, 1, lanes);
    }
    return true;
}

tn_real tn_span_tension(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_tendon *tendon = &model->tendons[index];
    if (!tendon->spatial || model->disabled.spring) return tn_splat(0);
    const tn_real stretch = tn_max(0, forces->tendons[index].length - tendon->spring_length[1]);
    return tn_tendon_secant(model, tendon, stretch) * stretch;
}

tn_taut_span tn_taut_span_of(const tn_kinematics *kinematics, const tn_tendon_term *term, tn_real tension) {
    const tn_model *model = kinematics->model;
    tn_taut_span taut = {.span = tn_tendon_span_of(kinematics, term)};
    for (tn_chain chain = tn_chain_between(model, taut.span.bodies[0], taut.span.bodies[1]);
         tn_chain_next(&chain, model);) {
        const tn_vec3 velocity =
            tn_velocity_at(&kinematics->dof_twists[chain.dof], tn_span_arm(kinematics, &taut.span, &chain));
        taut.inverse_weight +=
            TN_SIDEWAYS_SHARE * tn_dot(velocity, velocity) * model->dofs[chain.dof].inverse_weight;
    }
    taut.stiffness = term->factor * tension / (taut.span.length + TN_LEAST_SPAN);
    taut.damping = tn_spring_damping(model, taut.stiffness, taut.inverse_weight);
    return taut;
}

static bool add_sideways(tn_problem *problem, const tn_kinematics *kinematics, const tn_taut_span *taut,
                         tn_arena *arena) {
    const tn_model *model = problem->model;
    tn_chain chain = tn_chain_between(model, taut->span.bodies[0], taut->span.bodies[1]);
    tn_group *group = tn_problem_add_group(problem, tn_chain_bound(chain, model), arena);
    if (!group) return false;
    while (tn_chain_next(&chain, model)) {
        const tn_vec3 velocity =
            tn_velocity_at(&kinematics->dof_twists[chain.dof], tn_span_arm(kinematics, &taut->span, &chain));
        group->dofs[group->dof_count] = chain.dof;
        group->basis[group->dof_count++] = tn_spatial_of(tn_scale(chain.sign, velocity), tn_vec3_zero());
    }
    for (int axis = 0; axis < 3; axis++) {
        tn_row *row = tn_problem_add_line(problem);
        *row = (tn_row){.compliance = 1 / (model->timestep * taut->damping)};
        row->wrench.at[axis] = tn_splat(1);
    }
    tn_problem_confine(problem, group->first_block, 3, tn_lanes_of(taut->damping > 0));
    return true;
}

bool tn_add_tendon_springs(tn_problem *problem, const tn_forces *forces, tn_arena *arena) {
    const tn_model *model = problem->model;
    for (int t = 0; t < model->tendon_count; t++) {
        const tn_tendon *tendon = &model->tendons[t];
        const tn_real implicit = tn_implicit_stiffness(forces, t), tension = tn_span_tension(forces, t);
        if (!add_ends(problem, &forces->tendons[t], tendon->spring_length, implicit, arena)) return false;
        for (int k = tendon->first_term; tn_any(tension > 0) && k < tendon->first_term + tendon->term_count;
             k++) {
            const tn_taut_span taut = tn_taut_span_of(forces->kinematics, &model->tendon_terms[k], tension);
            if (tn_any(taut.damping > 0) && !add_sideways(problem, forces->kinematics, &taut, arena))
                return false;
        }
    }
    return true;
}
