/* The adjoint of the sensed contacts. Signals add to each contact's, and then each term takes its part. */
#ifndef TN_ADJOINT_STEP_SENSED_CONTACTS_H
#define TN_ADJOINT_STEP_SENSED_CONTACTS_H

#include "adjoint/collision/collision.h"
#include "adjoint/step/sensor.h"
#include "step/sensed_contacts.h"

struct tn_sensed_contact_bar {
    tn_contact_point_bar point;
    tn_spatial_bar wrench;
};

/* For the geometry and the loads that the term bar->at gave. Returns the adjoint of its weight in the chain.
 */
tn_bar tn_sensed_contacts_vjp(const tn_sensing_bar *bar, const tn_sensed_contact_bar *contacts_bar,
                              const tn_sensed_contacts *contacts);

#endif
