/* Devices in MJCF: where <general> keeps their parameters, and the datasheet of <dcmotor>. */
#ifndef TN_IO_MJCF_DEVICES_H
#define TN_IO_MJCF_DEVICES_H

#include "io/mjcf/reader.h"

/* Where the attributes of <dcmotor> lie among the shorthands. */
enum {
    TN_SHEET_RESISTANCE = 0,
    TN_SHEET_CONSTANTS = 1,
    TN_SHEET_NOMINAL = 3,
    TN_SHEET_INDUCTANCE = 6,
    TN_SHEET_THERMAL = 8,
    TN_SHEET_SATURATION = 14,
    TN_SHEET_COGGING = 17,
    TN_SHEET_LUGRE = 20,
    TN_SHEET_CONTROLLER = 25,
};

/* Each of these two returns what is wrong, or NULL. This one takes the shorthands to the law, */
const char *tn_mjcf_expand_dc_motor(const xmlNode *node, tn_mjcf_actuator *record);
/* and this the law of any device to the draft, apart from its ranges. */
const char *tn_mjcf_take_device(tn_mjcf_actuator *record);
/* The way back: a device's dynprm, gainprm and biasprm. */
tn_mjcf_force_law tn_mjcf_law_of_device(const tn_actuator *actuator);
/* And the input of a DC motor, which this may write to text[32]. */
const char *tn_mjcf_input_of(char *text, const tn_actuator *actuator);

#endif
