/* A geom's surface as flat faces. Every geom's solid but a height field's is convex. */
#ifndef TN_CLI_RENDER_SOLID_H
#define TN_CLI_RENDER_SOLID_H

#include <stdbool.h>
#include <tenon/geometry.h>

#include "render/space.h"

typedef struct {
    int first, count; /* Its run of corners, which is anticlockwise from outside. */
    vec normal;
} face;

typedef struct {
    tn_geom_shape shape;
    struct {
        vec *items;
        int count, room;
    } vertices;
    struct {
        int *items; /* Each is a vertex. */
        int count, room;
    } corners;
    struct {
        face *items;
        int count, room;
    } faces;
} solid;

/* A round shape gets `sides` faces around its axis, a multiple of 4. A plane is one face, which reaches
 * `plane_extent` from its origin. */
solid primitive_solid(const tn_geom_shape *shape, int sides, double plane_extent);
/* The same for any geom. A mesh without a hull has no faces. */
tn_status geom_solid(const tn_model *model, int geom, int sides, double plane_extent, solid *made,
                     tn_error *err);
/* Along z from 0 to 1. It is not convex. */
solid arrow_solid(void);

static inline vec face_corner(const solid *of, const face *side, int corner) {
    return of->vertices.items[of->corners.items[side->first + corner]];
}

#endif
