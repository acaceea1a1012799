/* Models that take inputs from outside. */
#ifndef TN_TESTS_INPUT_RIG_H
#define TN_TESTS_INPUT_RIG_H

#include "support/mjcf.h"

/* A hand welded to one mocap body, with a finger and sensors; a second that touches a ball and carries a
 * pendulum. It takes the integrator's name for %s. */
#define INPUT_RIG                                                                                            \
    MJCF("<option integrator='%s'/><worldbody><geom type='plane' size='5 5 0.1'/>"                           \
         "<body name='target' mocap='true' pos='0 0 0.5' euler='0 10 0'/>"                                   \
         "<body name='pusher' mocap='true' pos='0.5 0 0.1'><geom size='0.1' friction='0.6'/>"                \
         "<body name='bob' pos='0 0 0.6'><joint axis='0 1 0' damping='0.1' stiffness='1'/>"                  \
         "<geom type='capsule' fromto='0 0 0 0.2 0 0' size='0.02'/></body></body>"                           \
         "<body name='ball' pos='0.699 0.01 0.0995'><freejoint/><geom size='0.1' friction='0.4'/></body>"    \
         "<body name='hand' pos='0 0 0.5'><freejoint/><geom size='0.05' pos='0.01 0.02 0'/>"                 \
         "<body name='finger' pos='0 0 -0.1'><joint name='knuckle' axis='1 0 0'/><site name='s' euler='10 "  \
         "20 30'/>"                                                                                          \
         "<geom type='capsule' fromto='0 0 0 0 0 -0.1' size='0.01'/></body></body></worldbody>"              \
         "<equality><weld body1='target' body2='hand' anchor='0.1 0 0'/></equality>"                         \
         "<actuator><position joint='knuckle' kp='1'/></actuator>"                                           \
         "<sensor><force site='s'/><torque site='s'/><accelerometer site='s'/></sensor>"                     \
         "<keyframe><key name='moved' mpos='0 0.01 0.5 0.5 0 0.1' mquat='1 0 0 0.2 1 0 0 0' "                \
         "ctrl='0.2'/></keyframe>")

/* The names end with NULL. */
static inline tn_model *with_inputs(tn_model *model, const char *const *names) {
    for (; *names; names++) assert_ok(tn_model_add_input(model, *names, &err));
    return model;
}
#define WITH_INPUTS(model, ...) with_inputs(model, (const char *[]){__VA_ARGS__, NULL})

static inline int column_of(const tn_model *model, const char *name) {
    int column = -1;
    assert_ok(tn_model_find(model, TN_CTRL, name, &column, &err));
    return column;
}

#endif
