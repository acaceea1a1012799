/* The part of one solid's face or edge, the subject, that lies over a face of another, the reference.
 *
 * Sutherland and Hodgman's method cuts the subject by a plane through each side of the reference. Which four
 * points MuJoCo keeps depends on their order, so faces are outlined as it does. Every point that arises is a
 * node, and the adjoint runs through the nodes backwards. */
#ifndef TN_COLLISION_MUJOCO_CLIP_H
#define TN_COLLISION_MUJOCO_CLIP_H

#include "collision/witness.h"

/* A polygon with more corners is outlined by that many of them. Each side cuts a convex subject twice. */
enum { TN_MOST_CLIP_CORNERS = 256, TN_MOST_CLIP_NODES = 4 * TN_MOST_CLIP_CORNERS };

/* Where a node comes from, unless it is a corner of the subject. */
typedef struct {
    short from, to; /* It lies between these nodes, */
    short side;     /* in the plane of the side that starts at this corner of the reference. */
} tn_clip_cut;

typedef struct {
    const tn_shape *reference, *subject;
    tn_feature face, part; /* The reference's, and the subject's face or edge. */
    tn_vec3 up;            /* The outward normal of that face. */
    tn_vec3 normal;        /* Of the contacts, away from the reference: `up`, or into the subject's face. */
    bool part_is_edge, on_kink;
    int corner_count; /* The subject's corners are the first nodes. */
    int node_count, count;
    short *outline; /* [count] The nodes that remain, in one of the lists. */
    short lists[2][TN_MOST_CLIP_NODES];
    tn_vec3 corners[TN_MOST_CLIP_CORNERS + 1]; /* The reference's, and its first again. */
    tn_vec3 nodes[TN_MOST_CLIP_NODES];
    tn_clip_cut cuts[TN_MOST_CLIP_NODES];
} tn_clip;

/* The source names the two features, and says which is the reference. */
void tn_clip_run(tn_clip *clip, const tn_shape shapes[2], const tn_point_source *source);
/* Whether the nodes that remain are all corners of the same face. */
bool tn_clip_is_one_face(const tn_clip *clip);
/* A corner of a face, counting clockwise from outside, or an end of an edge. */
tn_feature tn_clip_corner(const tn_shape *shape, tn_feature part, int index);
/* The unit normal of the plane through a side of the reference. */
static inline tn_vec3 tn_clip_outward(const tn_clip *clip, int side) {
    return tn_unit(tn_cross(clip->up, tn_sub(clip->corners[side + 1], clip->corners[side])));
}
/* Of the subject's surface over the reference's, at a node. */
static inline double tn_clip_height(const tn_clip *clip, int node) {
    return tn_dot(clip->up, tn_sub(clip->nodes[node], clip->corners[0])) - clip->subject->radius -
           clip->reference->radius;
}

#endif
