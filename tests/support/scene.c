#include "support/scene.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/random.h"

test_scene scene_open(tn_law law, const char *format, ...) {
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stream, format, arguments);
    va_end(arguments);
    (void)fclose(stream);

    test_scene scene = {.report.size = sizeof scene.report};
    assert_ok(tn_model_parse(text, &scene.model, &err));
    free(text);
    assert_ok(tn_model_set_law(scene.model, law, &err));
    scene.nq = tn_model_count(scene.model, TN_QPOS);
    scene.nv = tn_model_count(scene.model, TN_QVEL);
    const int state_size = scene.nq + scene.nv + tn_model_count(scene.model, TN_ACT);
    scene.qpos = calloc((size_t)state_size + (size_t)tn_model_count(scene.model, TN_CTRL), sizeof(double));
    scene.qvel = scene.qpos + scene.nq;
    scene.ctrl = scene.qpos + state_size;
    assert_ok(tn_model_start(scene.model, NULL, scene.qpos, scene.ctrl, &err));
    tn_options_default(&scene.options, sizeof scene.options);
    scene_restart(&scene);
    return scene;
}

void scene_close(test_scene *scene) {
    tn_sim_free(scene->sim);
    tn_model_free(scene->model);
    free(scene->qpos);
}

void scene_restart(test_scene *scene) {
    tn_sim_free(scene->sim);
    assert_ok(tn_sim_create(scene->model, &scene->options, &scene->sim, &err));
}

void scene_use_solver(test_scene *scene, tn_solver solver) {
    scene->options.solver = solver;
    scene_restart(scene);
}

void scene_set(test_scene *scene, const char *parameter, double value) {
    assert_ok(tn_model_set(scene->model, parameter, value, &err));
}

void scene_copy_state(test_scene *to, const test_scene *from) {
    memcpy(to->qpos, from->qpos, (size_t)(from->ctrl - from->qpos) * sizeof *to->qpos);
}

tn_status scene_try_step(test_scene *scene) {
    return tn_step(scene->sim, scene->qpos, scene->ctrl, &scene->report, NULL);
}

tn_report scene_run(test_scene *scene, int steps) {
    tn_report total = {.size = sizeof total};
    for (int step = 0; step < steps; step++) {
        tn_error err;
        if (tn_step(scene->sim, scene->qpos, scene->ctrl, &scene->report, &err) != TN_OK)
            cr_assert_fail("step %d: %s", step, err.message);
        total.sweeps += scene->report.sweeps;
        total.newton_iterations += scene->report.newton_iterations;
        total.cache_hits += scene->report.cache_hits;
        total.cache_misses += scene->report.cache_misses;
    }
    return total;
}

tn_contact scene_contact(const test_scene *scene, int index) {
    tn_contact contact = {.size = sizeof contact};
    assert_ok(tn_sim_contact(scene->sim, index, &contact, &err));
    return contact;
}

tn_vec3 scene_force_on(const test_scene *scene, const char *geom) {
    int index;
    assert_ok(tn_model_find(scene->model, TN_GEOM, geom, &index, &err));
    tn_vec3 sum = {0, 0, 0};
    for (int c = 0; c < scene->report.contacts; c++) {
        const tn_contact contact = scene_contact(scene, c);
        const int sign = (contact.geom[1] == index) - (contact.geom[0] == index);
        sum = tn_add_scaled(sum, sign, tn_vec3_load(contact.force));
    }
    return sum;
}

test_scene scene_box(tn_law law, double timestep, double half_side, double mass, double friction) {
    return scene_open(law,
                      "<mujoco><option timestep='%.17g' cone='elliptic'/>"
                      "<default><geom friction='%.17g'/></default><worldbody>" FLOOR
                      "<body name='box' pos='0 0 %.17g'><freejoint/>"
                      "<geom name='box' type='box' size='%.17g %.17g %.17g' mass='%.17g'/>"
                      "</body></worldbody></mujoco>",
                      timestep, friction, half_side, half_side, half_side, half_side, mass);
}

test_scene scene_stack(tn_law law, int count, double offset, double turn, unsigned long seed) {
    char *bodies;
    size_t length;
    FILE *stream = open_memstream(&bodies, &length);
    gsl_rng *rng = seeded_rng(seed);
    for (int i = 0; i < count; i++) {
        const tn_vec3 draw = random_vec3(rng, 1);
        (void)fprintf(stream,
                      "<body pos='%.17g %.17g %.17g' euler='0 0 %.17g'><freejoint/>"
                      "<geom type='box' size='0.05 0.05 0.05' mass='1'/></body>",
                      offset * draw.x, offset * draw.y, 0.05 + 0.1 * i, turn * draw.z);
    }
    gsl_rng_free(rng);
    (void)fclose(stream);
    const test_scene scene = scene_open(
        law, "<mujoco><option cone='elliptic'/><worldbody>" FLOOR "%s</worldbody></mujoco>", bodies);
    free(bodies);
    return scene;
}

static void write_random_body(FILE *stream, gsl_rng *rng, double height) {
    static const char *const TYPES[] = {"sphere", "capsule", "box", "box"};
    static const int CONDIMS[] = {1, 3, 3, 3, 4, 6};
    const tn_vec3 place = random_vec3(rng, 0.04), size = random_vec3(rng, 0.012);
    const tn_quat turn = random_rotation(rng);
    const char *type = TYPES[gsl_rng_uniform_int(rng, COUNT(TYPES))];
    const int condim = CONDIMS[gsl_rng_uniform_int(rng, COUNT(CONDIMS))];
    const double friction = gsl_ran_flat(rng, 0.1, 1), density = pow(10, gsl_ran_flat(rng, 2.5, 4));
    (void)fprintf(stream,
                  "<body pos='%g %g %g' quat='%g %g %g %g'><freejoint/>"
                  "<geom type='%s' size='%g %g %g' condim='%d' friction='%g' density='%g'/></body>",
                  place.x, place.y, height, turn.w, turn.v.x, turn.v.y, turn.v.z, type, 0.03 + size.x,
                  0.03 + size.y, 0.03 + size.z, condim, friction, density);
}

test_scene scene_pile(tn_law law, const char *cone, int count, unsigned long seed) {
    char *bodies;
    size_t length;
    FILE *stream = open_memstream(&bodies, &length);
    gsl_rng *rng = seeded_rng(seed);
    for (int i = 0; i < count; i++) write_random_body(stream, rng, 0.09 + 0.17 * i);
    gsl_rng_free(rng);
    (void)fclose(stream);
    const test_scene scene = scene_open(law,
                                        "<mujoco><option cone='%s'/>"
                                        "<default><geom friction='0.3'/></default><worldbody>" FLOOR
                                        "<geom type='plane' size='0 0 1' pos='-0.125 0 0' zaxis='1 0 0'/>"
                                        "<geom type='plane' size='0 0 1' pos='0.125 0 0' zaxis='-1 0 0'/>"
                                        "<geom type='plane' size='0 0 1' pos='0 -0.125 0' zaxis='0 1 0'/>"
                                        "<geom type='plane' size='0 0 1' pos='0 0.125 0' zaxis='0 -1 0'/>"
                                        "%s</worldbody></mujoco>",
                                        cone, bodies);
    free(bodies);
    return scene;
}

double scene_signal(const test_scene *scene, const char *signal) {
    double value = NAN;
    assert_ok(tn_sim_signal(scene->sim, scene->qpos, scene->ctrl, signal, &value, &err));
    return value;
}
