/* The adjoint of rangefinders and projections. The surface that a ray meets is held fixed, and a ray on an
 * edge or a silhouette is flagged. */
#ifndef TN_ADJOINT_STEP_SENSOR_RAYS_H
#define TN_ADJOINT_STEP_SENSOR_RAYS_H

#include "adjoint/step/sensor_frames.h"
#include "step/sensor_rays.h"

void tn_sense_range_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor, int component);
void tn_sense_projection_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor,
                             int component);

#endif
