/* The loss sees the mean of one number for each point, its pull: -normal . J' moments_bar. */
#include "adjoint/dynamics/adhesion.h"

#include "adjoint/collision/collision.h"
#include "adjoint/dynamics/chain.h"
#include "model/law.h"

static tn_bar moment_bar_of(const tn_model *model, const tn_tendon_path_bar *path_bar, int dof) {
    return path_bar->moments[model->nv - 1 - dof];
}

/* -J moments_bar at a point. */
static tn_vec3_bar pull_at(const tn_kinematics *kinematics, const tn_tendon_path_bar *path_bar,
                           tn_chain chain, tn_vec3 point) {
    tn_vec3_bar pull = {0};
    while (tn_chain_next(&chain, kinematics->model))
        tn_bar_deduct(&pull, tn_bar_along(moment_bar_of(kinematics->model, path_bar, chain.dof),
                                          tn_chain_velocity(kinematics, &chain, point)));
    return pull;
}

static tn_bar mean_pull(const tn_kinematics *kinematics, const tn_tendon_path_bar *path_bar, int body,
                        double total) {
    const tn_grips *grips = kinematics->grips;
    tn_bar mean = {0};
    for (const tn_manifold *manifold = grips->manifolds; manifold < grips->manifolds + grips->manifold_count;
         manifold++) {
        const tn_chain chain = tn_grip_chain(kinematics->model, manifold, body);
        for (int p = manifold->first_point; p < manifold->first_point + manifold->point_count; p++)
            mean += grips->weights[p] / total *
                    tn_bar_dot(grips->points[p].normal,
                               pull_at(kinematics, path_bar, chain, grips->points[p].pos));
    }
    return mean;
}

static void geoms_vjp(const tn_kinematics_bar *bar, tn_manifold_bar *found_bar) {
    const int *geoms = found_bar->manifold->geom;
    tn_manifold_model_vjp(found_bar, bar->model_bar,
                          (tn_pose[]){bar->kinematics->geoms[geoms[0]], bar->kinematics->geoms[geoms[1]]}, 0);
    for (int side = 0; side < 2; side++) {
        tn_bar_accumulate(&bar->geoms[geoms[side]].pos, found_bar->poses_bar[side].pos);
        tn_bar_accumulate(&bar->geoms[geoms[side]].turn, found_bar->poses_bar[side].turn);
    }
}

void tn_drive_body_vjp(const tn_kinematics_bar *bar, const tn_tendon_path_bar *path_bar, int body) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_model *model = kinematics->model;
    const tn_grips *grips = kinematics->grips;
    const double total = tn_grip_weight(kinematics, body);
    if (total == 0) return;
    const tn_bar mean = mean_pull(kinematics, path_bar, body, total);
    for (const tn_manifold *manifold = grips->manifolds; manifold < grips->manifolds + grips->manifold_count;
         manifold++) {
        const tn_chain start = tn_grip_chain(model, manifold, body);
        if (tn_chain_is_empty(start)) continue;
        tn_manifold_bar found_bar;
        tn_manifold_bar_open(&found_bar, manifold, grips->points + manifold->first_point, grips->sources);
        for (int k = 0; k < manifold->point_count; k++) {
            const tn_contact_point *point = &found_bar.points[k];
            const double part = grips->weights[manifold->first_point + k] / total;
            if (part == 0) continue;
            tn_contact_point_bar *point_bar = tn_point_bar(&found_bar, k);
            const tn_vec3_bar pull = pull_at(kinematics, path_bar, start, point->pos);
            point_bar->normal = tn_bar_scale(part, pull);
            if (tn_law_of(model)->speculative)
                point_bar->share = (tn_bar_dot(point->normal, pull) - mean) / total;
            for (tn_chain chain = start; tn_chain_next(&chain, model);)
                tn_bar_accumulate(
                    &point_bar->pos,
                    tn_chain_velocity_vjp(
                        bar, tn_bar_along(-part * moment_bar_of(model, path_bar, chain.dof), point->normal),
                        &chain, point->pos));
        }
        if (found_bar.reached) geoms_vjp(bar, &found_bar);
    }
}
