/* A scene with every kind of sensor, each of which reads something. */
#ifndef TN_TESTS_SENSOR_RIG_H
#define TN_TESTS_SENSOR_RIG_H

/* A sled with an arm slides on the floor, a puck hangs from the arm and a ball leans on a fixed post. `cone`
 * and `integrator` are MJCF's words. The text lasts until the next call. */
const char *sensor_rig(const char *cone, const char *integrator);

#endif
