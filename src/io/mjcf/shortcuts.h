/* The tags of an actuator. Each but <general> is a shortcut, which stands for some attributes of <general>.
 */
#ifndef TN_IO_MJCF_SHORTCUTS_H
#define TN_IO_MJCF_SHORTCUTS_H

#include "io/mjcf/reader.h"

/* Read any of them over what the record has from its class. */
tn_status tn_mjcf_read_actuator_tag(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_actuator *record);
/* Whether a tag has an attribute. */
bool tn_mjcf_actuator_takes(const char *tag, const char *attribute);

#endif
