/* The drag and its derivative times x have one form: in each body's principal axes, six resistances times six
 * speeds. For the drag those speeds are the ones that the resistances depend on; for the derivative, those of
 * x.
 */
#include "adjoint/dynamics/fluid.h"

#include "adjoint/dynamics/fluid_ellipsoid.h"

typedef struct {
    const tn_forces_bar *bar;
    double power;                       /* Of tn_resistance. */
    double sign;                        /* The force is this times resistance times speed. */
    const tn_spatial_bar *wrenches_bar; /* Of each body's own wrench. */
    tn_spatial *wrenches;
    tn_spatial *twists;          /* Under x; NULL for the drag. */
    tn_spatial_bar *twists_bar;  /* Under x. */
    tn_spatial_bar *motions_bar; /* Of the twists under qvel. */
} drag_pass;

void tn_derive_fluid_box_vjp(const tn_model_bar *model_bar, const tn_body *body) {
    const tn_fluid_box *box = &body->box;
    const tn_real *sides = box->sides, diameter = (sides[0] + sides[1] + sides[2]) / 3;
    const tn_bar *viscous_bar = tn_field_bar(model_bar, box->viscous),
                 *linear = tn_field_bar(model_bar, box->quadratic), *angular = linear + 3;
    const tn_bar diameter_bar =
        (box->viscous[0] * viscous_bar[0] + 3 * box->viscous[1] * viscous_bar[1]) / diameter;
    for (int k = 0; k < 3; k++) {
        const int i = (k + 1) % 3, j = (k + 2) % 3;
        const tn_bar side_bar =
            diameter_bar / 3 + (sides[j] * linear[i] + sides[i] * linear[j]) / 2 +
            box->quadratic[k + 3] / sides[k] * angular[k] +
            sides[k] * sides[k] * sides[k] / 16 * (sides[i] * angular[i] + sides[j] * angular[j]);
        const tn_mask felt = tn_feels_drag(body), wide = tn_box_spread(body, k) > TN_LEAST_INERTIA;
        *tn_field_bar(model_bar, &body->mass) -= tn_bar_where(felt, sides[k] / (2 * body->mass) * side_bar);
        const tn_bar spread_bar = tn_bar_where(felt & wide, 3 / (body->mass * sides[k]) * side_bar);
        for (int m = 0; m < 3; m++)
            *tn_field_bar(model_bar, &body->inertia[m]) += m == k ? -spread_bar : spread_bar;
    }
}

/* Takes speeds_bar to the body's twist under qvel, to the wind and to its principal axes. */
static void speeds_vjp(const drag_pass *pass, int body, const tn_spatial_bar *speeds_bar) {
    const tn_forces_bar *bar = pass->bar;
    const tn_kinematics *kinematics = bar->forces->kinematics;
    tn_spatial relative = bar->forces->bias.twists[body];
    relative.linear = tn_sub(relative.linear, kinematics->model->wind);
    pass->motions_bar[body] =
        tn_twist_in_vjp(&bar->kinematics.inertials[body], speeds_bar, &kinematics->inertials[body].rot,
                        tn_centre_arm(kinematics, body), &relative);
    tn_field_accumulate(bar->model_bar, &kinematics->model->wind,
                        tn_bar_scale(-1, pass->motions_bar[body].linear));
}

