#include "step/sensor_loads.h"

#include "step/sensor_frames.h"
#include "step/sensor_tendons.h"

/* What the subtree's motion and weight ask for, about `point`. */
static tn_spatial demanded_wrench(const tn_sensing *at, const tn_subtree *subtree, tn_vec3 point) {
    tn_spatial sum = {0};
    for (int b = subtree->first; b < subtree->end; b++) {
        if (!tn_senses_tree(at, at->model->bodies[b].tree)) continue;
        if (at->model->bodies[b].tree < 0) {
            const tn_spatial lift = tn_force_at(at->motion.accelerations[0].linear,
                                                tn_sub(at->kinematics->inertials[b].pos, point));
            tn_spatial_accumulate(&sum, at->model->bodies[b].mass, &lift);
        } else if (tn_heads_motion(at->model, subtree, b)) {
            tn_wrench_accumulate_at(&sum, 1, &at->motion.wrenches[b],
                                    tn_scale(-1, tn_sensing_arm(at, b, point)));
        }
    }
    return sum;
}

static void subtract_load(tn_spatial *sum, const tn_sensing *at, const tn_group *group, int sign,
                          tn_vec3 arm) {
    if (sign == 0 || !tn_senses_group(at, group)) return;
    const tn_spatial impulse = tn_group_wrench(&at->solved->problem, group, at->solved->solution.impulses);
    tn_wrench_accumulate_at(sum, -sign / at->model->timestep, &impulse, arm);
}

static void subtract_pushes(tn_spatial *sum, const tn_sensing *at, const tn_subtree *subtree, tn_vec3 point) {
    for (int b = subtree->first; b < subtree->end; b++) {
        if (!tn_senses_push(at, b)) continue;
        const tn_spatial push = tn_applied_wrench(at->kinematics, b);
        tn_wrench_accumulate_at(sum, -1, &push, tn_sub(at->kinematics->inertials[b].pos, point));
    }
}

/* The parent supplies whatever applied wrenches, spatial tendons, contacts, connects and welds do not. */
tn_spatial tn_sense_support(const tn_sensing *at, int site) {
    const tn_subtree subtree = tn_subtree_of(at->kinematics, at->model->sites[site].body);
    const tn_vec3 point = tn_site_pose(at->kinematics, site).pos;
    tn_spatial sum = demanded_wrench(at, &subtree, point);
    subtract_pushes(&sum, at, &subtree, point);
    tn_subtract_tendon_loads(&sum, at, &subtree, point);
    for (int p = 0; p < at->solved->contacts.manifold_count; p++) {
        const tn_manifold_rows *manifold = &at->solved->contacts.manifolds[p];
        subtract_load(&sum, at, manifold->group, tn_manifold_sign(at->model, manifold, &subtree),
                      tn_sub(manifold->origin, point));
    }
    for (int r = 0; r < at->solved->constraints.count; r++) {
        const tn_constraint *constraint = &at->solved->constraints.items[r];
        for (int side = 0; constraint->linkage && side < 2; side++)
            subtract_load(&sum, at, constraint->group, tn_linkage_sign(constraint->linkage, side, &subtree),
                          tn_sub(constraint->linkage->ends[side].point, point));
    }
    return sum;
}

/* A contact point lies midway between two surfaces, so it can sink past a thin zone. As in MuJoCo, it counts
 * if the ray that leaves the body along its normal meets the zone. */
int tn_rows_felt(const tn_sensing *at, int site, const tn_point_rows *point) {
    const tn_site *zone = &at->model->sites[site];
    const tn_manifold_rows *manifold = point->manifold;
    const int sign =
        tn_manifold_sign(at->model, manifold, &(tn_subtree){.first = zone->body, .end = zone->body + 1});
    if (sign == 0 || !tn_senses_group(at, manifold->group)) return 0;
    if (!tn_site_meets_ray(at, site, point->pos, tn_scale(-sign, point->normal))) return 0;
    return manifold->pyramidal ? tn_rows_per_point(manifold->interface.condim, true) : 1;
}

double tn_sense_touch(const tn_sensing *at, int site) {
    double impulse = 0;
    for (int t = 0; t < at->solved->contacts.point_count; t++) {
        const tn_point_rows *point = &at->solved->contacts.points[t];
        for (int r = tn_rows_felt(at, site, point) - 1; r >= 0; r--)
            impulse += at->solved->solution.impulses[point->first_row + r];
    }
    return impulse / at->model->timestep;
}

const tn_constraint *tn_sensed_stop(const tn_sensing *at, const tn_sensor *sensor) {
    const tn_constraint_kind kind =
        sensor->object.type == TN_OBJECT_JOINT ? TN_CONSTRAINT_JOINT_LIMIT : TN_CONSTRAINT_TENDON_LIMIT;
    for (int r = 0; r < at->solved->constraints.count; r++) {
        const tn_constraint *stop = &at->solved->constraints.items[r];
        if (stop->kind != kind || stop->element / 2 != sensor->object.index) continue;
        if (tn_senses_limit_force(sensor) && !tn_senses_group(at, stop->group)) continue;
        if (stop->position < 0 ||
            (tn_senses_limit_force(sensor) && at->solved->solution.impulses[stop->group->first_row] > 0))
            return stop;
    }
    return NULL;
}

double tn_sense_limit(const tn_sensing *at, const tn_sensor *sensor) {
    const tn_constraint *stop = tn_sensed_stop(at, sensor);
    if (!stop) return 0;
    if (tn_senses_limit_position(sensor)) return stop->position;
    if (tn_senses_limit_velocity(sensor)) return tn_group_twist(stop->group, at->forces->qvel).at[0];
    return at->solved->solution.impulses[stop->group->first_row] / at->model->timestep;
}
