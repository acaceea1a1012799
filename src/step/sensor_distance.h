/* The signed distance between two geoms, sites or bodies, whatever the filters of collisions say. */
#ifndef TN_STEP_SENSOR_DISTANCE_H
#define TN_STEP_SENSOR_DISTANCE_H

#include "collision/distance/deepest.h"
#include "step/sensor_frames.h"

typedef struct {
    bool found;      /* If not, only the distance is set, to the most that was asked for. */
    double distance; /* Negative where they overlap. */
    tn_vec3 ends[2]; /* On the surface of each object. */
    tn_vec3 normal;  /* The second object parts from the first by moving this way. */
    bool on_kink;    /* Other features, or other geoms of a body, are as near. */
    /* For the adjoint: */
    tn_placed_shape shapes[2]; /* In the order of their types, */
    bool swapped;              /* which may not be that of the objects. */
    tn_point_source source;
} tn_clearance;

/* Each object is a geom, a site, or a TN_OBJECT_INERTIAL, which stands for the geoms of that body. Distances
 * from `most` on are not sought. */
tn_clearance tn_clearance_between(const tn_kinematics *kinematics, tn_object first, tn_object second,
                                  double most);

/* A distance, normal or fromto sensor. */
double tn_sense_clearance(const tn_sensing *at, const tn_sensor *sensor, int component);

#endif
