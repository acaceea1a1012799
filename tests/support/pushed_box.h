/* A box of 1.7 kg with friction 0.42, pushed along x by 3 N for 400 steps of 2 ms. */
#ifndef TN_TESTS_PUSHED_BOX_H
#define TN_TESTS_PUSHED_BOX_H

#include "support/recording.h"

#define PUSHED_BOX                                                                                           \
    "<mujoco><option timestep='0.002'/><worldbody><geom name='floor' type='plane' size='0 0 1'/>"            \
    "<body name='box' pos='0 0 0.05'><freejoint name='box'/>"                                                \
    "<geom name='box' type='box' size='0.05 0.05 0.05' mass='1.7' friction='0.42' priority='1'/></body>"     \
    "</worldbody><actuator><motor joint='box' gear='1 0 0 0 0 0'/></actuator><keyframe>"                     \
    "<key name='sliding' qpos='0 0 0.05 1 0 0 0' qvel='0.8 1.6 0 0 0 0' ctrl='3'/>"                          \
    "<key name='tumbling' qpos='0 0 0.2 0.9 0.3 0.1 0.3' qvel='1.5 0.6 0 4 9 -3' ctrl='3'/>"                 \
    "</keyframe></mujoco>"

/* Of ten first guesses, up to 2.3 times too high or too low, how many lead to both values within 1%. */
static inline int count_recoveries(tn_model *model, const test_recording *recording) {
    int recovered = 0;
    for (int attempt = 0; attempt < 10; attempt++) {
        const double angle = 0.3 + attempt * M_PI / 5, reach = fmax(fabs(cos(angle)), fabs(sin(angle)));
        assert_ok(tn_model_set(model, "body.box.mass", 1.7 * pow(2.3, cos(angle) / reach), &err));
        assert_ok(tn_model_set(model, "geom.box.friction", 0.42 * pow(2.3, sin(angle) / reach), &err));
        tn_fit *fit = fit_to(model, recording, "body.box.mass,geom.box.friction", (tn_fit_request){0});
        recovered += fabs(fit->values[0] / 1.7 - 1) <= 0.01 && fabs(fit->values[1] / 0.42 - 1) <= 0.01;
        tn_fit_free(fit);
    }
    return recovered;
}

#endif
