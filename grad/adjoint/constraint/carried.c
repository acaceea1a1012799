#include "adjoint/constraint/carried.h"

/* twist = sign travel / h. Returns point_bar. */
static tn_vec3_bar side_vjp(const tn_kinematics_bar *bar, const tn_spatial_bar *twist_bar, double sign,
                            int body, tn_vec3 point) {
    const tn_real *h = &bar->kinematics->model->timestep;
    const tn_spatial travel = tn_carried_travel(bar->kinematics, body, point);
    tn_spatial_bar travel_bar = {0};
    tn_spatial_bar_accumulate(&travel_bar, sign / *h, twist_bar);
    *tn_field_bar(bar->model_bar, h) -= tn_spatial_bar_dot(&travel, &travel_bar) / *h;
    return tn_carried_travel_vjp(bar, &travel_bar, body, point);
}

tn_vec3_bar tn_carried_twist_vjp(const tn_kinematics_bar *bar, const tn_spatial_bar *twist_bar,
                                 const tn_manifold_rows *manifold, tn_vec3 point) {
    tn_vec3_bar point_bar = {0};
    for (int side = 0; side < 2; side++)
        tn_bar_accumulate(&point_bar,
                          side_vjp(bar, twist_bar, side ? 1 : -1,
                                   tn_manifold_body(bar->kinematics->model, manifold, side), point));
    return point_bar;
}

/* target -= wrench . twist. Returns twist_bar. */
static tn_spatial_bar shift_targets_vjp(const tn_problem_bar *problem_bar, const tn_group *group,
                                        tn_spatial twist) {
    tn_spatial_bar twist_bar = {0};
    for (int r = group->first_row; r < group->first_row + group->row_count; r++) {
        tn_row_bar *row_bar = &problem_bar->rows[r];
        tn_spatial_bar_accumulate_along(&row_bar->wrench, -row_bar->target, &twist);
        tn_spatial_bar_accumulate_along(&twist_bar, -row_bar->target, &problem_bar->problem->rows[r].wrench);
    }
    return twist_bar;
}

static bool is_loaded(const tn_problem_bar *problem_bar, const tn_group *group) {
    return problem_bar->bases[group - problem_bar->problem->groups] != NULL;
}

/* A manifold's origin counts as fixed, here as in its rows. */
void tn_carry_contacts_vjp(const tn_kinematics_bar *bar, const tn_problem_bar *problem_bar,
                           const tn_contact_rows *contacts) {
    for (int m = 0; m < contacts->manifold_count; m++) {
        const tn_manifold_rows *manifold = &contacts->manifolds[m];
        if (!tn_manifold_is_carried(bar->kinematics->model, manifold) ||
            !is_loaded(problem_bar, manifold->group))
            continue;
        const tn_spatial_bar twist_bar = shift_targets_vjp(
            problem_bar, manifold->group, tn_carried_twist(bar->kinematics, manifold, manifold->origin));
        (void)tn_carried_twist_vjp(bar, &twist_bar, manifold, manifold->origin);
    }
}

void tn_carry_linkages_vjp(const tn_kinematics_bar *bar, const tn_problem_bar *problem_bar,
                           const tn_constraints *constraints) {
    for (const tn_constraint *item = constraints->items; item < constraints->items + constraints->count;
         item++) {
        const tn_linkage *linkage = item->linkage;
        if (!tn_linkage_is_carried(bar->kinematics->model, linkage) || !is_loaded(problem_bar, item->group))
            continue;
        const tn_spatial_bar twist_bar =
            shift_targets_vjp(problem_bar, item->group, tn_carried_linkage_twist(bar->kinematics, linkage));
        for (int side = 0; side < 2; side++) {
            const tn_linkage_end *end = &linkage->ends[side];
            const tn_pose *pose = &bar->kinematics->bodies[end->body];
            const tn_vec3_bar point_bar = side_vjp(bar, &twist_bar, side ? -1 : 1, end->body, end->point);
            tn_fixed_point_vjp(&bar->bodies[end->body], point_bar, pose, end->point);
            tn_field_accumulate(bar->model_bar, &linkage->equality->frames[side].pos,
                                tn_bar_apply_transposed(&pose->rot, point_bar));
        }
    }
}
