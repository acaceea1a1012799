/* Making and running small models, for the builder's and URDF's suites. */
#ifndef TN_TESTS_BUILDER_RUN_H
#define TN_TESTS_BUILDER_RUN_H

#include "support/mjcf.h"

typedef struct {
    double state[64];
} run_end;

static inline tn_builder *new_builder(void) {
    tn_builder *builder = NULL;
    assert_ok(tn_builder_create(&builder, &err));
    return builder;
}

static inline tn_model *finished(tn_builder *builder) {
    tn_model *model = NULL;
    assert_ok(tn_builder_finish(builder, &model, &err));
    return model;
}

/* From the reference pose, under constant controls. */
static inline run_end run_for(const tn_model *model, double seconds, const double *ctrl) {
    run_end end = {{0}};
    tn_sim *sim = NULL;
    cr_assert_leq(2 * tn_model_count(model, TN_QPOS), (int)(sizeof end / sizeof(double)));
    assert_ok(tn_sim_create(model, NULL, &sim, &err));
    assert_ok(tn_model_start(model, NULL, end.state, NULL, &err));
    for (long left = lround(seconds / parameter_of(model, "option.timestep")); left > 0; left--)
        assert_ok(tn_step(sim, end.state, ctrl, NULL, &err));
    tn_sim_free(sim);
    return end;
}

static inline double signal_at(const tn_model *model, const run_end *end, const char *signal) {
    tn_sim *sim = NULL;
    double value = NAN;
    assert_ok(tn_sim_create(model, NULL, &sim, &err));
    assert_ok(tn_sim_signal(sim, end->state, NULL, signal, &value, &err));
    tn_sim_free(sim);
    return value;
}

#endif
