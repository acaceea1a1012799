/* URDF, translated to MJCF. */
#ifndef TN_IO_URDF_URDF_H
#define TN_IO_URDF_URDF_H

#include <tenon/builder.h>

#include "io/assembly.h"

/* The editor's reader has opened a <robot>, which the MJCF replaces. */
tn_status tn_urdf_build(tn_mjcf_editor *editor, const tn_urdf_options *options, tn_model **model,
                        tn_error *err);

#endif
