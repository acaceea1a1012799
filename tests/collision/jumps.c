/* Under the mujoco law the points of a pair can jump, and the poses next to a jump are flagged as kinks. */
#include "step/step.h"
#include "support/pairs.h"
#include "support/scene.h"

/* A move of a few millimetres and degrees from a pose in shallow contact. */
typedef struct {
    tn_vec3 pos, shift, turn;
    tn_quat orientation;
} path;

/* Sums over the points, weighted by depth so that a point that only touches down is no jump. */
typedef struct {
    double at;
    tn_vec3 pos, normal;
    bool on_kink;
} sample;

static sample sample_at(geom_pair *pair, const path *move, double at) {
    pair_place(pair, tn_add_scaled(move->pos, at, move->shift),
               tn_quat_product(tn_quat_exp(tn_scale(at, move->turn)), move->orientation));
    const int count = pair_collide(pair, 0);
    sample sums = {.at = at, .on_kink = count > 0 && pair->found.manifolds.items->on_kink};
    for (int i = 0; i < count; i++) {
        const tn_contact_point *point = &pair->found.points.items[i];
        sums.pos = tn_add_scaled(sums.pos, point->distance, point->pos);
        sums.normal = tn_add_scaled(sums.normal, point->distance, point->normal);
    }
    return sums;
}

static double apart(const sample *a, const sample *b) {
    return 10 * tn_norm(tn_sub(a->pos, b->pos)) + tn_norm(tn_sub(a->normal, b->normal));
}

/* Follow the half that changes more, down to 1e-13 of the path. False if the change fades away. */
static bool close_in_on_jump(sample ends[2], geom_pair *pair, const path *move) {
    for (int side = 0; side < 2; side++) ends[side] = sample_at(pair, move, side);
    while (!(apart(&ends[0], &ends[1]) < 1e-6)) {
        if (ends[1].at - ends[0].at < 1e-13) return true;
        const sample middle = sample_at(pair, move, (ends[0].at + ends[1].at) / 2);
        ends[apart(&ends[0], &middle) > apart(&middle, &ends[1])] = middle;
    }
    return false;
}

/* The searches overlook a few ties between ways out that are only a few degrees apart. */
Test(collision_jumps, nearly_all_are_flagged_on_both_sides) {
    enum { PATHS = 100 };
    gsl_rng *rng = seeded_rng(0);
    int jumps = 0, flagged = 0;
    for (int kind = 0; kind < ALL_PAIR_KINDS; kind++) {
        geom_pair pair = pair_open(kind, TN_LAW_MUJOCO);
        for (int k = 0; k < PATHS; k++) {
            pair_shuffle(&pair, rng, gsl_ran_flat(rng, -0.01, -0.003));
            const path move = {pair.poses[1].pos, random_vec3(rng, 0.003), random_vec3(rng, 0.1),
                               pair.orientation};
            sample ends[2];
            if (!close_in_on_jump(ends, &pair, &move)) continue;
            jumps++;
            flagged += ends[0].on_kink && ends[1].on_kink;
        }
        pair_close(&pair);
    }
    cr_log_info("%d of %d jumps are flagged", flagged, jumps);
    cr_assert_gt(jumps, 5 * PATHS);
    cr_assert_geq(flagged, 0.99 * jumps);
    gsl_rng_free(rng);
}

/* A keel's ends are equally low. The lowest polygon at one holds both, but that at the other does not. */
Test(collision_jumps, a_level_keel_is_a_kink_whichever_end_is_lower) {
    for (int way = -1; way <= 1; way += 2) {
        test_scene scene = scene_open(
            TN_LAW_MUJOCO,
            "<mujoco><asset><mesh name='boat' scale='.05 .05 .05' vertex='-1 0 0 1 0 0 0 1 1 0 -1 2 3 .1 .2 "
            "3 -.05 .3'/></asset>"
            "<worldbody><geom type='plane' size='1 1 1'/><body pos='0 0 -.001' euler='0 %g 0'><freejoint/>"
            "<geom type='mesh' mesh='boat'/></body></worldbody></mujoco>",
            2e-5 * way);
        scene_run(&scene, 1);
        const tn_contact_set *found = scene.sim->found;
        cr_assert_eq(found->points.count, way < 0 ? 2 : 1);
        cr_assert(found->manifolds.items->on_kink);
        scene_close(&scene);
    }
}
