/* Every pair of shapes against the distance of their Minkowski difference. */
#include "collision/witness.h"
#include "support/pairs.h"

static double distance_to_geom(const geom_pair *pair, int index, tn_vec3 world) {
    const tn_geom *geom = &pair->model->geoms[index];
    const double *size = geom->size;
    const tn_vec3 p = tn_to_local(&pair->poses[index], world);
    if (geom->type == TN_PLANE) return p.z;
    if (geom->type == TN_SPHERE) return tn_norm(p) - size[0];
    if (geom->type == TN_CAPSULE) return tn_norm((tn_vec3){p.x, p.y, fmax(0, fabs(p.z) - size[1])}) - size[0];
    const tn_vec3 out = {fabs(p.x) - size[0], fabs(p.y) - size[1], fabs(p.z) - size[2]};
    return tn_norm((tn_vec3){fmax(0, out.x), fmax(0, out.y), fmax(0, out.z)}) +
           fmin(0, fmax(out.x, fmax(out.y, out.z)));
}

/* Nearly parallel lines hand over to their ends a little early, and boxes that are apart let two measures of
 * their distance differ by a thousandth. All else is exact. */
static double tolerance_of(const geom_pair *pair, double distance) {
    const tn_shape_type first = pair->model->geoms[0].type;
    if (first == TN_BOX && distance > 0) return 1e-3 * distance + 1e-6;
    return first >= TN_CAPSULE ? 1e-7 : 1e-13;
}

/* MuJoCo's points of two boxes need not span their distance. */
static bool has_mujocos_boxes(const geom_pair *pair) {
    return pair->model->law == TN_LAW_MUJOCO && pair->model->geoms[0].type == TN_BOX;
}

/* Returns the distance. */
static double assert_distance_is_right(geom_pair *pair) {
    const double distance = pair_distance(pair);
    if (has_mujocos_boxes(pair) && distance > -1e-12) return distance;
    const int count = pair_collide(pair, fmax(distance, 0) + 0.01);
    if (count < 1 || count > TN_MAX_MANIFOLD_POINTS)
        cr_assert_fail("%d points at distance %g", count, distance);
    const tn_contact_point *points = pair->found.points.items, *nearest = points;
    for (const tn_contact_point *point = points; point < points + count; point++) {
        assert_near(tn_norm(point->normal), 1, 1e-12);
        assert_near(tn_norm(tn_cross(point->normal, point->tangent)), 1, 1e-12);
        assert_near(tn_dot(point->normal, point->tangent), 0, 1e-8);
        assert_near(point->share, 1, 1);
        assert_near(tn_norm(point->pos), 0, 1);
        if (!(point->distance >= nearest->distance)) nearest = point;
    }
    if (has_mujocos_boxes(pair)) /* A face is preferred to edges until it is 5% deeper. */
        cr_assert(nearest->distance < 1e-12 && nearest->distance >= distance / 0.95 - 1e-7);
    else
        assert_near(nearest->distance, distance, tolerance_of(pair, distance));
    return distance;
}

/* From one of the nearest points, half the distance each way along the normal leads to the two surfaces. The
 * blended normal of two boxes may lean. */
static void assert_joins_the_surfaces(const geom_pair *pair, double distance) {
    if (has_mujocos_boxes(pair)) return;
    const double tolerance = tolerance_of(pair, distance);
    const double lean = pair->model->geoms[0].type == TN_BOX ? 0.25 * fabs(distance) : 0;
    double least_miss = INFINITY;
    for (int i = 0; i < pair->found.points.count; i++) {
        const tn_contact_point *point = &pair->found.points.items[i];
        if (point->distance > distance + tolerance) continue;
        double miss = 0;
        for (int side = 0; side < 2; side++) {
            const tn_vec3 end = tn_add_scaled(point->pos, (side - 0.5) * point->distance, point->normal);
            miss = fmax(miss, fabs(distance_to_geom(pair, side, end)));
        }
        least_miss = fmin(least_miss, miss);
    }
    assert_near(least_miss, 0, tolerance + lean);
}

Test(collision_distances, random_poses) {
    static const double DISTANCES[] = {-0.04, -3e-3, -1e-5, 1e-5, 3e-3, 0.03};
    gsl_rng *rng = seeded_rng(0);
    for (int variant = 0; variant < 2 * PAIR_KINDS; variant++) {
        geom_pair pair = pair_open(variant / 2, (tn_law)(variant % 2));
        for (int pose = 0; pose < 3000; pose++) {
            pair_shuffle(&pair, rng, DISTANCES[pose % 6]);
            const double distance = assert_distance_is_right(&pair);
            if (distance > -0.01) assert_joins_the_surfaces(&pair, distance);
        }
        pair_close(&pair);
    }
    gsl_rng_free(rng);
}

Test(collision_distances, poses_on_a_lattice) {
    gsl_rng *rng = seeded_rng(1);
    for (int variant = 0; variant < 2 * PAIR_KINDS; variant++) {
        geom_pair pair = pair_open(variant / 2, (tn_law)(variant % 2));
        for (int pose = 0; pose < 6000; pose++) {
            pair_on_lattice(&pair, rng, pose);
            assert_distance_is_right(&pair);
        }
        pair_close(&pair);
    }
    gsl_rng_free(rng);
}

/* Or a step would depend on how far it happened to look. */
Test(collision_distances, a_shorter_margin_only_leaves_points_out) {
    gsl_rng *rng = seeded_rng(2);
    for (int kind = 0; kind < PAIR_KINDS; kind++) {
        geom_pair pair = pair_open(kind, TN_LAW_COULOMB);
        for (int pose = 0; pose < 1000; pose++) {
            pair_shuffle(&pair, rng, gsl_ran_flat(rng, -2e-3, 3e-3));
            double near[TN_MAX_MANIFOLD_POINTS];
            int near_count = 0;
            for (int i = 0, count = pair_collide(&pair, 0.05); i < count; i++)
                if (pair.found.points.items[i].distance <= 2e-3)
                    near[near_count++] = pair.found.points.items[i].distance;
            assert_near(pair_collide(&pair, 2e-3), near_count, 0);
            for (int i = 0; i < near_count; i++) assert_near(pair.found.points.items[i].distance, near[i], 0);
        }
        pair_close(&pair);
    }
    gsl_rng_free(rng);
}
