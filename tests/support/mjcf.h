/* Models from MJCF text, and their parameters. */
#ifndef TN_TESTS_MJCF_H
#define TN_TESTS_MJCF_H

#include "support/check.h"

/* A whole document, from its sections or from what its world holds. */
#define MJCF(sections) "<mujoco>" sections "</mujoco>"
#define MJCF_WORLD(contents) MJCF("<worldbody>" contents "</worldbody>")

/* Release with tn_model_free. */
static inline tn_model *model_from_mjcf(const char *text) {
    tn_model *model = NULL;
    assert_ok(tn_model_parse(text, &model, &err));
    return model;
}

static inline double parameter_of(const tn_model *model, const char *name) {
    double value = NAN;
    assert_ok(tn_model_get(model, name, &value, &err));
    return value;
}

/* Both models go from their reference poses through the same states, to the last bit. */
static inline void assert_same_rollout(const tn_model *first, const tn_model *second, int steps) {
    enum { ROOM = 64 };
    const tn_model *models[] = {first, second};
    double states[2][ROOM] = {{0}}, controls[ROOM];
    cr_assert_leq(2 * tn_model_count(first, TN_QPOS) + tn_model_count(first, TN_CTRL), ROOM);
    for (int i = 0; i < ROOM; i++) controls[i] = 0.1;
    for (int m = 0; m < 2; m++) {
        tn_sim *sim = NULL;
        assert_ok(tn_sim_create(models[m], NULL, &sim, &err));
        assert_ok(tn_model_start(models[m], NULL, states[m], NULL, &err));
        for (int step = 0; step < steps; step++) assert_ok(tn_step(sim, states[m], controls, NULL, &err));
        tn_sim_free(sim);
    }
    for (int i = 0; i < ROOM; i++) assert_near(states[1][i], states[0][i], 0);
}

#endif
