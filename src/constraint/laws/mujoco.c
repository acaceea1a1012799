/* MuJoCo's law: soft constraints that aim for a reference acceleration, and convex friction. */
#include "constraint/contact.h"
#include "constraint/weighed_rows.h"

static void set_springs(tn_manifold_rows *manifold, const tn_model *model) {
    manifold->spring = manifold->friction_spring = tn_spring_of(&manifold->interface.softness, model);
    if (!tn_any(tn_has_friction_solref(&manifold->interface))) return;
    const tn_softness softness = tn_friction_softness(&manifold->interface);
    manifold->friction_spring = tn_spring_of(&softness, model);
}

/* In rows scaled by their friction coefficients, and with mu the first of those:
 *     cone:     R_n = (1 - d) / d * weight,  R_t = R_n mu^2 / impratio,  and only the normal has a position;
 *     pyramid:  R = (1 - d) / d * weight (1 + mu^2) * 2 mu^2 / impratio  on every edge. */
static void contact_rows(tn_row *all_rows, const tn_model *model, tn_manifold_rows *manifold,
                         const tn_point_rows *points) {
    set_springs(manifold, model);
    if (tn_weighs_rows(model)) {
        for (const tn_point_rows *point = points; point < points + manifold->point_count; point++)
            tn_weighed_contact_rows(all_rows + point->first_row, model, manifold, point);
        return;
    }
    const tn_interface *interface = &manifold->interface;
    const bool pyramidal = manifold->pyramidal;
    const int count = tn_rows_per_point(interface->condim, pyramidal);
    const tn_real mu_squared = interface->friction[0] * interface->friction[0], h = model->timestep;
    const tn_real weight =
        pyramidal ? manifold->inverse_weight[0] * (1 + mu_squared) : manifold->inverse_weight[0];
    const tn_real friction_ratio = (pyramidal ? 2.0 : 1.0) * mu_squared / model->impratio;
    const tn_softness softness = interface->softness;
    const tn_spring spring = manifold->spring;
    const tn_spatial twist = manifold->twist;
    for (const tn_point_rows *point = points; point < points + manifold->point_count; point++) {
        tn_row *rows = all_rows + point->first_row;
        const tn_real position = point->distance - interface->margin;
        const tn_real impedance = tn_impedance_at(&softness, position).value;
        const tn_real base = tn_soft_compliance(impedance, weight), frictional = base * friction_ratio;
        const int pushing = pyramidal ? count : 1;
        for (int i = 0; i < pushing; i++) {
            rows[i].compliance = pyramidal ? frictional : base;
            rows[i].target =
                tn_soft_target(&spring, impedance, position, tn_spatial_dot(&rows[i].wrench, &twist), h);
        }
        for (int i = pushing; i < count; i++) {
            rows[i].compliance = frictional;
            rows[i].target = tn_soft_target(&manifold->friction_spring, impedance, tn_splat(0),
                                            tn_spatial_dot(&rows[i].wrench, &twist), h);
        }
    }
}

static void constraint_rows(tn_row *rows, const tn_model *model, const tn_constraint *constraint,
                            const tn_real *qvel) {
    (tn_weighs_rows(model) ? tn_weighed_constraint_rows : tn_soft_rows)(rows, model, constraint, qvel);
}

const tn_law_descriptor tn_mujoco_law = {.reads_solref = true,
                                         .convex = true,
                                         .least_friction = 1e-5,
                                         .contact_rows = contact_rows,
                                         .constraint_rows = constraint_rows};
