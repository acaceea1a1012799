/* The coulomb law's manifold, whose force is continuous in the poses of any two geoms.
 *
 * Nothing in it is chosen. Every vertex on a face, every crossing of edges and every vertex beside an edge is
 * a point, with a share that fades to zero where it stops being one (collision/coulomb/share.h). The points
 * have one normal n. Geoms that are apart have a unique nearest direction n_d. Where they overlap, the
 * shortest way out can jump, so the points whose own normals m are all but as short a way vote, with weights
 * w:
 *
 *     n = unit((1 - apart) sum(w m) + (apart + (1 - apart) fade(1 - sum(w))) n_d)
 *
 * A cylinder's rim meets edges in ways that are too many to list. So where a cylinder overlaps a solid, n_d
 * and the place of the deepest point come from a guide: the nearest points once the cylinder has shrunk
 * clear. */
#ifndef TN_COLLISION_COULOMB_BLEND_H
#define TN_COLLISION_COULOMB_BLEND_H

#include "collision/coulomb/seam.h"
#include "collision/coulomb/share.h"

/* Points that are as deep as the deepest leave it nothing once their shares sum to 1 / this. */
#define TN_DEEPEST_YIELD 8.0

/* How many corners outline a cylinder's cap, on a plane and against all but much smaller geoms. */
enum { TN_FEWEST_CAP_CORNERS = 8 };

/* Fill the pair's points. `deepest` spans its distance; over a seam's surface, it is the seam's lowest point.
 */
void tn_blend_manifold(tn_pair *pair, const tn_deepest *deepest, const tn_seam *seam);

/* The weight of n_d in the normal. */
static inline double tn_deepest_vote(const tn_gauge *gauge, double votes) {
    return gauge->apart + (1 - gauge->apart) * tn_fade(1 - votes);
}
/* Whether the deepest point may carry a load while the cores overlap. It leaps about between faces and
 * edges, but nothing else finds a rim or a skin. */
static inline bool tn_is_curved_pair(const tn_shape shapes[2]) {
    return tn_is_round(&shapes[0]) || tn_is_round(&shapes[1]) || tn_has_rims(&shapes[0]) ||
           tn_has_rims(&shapes[1]);
}

/* Cylinders shrink by this many widths, times 1 - apart. That is at least 1.5 times the overlap. */
#define TN_SHRINKING_WIDTHS 3.0
/* But each size keeps this part of itself. */
#define TN_LEAST_SHRUNK_PART 0.01
static inline double tn_shrinkage(const tn_gauge *gauge) {
    return TN_SHRINKING_WIDTHS * gauge->width * (1 - gauge->apart);
}
static inline tn_shape tn_shrunk(tn_shape shape, double shrinkage) {
    for (int k = 0; tn_has_rims(&shape) && k < 3; k++)
        shape.half[k] = tn_max(shape.half[k] - shrinkage, TN_LEAST_SHRUNK_PART * shape.half[k]);
    return shape;
}

/* Twins are points at one place, as where two corners meet, and have one corner's share between them. An
 * earlier point counts against a later one by the product of the fades of their nearness and depth likeness.
 *
 * A crossing races along round lines that are nearly parallel, so it needs more room to hand over to an end:
 * this part of s0 s1 / (s0 + s1), for the sizes s of the two solids. */
static inline double tn_round_twin_part(const tn_shape shapes[2]) {
    return (tn_has_shaft(&shapes[0]) || tn_has_shaft(&shapes[1])) && shapes[0].type != TN_PLANE ? 0.02 : 0;
}
static inline double tn_twin_radius(const tn_gauge *gauge) {
    const double part = tn_round_twin_part(gauge->shapes);
    if (part == 0) return 2 * gauge->width;
    return 2 * gauge->width +
           part / (1 / tn_shape_size(&gauge->shapes[0]) + 1 / tn_shape_size(&gauge->shapes[1]));
}
static inline double tn_nearness(double length, double radius) {
    return 2 - length / radius;
}
/* `excess` is the earlier point's gap less the later one's. */
static inline double tn_depth_likeness(const tn_gauge *gauge, double excess) {
    return 2 - 4 * excess / gauge->width;
}

#endif
