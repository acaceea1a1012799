/* Faces that lie on each other: which points they give, and that those stay. */
#include "support/pairs.h"
#include "support/scene.h"

enum { BOX_BOX = PAIR_KINDS - 1 };
static const tn_vec3 UP = {0, 0, 1};

static double total_share(const geom_pair *pair) {
    double total = 0;
    for (int i = 0; i < pair->found.points.count; i++) total += pair->found.points.items[i].share;
    return total;
}

Test(collision_faces, a_turned_cube_gives_an_octagon_as_stiff_as_a_square) {
    geom_pair pair = pair_open(BOX_BOX, TN_LAW_COULOMB);
    for (int k = 0; k <= 30; k++) {
        const double yaw = k ? 1e-3 * pow(1.28, k - 1) : 0;
        pair_place(&pair, (tn_vec3){0, 0, 0.0999}, tn_quat_about(UP, yaw));
        cr_assert_eq(pair_collide(&pair, 0), k ? 8 : 4);
        assert_near(total_share(&pair), 4, 1e-12);
        for (int i = 0; i < pair.found.points.count; i++) {
            const tn_contact_point *point = &pair.found.points.items[i];
            const tn_vec3 local = tn_to_local(&pair.poses[1], point->pos);
            assert_near(fmax(fabs(point->pos.x), fabs(point->pos.y)), 0.05, 1e-12);
            assert_near(fmax(fabs(local.x), fabs(local.y)), 0.05, 1e-12);
            assert_near(point->distance, -1e-4, 1e-15);
            assert_near(point->normal.z, 1, 1e-15);
        }
    }
    pair_close(&pair);
}

/* Each of at most four corners that are left out has a share below 1e-6. */
Test(collision_faces, any_overlap_of_flat_faces_is_as_stiff_as_four_corners) {
    geom_pair pair = pair_open(BOX_BOX, TN_LAW_COULOMB);
    gsl_rng *rng = seeded_rng(0);
    for (int pose = 0; pose < 3000; pose++) {
        tn_vec3 pos = random_vec3(rng, 0.06 * pow(10, gsl_ran_flat(rng, -8, 0)));
        pos.z = 0.1 + gsl_ran_flat(rng, -1e-4, 1e-4);
        pair_place(&pair, pos, tn_quat_about(UP, pow(10, gsl_ran_flat(rng, -8, 0.5))));
        pair_collide(&pair, 1e-3);
        assert_near(total_share(&pair), 4, 4e-6);
    }
    gsl_rng_free(rng);
    pair_close(&pair);
}

/* Let two bodies settle on a cube, and require the same points in the same order from then on. */
static void assert_points_stay(tn_law law, const char *second, const char *third, const char *third_geom,
                               int least_points) {
    enum { SETTLING = 400, WATCHED = 200, MOST_POINTS = 32 };
    test_scene scene =
        scene_open(law,
                   "<mujoco><option cone='elliptic'/>"
                   "<default><geom type='box' size='0.05 0.05 0.05'/></default><worldbody>" FLOOR
                   "<body pos='0 0 0.05'><freejoint/><geom/></body><body %s><freejoint/><geom/></body>"
                   "<body %s><freejoint/><geom %s/></body></worldbody></mujoco>",
                   second, third, third_geom);
    scene_run(&scene, SETTLING);
    const int count = scene.report.contacts;
    cr_assert(count >= least_points && count <= MOST_POINTS, "%d points", count);
    tn_vec3 before[MOST_POINTS];
    for (int k = 0; k < WATCHED; k++) {
        scene_run(&scene, 1);
        assert_near(scene.report.contacts, count, 0);
        for (int i = 0; i < count; i++) {
            const tn_contact contact = scene_contact(&scene, i);
            const tn_vec3 point = tn_vec3_load(contact.point);
            if (k > 0) assert_near(tn_norm(tn_sub(point, before[i])), 0, 1e-5);
            before[i] = point;
        }
    }
    scene_close(&scene);
}

Test(collision_faces, resting_faces_keep_their_points) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        assert_points_stay(law, "pos='0 0 0.15'", "pos='0 0 0.25'", "", 12);
        assert_points_stay(law, "pos='0.02 0 0.15'", "pos='0.02 0 0.25' euler='90 0 90'", "", 12);
        assert_points_stay(law, "pos='0.003 -0.002 0.15' euler='0 0 5'", "pos='0 0.001 0.25' euler='0 0 50'",
                           "", 18);
        assert_points_stay(law, "pos='0 0 0.15'", "pos='0 0 0.22' euler='0 90 0'",
                           "type='capsule' size='0.02 0.08'", 10);
    }
}
