#include "constraint/carried.h"

/* That of one body's point, less that of another's. */
static tn_spatial relative_twist(const tn_kinematics *kinematics, int body, tn_vec3 point, int other,
                                 tn_vec3 other_point) {
    tn_spatial travel = tn_carried_travel(kinematics, body, point);
    const tn_spatial other_travel = tn_carried_travel(kinematics, other, other_point);
    tn_spatial_accumulate(&travel, -1, &other_travel);
    return tn_spatial_scale(1 / kinematics->model->timestep, &travel);
}

tn_spatial tn_carried_twist(const tn_kinematics *kinematics, const tn_manifold_rows *manifold,
                            tn_vec3 point) {
    const tn_model *model = kinematics->model;
    return relative_twist(kinematics, tn_manifold_body(model, manifold, 1), point,
                          tn_manifold_body(model, manifold, 0), point);
}

tn_spatial tn_carried_linkage_twist(const tn_kinematics *kinematics, const tn_linkage *linkage) {
    const tn_linkage_end *ends = linkage->ends;
    return relative_twist(kinematics, ends[0].body, ends[0].point, ends[1].body, ends[1].point);
}

static void shift_targets(const tn_problem *problem, const tn_group *group, tn_spatial twist) {
    for (tn_row *row = problem->rows + group->first_row;
         row < problem->rows + group->first_row + group->row_count; row++)
        row->target -= tn_spatial_dot(&row->wrench, &twist);
}

void tn_carry_contacts(const tn_problem *problem, const tn_contact_rows *contacts,
                       const tn_kinematics *kinematics) {
    for (int m = 0; m < contacts->manifold_count; m++) {
        const tn_manifold_rows *manifold = &contacts->manifolds[m];
        if (tn_manifold_is_carried(problem->model, manifold))
            shift_targets(problem, manifold->group, tn_carried_twist(kinematics, manifold, manifold->origin));
    }
}

void tn_carry_linkages(const tn_problem *problem, const tn_constraints *constraints) {
    for (const tn_constraint *item = constraints->items; item < constraints->items + constraints->count;
         item++)
        if (tn_linkage_is_carried(problem->model, item->linkage))
            shift_targets(problem, item->group,
                          tn_carried_linkage_twist(constraints->input.kinematics, item->linkage));
}
