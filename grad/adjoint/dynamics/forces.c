#include "adjoint/dynamics/forces.h"

#include "adjoint/dynamics/actuation.h"
#include "adjoint/dynamics/applied.h"
#include "adjoint/dynamics/armature.h"
#include "adjoint/dynamics/centre.h"
#include "adjoint/dynamics/damping.h"
#include "adjoint/dynamics/delay.h"
#include "adjoint/dynamics/fluid.h"
#include "adjoint/dynamics/metric.h"
#include "adjoint/dynamics/transmission.h"
#include "adjoint/dynamics/tumble.h"

bool tn_forces_bar_open(tn_forces_bar *bar, const tn_forces *forces, const tn_model_bar *model_bar,
                        tn_bar *state_bar, tn_bar *ctrl_bar, tn_arena *arena) {
    const tn_model *model = model_bar->model;
    *bar = (tn_forces_bar){.forces = forces, .model_bar = model_bar, .arena = arena};
    bar->qpos = state_bar;
    bar->qvel = bar->qpos + model->nv;
    bar->act = bar->qvel + model->nv;
    bar->given_ctrl = ctrl_bar;
    bar->ctrl = model->ctrl_history_size > 0 ? tn_arena_zeros(arena, tn_bar, model->nu) : ctrl_bar;
    bar->tendons = tn_tendons_bar_open(model, forces->tendons, arena);
    bar->transmissions = tn_transmissions_bar_open(model, forces->transmissions, arena);
    bar->efforts = tn_arena_zeros(arena, tn_effort_bar, model->actuator_count);
    if (model->polynomial) bar->stretches = tn_arena_zeros(arena, tn_bar, model->nv);
    if (model->has_dc_motor) bar->losses = tn_arena_zeros(arena, tn_actuator_term_bar, model->actuator_count);
    if (forces->centres) {
        bar->centres = tn_arena_zeros(arena, tn_centre_bar, model->tree_count);
        bar->bias = tn_arena_zeros(arena, tn_bar, model->nv);
    }
    bar->act_rates = tn_arena_zeros(arena, tn_bar, model->na + 3 * model->nv);
    if (!tn_kinematics_bar_open(&bar->kinematics, forces->kinematics, model_bar, arena)) return false;
    bar->kinematics.ctrl = ctrl_bar;
    bar->compensation = bar->act_rates + model->na;
    bar->actuation = bar->compensation + model->nv;
    bar->applied = bar->actuation + model->nv;
    return true;
}

bool tn_forces_vjp(const tn_forces_bar *bar) {
    tn_row_damping_vjp(bar, &(tn_product_bar){bar->applied, bar->forces->qvel, bar->qvel}, tn_splat(1));
    if (tn_is_discrete(bar->model_bar->model)) tn_add_spring_lookahead_vjp(bar);
    if (bar->model_bar->model->taken_input_count > 0 && !tn_add_outside_forces_vjp(bar)) return false;
    if (!tn_add_actuation_vjp(bar) || !tn_add_compensation_vjp(bar) || !tn_add_drag_vjp(bar)) return false;
    if (!tn_find_centres_vjp(bar)) return false;
    tn_add_tumbling_vjp(bar);
    tn_add_armature_bias_vjp(bar);
    tn_add_dampers_vjp(bar);
    tn_add_springs_vjp(bar);
    tn_transmissions_vjp(&bar->kinematics, bar->qpos, bar->tendons, bar->transmissions, bar->forces->tendons);
    tn_tendons_vjp(&bar->kinematics, bar->qpos, bar->tendons, bar->forces->tendons);
    tn_kinematics_vjp(&bar->kinematics, bar->qpos);
    if (bar->ctrl != bar->given_ctrl) tn_delay_controls_vjp(bar);
    return true;
}
