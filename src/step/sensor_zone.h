/* The zone in which a touch sensor feels contacts. */
#ifndef TN_STEP_SENSOR_ZONE_H
#define TN_STEP_SENSOR_ZONE_H

#include "model/model.h"

/* Whether the ray from `start` along `direction`, both in the site's frame, meets the site's shape. */
bool tn_ray_meets_site(const tn_site *site, tn_vec3 start, tn_vec3 direction);

#endif
