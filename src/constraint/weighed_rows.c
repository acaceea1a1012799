#include "constraint/weighed_rows.h"

tn_row_spring tn_row_spring_of(const tn_model *model, const tn_spring *spring, tn_real impedance,
                               tn_row_role role) {
    const tn_real t = tn_row_lookahead(model),
                  stiffness = role == TN_ROW_DAMPS ? tn_splat(0) : spring->stiffness * impedance;
    const tn_mask rebounds = tn_mask_if(role == TN_ROW_PUSHES && !model->disabled.refsafe) &
                             (spring->time_constant > 0) & (t * t * stiffness > 1);
    tn_row_spring row = {.softening = tn_select(rebounds, 1 / (t * tn_sqrt(stiffness)), 1)};
    row.stiffness = row.softening * row.softening * stiffness;
    row.damping = row.softening * spring->damping;
    row.divisor = 1 + t * (row.damping + t * row.stiffness);
    row.compliance = tn_max(TN_LEAST_COMPLIANCE_RATIO, (1 - impedance) / impedance / row.divisor);
    return row;
}

static tn_real target_of(const tn_model *model, const tn_row_spring *spring, tn_real position,
                         tn_real velocity, tn_real bias) {
    return velocity -
           model->timestep * tn_row_pull(model, spring, position, velocity, bias) / spring->divisor;
}

static tn_real compliance_of(const tn_model *model, const tn_row_spring *spring, tn_real inverse_weight) {
    return model->enabled.exact_diagonal ? spring->compliance
                                         : tn_max(TN_TINY, spring->compliance * inverse_weight);
}

/* A cone's friction rows take their compliance from the normal's spring as it was given. */
void tn_weighed_contact_rows(tn_row *rows, const tn_model *model, const tn_manifold_rows *manifold,
                             const tn_point_rows *point) {
    const tn_interface *interface = &manifold->interface;
    const bool pyramidal = manifold->pyramidal;
    const tn_real mu_squared = interface->friction[0] * interface->friction[0],
                  position = point->distance - interface->margin,
                  impedance = tn_impedance_at(&interface->softness, position).value,
                  weight = manifold->inverse_weight[0] * (pyramidal ? 1 + mu_squared : tn_splat(1)),
                  friction_ratio = (pyramidal ? 2.0 : 1.0) * mu_squared / model->impratio;
    const tn_row_spring normal = tn_row_spring_of(model, &manifold->spring, impedance, TN_ROW_PUSHES),
                        given = tn_row_spring_of(model, &manifold->spring, impedance, TN_ROW_HOLDS),
                        friction =
                            tn_row_spring_of(model, &manifold->friction_spring, impedance, TN_ROW_DAMPS);
    for (int i = 0; i < tn_rows_per_point(interface->condim, pyramidal); i++) {
        const bool pushes = pyramidal || i == 0;
        rows[i].compliance = compliance_of(model, pushes ? &normal : &given, weight);
        if (pyramidal || i > 0) rows[i].compliance *= friction_ratio;
        rows[i].target = target_of(model, pushes ? &normal : &friction, position,
                                   tn_spatial_dot(&rows[i].wrench, &manifold->twist), tn_splat(0));
    }
}

void tn_weighed_constraint_rows(tn_row *rows, const tn_model *model, const tn_constraint *constraint,
                                const tn_real *qvel) {
    const tn_spring given = tn_spring_of(constraint->softness, model);
    const tn_real impedance =
        tn_impedance_at(constraint->softness, tn_constraint_violation(constraint)).value;
    const tn_row_spring spring = tn_row_spring_of(model, &given, impedance, tn_constraint_role(constraint));
    const tn_spatial twist = tn_group_twist(constraint->group, qvel);
    for (int i = 0; i < constraint->group->row_count; i++) {
        rows[i].compliance = compliance_of(model, &spring, tn_constraint_weight(model, constraint, i));
        rows[i].target = target_of(model, &spring, tn_constraint_position(constraint, i),
                                   tn_spatial_dot(&rows[i].wrench, &twist),
                                   constraint->linkage ? constraint->linkage->bias.at[i] : tn_splat(0));
    }
}
