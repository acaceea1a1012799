/* The points of the mujoco law's general collider, against closed forms. */
#include <stdio.h>

#include "grad/trial.h"
#include "support/pairs.h"
#include "support/scene.h"

static geom_pair open_pair_of(int first, int second) {
    int kind = 0, shapes[2];
    do pair_kind_shapes(++kind, shapes);
    while (shapes[0] != first || shapes[1] != second);
    return pair_open(kind, TN_LAW_MUJOCO);
}

/* A cube of half side 0.05 leans on a wide box, with its lowest edge 0.02 deep. */
static int lean(geom_pair *pair, double tilt, double twist) {
    pair_resize(pair, 0, (tn_vec3){1, 1, 0.05});
    const tn_quat turn =
        tn_quat_product(tn_quat_about((tn_vec3){1, 0, 0}, tilt), tn_quat_about((tn_vec3){0, 1, 0}, twist));
    pair_place(pair, (tn_vec3){0, 0, 0.03 + 0.05 * (cos(tilt) + sin(tilt))}, turn);
    return pair_collide(pair, 0);
}

Test(collision_overlaps, a_face_gives_way_to_an_edge_and_then_to_a_corner) {
    geom_pair pair = open_pair_of(SHAPE_BOX, SHAPE_CUBE);
    /* Within 5 degrees the normal is the cube's, and depths are measured along it. */
    cr_assert_eq(lean(&pair, 0.08, 0), 4);
    for (const tn_contact_point *point = pair.found.points.items; point < pair.found.points.items + 4;
         point++) {
        assert_near(point->normal.y, -sin(0.08), 1e-12);
        assert_near(point->distance, (point->pos.y > 0 ? 0.1 * sin(0.08) - 0.02 : -0.02) * cos(0.08), 1e-8);
    }
    cr_assert_eq(lean(&pair, 0.1, 0), 2);
    for (const tn_contact_point *point = pair.found.points.items; point < pair.found.points.items + 2;
         point++) {
        assert_near(point->normal.z, 1, 1e-12);
        assert_near(point->distance, -0.02, 1e-8);
        assert_near(fabs(point->pos.x), 0.05, 1e-8);
    }
    cr_assert_eq(lean(&pair, 0.3, 0.1), 1);
    pair.model->disabled.multiccd = true;
    cr_assert_eq(lean(&pair, 0.08, 0), 1);
    assert_near(pair.found.points.items->distance, -0.02, 1e-8);
    pair_close(&pair);
}

Test(collision_overlaps, a_cylinder_stands_on_a_square_in_its_rim) {
    geom_pair pair = open_pair_of(SHAPE_CYLINDER, SHAPE_BOX);
    pair_resize(&pair, 1, (tn_vec3){1, 1, 0.05});
    pair_place(&pair, (tn_vec3){0.1, 0.2, -0.099}, tn_quat_about((tn_vec3){0, 0, 1}, 0.3));
    cr_assert_eq(pair_collide(&pair, 0), 4);
    cr_assert(!pair.found.manifolds.items->on_kink);
    const tn_contact_point *points = pair.found.points.items;
    for (int i = 0; i < 4; i++) {
        assert_near(hypot(points[i].pos.x, points[i].pos.y), 0.05, 1e-14);
        assert_near(tn_norm(tn_sub(points[i].pos, points[(i + 1) % 4].pos)), 0.05 * M_SQRT2, 1e-14);
    }
    pair_close(&pair);
}

/* Their overlap is a regular octagon, and the least shift chooses other corners of it. */
Test(collision_overlaps, a_tie_among_corners_is_a_kink) {
    geom_pair pair = open_pair_of(SHAPE_BOX, SHAPE_CUBE);
    for (int is_shifted = 0; is_shifted < 2; is_shifted++) {
        pair_place(&pair, (tn_vec3){0.003 * is_shifted, 0.001 * is_shifted, 0.099},
                   tn_quat_about((tn_vec3){0, 0, 1}, M_PI_4 + 0.1 * is_shifted));
        cr_assert_eq(pair_collide(&pair, 0), 4);
        cr_assert_eq(pair.found.manifolds.items->on_kink, !is_shifted);
    }
    pair_close(&pair);
}

/* Its top bulges by 0.1 mm, which tilts the triangles there by 0.001 rad. */
Test(collision_overlaps, only_the_mujoco_law_flattens_a_bulge) {
    for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
        test_scene scene =
            scene_open(law, "<mujoco><asset><mesh name='slab' scale='.1 .1 .1' vertex='-1 -1 -1 1 -1 -1 -1 1 "
                            "-1 1 1 -1 -1 -1 1 1 -1 1 -1 1 1 1 1 1 0 1.001 0'/>"
                            "</asset><worldbody><geom type='mesh' mesh='slab' euler='90 0 0'/><body pos='0 0 "
                            ".149'><freejoint/><geom size='.05'/></body></worldbody></mujoco>");
        scene_run(&scene, 1);
        assert_near(scene_contact(&scene, 0).distance, law == TN_LAW_MUJOCO ? -1e-3 : -1.1e-3, 1e-7);
        scene_close(&scene);
    }
}

/* Each side of the lens is one polygon, whose corners all lie in one plane. */
Test(collision_overlaps, a_thin_lens_keeps_its_thickness) {
    test_scene scene =
        scene_open(TN_LAW_MUJOCO, "<mujoco><asset><mesh name='lens' vertex='1 1 0 -1 1 0 -1 -1 0 1 -1 0 0 0 "
                                  "1e-4 0 0 -1e-4'/></asset><worldbody>"
                                  "<geom type='mesh' mesh='lens'/><body pos='0 0 .05'><freejoint/><geom "
                                  "size='.05'/></body></worldbody></mujoco>");
    scene_run(&scene, 1);
    assert_near(scene_contact(&scene, 0).distance, -1e-4, 1e-9);
    scene_close(&scene);
}

/* They have more corners than a clip holds, and the adjoint runs back through hundreds of cuts. */
Test(collision_overlaps, discs_of_many_sides_match_differences) {
    enum { SIDES = 300 };
    static char text[SIDES * 64 + 1024];
    char *end = text + sprintf(text, "<mujoco><asset><mesh name='disc' vertex='");
    for (int i = 0; i < 2 * SIDES; i++) {
        const double even = 2 * M_PI * i / SIDES, angle = even + 0.3 * sin(even); /* Even steps would tie. */
        end += sprintf(end, "%.6f %.6f %g ", 0.2 * cos(angle), 0.15 * sin(angle), i < SIDES ? 0.0 : 0.02);
    }
    sprintf(end, "'/></asset><default><geom type='mesh' mesh='disc' solimp='.9 .95 .02' "
                 "friction='.2'/></default><worldbody><geom name='base'/>"
                 "<body pos='.05 .02 .017' euler='.1 .2 55'><freejoint/><geom/></body></worldbody></mujoco>");
    const tn_options options = tight_options();
    trial run = trial_open(trial_model(text, TN_LAW_MUJOCO), 1, &options);
    gsl_rng *rng = seeded_rng(0);
    trial_weigh_randomly(&run, rng);
    trial_differentiate(&run);
    cr_assert(run.gradient.kink_steps == 0 && trial_derivative(&run, "geom.base.pos.2") != 0);
    const disagreement found = trial_compare(&run);
    cr_expect(found.error <= GRADIENT_TOLERANCE, "%s", found.where);
    gsl_rng_free(rng);
    trial_close(&run);
}
