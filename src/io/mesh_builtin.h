/* MJCF's built-in meshes, with MuJoCo's vertices in MuJoCo's order. */
#ifndef TN_IO_MESH_BUILTIN_H
#define TN_IO_MESH_BUILTIN_H

#include "base/arena.h"
#include "io/mesh.h"

#define TN_BUILTIN_MESHES                                                                                    \
    "none sphere hemisphere cone supersphere supertorus wedge plate grid box cylinder ellipsoid square disc"

/* Give the source its lists, from the arena. `builtin` is a place in TN_BUILTIN_MESHES, above 0. A shape
 * without volume changes a legacy inertia to a shell's. */
tn_status tn_mesh_build(tn_mesh_source *source, int builtin, const double *parameters, int count,
                        tn_arena *arena, tn_error *err);

#endif
