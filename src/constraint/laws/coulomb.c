/* The coulomb law: implicit springs that push only while they touch, and Coulomb's friction. */
#include "constraint/laws/coulomb.h"

#include "constraint/soft_rows.h"

/* The force -k (gap + h u) - k d max(0, -gap) u, taken at the end of the step, is (target - u) / (h R_n). */
static void contact_rows(tn_row *all_rows, const tn_model *model, tn_manifold_rows *manifold,
                         const tn_point_rows *points) {
    const tn_interface *interface = &manifold->interface;
    tn_real mu_squared = {0};
    for (int i = 1; i < interface->condim; i++)
        mu_squared += interface->friction[i - 1] * interface->friction[i - 1] / 2;
    const tn_real weight = tn_creep_weight(manifold), creep = TN_CREEP * weight * mu_squared;
    for (const tn_point_rows *point = points; point < points + manifold->point_count; point++) {
        tn_row *rows = all_rows + point->first_row;
        const tn_real lag = tn_coulomb_lag(model, point);
        rows[0].target = -point->distance / lag;
        rows[0].compliance = tn_is_inner(manifold)
                                 ? TN_INNER_COMPLIANCE * weight
                                 : 1 / (model->timestep * point->share * interface->stiffness * lag);
        for (int i = 1; i < interface->condim; i++) {
            rows[i].target = tn_splat(0);
            rows[i].compliance = creep;
        }
    }
}

/* A soft row of compliance R is a spring k = K d / R and a damper c = B / R. Here both are implicit:
 *     force = -k (r + h w) - c w. */
static void implicit_row(tn_row *row, const tn_model *model, const tn_spring *spring, tn_real impedance,
                         tn_real inverse_weight, tn_real position) {
    const tn_real h = model->timestep, resistance = tn_limit_resistance(spring, impedance, h);
    row->compliance = tn_soft_compliance(impedance, inverse_weight) / (h * resistance);
    row->target = -spring->stiffness * impedance * position / resistance;
}

/* Soft rows would add energy to a loop that turns fast. Over a step, the error grows at J w + h/2 J-dot v. */
static void linkage_rows(tn_row *rows, const tn_model *model, const tn_constraint *constraint) {
    const tn_spring spring = tn_spring_of(constraint->softness, model);
    const tn_real impedance =
        tn_impedance_at(constraint->softness, tn_constraint_violation(constraint)).value;
    for (int i = 0; i < constraint->group->row_count; i++) {
        implicit_row(&rows[i], model, &spring, impedance, tn_constraint_weight(model, constraint, i),
                     tn_constraint_position(constraint, i));
        rows[i].target -= model->timestep / 2 * constraint->linkage->bias.at[i];
    }
}

/* The damper resists only the part of the step's motion that lies beyond the limit, so the force starts from
 * 0:  force = -k (r + h w) - c (w + max(0, r) / h). */
static void limit_row(tn_row *row, const tn_model *model, const tn_constraint *constraint) {
    const tn_real overlap = tn_min(0, constraint->position);
    const tn_spring spring = tn_spring_of(constraint->softness, model);
    implicit_row(row, model, &spring, tn_impedance_at(constraint->softness, overlap).value,
                 tn_constraint_weight(model, constraint, 0), overlap);
    row->target -= tn_max(0, constraint->position) / model->timestep;
}

/* It sticks as a contact does. */
static void friction_row(tn_row *row, const tn_model *model, const tn_constraint *constraint) {
    row->target = tn_splat(0);
    row->compliance = tn_max(TN_TINY, TN_CREEP * tn_constraint_weight(model, constraint, 0));
}

static void constraint_rows(tn_row *rows, const tn_model *model, const tn_constraint *constraint,
                            const tn_real *qvel) {
    if (constraint->linkage)
        linkage_rows(rows, model, constraint);
    else if (constraint->kind == TN_CONSTRAINT_EQUALITY)
        tn_soft_rows(rows, model, constraint, qvel);
    else if (tn_constraint_is_limit(constraint))
        limit_row(rows, model, constraint);
    else
        friction_row(rows, model, constraint);
}

const tn_law_descriptor tn_coulomb_law = {.speculative = true,
                                          .conserving = true,
                                          .restitution = true,
                                          .mocap_velocity = true,
                                          .least_friction = 1e-10, /* No measurement could tell it from 0. */
                                          .contact_rows = contact_rows,
                                          .constraint_rows = constraint_rows};
