/* The shortest way past a row of parallel cylinders, for one rollout: the geometry of wrapping chains and
 * spools.
 *
 * Node 0 and the last node are the sites, and the others are the cylinders, whose axes run along z. In the
 * plane the way must wind about each centre as the polyline through the side sites does. It consists of legs,
 * which are common tangents of the nodes that it touches, and of arcs between those. It climbs at a constant
 * pitch. */
#ifndef TN_DYNAMICS_BELT_H
#define TN_DYNAMICS_BELT_H

#include "base/limits.h"
#include "math/vec3.h"

enum { TN_MOST_BELT_NODES = TN_MAX_WRAP_CHAIN + 2 };

typedef struct {
    tn_plain_vec3 centre; /* Only a site's z counts. */
    tn_plain_vec3 side;   /* An idler's side site. */
    double radius;
} tn_belt_node;

/* From one touched node to the next. */
typedef struct {
    int from, to;
    double radii[2];                /* Of those nodes; positive if the centre lies on the left. */
    double x, y;                    /* The unit direction. */
    double length;                  /* 0 if the two circles overlap and pinch the tendon. */
    double turn;                    /* Anticlockwise, on the arc before it. */
    double start;                   /* The way's length in the plane up to it. */
    tn_plain_vec3 point, direction; /* Its line in space. */
} tn_belt_leg;

typedef struct {
    int node_count;
    tn_belt_node nodes[TN_MOST_BELT_NODES];
    bool spool;     /* Node 1 is a drum, which holds node 0 and has no side site. */
    double winding; /* Then the angle about it from node 0 to node 2, to within half a turn. */

    /* Set by tn_belt_solve, which also makes the winding exact: */
    int leg_count;
    tn_belt_leg legs[TN_MOST_BELT_NODES - 1];
    double depth; /* Of a spool's anchor inside its drum, while the tendon is wound. It adds to the length. */
    double level, rise, length; /* In the plane, along z, and in space. */
    bool grazes;                /* It is about to touch or to leave a node. */
    bool anchored_on_surface;
} tn_belt;

void tn_belt_solve(tn_belt *belt);

#endif
