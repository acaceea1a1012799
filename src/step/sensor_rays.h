/* Rangefinders, and the projection of a site into a camera. */
#ifndef TN_STEP_SENSOR_RAYS_H
#define TN_STEP_SENSOR_RAYS_H

#include "shapes/ray.h"
#include "step/sensor_frames.h"

/* One ray of a rangefinder, and the first surface that it meets. */
typedef struct {
    tn_pose source;            /* Of the site or the camera, */
    tn_vec3 origin, direction; /* in which these are fixed. */
    double depth_rate;         /* The depth for each metre along the ray. */
    int geom;                  /* -1 if it meets nothing; then the rest is unset. */
    tn_pose pose;              /* Of that geom. */
    tn_ray_hit hit;
} tn_sighting;

tn_sighting tn_sight(const tn_kinematics *kinematics, tn_object source, int pixel);
double tn_sense_range(const tn_sensing *at, const tn_sensor *sensor, int component);

/* pixel = half the resolution + scale x / z, for the site at (x, y, z) in the camera. */
typedef struct {
    tn_vec3 point; /* Its z is kept away from 0. */
    double scale;
} tn_image_point;

tn_image_point tn_image_point_of(const tn_sensing *at, const tn_sensor *sensor, int component);
double tn_sense_projection(const tn_sensing *at, const tn_sensor *sensor, int component);

#endif
