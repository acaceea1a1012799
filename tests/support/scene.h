/* A model, its workspace and its state in one value. Any failure fails the test. */
#ifndef TN_TESTS_SCENE_H
#define TN_TESTS_SCENE_H

#include "math/quat.h"
#include "support/check.h"

#define GRAVITY 9.81
#define FLOOR "<geom name='floor' type='plane' size='0 0 1'/>"
/* Counts a fixed array. */
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct {
    tn_model *model;
    tn_sim *sim;
    tn_options options; /* Changes take effect in scene_restart. */
    int nq, nv;
    double *qpos, *qvel; /* One array: qpos is the whole state. */
    double *ctrl;
    tn_report report; /* Of the last step. */
} test_scene;

/* Load MJCF text, given as for printf, in its reference pose with the default options. */
test_scene scene_open(tn_law law, const char *format, ...) __attribute__((format(printf, 2, 3)));
void scene_close(test_scene *scene);
/* Replace the workspace by a new one with scene->options. The state stays. */
void scene_restart(test_scene *scene);
void scene_use_solver(test_scene *scene, tn_solver solver);
void scene_set(test_scene *scene, const char *parameter, double value);
void scene_copy_state(test_scene *to, const test_scene *from);

/* One step, which need not converge. */
tn_status scene_try_step(test_scene *scene);
/* Steps that must all converge. Returns their sweeps, Newton iterations, hits and misses, summed. */
tn_report scene_run(test_scene *scene, int steps);
/* At the scene's state and controls. */
double scene_signal(const test_scene *scene, const char *signal);
tn_contact scene_contact(const test_scene *scene, int index);
/* The sum of the last step's contact forces on a geom. */
tn_vec3 scene_force_on(const test_scene *scene, const char *geom);

/* A free box named "box" that just touches the floor. Both have the given friction; cones are elliptic. */
test_scene scene_box(tn_law law, double timestep, double half_side, double mass, double friction);
/* Stacked 1 kg cubes of side 0.1 m, each offset and turned at random by up to so many metres and degrees.
 * Cones are elliptic and steps take 2 ms. */
test_scene scene_stack(tn_law law, int count, double offset, double turn, unsigned long seed);
/* Random spheres, capsules and boxes about to fall on each other in a narrow pen. */
test_scene scene_pile(tn_law law, const char *cone, int count, unsigned long seed);

#endif
