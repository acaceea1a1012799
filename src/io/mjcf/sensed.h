/* What sensors need of elements that otherwise only serve looks: cameras, and visual geoms with their meshes
 * and colours. Sensors are read last, so a first look at them marks what to keep. */
#ifndef TN_IO_MJCF_SENSED_H
#define TN_IO_MJCF_SENSED_H

#include "io/mjcf/reader.h"

/* That first look, from the document's root. */
tn_status tn_mjcf_mark_sensed(tn_mjcf_reader *reader, xmlNode *root);
/* Note a value under an element's kind and name, or find it again; NULL if there is none. */
tn_status tn_mjcf_mark(tn_mjcf_reader *reader, const char *kind, const char *name, void *value);
void *tn_mjcf_marked(const tn_mjcf_reader *reader, const char *kind, const char *name);

/* Whether a sensor measures a distance from this geom, or from its body. */
bool tn_mjcf_geom_is_measured(const tn_mjcf_reader *reader, const tn_draft_geom *geom);
/* Whether the model has a rangefinder, and that would see the geom. */
bool tn_mjcf_geom_stops_rays(const tn_mjcf_reader *reader, const tn_mjcf_geom *record);
tn_mjcf_handler tn_mjcf_read_material, tn_mjcf_read_default_material;

/* cameras.c */
tn_mjcf_handler tn_mjcf_read_camera, tn_mjcf_read_default_camera;
/* The place in the draft of the camera that a sensor names, or -1 if the camera tracks or targets a body. */
tn_status tn_mjcf_find_camera(tn_mjcf_reader *reader, const xmlNode *sensor, const char *name, int *index);

#endif
