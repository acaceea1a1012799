/* What a contact point is made from. A search chooses a feature of each shape; the point and its adjoint then
 * follow in closed form. */
#ifndef TN_COLLISION_SOURCE_H
#define TN_COLLISION_SOURCE_H

#include "shapes/feature.h"

typedef enum {
    TN_POINT_POINT,
    TN_POINT_LINE,
    TN_POINT_PLANE,
    TN_LINE_LINE,       /* The first edge's direction x the second's is the normal. */
    TN_PARALLEL_SHAFTS, /* Equally deep all along their overlap. */
    TN_CURVED,          /* A rim or skin with anything but a plane. */
    TN_FROZEN,          /* No features: the search's own answer, where a whole family of points ties. */
    /* These have no witness. Their colliders in collision/mujoco place them, and have adjoints of their own.
     */
    TN_CLIPPED_BOX, /* The corner of a box's face that has been clipped to a face of another. */
    TN_EDGE_ENDS,   /* Two boxes' edges that are nearest at an end; the normal is the manifold's view. */
    TN_AXIS_SPHERE, /* A sphere on a capsule's axis, against a box. */
    TN_CLIP_NODE,   /* A corner of the overlap of a face with a face or edge; see collision/mujoco/clip.h. */
    TN_ON_TERRAIN,  /* A point of one part of a height field; see collision/terrain/search.h. */
} tn_pairing;

/* What set a point's share in a blended manifold; see collision/coulomb/blend.h. */
typedef enum {
    TN_SHARE_OWN,     /* Its own fades. */
    TN_SHARE_CAPPED,  /* What earlier points at the same place left of one corner's share. */
    TN_SHARE_DEEPEST, /* It is the deepest point, and carries as much as the others fall short of it. */
    TN_SHARE_LEAST,   /* It is the deepest point, and only tells the distance. */
} tn_share_rule;

/* What a curved, frozen or clipped pairing has in place of a closed form. */
typedef struct {
    tn_plain_vec3 normal;
    union {
        double along[2]; /* Curved: a length along a line, or an angle around a rim. */
        struct {
            tn_plain_vec3 point; /* On the first core. */
            double gap;
        } frozen;
        struct {
            int place, index; /* Of the part among the sources, and of the point among the part's. */
            int moved_to;     /* The face of a prism that the point was moved to, or 0. */
        } part;
        struct {
            int reference, node; /* The side whose face clips the other's feature, and the corner's node. */
        } clip;
    };
} tn_solved_point;

typedef struct {
    tn_feature feature[2]; /* On the first geom and on the second. */
    tn_pairing pairing;
    tn_share_rule share_rule;
    bool tangent_follows_axis; /* Of the second geom. */
    bool on_kink;
    uint32_t seam_edges; /* Bit i % 32: edge i of its face's outline is a seam. */
    tn_solved_point solved;
} tn_point_source;

typedef enum { TN_VIEW_NONE, TN_VIEW_FACES, TN_VIEW_EDGES, TN_VIEW_DEEPEST } tn_view_type;

/* The direction, from the first geom to the second, along which two faces are laid over each other: the mean
 * normal of the faces among these features, the cross product of two edges, or the normal of the deepest
 * point. */
typedef struct {
    tn_view_type type;
    tn_feature feature[2];
} tn_view;

static inline bool tn_has_wall(const tn_point_source *source) {
    return source->feature[0].form == TN_WALL || source->feature[1].form == TN_WALL;
}

/* Which geom holds the line or plane of a point-line or point-plane pairing. */
static inline int tn_wider_side(const tn_point_source *source) {
    return source->feature[1].sign != 0;
}

#endif