static void body_vjp(const drag_pass *pass, int body) {
    const tn_forces_bar *bar = pass->bar;
    const tn_model *model = bar->model_bar->model;
    const tn_fluid_box *box = &model->bodies[body].box;
    const tn_spatial own =
        bar->forces->fluid_speeds ? bar->forces->fluid_speeds[body] : tn_fluid_speeds(bar->forces, body);
    const tn_mat3 *axes = &bar->forces->kinematics->inertials[body].rot;
    const tn_vec3 arm = tn_centre_arm(bar->forces->kinematics, body);
    const tn_spatial speeds = pass->twists ? tn_twist_in(axes, arm, &pass->twists[body]) : own;
    const tn_spatial_bar local_bar = tn_bar_twist_in(axes, arm, &pass->wrenches_bar[body]);
    tn_spatial_bar resistances_bar;
    tn_bar viscosity_bar = {0}, density_bar = {0};
    for (int k = 0; k < 6; k++) {
        resistances_bar.at[k] = pass->sign * speeds.at[k] * local_bar.at[k];
        viscosity_bar += box->viscous[k / 3] * resistances_bar.at[k];
        density_bar += box->quadratic[k] * tn_abs(own.at[k]) * resistances_bar.at[k];
    }
    *tn_field_bar(bar->model_bar, &model->viscosity) += viscosity_bar;
    *tn_field_bar(bar->model_bar, &model->density) += pass->power * density_bar;
    if (!tn_has_fluid(model)) return;

    tn_spatial local;
    tn_spatial_bar speeds_bar, own_speeds_bar;
    for (int k = 0; k < 6; k++) {
        const tn_real resistance = pass->sign * tn_resistance(model, box, k, own.at[k], pass->power),
                      u = own.at[k];
        const tn_bar turbulent_bar = pass->power * model->density * resistances_bar.at[k];
        local.at[k] = resistance * speeds.at[k];
        speeds_bar.at[k] = resistance * local_bar.at[k];
        *tn_field_bar(bar->model_bar, &box->viscous[k / 3]) += model->viscosity * resistances_bar.at[k];
        *tn_field_bar(bar->model_bar, &box->quadratic[k]) += tn_abs(u) * turbulent_bar;
        own_speeds_bar.at[k] =
            tn_select(u > 0, 1, tn_select(u < 0, -1, 0)) * box->quadratic[k] * turbulent_bar;
    }
    tn_pose_bar *pose_bar = &bar->kinematics.inertials[body];
    pass->wrenches[body] = tn_wrench_from(axes, arm, &local);
    tn_wrench_from_vjp(pose_bar, &pass->wrenches_bar[body], axes, arm, &local);
    if (pass->twists)
        pass->twists_bar[body] = tn_twist_in_vjp(pose_bar, &speeds_bar, axes, arm, &pass->twists[body]);
    else
        tn_spatial_bar_accumulate(&own_speeds_bar, 1, &speeds_bar);
    speeds_vjp(pass, body, &own_speeds_bar);
}

/* product->x is NULL for the drag. */
static bool resistances_vjp(const tn_forces_bar *bar, const tn_product_bar *product) {
    const tn_kinematics *kinematics = bar->forces->kinematics;
    const tn_model *model = kinematics->model;
    const bool wanted =
        tn_wants(bar->model_bar, &model->density) || tn_wants(bar->model_bar, &model->viscosity);
    if (!tn_has_fluid(model) && !(wanted && tn_passive_enabled(model))) return true;
    if (product->x)
        tn_add_ellipsoid_derivative_vjp(bar, product);
    else
        tn_add_ellipsoid_forces_vjp(bar);
    tn_arena *arena = bar->arena;
    const tn_arena_mark mark = arena->top;
    const int count = tn_has_fluid(model) ? model->body_count : 0;
    const drag_pass pass = {.bar = bar,
                            .power = product->x ? 2 : 1,
                            .sign = product->x ? 1 : -1,
                            .wrenches_bar = tn_wrenches_bar(kinematics, product->result_bar, arena),
                            .wrenches = tn_arena_zeros(arena, tn_spatial, count),
                            .twists =
                                product->x ? tn_arena_array(arena, tn_spatial, model->body_count) : NULL,
                            .twists_bar = product->x ? tn_arena_zeros(arena, tn_spatial_bar, count) : NULL,
                            .motions_bar = tn_arena_zeros(arena, tn_spatial_bar, count)};
    if (arena->failed) return false;
    if (product->x) tn_body_twists(kinematics, product->x, pass.twists);
    for (int b = 1; b < model->body_count; b++)
        if (tn_any(tn_feels_drag(&model->bodies[b]))) body_vjp(&pass, b);
    if (tn_has_fluid(model)) {
        tn_apply_wrenches_vjp(&bar->kinematics, product->result_bar, pass.wrenches);
        tn_body_twists_vjp(&bar->kinematics, bar->qvel, pass.motions_bar, bar->forces->qvel);
        if (product->x) tn_body_twists_vjp(&bar->kinematics, product->x_bar, pass.twists_bar, product->x);
    }
    tn_arena_release(arena, mark);
    return true;
}

bool tn_add_drag_vjp(const tn_forces_bar *bar) {
    return resistances_vjp(bar, &(tn_product_bar){.result_bar = bar->applied});
}

bool tn_add_drag_derivative_vjp(const tn_forces_bar *bar, const tn_product_bar *product) {
    return resistances_vjp(bar, product);
}
