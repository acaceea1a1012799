#include "collision/share.h"

double tn_inset(const tn_shape shapes[2], const tn_point_source *source, const tn_witness *witness,
                int side) {
    if (source->feature[side].sign == 0) return 1;
    const double half = tn_half_length(&shapes[side], source->feature[side]), width = tn_fade_width(shapes);
    return tn_fade((half - witness->along[side]) / width) * tn_fade((half + witness->along[side]) / width);
}

double tn_spread(const tn_shape shapes[2], const tn_point_source *source, const tn_witness *witness) {
    const double halves =
        tn_half_length(&shapes[0], source->feature[0]) + tn_half_length(&shapes[1], source->feature[1]);
    return witness->length * halves / tn_fade_width(shapes);
}

double tn_flank_bias(const tn_shape *shape, tn_feature edge, tn_vec3 view) {
    const double first = tn_dot(tn_flank(shape, edge, 0), view);
    const double second = tn_dot(tn_flank(shape, edge, 1), view);
    return (first * first - second * second) / TN_RIDGE_WIDTH;
}

double tn_corner_share(double angle) {
    const double excess = tn_past_right_angle(angle);
    return (angle - excess + excess * tn_fade(fabs(excess) / TN_LEAST_ANGLE - 1)) / M_PI_2;
}

double tn_excess_share(double excess, double presence) {
    return 1 - presence * (1 - tn_fade((excess - TN_LEAST_EXCESS) / TN_EXCESS_WIDTH));
}

static double inset_share(const tn_shape shapes[2], const tn_point_source *source,
                          const tn_witness *witness) {
    const double skew = source->pairing == TN_LINE_LINE ? tn_fade(tn_spread(shapes, source, witness)) : 1;
    return tn_inset(shapes, source, witness, 0) * tn_inset(shapes, source, witness, 1) * skew;
}

/* On a ridge either flank may be the face in contact, and the two give supplementary angles. So the share
 * tends to 1 there: share = 1 + (corner_share - 1) fade(|bias0|) fade(|bias1|). */
static double angle_share(const tn_shape shapes[2], const tn_point_source *source,
                          const tn_witness *witness) {
    const tn_vec3 *edge = witness->direction;
    const double sine = fabs(tn_dot(tn_cross(edge[0], edge[1]), witness->view));
    double flatness = 1;
    for (int side = 0; side < 2; side++)
        flatness *= tn_fade(fabs(tn_flank_bias(&shapes[side], source->feature[side], witness->view)));
    return 1 + (tn_corner_share(atan2(sine, tn_dot(edge[0], edge[1]))) - 1) * flatness;
}

double tn_share(const tn_shape shapes[2], const tn_point_source *source, const tn_witness *witness) {
    switch (source->share_rule) {
    case TN_SHARE_HALF: return 0.5;
    case TN_SHARE_END: return 0.5 + 0.5 * inset_share(shapes, source, witness);
    case TN_SHARE_INSET: return inset_share(shapes, source, witness);
    case TN_SHARE_ANGLE: return angle_share(shapes, source, witness);
    default: break;
    }
    const tn_feature *vertex = &source->feature[!tn_wider_side(source)];
    return vertex->form == TN_CAP_CORNER ? 4.0 / vertex->to : 1;
}
