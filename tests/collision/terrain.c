/* The coulomb law on height fields, against planes, boxes and mechanics. */
#include <string.h>

#include "support/energy.h"
#include "support/pairs.h"
#include "support/scene.h"
#include "support/terrain.h"

static test_scene solid_on(const char *assets, const char *ground, const char *solid, double friction) {
    return scene_open(TN_LAW_COULOMB,
                      "<mujoco>%s%s<default><geom "
                      "friction='%g'/></default><worldbody>%s<body><freejoint/><geom name='solid' %s "
                      "mass='1'/></body></worldbody></mujoco>",
                      mesh_assets(), assets, friction, ground, solid);
}

static void launch(test_scene *scene, tn_vec3 pos, tn_quat orientation, tn_vec3 velocity, tn_vec3 spin) {
    tn_vec3_store(scene->qpos, pos);
    tn_quat_store(scene->qpos + 3, orientation);
    tn_vec3_store(scene->qvel, velocity);
    tn_vec3_store(scene->qvel + 3, spin);
}

/* Both start alike. Returns how far apart they end. */
static double parting_after(test_scene *a, test_scene *b, int steps) {
    scene_copy_state(b, a);
    scene_run(a, steps);
    scene_run(b, steps);
    return tn_norm(tn_sub(tn_vec3_load(a->qpos), tn_vec3_load(b->qpos)));
}

Test(collision_terrain, a_flat_field_acts_as_a_plane) {
    gsl_rng *rng = seeded_rng(0);
    double worst = 0;
    for (int shape = SHAPE_SPHERE; shape < SHAPE_KINDS; shape++) {
        test_scene field = solid_on(terrain_asset(rng, FLAT, 51, 41, "1 1 1 .001"), TERRAIN,
                                    shape_attributes(shape), 0.1),
                   plane = solid_on("", FLOOR, shape_attributes(shape), 0.1);
        /* Along a row of nodes, along the diagonals, and askew. */
        const tn_vec3 velocities[] = {{1.5, 0, 0}, {1, 0.8, 0}, {0.3, -1.1, 0}};
        for (int k = 0; k < COUNT(velocities); k++) {
            const double height = shape == SHAPE_CAPSULE                            ? 0.1
                                  : shape == SHAPE_ELLIPSOID || shape == SHAPE_ROCK ? 0.04
                                                                                    : 0.05;
            launch(&field, (tn_vec3){-0.2, 0, height}, tn_quat_about((tn_vec3){0, 0, 1}, k), velocities[k],
                   (tn_vec3){0, 0, k});
            const double parting = parting_after(&field, &plane, 100);
            cr_expect_leq(parting, 1e-7, "a %s parts by %g m", SHAPE_NAMES[shape], parting);
            worst = fmax(worst, parting);
        }
        scene_close(&field);
        scene_close(&plane);
    }
    cr_log_info("they part by %.2g m at most", worst);
    gsl_rng_free(rng);
}

/* The elevations are rounded to single precision, so no two triangles are quite in one plane. */
Test(collision_terrain, a_box_slides_down_a_ramp_as_on_a_tilted_plane) {
    char asset[2048] = "<asset><hfield name='land' nrow='3' ncol='48' size='1 .2 1.5 .1' elevation='";
    for (int i = 0; i < 3 * 48; i++)
        sprintf(asset + strlen(asset), "%d %s", i % 48, i == 3 * 48 - 1 ? "'/></asset>" : "");
    test_scene field = solid_on(asset, TERRAIN, shape_attributes(SHAPE_BOX), 0.3),
               plane = solid_on("", "<geom type='plane' size='0 0 1' pos='0 0 .75' zaxis='-.6 0 .8'/>",
                                shape_attributes(SHAPE_BOX), 0.3);
    launch(&field, (tn_vec3){0.4 - 0.03, 0.01, 1.05 + 0.04}, tn_quat_about((tn_vec3){0, 1, 0}, -asin(0.6)),
           (tn_vec3){0, 0.1, 0}, (tn_vec3){0, 0, 1});
    assert_near(parting_after(&field, &plane, 300), 0, 1e-6);
    cr_assert_lt(field.qpos[0], 0);
    scene_close(&field);
    scene_close(&plane);
}

/* A roof, whose ridge runs along y at a height of 0.1 m. */
static const char ROOF[] =
    "<asset><hfield name='land' nrow='3' ncol='3' size='.2 .3 .1 .1' elevation='0 1 0 0 1 0 0 1 0'/></asset>";

