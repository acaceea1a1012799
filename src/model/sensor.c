#include "model/sensor.h"

static int field_width(const tn_sensor *sensor, int field) {
    const bool is_scalar = sensor->type == TN_SENSOR_CONTACT
                               ? field == TN_CONTACT_FOUND || field == TN_CONTACT_DISTANCE
                               : field == TN_RAY_DISTANCE || field == TN_RAY_DEPTH;
    return !(sensor->fields >> field & 1U) ? 0 : is_scalar ? 1 : 3;
}

int tn_slot_width(const tn_sensor *sensor) {
    int width = 0;
    for (int field = 0; sensor->fields >> field; field++) width += field_width(sensor, field);
    return width;
}

tn_datum tn_datum_of(const tn_sensor *sensor, int component) {
    const int width = tn_slot_width(sensor);
    if (width == 0) return (tn_datum){.axis = component};
    tn_datum datum = {.slot = component / width, .axis = component % width};
    while (datum.axis >= field_width(sensor, datum.field)) datum.axis -= field_width(sensor, datum.field++);
    return datum;
}
