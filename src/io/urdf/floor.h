/* Starting a robot on its floor. */
#ifndef TN_IO_URDF_FLOOR_H
#define TN_IO_URDF_FLOOR_H

#include "io/assembly.h"

/* Raise every child of the world until, in the reference pose, nothing that moves lies below geom 0. */
tn_status tn_raise_above_floor(tn_mjcf_editor *editor, tn_model *model, tn_error *err);

#endif