Test(collision_terrain, a_near_miss_of_a_ridge_changes_nothing) {
    static const double SPEEDS[] = {3, 10, 30};
    for (int shape = SHAPE_SPHERE; shape <= SHAPE_CUBE; shape++) {
        test_scene scene = solid_on(ROOF, TERRAIN, shape_attributes(shape), 0.5);
        scene_set(&scene, "option.gravity.2", 0);
        const double height = shape == SHAPE_CAPSULE ? 0.1 : shape == SHAPE_ELLIPSOID ? 0.04 : 0.05;
        for (int k = 0; k < 3 * COUNT(SPEEDS); k++) {
            const double speed = SPEEDS[k % 3];
            launch(&scene, (tn_vec3){-0.15 - 0.007 * k, 0.01 * (k / 3.0), 0.1005 + height},
                   tn_quat_identity(), (tn_vec3){speed, 0, 0}, (tn_vec3){0, 0, 0});
            scene_run(&scene, (int)(200 / speed));
            cr_expect(scene.qvel[0] == speed && scene.qvel[2] == 0, "a %s at %g m/s is deflected by %g m/s",
                      SHAPE_NAMES[shape], speed, scene.qvel[2]);
        }
        scene_close(&scene);
    }
}

Test(collision_terrain, a_plank_rests_on_a_ridge_and_on_a_peak) {
    const char *const fields[] = {ROOF, "<asset><hfield name='land' nrow='3' ncol='3' size='.2 .3 .1 .1' "
                                        "elevation='0 0 0 0 1 0 0 0 0'/></asset>"};
    for (int k = 0; k < COUNT(fields); k++) {
        test_scene scene = solid_on(fields[k], TERRAIN, "type='box' size='.1 .05 .01'", 0.5);
        scene.qpos[2] = 0.112;
        scene_run(&scene, 100);
        assert_near(scene.qpos[2], 0.11, 3e-5);
        assert_near(scene_force_on(&scene, "solid").z, GRAVITY, 1e-3);
        scene_close(&scene);
    }
}

/* Throw a solid at a field's base, and at a geom in its place. Returns how far apart they end. */
static double parting_from(gsl_rng *rng, const char *geom, const char *solid, tn_vec3 pos, tn_vec3 velocity) {
    test_scene field = solid_on(terrain_asset(rng, BUMPS, 7, 6, ".2 .3 .1 .25"), TERRAIN, solid, 0.3),
               other = solid_on("", geom, solid, 0.3);
    launch(&field, pos, tn_quat_identity(), velocity, (tn_vec3){0, 0, 0});
    const double parting = parting_after(&field, &other, 50);
    cr_assert_lt(tn_dot(tn_vec3_load(field.qvel), tn_unit(velocity)), 0.8);
    scene_close(&field);
    scene_close(&other);
    return parting;
}

static const char BASE[] = "<geom type='box' size='.2 .3 .25'/>", BALL[] = "type='sphere' size='.04'",
                  BRICK[] = "type='box' size='.04 .03 .02' euler='5 10 15'";

Test(collision_terrain, the_sides_and_the_bottom_act_as_a_box) {
    const struct {
        tn_vec3 pos, velocity;
    } throws[] = {{{0.26, 0.03, -0.1}, {-1, 0.1, 0}},
                  {{0.01, -0.36, -0.1}, {0.1, 1, 0}},
                  {{0.02, 0.05, -0.31}, {0.1, 0, 1}}};
    gsl_rng *rng = seeded_rng(0);
    /* A box finds its points where the step meets it, and a plane at the start. */
    for (int k = 0; k < 2 * COUNT(throws); k++)
        assert_near(parting_from(rng, BASE, k % 2 ? BALL : BRICK, throws[k / 2].pos, throws[k / 2].velocity),
                    0, 2e-4);
    gsl_rng_free(rng);
}

/* An edge that crosses one of the field's has a share of 1, as on a wire. On a box's edge its share depends
 * on their angle, so a box is the same only to a ball and to an edge at right angles. */
Test(collision_terrain, an_edge_of_the_base_acts_as_a_wire) {
    const char *wire = "<geom type='capsule' size='1e-9' fromto='.2 .3 -.25 .2 .3 0'/>";
    const char *const cases[][2] = {
        {wire, BRICK}, {BASE, BALL}, {BASE, "type='box' size='.02 .02 .05' xyaxes='1 1 1.3 -1.3 -1.3 2'"}};
    gsl_rng *rng = seeded_rng(0);
    for (int k = 0; k < COUNT(cases); k++)
        assert_near(
            parting_from(rng, cases[k][0], cases[k][1], (tn_vec3){0.245, 0.355, -0.1}, (tn_vec3){-1, -1, 0}),
            0, 1e-6);
    gsl_rng_free(rng);
}

/* Nothing but the top may touch it before its centre has passed the edge, however thin the base is. */
Test(collision_terrain, a_solid_slides_to_the_edge_as_on_a_plane) {
    gsl_rng *rng = seeded_rng(0);
    for (int shape = SHAPE_CYLINDER; shape <= SHAPE_PRISM; shape++) {
        test_scene scene =
            solid_on(terrain_asset(rng, FLAT, 7, 9, ".2 .2 1 .001"), TERRAIN, shape_attributes(shape), 0);
        launch(&scene, (tn_vec3){0.1, 0.11, 0.05}, tn_quat_about((tn_vec3){0, 0, 1}, shape - SHAPE_BOX),
               (tn_vec3){0.4, 0.32, 0}, (tn_vec3){0, 0, 0});
        scene_run(&scene, 115);
        assert_near(tn_norm(tn_sub(tn_vec3_load(scene.qvel), (tn_vec3){0.4, 0.32, 0})), 0, 2e-3);
        scene_run(&scene, 200);
        cr_assert_lt(scene.qpos[2], -0.1);
        scene_close(&scene);
    }
    gsl_rng_free(rng);
}

