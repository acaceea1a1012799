/* Every solid rests on every shape, under both laws. */
#include <string.h>

#include "support/pairs.h"
#include "support/scene.h"

typedef struct {
    int shape;
    bool lying;    /* Along x, rather than upright. */
    double height; /* From its centre to its top and bottom. */
} stance;

static const stance STANCES[] = {{SHAPE_PLANE, false, 0},       {SHAPE_SPHERE, false, 0.05},
                                 {SHAPE_CAPSULE, true, 0.05},   {SHAPE_ELLIPSOID, false, 0.04},
                                 {SHAPE_CYLINDER, false, 0.05}, {SHAPE_CYLINDER, true, 0.05},
                                 {SHAPE_BOX, false, 0.05},      {SHAPE_CUBE, false, 0.05},
                                 {SHAPE_PRISM, false, 0.05},    {SHAPE_ROCK, false, 0.04}};

static bool has_flat_top(const stance *base) {
    return base->shape == SHAPE_PLANE ||
           (base->shape >= SHAPE_CYLINDER && base->shape != SHAPE_ROCK && !base->lying);
}

/* A body cannot balance on a curve, so there it runs on a vertical rail. Along a lying shaft it may also
 * pitch. */
static const char *joints_for(const stance *base, const stance *top) {
    if (has_flat_top(base)) return "<freejoint/>";
    if (base->lying && (top->lying || has_flat_top(top))) return "<joint type='slide'/><joint axis='0 1 0'/>";
    return "<joint type='slide'/>";
}

/* The largest change of velocity in a step, from 1.4 to 1.6 s, with its spin taken at an arm of 5 cm. */
static double jitter_of(tn_law law, const stance *base, const stance *top, bool aligned) {
    const double yaw = aligned || base->lying ? 0 : 17, x = aligned ? 0 : 0.012,
                 y = aligned || base->lying ? 0 : 0.005;
    test_scene scene = scene_open(
        law,
        "<mujoco>%s<default><geom condim='6' friction='1 0.005 0.002'/></default><option "
        "cone='elliptic'/><worldbody><geom %s euler='0 %d 0'/>"
        "<body pos='%g %g %g' euler='0 0 %g'>%s<geom %s euler='0 %d 0'/></body></worldbody></mujoco>",
        mesh_assets(), shape_attributes(base->shape), 90 * base->lying, x, y,
        base->height + top->height + 0.002, yaw, joints_for(base, top), shape_attributes(top->shape),
        90 * top->lying);
    scene_run(&scene, 700);
    double jitter = 0;
    for (int step = 0; step < 100; step++) {
        double before[6];
        memcpy(before, scene.qvel, (size_t)scene.nv * sizeof *before);
        scene_run(&scene, 1);
        for (int i = 0; i < scene.nv; i++) {
            const double arm = i >= (scene.nv + 1) / 2 ? 0.05 : 1;
            assert_near(arm * scene.qvel[i], 0, 1e-3); /* The mujoco law's friction lets a roller creep. */
            jitter = tn_max(jitter, arm * fabs(scene.qvel[i] - before[i]));
        }
    }
    scene_close(&scene);
    return jitter;
}

/* MuJoCo's one point leaps from end to end of two parallel shafts. Its four points of a many-sided face leap
 * about with the lowest corner on a plane, and with the order of the cuts where the face is flush with a box.
 */
static bool shakes_in_mujoco(const stance *base, const stance *top, bool aligned) {
    if (base->lying) return top->lying;
    if (base->shape == SHAPE_PLANE) return top->shape == SHAPE_PRISM;
    return aligned && base->shape == SHAPE_CYLINDER && top->shape == SHAPE_BOX;
}

static void assert_all_rest(tn_law law) {
    double worst = 0;
    for (const stance *base = STANCES; base < STANCES + COUNT(STANCES); base++)
        for (const stance *top = STANCES + 1; top < STANCES + COUNT(STANCES); top++)
            for (int aligned = 0; aligned < 2; aligned++) {
                if (law == TN_LAW_MUJOCO && shakes_in_mujoco(base, top, aligned)) continue;
                const double jitter = jitter_of(law, base, top, aligned);
                if (!(jitter < 1e-6))
                    cr_expect_fail("a %s on a %s shakes by %g m/s", SHAPE_NAMES[top->shape],
                                   SHAPE_NAMES[base->shape], jitter);
                worst = fmax(worst, jitter);
            }
    cr_log_info("velocities change by %.2g m/s a step at most", worst);
}

Test(collision_resting, under_the_mujoco_law) {
    assert_all_rest(TN_LAW_MUJOCO);
}

Test(collision_resting, under_the_coulomb_law) {
    assert_all_rest(TN_LAW_COULOMB);
}
