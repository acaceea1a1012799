#include "adjoint/step/sensor_loads.h"

#include "adjoint/constraint/coordinate.h"
#include "adjoint/dynamics/applied.h"
#include "adjoint/step/impact.h"
#include "adjoint/step/sensor_tendons.h"

static tn_bar *field_bar(const tn_sensing_bar *bar, const double *field) {
    return tn_field_bar(bar->kinematics->model_bar, field);
}

static void demanded_wrench_vjp(const tn_sensing_bar *bar, const tn_spatial_bar *sum_bar,
                                const tn_subtree *subtree, tn_vec3 point) {
    const tn_sensing *at = bar->at;
    const tn_vec3 lift = at->motion.accelerations[0].linear;
    for (int b = subtree->first; b < subtree->end; b++) {
        const tn_body *body = &at->model->bodies[b];
        if (!tn_senses_tree(at, body->tree)) continue;
        if (body->tree < 0) {
            const tn_vec3_bar weight_bar =
                tn_wrench_accumulate_at_vjp(sum_bar, 1, tn_sub(at->kinematics->inertials[b].pos, point))
                    .linear;
            *field_bar(bar, &body->mass) += tn_bar_dot(lift, weight_bar);
            tn_bar_accumulate(&bar->bodies[0].acceleration.linear, tn_bar_scale(body->mass, weight_bar));
            tn_bar_accumulate(&bar->kinematics->inertials[b].pos,
                              tn_bar_cross(tn_scale(body->mass, lift), sum_bar->angular));
        } else if (tn_heads_motion(at->model, subtree, b)) {
            const tn_spatial_bar wrench_bar =
                tn_wrench_accumulate_at_vjp(sum_bar, 1, tn_scale(-1, tn_sensing_arm(at, b, point)));
            tn_spatial_bar_accumulate(&bar->bodies[b].wrench, 1, &wrench_bar);
        }
    }
}

/* Returns arm_bar. */
static tn_vec3_bar subtract_load_vjp(const tn_sensing_bar *bar, const tn_spatial_bar *sum_bar,
                                     const tn_group *group, int sign, tn_vec3 arm) {
    if (sign == 0 || !tn_senses_group(bar->at, group)) return (tn_vec3_bar){0};
    const tn_step_data *solved = bar->at->solved;
    const double *h = &bar->at->model->timestep;
    const tn_spatial impulse = tn_group_wrench(&solved->problem, group, solved->solution.impulses);
    const tn_spatial_bar impulse_bar = tn_wrench_accumulate_at_vjp(sum_bar, -sign / *h, arm);
    tn_spatial_bar_accumulate(&bar->loads.wrenches[group - solved->problem.groups], 1, &impulse_bar);
    *field_bar(bar, h) -= tn_spatial_bar_dot(&impulse, &impulse_bar) / *h;
    return tn_bar_cross(impulse.linear, impulse_bar.angular);
}

/* The point of each end is fixed in its body by the equality's frame. */
static void linkage_load_vjp(const tn_sensing_bar *bar, const tn_spatial_bar *sum_bar,
                             const tn_constraint *constraint, const tn_subtree *subtree, tn_vec3 point) {
    for (int side = 0; side < 2; side++) {
        const tn_linkage_end *end = &constraint->linkage->ends[side];
        const tn_pose *pose = &bar->at->kinematics->bodies[end->body];
        const tn_vec3_bar end_bar =
            subtract_load_vjp(bar, sum_bar, constraint->group,
                              tn_linkage_sign(constraint->linkage, side, subtree), tn_sub(end->point, point));
        tn_fixed_point_vjp(&bar->kinematics->bodies[end->body], end_bar, pose, end->point);
        tn_field_accumulate(bar->kinematics->model_bar, &constraint->linkage->equality->frames[side].pos,
                            tn_bar_apply_transposed(&pose->rot, end_bar));
    }
}

/* A manifold's origin counts as fixed, here as in its rows. */
void tn_sense_support_vjp(const tn_sensing_bar *bar, const tn_spatial_bar *wrench_bar, int site) {
    const tn_sensing *at = bar->at;
    const tn_subtree subtree = tn_subtree_of(at->kinematics, at->model->sites[site].body);
    const tn_vec3 point = tn_site_pose(at->kinematics, site).pos;
    tn_bar_deduct(&bar->kinematics->sites[site].pos,
                  tn_bar_cross(tn_sense_support(at, site).linear, wrench_bar->angular));
    demanded_wrench_vjp(bar, wrench_bar, &subtree, point);
    tn_subtract_tendon_loads_vjp(bar, wrench_bar, &subtree, point);
    tn_spatial_bar push_bar = {0};
    tn_spatial_bar_accumulate(&push_bar, -1, wrench_bar);
    for (int b = subtree.first; b < subtree.end; b++)
        if (tn_senses_push(at, b))
            tn_applied_wrench_vjp(bar->kinematics, &push_bar, b,
                                  tn_sub(at->kinematics->inertials[b].pos, point));
    for (int p = 0; p < at->solved->contacts.manifold_count; p++) {
        const tn_manifold_rows *manifold = &at->solved->contacts.manifolds[p];
        subtract_load_vjp(bar, wrench_bar, manifold->group, tn_manifold_sign(at->model, manifold, &subtree),
                          tn_sub(manifold->origin, point));
    }
    for (int r = 0; r < at->solved->constraints.count; r++)
        if (at->solved->constraints.items[r].linkage)
            linkage_load_vjp(bar, wrench_bar, &at->solved->constraints.items[r], &subtree, point);
}

void tn_row_force_vjp(const tn_sensing_bar *bar, tn_bar force_bar, int row) {
    const double *h = &bar->at->model->timestep;
    bar->loads.impulses[row] += force_bar / *h;
    *field_bar(bar, h) -= bar->at->solved->solution.impulses[row] / (*h * *h) * force_bar;
}

void tn_sense_touch_vjp(const tn_sensing_bar *bar, tn_bar value_bar, int site) {
    const tn_contact_rows *contacts = &bar->at->solved->contacts;
    for (const tn_point_rows *point = contacts->points; point < contacts->points + contacts->point_count;
         point++)
        for (int r = tn_rows_felt(bar->at, site, point) - 1; r >= 0; r--)
            tn_row_force_vjp(bar, value_bar, point->first_row + r);
}

void tn_sense_limit_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor) {
    const tn_constraint *stop = tn_sensed_stop(bar->at, sensor);
    if (!stop) return;
    const tn_coordinates_bar coordinates = {bar->at->forces->tendons, bar->forces->tendons, bar->state};
    const tn_coordinate *coordinate = &stop->combination.terms[0];
    const double sign = stop->combination.factors[0];
    if (tn_senses_limit_force(sensor)) {
        tn_row_force_vjp(bar, value_bar, stop->group->first_row);
    } else if (tn_senses_limit_position(sensor)) {
        tn_stop_position_vjp(bar->forces, value_bar, stop);
    } else {
        tn_spatial_bar *basis_bar =
            tn_arena_zeros(bar->forces->arena, tn_spatial_bar, stop->group->dof_count);
        if (bar->forces->arena->failed) return;
        tn_group_twist_vjp(basis_bar, bar->forces->qvel, &(tn_spatial_bar){.at = {value_bar}}, stop->group,
                           bar->at->forces->qvel);
        tn_scalar_group_vjp(&coordinates, basis_bar, stop->group, coordinate, sign);
    }
}