/* Solids are thrown over rough ground. None may gain energy, or sink in. */
Test(collision_terrain, rough_ground_gives_no_energy) {
    gsl_rng *rng = seeded_rng(1);
    double most_gain = 0, deepest = 0;
    for (int variant = 0; variant < 2 * (SHAPE_KINDS - 1); variant++) {
        const int shape = 1 + variant / 2;
        test_scene scene = solid_on(terrain_asset(rng, variant % 2 ? MESAS : BUMPS, 21, 21, "1 1 .04 .001"),
                                    TERRAIN, shape_attributes(shape), variant % 4 < 2 ? 0.5 : 0.02);
        launch(&scene, (tn_vec3){-0.4, 0.1, 0.15}, random_rotation(rng), (tn_vec3){1.5, -0.3, -1},
               random_vec3(rng, 5));
        const double start = scene_energy(&scene);
        double least = start;
        for (int step = 0; step < 250; step++) {
            scene_run(&scene, 1);
            const double energy = scene_energy(&scene);
            most_gain = fmax(most_gain, (energy - least) / start);
            least = fmin(least, energy);
            for (int c = 0; c < scene.report.contacts; c++)
                deepest = fmax(deepest, -scene_contact(&scene, c).distance);
            cr_assert_gt(scene.qpos[2], 0.035, "a %s sinks in", SHAPE_NAMES[shape]);
        }
        scene_close(&scene);
    }
    cr_log_info("the energy rises by %.2g of its start at most, and solids sink by %.2g m", most_gain,
                deepest);
    cr_assert_lt(most_gain, 0.01);
    cr_assert_lt(deepest, 3e-3);
    gsl_rng_free(rng);
}

/* The change of velocity in one frictionless step. */
static tn_vec3 kick_at(test_scene *scene, tn_vec3 pos, tn_quat orientation) {
    launch(scene, pos, orientation, (tn_vec3){0, 0, 0}, (tn_vec3){0, 0, 0});
    tn_sim_reset(scene->sim);
    scene_run(scene, 1);
    return tn_add_scaled(tn_vec3_load(scene->qvel), 0.05, tn_vec3_load(scene->qvel + 3));
}

/* Each halving keeps the half with the larger change, which vanishes unless it holds a jump. */
static double jump_between(test_scene *scene, tn_vec3 from, tn_vec3 to, tn_quat orientation) {
    tn_vec3 kicks[2] = {kick_at(scene, from, orientation), kick_at(scene, to, orientation)},
            ends[2] = {from, to};
    for (int round = 0; round < 30; round++) {
        const tn_vec3 middle = tn_scale(0.5, tn_add(ends[0], ends[1])),
                      kick = kick_at(scene, middle, orientation);
        const int dropped = tn_norm(tn_sub(kick, kicks[0])) > tn_norm(tn_sub(kick, kicks[1]));
        ends[dropped] = middle;
        kicks[dropped] = kick;
    }
    return tn_norm(tn_sub(kicks[0], kicks[1]));
}

Test(collision_terrain, the_force_is_continuous) {
    gsl_rng *rng = seeded_rng(2);
    double worst = 0;
    for (int shape = SHAPE_SPHERE; shape < SHAPE_KINDS; shape++) {
        test_scene scene = solid_on(terrain_asset(rng, shape % 2 ? BUMPS : MESAS, 21, 21, ".3 .3 .002 .1"),
                                    TERRAIN, shape_attributes(shape), 0);
        for (int g = 0; g < 2; g++)
            scene_set(&scene, g ? "geom.solid.stiffness" : "geom.ground.stiffness", 2e4);
        for (int path = 0; path < 20; path++) {
            const tn_quat orientation = path % 2 ? random_rotation(rng) : tn_quat_exp(random_vec3(rng, 0.02));
            tn_vec3 pos = random_vec3(rng, 0.15), move = random_vec3(rng, 0.01);
            for (pos.z = 0.105; kick_at(&scene, pos, orientation).z < -0.999 * GRAVITY * 0.002;)
                pos.z -= 1e-3;
            move.z /= 20;
            const double jump = jump_between(&scene, pos, tn_add(pos, move), orientation);
            cr_expect_leq(jump, 1e-5, "a %s jumps by %g m/s on path %d", SHAPE_NAMES[shape], jump, path);
            worst = fmax(worst, jump);
        }
        scene_close(&scene);
    }
    cr_log_info("the largest jump is %.2g m/s", worst);
    gsl_rng_free(rng);
}
