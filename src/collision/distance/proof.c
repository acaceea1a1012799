#include "collision/distance/proof.h"

#include "collision/curved.h"
#include "collision/distance/gjk.h"

/* The balls must exceed the overlap by this part of the pair's size, or other normals would all but tie. */
static const double CLEAR_LEAD = 1e-3;

static bool is_face(const tn_point_source *source, int side) {
    return source->pairing == TN_POINT_PLANE && source->feature[side].sign != 0;
}

double tn_miss_of(tn_deepest *trial, const tn_shape shapes[2], double separation) {
    const tn_witness *witness = &trial->witness;
    double miss = fabs(tn_witness_distance(witness) - separation);
    for (int side = 0; side < 2; side++) {
        const tn_shape *shape = &shapes[side];
        const tn_feature feature = trial->source.feature[side];
        const double beyond = is_face(&trial->source, side)
                                  ? tn_beyond_face(shape, feature, witness->point[side])
                              : feature.sign ? fabs(witness->along[side]) - tn_half_length(shape, feature)
                                             : -INFINITY;
        const double room = tn_cone_room(shape, feature, tn_scale(tn_outward(side), witness->normal));
        miss += tn_max(beyond, 0);
        trial->source.on_kink |= beyond > -TN_KINK_WIDTH || room < TN_KINK_WIDTH;
    }
    return miss;
}

/* Whether every normal that tilts towards one end of a wall does worse. A point of the other core that lies d
 * below the wall and i short of that end must move d cos(a) + i sin(a) to leave at a tilt of a. The deepest
 * point settles the tilts up to tan(a / 2) = i / d, and one more point may settle the rest. */
static bool end_is_no_way_out(const tn_deepest *trial, const tn_shape shapes[2], int side, int end,
                              double depth, double least) {
    const tn_shape *wall = &shapes[side];
    const tn_vec3 axis = tn_scale(end, wall->pose->rot.axis[2]);
    const double inset = wall->half[2] - tn_dot(axis, tn_sub(trial->witness.point[side], wall->pose->pos));
    if (inset > least) return true;
    const double t = inset / depth, cosine = (1 - t * t) / (1 + t * t), sine = 2 * t / (1 + t * t);
    const tn_vec3 way_out =
        tn_add_scaled(tn_scale(tn_outward(side) * cosine, trial->witness.normal), 1 + sine, axis);
    const tn_vec3 local = tn_to_local(wall->pose, tn_support_of(&shapes[!side], tn_scale(-1, way_out)).pos);
    const double other_depth = wall->half[0] - tn_radial_length(local),
                 other_inset = wall->half[2] - end * local.z;
    return t > 0 && other_inset > least && other_depth * cosine + other_inset * sine > least;
}

/* Cores that are apart have one nearest direction. Otherwise, take a ball within each that touches its
 * surface at its point. If those overlap by less than their radii sum to, their one shortest way out is along
 * the normal, and the cores that hold them can have no shorter. Near the end of a wall, such a ball is too
 * small to tell. */
bool tn_is_only_way_out(const tn_deepest *trial, const tn_shape shapes[2]) {
    const double depth = -tn_witness_distance(&trial->witness) - shapes[0].radius - shapes[1].radius;
    if (depth < -TN_KINK_WIDTH) return true;
    const double least = depth + CLEAR_LEAD * tn_pair_size(shapes);
    double radii = 0;
    for (int side = 0; side < 2; side++) {
        const tn_shape *shape = &shapes[side];
        const tn_feature feature = trial->source.feature[side];
        if (tn_may_hold_ball(shape, feature, is_face(&trial->source, side)))
            radii += shape->descriptor->inner_radius(shape, feature,
                                                     tn_to_local(shape->pose, trial->witness.point[side]));
    }
    if (radii > least) return true;
    for (int side = 0; side < 2 && depth > 0; side++)
        if (trial->source.feature[side].form == TN_WALL && shapes[side].half[0] > least &&
            end_is_no_way_out(trial, shapes, side, 1, depth, least) &&
            end_is_no_way_out(trial, shapes, side, -1, depth, least))
            return true;
    return false;
}

tn_verdict tn_prove_deepest(tn_deepest *trial, const tn_pair *pair) {
    tn_witness_find(&trial->witness, pair->shape, &trial->source);
    const double separation = tn_separation(pair->shape, trial->witness.normal);
    if (separation > pair->margin + TN_KINK_WIDTH) return TN_BEYOND_MARGIN;
    const bool exact = tn_miss_of(trial, pair->shape, separation) < TN_EXACT_MISS * tn_pair_size(pair->shape);
    return exact && tn_is_only_way_out(trial, pair->shape) ? TN_PROVEN : TN_UNPROVEN;
}
