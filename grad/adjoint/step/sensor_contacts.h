/* The adjoint of the contact sensor. Which contacts match, and their order, are held fixed; a tie is flagged.
 */
#ifndef TN_ADJOINT_STEP_SENSOR_CONTACTS_H
#define TN_ADJOINT_STEP_SENSOR_CONTACTS_H

#include "adjoint/step/sensed_contacts.h"
#include "step/sensor_contacts.h"

/* Adds to bar->contacts, and to the bodies' twists. */
void tn_sense_contact_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor,
                          int component);

#endif
