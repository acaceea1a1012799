/* The contact polygon of two convex faces, laid over each other along the pair's view.
 *
 * Neither face is a reference for the other. A corner of either meets the other's plane, and two edges that
 * cross meet each other, so the points do not depend on which geom comes first. */
#ifndef TN_COLLISION_OVERLAY_H
#define TN_COLLISION_OVERLAY_H

#include "collision/pair.h"

enum { TN_MAX_FACE_CORNERS = 64 };

/* Corners run anticlockwise about the view, and edge i leads from corner i to the next. */
typedef struct {
    tn_feature plane;
    int count;
    tn_feature corner[TN_MAX_FACE_CORNERS], edge[TN_MAX_FACE_CORNERS];
} tn_face;

/* Add a point for each corner of the polygon. */
void tn_overlay_faces(tn_pair *pair, const tn_face faces[2]);

#endif
