/* Names for the parts of two shapes that give a contact point. A search chooses them; the point and its
 * adjoint then follow in closed form. */
#ifndef TN_COLLISION_FEATURE_H
#define TN_COLLISION_FEATURE_H

#include <stdbool.h>

/* A choice that is this close to changing, in metres or radians, is reported as a kink. */
#define TN_KINK_WIDTH 1e-7

/* A vertex, edge or face of a shape's core. Only collision/shape.h turns one into geometry. */
typedef struct {
    short side[3];    /* -1, 0 or 1: where its middle lies along each axis of the core. */
    short axis, sign; /* An edge's direction or a face's outward normal; sign is 0 for a vertex. */
} tn_feature;

typedef enum {
    TN_POINT_POINT,
    TN_POINT_LINE,
    TN_POINT_PLANE,
    TN_LINE_LINE,    /* The first edge's direction x the second's is the normal. */
    TN_CLIPPED_EDGE, /* Two edges that cross when seen along the manifold's view. */
} tn_pairing;

/* See collision/share.h. */
typedef enum { TN_SHARE_WHOLE, TN_SHARE_HALF, TN_SHARE_END, TN_SHARE_INSET, TN_SHARE_ANGLE } tn_share_rule;

typedef struct {
    tn_feature feature[2]; /* On the first geom and on the second. */
    tn_pairing pairing;
    tn_share_rule share_rule;
    bool tangent_follows_axis; /* Of the second geom. */
    bool on_kink;
} tn_point_source;

typedef enum { TN_VIEW_NONE, TN_VIEW_FACES, TN_VIEW_EDGES } tn_view_type;

/* The direction, from the first geom to the second, along which two faces are laid over each other: the mean
 * normal of the faces among these features, or the cross product of two edges. */
typedef struct {
    tn_view_type type;
    tn_feature feature[2];
} tn_view;

/* Which geom holds the line or plane of a point-line or point-plane pairing. */
static inline int tn_wider_side(const tn_point_source *source) {
    return source->feature[1].sign != 0;
}

#endif
