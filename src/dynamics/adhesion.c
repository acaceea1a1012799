#include "dynamics/adhesion.h"

#include <string.h>
#include <tenon/sim.h>

#include "model/law.h"

/* The distance, in metres, that counts as a regime margin of 1. The search looks a little beyond each reach,
 * to notice a contact that is about to begin. */
static const double MARGIN_LENGTH = 0.01, SLACK = TN_KINK_MARGIN * 0.01;

static double reach_of(const tn_model *model, const int geoms[2]) {
    const int pair = tn_geom_pair_find(model, geoms[0], geoms[1]);
    if (pair >= 0) return tn_pair_detection_margin(model, &model->pairs[pair]);
    return tn_detection_margin(model, &model->geoms[geoms[0]]) +
           tn_detection_margin(model, &model->geoms[geoms[1]]);
}

/* Those of the broad phase and the explicit pairs, as far as they have an adhesive body. */
static bool list_candidates(tn_candidates *list, const tn_kinematics *kinematics, double *margins,
                            tn_arena *arena) {
    const tn_model *model = kinematics->model;
    bool *adheres = tn_arena_zeros(arena, bool, model->body_count);
    if (arena->failed) return false;
    for (int a = 0; a < model->actuator_count; a++)
        if (model->actuators[a].transmission == TN_DRIVE_BODY) adheres[model->actuators[a].body] = true;
    for (int g = 0; g < model->geom_count; g++)
        margins[g] = tn_detection_margin(model, &model->geoms[g]) + SLACK;
    if (!tn_find_candidates(&list, TN_ALL_LANES, model, kinematics->geoms, margins, arena) ||
        !tn_list_reserve(list, tn_pair_count(model, list)))
        return false;
    int kept = 0;
    for (int c = 0; c < tn_pair_count(model, list); c++) {
        const int geoms[2] = {tn_paired_geom(model, list, c, 0), tn_paired_geom(model, list, c, 1)};
        if (adheres[model->geoms[geoms[0]].body] || adheres[model->geoms[geoms[1]].body])
            list->items[kept++] = (tn_candidate){geoms[0], geoms[1], reach_of(model, geoms) + SLACK};
    }
    list->count = kept;
    return true;
}

static void *keep(tn_arena *arena, const void *items, int count, size_t size) {
    void *copy = tn_arena_take(arena, (size_t)count * size);
    return copy && count > 0 ? memcpy(copy, items, (size_t)count * size) : copy;
}

static tn_grips *keep_grips(const tn_model *model, const tn_contact_set *found, tn_arena *arena) {
    tn_grips *grips = tn_arena_array(arena, tn_grips, 1);
    double *weights = tn_arena_array(arena, double, found->points.count);
    if (arena->failed) return NULL;
    *grips = (tn_grips){.manifold_count = found->manifolds.count, .weights = weights, .margin = 1};
    grips->manifolds = keep(arena, found->manifolds.items, found->manifolds.count, sizeof(tn_manifold));
    grips->points = keep(arena, found->points.items, found->points.count, sizeof(tn_contact_point));
    grips->sources = keep(arena, found->sources.items, found->sources.count, sizeof(tn_timed_source));
    for (int m = 0; m < found->manifolds.count; m++) {
        const tn_manifold *manifold = &found->manifolds.items[m];
        const double reach = reach_of(model, manifold->geom);
        for (int p = manifold->first_point; p < manifold->first_point + manifold->point_count; p++) {
            const tn_contact_point *point = &found->points.items[p];
            weights[p] = point->distance > reach ? 0 : tn_law_of(model)->speculative ? point->share : 1;
            grips->margin =
                tn_min(manifold->on_kink ? 0 : fabs(point->distance - reach) / MARGIN_LENGTH, grips->margin);
        }
    }
    return arena->failed ? NULL : grips;
}

bool tn_find_grips(tn_kinematics *kinematics, tn_contact_set *found, tn_arena *arena) {
    if (kinematics->model->disabled.contact) return true;
    tn_model unpaired = *kinematics->model; /* Its explicit pairs are among the candidates. */
    unpaired.pair_count = 0;
    double *margins = tn_arena_array(arena, double, unpaired.geom_count);
    if (arena->failed || !tn_place_geoms(kinematics, arena) ||
        !list_candidates(&found->candidates, kinematics, margins, arena) ||
        !tn_collide_candidates(found, &unpaired, kinematics->geoms, margins, NULL, arena))
        return false;
    kinematics->grips = keep_grips(kinematics->model, found, arena);
    return kinematics->grips != NULL;
}

static bool has_body(const tn_model *model, const tn_manifold *manifold, int body) {
    return model->geoms[manifold->geom[0]].body == body || model->geoms[manifold->geom[1]].body == body;
}

tn_chain tn_grip_chain(const tn_model *model, const tn_manifold *manifold, int body) {
    if (!has_body(model, manifold, body)) return tn_chain_between(model, 0, 0);
    return tn_chain_between(model, model->geoms[manifold->geom[0]].body,
                            model->geoms[manifold->geom[1]].body);
}

double tn_grip_weight(const tn_kinematics *kinematics, int body) {
    const tn_grips *grips = kinematics->grips;
    double sum = 0;
    for (int m = 0; grips && m < grips->manifold_count; m++) {
        const tn_manifold *manifold = &grips->manifolds[m];
        for (int p = 0; has_body(kinematics->model, manifold, body) && p < manifold->point_count; p++)
            sum += grips->weights[manifold->first_point + p];
    }
    return sum;
}

/* The path lists every dof, so that dof i has the place nv - 1 - i. */
void tn_drive_body(tn_tendon_path *path, const tn_kinematics *kinematics, int body) {
    const tn_model *model = kinematics->model;
    const tn_grips *grips = kinematics->grips;
    const double total = tn_grip_weight(kinematics, body);
    if (total == 0) return;
    for (int i = model->nv - 1; i >= 0; i--) {
        path->dofs[path->dof_count] = i;
        path->moments[path->dof_count++] = 0;
    }
    for (const tn_manifold *manifold = grips->manifolds; manifold < grips->manifolds + grips->manifold_count;
         manifold++)
        for (tn_chain chain = tn_grip_chain(model, manifold, body); tn_chain_next(&chain, model);)
            for (int p = manifold->first_point; p < manifold->first_point + manifold->point_count; p++) {
                const tn_contact_point *point = &grips->points[p];
                path->moments[model->nv - 1 - chain.dof] -=
                    grips->weights[p] / total *
                    tn_dot(point->normal, tn_chain_velocity(kinematics, &chain, point->pos));
            }
}
