#include "adjoint/step/bounce.h"

#include "adjoint/dynamics/actuation.h"
#include "adjoint/dynamics/tumble.h"
#include "adjoint/step/substep.h"
#include "base/error.h"
#include "dynamics/mocap.h"
#include "model/state.h"
#include "step/bounce.h"
#include "step/impact.h"

/* A stage after the first. */
struct tn_bounce_adjoint {
    const tn_step_data *step;
    int index; /* In the chain. */
    union {
        tn_stage_adjoint substep;
        tn_impact_adjoint impact;
    };
    const tn_bounce_adjoint *before;
};

static tn_status prepare_links(const tn_bounce_adjoint **last, const tn_step_data *first, tn_arena *arena,
                               tn_error *err) {
    *last = NULL;
    int index = 1;
    for (const tn_step_data *stage = first->next; stage; stage = stage->next, index++) {
        tn_bounce_adjoint *link = tn_arena_array(arena, tn_bounce_adjoint, 1);
        if (!link) return tn_out_of_memory(err);
        *link = (tn_bounce_adjoint){.step = stage, .index = index, .before = *last};
        TN_TRY(stage->role == TN_IMPACT ? tn_impact_adjoint_prepare(&link->impact, stage, arena, err)
                                        : tn_stage_adjoint_prepare(&link->substep, stage, arena, err));
        *last = link;
    }
    return TN_OK;
}

tn_status tn_bounce_adjoint_prepare(tn_step_adjoint *adjoint, tn_error *err) {
    return prepare_links(&adjoint->last_bounce, &adjoint->sim->step, &adjoint->sim->arena, err);
}

/* part = gap / (-h parting). Points that arrive together share it evenly. */
static void arrival_vjp(const tn_forces_bar *bar, tn_bar *velocity_bar, tn_bar part_bar,
                        const tn_step_data *substep) {
    const double h = substep->model->timestep;
    if (!substep->bounce.ends_on_touch) return;
    int count = 0;
    for (int t = 0; t < substep->contacts.point_count; t++)
        count += substep->bounce.impact_flags[t] == TN_FIRST;
    const tn_bar own_bar = part_bar / (double)count;
    *tn_field_bar(bar->model_bar, &substep->model->timestep) -= substep->bounce.part / h * part_bar;
    for (int t = 0; t < substep->contacts.point_count; t++) {
        if (substep->bounce.impact_flags[t] != TN_FIRST) continue;
        const tn_point_rows *point = &substep->contacts.points[t];
        const double parting = tn_parting(substep, point, substep->solution.velocity);
        tn_contact_point_bar point_bar = {.distance = -own_bar / (h * parting)};
        const tn_vec3_bar lever_bar =
            tn_parting_vjp(&bar->kinematics, &point_bar, velocity_bar,
                           -substep->bounce.part / parting * own_bar, point, substep->solution.velocity);
        tn_carried_parting_vjp(&bar->kinematics, &point_bar, -substep->bounce.part / parting * own_bar,
                               point);
        tn_point_geometry_vjp(bar, &point_bar, lever_bar, point);
    }
}

/* What the stages of one reverse pass share. */
typedef struct {
    const tn_stage_reader *reader; /* May be NULL. */
    tn_bar *unsplit;               /* [2 nv]: of the end of the trees that are not split; may be NULL. */
    const tn_coriolis_adjoint *coriolis; /* Of those trees. */
    tn_bar last_part; /* The last substep's p is 1 less all the others: it sets this, and they read it. */
    tn_bar elapsed;   /* Of the times at which later stages start, each the sum of the parts before it. */
} chain_bar;

static bool substep_vjp(const tn_forces_bar *bar, chain_bar *chain, int index,
                        const tn_stage_adjoint *adjoint) {
    const tn_step_data *substep = adjoint->step;
    const tn_bar later_starts = chain->elapsed;
    tn_reading_bar end = {.velocity = tn_arena_zeros(bar->arena, tn_bar, substep->model->nv)};
    if (!tn_substep_finish_vjp(bar, &end, substep)) return false;
    if (index == 0 && chain->unsplit) {
        tn_forces_bar whole = *bar;
        whole.qpos = chain->unsplit;
        tn_bar *qvel_bar = chain->unsplit + substep->model->nv;
        tn_finish_tumbling_vjp(&whole, qvel_bar, qvel_bar, substep->solution.velocity, 1);
        if (!tn_coriolis_vjp(&whole, qvel_bar, NULL, chain->coriolis)) return false;
        tn_substep_move_vjp(bar, chain->unsplit, end.velocity, substep, 1);
        for (int i = 0; i < 2 * substep->model->nv; i++) bar->qpos[i] += chain->unsplit[i];
    }
    if (bar->arena->failed || (chain->reader && !chain->reader->vjp(chain->reader, index, bar, &end)))
        return false;
    if (substep->next)
        arrival_vjp(bar, end.velocity, end.weight - chain->last_part + later_starts, substep);
    else
        chain->last_part = end.weight;
    tn_stage_adjoint loaded = *adjoint;
    if (chain->reader) loaded.solve.load_bar = &end.loads;
    return tn_stage_vjp(bar, end.velocity, &loaded);
}

