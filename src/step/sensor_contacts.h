/* The contact sensor: it matches some of the sensed contacts, and either orders them or adds them up. */
#ifndef TN_STEP_SENSOR_CONTACTS_H
#define TN_STEP_SENSOR_CONTACTS_H

#include "step/sensed_contacts.h"

/* 0 if a contact does not match. Otherwise 1, or -1 if the sensor has its two geoms the other way round. */
int tn_contact_match(const tn_sensing *at, const tn_sensor *sensor, const tn_sensed_contact *contact);

typedef struct {
    int matches;
    int contact; /* The one in the slot, or -1. */
    int sign;    /* Of its match. */
    bool on_tie; /* Another nearly took its place. */
} tn_contact_slot;

tn_contact_slot tn_contact_in_slot(const tn_sensing *at, const tn_sensor *sensor, int slot);

/* The wrench of all matching contacts, about their centre. */
typedef struct {
    int matches;
    double weight;  /* The sum of the sizes of their forces, */
    tn_vec3 centre; /* by which this mean of their points is weighted. */
    tn_spatial wrench;
} tn_net_contact;

tn_net_contact tn_net_contact_of(const tn_sensing *at, const tn_sensor *sensor);

/* A force, a torque or a velocity of the contact's second geom relative to its first, in the world's axes. */
tn_vec3 tn_contact_vector(const tn_sensing *at, const tn_sensed_contact *contact, int field);
double tn_sense_contact(const tn_sensing *at, const tn_sensor *sensor, int component);

static inline tn_mat3 tn_sensed_axes(const tn_contact_point *point) {
    return (tn_mat3){{point->normal, point->tangent, tn_cross(point->normal, point->tangent)}};
}
/* Turning a contact round negates its vectors, and the first two of its axes. */
static inline double tn_axis_sign(int sign, int axis) {
    return axis == 2 ? sign : 1;
}

#endif
