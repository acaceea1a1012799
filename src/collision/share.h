/* How much of one corner's stiffness a point gets. A share is zero where its point appears, so that the total
 * force is continuous.
 *
 *   WHOLE, HALF  1 and 1/2. The corners of a cap's polygon share 4 between them.
 *   INSET        Fades out towards the ends of each line, and as two lines turn parallel: there the points of
 *                the lines' ends take over.
 *   END          A capsule's end on another's side: 1/2 + inset / 2, so that two ends which meet sum to 1.
 *   ANGLE        The contact polygon's exterior angle over pi/2.
 *   EXCESS       The deepest point of two convex shapes: fades in as it gets deeper than all their other
 * points.
 *
 * The polygon that stands for a cylinder's cap would make a wheel bump. So the shares of its points are
 * multiplied by their presence, which fades out as the cap tilts. */
#ifndef TN_COLLISION_SHARE_H
#define TN_COLLISION_SHARE_H

#include "collision/witness.h"

/* An inset fades over this fraction of the two radii. */
#define TN_FADE_PER_RADIUS 0.25
/* A polygon's corner counts from this exterior angle on, and in full from twice that. Its neighbours, which
 * are as far from a right angle, are rounded alike, so that the shares still sum to 4. */
#define TN_LEAST_ANGLE 1e-4
/* An edge is a ridge where its flanks' squared cosines with the view differ by less than this. */
#define TN_RIDGE_WIDTH 0.25

/* The deepest point counts from this many metres of excess on, and in full after so many more. */
#define TN_LEAST_EXCESS 2e-7
#define TN_EXCESS_WIDTH 1e-5
/* A cap's polygon is gone at this squared sine of its tilt. */
#define TN_CAP_TILT 0.09

/* Rises from 0 to 1 as x does, with no slope at either end. */
static inline double tn_fade(double x) {
    const double t = tn_clamp(x, 0, 1);
    return t * t * (3 - 2 * t);
}

/* From the nearest multiple of pi/2, for an angle between 0 and pi. */
static inline double tn_past_right_angle(double angle) {
    return angle - (angle < M_PI_4 ? 0 : angle < 3 * M_PI_4 ? M_PI_2 : M_PI);
}

static inline double tn_fade_width(const tn_shape shapes[2]) {
    return TN_FADE_PER_RADIUS * (shapes[0].radius + shapes[1].radius);
}

/* fade((h - along) / width) fade((h + along) / width) on a line of half-length h; 1 on a vertex. */
double tn_inset(const tn_shape shapes[2], const tn_point_source *source, const tn_witness *witness, int side);
/* |e0 x e1| (h0 + h1) / width: how far two lines spread over their lengths. */
double tn_spread(const tn_shape shapes[2], const tn_point_source *source, const tn_witness *witness);
/* ((f0 . view)^2 - (f1 . view)^2) / TN_RIDGE_WIDTH, for an edge's flanks f0 and f1. */
double tn_flank_bias(const tn_shape *shape, tn_feature edge, tn_vec3 view);
/* The share of a polygon's corner with this exterior angle. */
double tn_corner_share(double angle);

/* 1 - presence (1 - fade((excess - TN_LEAST_EXCESS) / TN_EXCESS_WIDTH)), with the rival's presence. */
double tn_excess_share(double excess, double presence);

/* What one geom brings to a presence is the fade of this. */
static inline double tn_cap_flatness(const tn_shape *cylinder, tn_vec3 normal) {
    const double cosine = tn_dot(cylinder->pose->rot.axis[2], normal);
    return 1 - (1 - cosine * cosine) / TN_CAP_TILT;
}
static inline double tn_cap_presence(const tn_shape *shape, tn_feature feature, tn_vec3 normal) {
    if (!tn_is_cap_polygon(feature)) return 1;
    return tn_fade(tn_cap_flatness(shape, normal));
}
static inline double tn_presence(const tn_shape shapes[2], const tn_point_source *source, tn_vec3 normal) {
    return tn_cap_presence(&shapes[0], source->feature[0], normal) *
           tn_cap_presence(&shapes[1], source->feature[1], normal);
}

/* Before the presence, and with 1 for an excess. */
double tn_share(const tn_shape shapes[2], const tn_point_source *source, const tn_witness *witness);

#endif