static bool impact_vjp(const tn_forces_bar *bar, const chain_bar *chain, const tn_bounce_adjoint *link) {
    const int nv = link->step->model->nv;
    tn_reading_bar end = {.velocity = tn_arena_array(bar->arena, tn_bar, nv)};
    if (bar->arena->failed) return false;
    for (int i = 0; i < nv; i++) {
        end.velocity[i] = bar->qvel[i];
        bar->qvel[i] = (tn_bar){0};
    }
    if (chain->reader && !chain->reader->vjp(chain->reader, link->index, bar, &end)) return false;
    if (!end.loads.impulses &&
        tn_mocap_may_move(link->step->model)) { /* The limit on energy then reads them. */
        end.loads.impulses = tn_arena_zeros(bar->arena, tn_bar, link->step->problem.row_count);
        end.loads.wrenches = tn_arena_zeros(bar->arena, tn_spatial_bar, link->step->problem.group_count);
    }
    return !bar->arena->failed && tn_impact_vjp(bar, &end, &link->impact);
}

/* `first` is open on the first stage's forces. Every stage reads the activations of the step's start. */
static bool chain_vjp(const tn_forces_bar *first, chain_bar *chain, const tn_stage_adjoint *first_substep,
                      const tn_bounce_adjoint *last) {
    tn_arena *arena = first->arena;
    for (const tn_bounce_adjoint *link = last; link; link = link->before) {
        const tn_arena_mark mark = arena->top;
        tn_forces_bar later;
        if (!tn_forces_bar_open(&later, &link->step->forces, first->model_bar, first->qpos, first->given_ctrl,
                                arena))
            return false;
        if (tn_mocap_may_move(link->step->model)) later.kinematics.elapsed = &chain->elapsed;
        if (!(link->step->role == TN_IMPACT ? impact_vjp(&later, chain, link)
                                            : substep_vjp(&later, chain, link->index, &link->substep)))
            return false;
        tn_arena_release(arena, mark);
    }
    return substep_vjp(first, chain, 0, first_substep);
}

bool tn_bounce_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                   const tn_step_adjoint *adjoint) {
    const tn_model *model = model_bar->model;
    tn_arena *arena = &adjoint->sim->arena;
    const tn_step_data *step = &adjoint->sim->step;
    const tn_forces *forces = &step->forces;
    chain_bar chain = {.unsplit = tn_arena_zeros(arena, tn_bar, 2 * model->nv),
                       .coriolis = &adjoint->coriolis};
    tn_forces_bar first;
    if (!tn_forces_bar_open(&first, forces, model_bar, state_bar, ctrl_bar, arena)) return false;
    tn_advance_activations_vjp(model_bar, first.act, first.act_rates, first.efforts, forces,
                               forces->act_rates);
    for (int i = 0; i < 2 * model->nv; i++) {
        if (step->bounce.split[model->dofs[i % model->nv].tree]) continue;
        chain.unsplit[i] = state_bar[i];
        state_bar[i] = (tn_bar){0};
    }
    return chain_vjp(&first, &chain, adjoint->stages, adjoint->last_bounce);
}

tn_status tn_chain_readings_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                                const tn_stage_reader *reader, const tn_step_data *first, tn_arena *arena,
                                tn_error *err) {
    const int size = tn_tangent_size(first->model);
    tn_stage_adjoint first_substep;
    const tn_bounce_adjoint *last;
    TN_TRY(tn_stage_adjoint_prepare(&first_substep, first, arena, err));
    TN_TRY(prepare_links(&last, first, arena, err));
    tn_bar *own_bar = tn_arena_zeros(arena, tn_bar, size);
    tn_forces_bar bar;
    if (arena->failed || !tn_forces_bar_open(&bar, &first->forces, model_bar, own_bar, ctrl_bar, arena) ||
        !chain_vjp(&bar, &(chain_bar){.reader = reader}, &first_substep, last))
        return tn_out_of_memory(err);
    for (int i = 0; i < size; i++) state_bar[i] += own_bar[i];
    return TN_OK;
}
