/* The list of shapes. Each has a descriptor, tn_NAME_shape, in the file of its name. */
#ifndef TN_SHAPES_TYPES_H
#define TN_SHAPES_TYPES_H

/* With their names in MJCF, and in MuJoCo's order, which decides the first geom of a pair. */
#define TN_EACH_SOLID(X)                                                                                     \
    X(TN_SPHERE, sphere)                                                                                     \
    X(TN_CAPSULE, capsule)                                                                                   \
    X(TN_ELLIPSOID, ellipsoid)                                                                               \
    X(TN_CYLINDER, cylinder)                                                                                 \
    X(TN_BOX, box)                                                                                           \
    X(TN_MESH, mesh)

#define TN_SOLID_TYPE(type, name) type,
typedef enum { TN_PLANE, TN_HEIGHT_FIELD, TN_EACH_SOLID(TN_SOLID_TYPE) TN_SHAPE_COUNT } tn_shape_type;

#define TN_SOLID_WORD(type, name) " " #name
#define TN_SHAPE_TYPES "plane hfield" TN_EACH_SOLID(TN_SOLID_WORD)

/* Where the warm-start cache files a geom's contact points, so that they keep their keys while it rolls. */
typedef enum {
    TN_ANCHOR_IN_PLACE,
    TN_ANCHOR_AT_CENTRE,
    TN_ANCHOR_ON_AXIS,        /* At the nearest point of the core's z axis. */
    TN_ANCHOR_ON_AXIS_OR_CAP, /* Likewise, but in place while the geom stands on an end. */
} tn_cache_anchor;

#endif
