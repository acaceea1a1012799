#include "constraint/restraint_laws.h"

#include "constraint/laws.h"

static void soft_rows(tn_row *rows, const tn_model *model, const tn_restraint *restraint,
                      const double *qvel) {
    const tn_spring spring = tn_spring_of(restraint->softness, model);
    const double impedance = tn_impedance_at(restraint->softness, tn_restraint_violation(restraint)).value;
    const tn_spatial twist = tn_group_twist(restraint->group, qvel);
    for (int i = 0; i < restraint->group->row_count; i++) {
        rows[i].compliance = tn_soft_compliance(impedance, tn_restraint_weight(model, restraint, i));
        rows[i].target = tn_soft_target(&spring, impedance, tn_restraint_position(restraint, i),
                                        tn_spatial_dot(&rows[i].wrench, &twist), model->timestep);
        if (restraint->linkage) rows[i].target -= model->timestep * restraint->linkage->bias.at[i];
    }
}

/* A soft row of compliance R is a spring k = K d / R and a damper c = B / R. Here both are implicit, and the
 * damper resists only the part of the step's motion that lies beyond the limit, so the force starts from 0:
 *     force = -k (r + h w) - c (w + max(0, r) / h). */
static void coulomb_limit_row(tn_row *row, const tn_model *model, const tn_restraint *restraint) {
    const double h = model->timestep, overlap = tn_min(0, restraint->position);
    const tn_spring spring = tn_spring_of(restraint->softness, model);
    const double impedance = tn_impedance_at(restraint->softness, overlap).value;
    const double resistance = tn_limit_resistance(&spring, impedance, h);
    row->compliance =
        tn_soft_compliance(impedance, tn_restraint_weight(model, restraint, 0)) / (h * resistance);
    row->target = -tn_max(0, restraint->position) / h - spring.stiffness * impedance * overlap / resistance;
}

/* It sticks as a contact does. */
static void coulomb_friction_row(tn_row *row, const tn_model *model, const tn_restraint *restraint) {
    row->target = 0;
    row->compliance = tn_max(TN_TINY, TN_CREEP * tn_restraint_weight(model, restraint, 0));
}

void tn_restraint_rows(tn_row *rows, const tn_model *model, const tn_restraint *restraint,
                       const double *qvel) {
    if (model->law == TN_LAW_MUJOCO || restraint->kind == TN_RESTRAINT_EQUALITY)
        soft_rows(rows, model, restraint, qvel);
    else if (tn_restraint_is_limit(restraint))
        coulomb_limit_row(rows, model, restraint);
    else
        coulomb_friction_row(rows, model, restraint);
}
