/* Ellipsoids, cylinders and meshes against every shape. The signed distance is the widest gap along any
 * direction, so the deepest point must attain its distance, and no other direction may beat it. */
#include "collision/distance/deepest.h"
#include "model/geom_shape.h"
#include "support/pairs.h"

static tn_vec3 random_direction(gsl_rng *rng) {
    tn_vec3 direction;
    gsl_ran_dir_3d(rng, &direction.x, &direction.y, &direction.z);
    return direction;
}

/* The best of many directions, improved by ever smaller random steps. */
static double widest_gap(const geom_pair *pair, gsl_rng *rng, tn_vec3 best) {
    double widest = pair_gap_along(pair, best);
    for (int i = 0; i < 300; i++) {
        const tn_vec3 from = i < 150 ? (tn_vec3){0, 0, 0} : best;
        const tn_vec3 trial = tn_unit(tn_add_scaled(from, exp(-0.06 * (i % 150)), random_direction(rng)));
        const double gap = pair_gap_along(pair, trial);
        if (gap > widest) best = trial;
        widest = fmax(widest, gap);
    }
    return widest;
}

typedef struct {
    int poses, frozen;
} tally;

/* Exact features give rounding error, or that of a hull's merged faces. */
static double proven_distance(const geom_pair *pair, gsl_rng *rng, tally *seen) {
    const tn_geom *geoms = pair->model->geoms;
    seen->poses++;
    if (geoms[0].type == TN_PLANE) return pair_gap_along(pair, pair->poses[0].rot.axis[2]);
    tn_pair search = {.margin = 1};
    for (int g = 0; g < 2; g++) search.shape[g] = tn_shape_of(pair->model, &geoms[g], &pair->poses[g]);
    tn_deepest deepest;
    if (!tn_deepest_find(&deepest, &search)) return NAN;
    const bool frozen = deepest.source.pairing == TN_FROZEN;
    const double distance = tn_witness_distance(&deepest.witness);
    const double tolerance = frozen ? 1e-6 : geoms[1].type == TN_MESH ? 2e-7 : 1e-10;
    seen->frozen += frozen;
    assert_near(pair_gap_along(pair, deepest.witness.normal), distance, tolerance);
    assert_near(widest_gap(pair, rng, deepest.witness.normal), distance, tolerance);
    return distance;
}

/* Under coulomb, the deepest point gives way to others that are all but as deep. MuJoCo's multicontact may
 * leave it out. */
static void assert_distance_is_right(geom_pair *pair, gsl_rng *rng, tally *seen) {
    const double distance = proven_distance(pair, rng, seen);
    pair->model->disabled.multiccd = true;
    const int count = pair_collide(pair, fmax(distance, 0) + 0.01);
    assert_near(pair_nearest(pair)->distance, distance, 1e-6 + 1e-3 * fmax(distance, 0));
    for (const tn_contact_point *point = pair->found.points.items; point < pair->found.points.items + count;
         point++) {
        assert_near(tn_norm(tn_cross(point->normal, point->tangent)), 1, 1e-12);
        assert_near(point->share, 1, 1);
        assert_near(tn_norm(point->pos), 0, 1);
    }
}

Test(collision_convex, random_poses) {
    static const double DISTANCES[] = {-0.03, -3e-3, -1e-5, 1e-5, 3e-3, 0.03};
    gsl_rng *rng = seeded_rng(0);
    tally seen = {0};
    for (int variant = 2 * PAIR_KINDS; variant < 2 * ALL_PAIR_KINDS; variant++) {
        geom_pair pair = pair_open(variant / 2, (tn_law)(variant % 2));
        for (int pose = 0; pose < 180; pose++) {
            pair_shuffle(&pair, rng, DISTANCES[pose % 6]);
            assert_distance_is_right(&pair, rng, &seen);
        }
        pair_close(&pair);
    }
    cr_log_info("%d of %d poses have no exact features", seen.frozen, seen.poses);
    cr_assert_lt(seen.frozen, seen.poses / 1000);
    gsl_rng_free(rng);
}

Test(collision_convex, poses_on_a_lattice) {
    gsl_rng *rng = seeded_rng(1);
    tally seen = {0};
    for (int variant = 2 * PAIR_KINDS; variant < 2 * ALL_PAIR_KINDS; variant++) {
        geom_pair pair = pair_open(variant / 2, (tn_law)(variant % 2));
        for (int pose = 0; pose < 180; pose++) {
            pair_on_lattice(&pair, rng, pose);
            assert_distance_is_right(&pair, rng, &seen);
        }
        pair_close(&pair);
    }
    cr_log_info("%d of %d poses have no exact features", seen.frozen, seen.poses);
    gsl_rng_free(rng);
}
