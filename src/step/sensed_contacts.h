/* The contacts at one state, each with its mean wrench over the step, for any signal that reads them.
 *
 * Under the mujoco law they are the points within the margin, and those in the gap beyond it, which carry
 * nothing. Under coulomb they are the points that touch or push. In a step with bounces, a contact's wrench
 * adds up the loads of all the stages, and its geometry is that of the first stage in which it occurs. */
#ifndef TN_STEP_SENSED_CONTACTS_H
#define TN_STEP_SENSED_CONTACTS_H

#include "step/sensor.h"

typedef struct {
    const tn_manifold_rows
        *manifold; /* Under the mujoco law it has only its geoms and what the narrow phase found. */
    const tn_contact_point *point;
    const tn_sensing *term; /* The one whose stage found it. */
    tn_spatial wrench;      /* On the second geom, about the point. */
} tn_sensed_contact;

/* One stage's part of a contact's wrench. */
typedef struct {
    const tn_sensing *term;
    const tn_point_rows *rows;
    int contact;
} tn_contact_load;

struct tn_sensed_contacts {
    tn_sensed_contact *items;
    tn_contact_load *loads;
    int count, load_count;
};

/* Set at->contacts, for a solved state. False if memory runs out. */
bool tn_sense_contacts(tn_sensing *at);

/* A load adds this factor times its impulse. */
static inline double tn_load_factor(const tn_sensing *term) {
    return (term->in_chain ? tn_chain_weight(term->solved) : 1) / term->model->timestep;
}

#endif
