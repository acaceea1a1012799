#include "adjoint/collision/share.h"

static double fade_slope(double x) {
    const double t = tn_clamp(x, 0, 1);
    return 6 * t * (1 - t);
}

/* The adjoint of ratio = length / fade_width. Returns length_bar. */
static tn_bar per_width_vjp(tn_shape_bar shapes_bar[2], tn_bar ratio_bar, double ratio,
                            const tn_shape shapes[2]) {
    const tn_bar length_bar = ratio_bar / tn_fade_width(shapes);
    for (int side = 0; side < 2; side++) shapes_bar[side].radius -= TN_FADE_PER_RADIUS * ratio * length_bar;
    return length_bar;
}

static void inset_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *witness_bar, tn_bar inset_bar,
                      const tn_shape shapes[2], const tn_point_source *source, const tn_witness *witness,
                      int side) {
    const tn_feature line = source->feature[side];
    if (line.sign == 0) return;
    const double half = tn_half_length(&shapes[side], line), width = tn_fade_width(shapes);
    const double ahead = (half - witness->along[side]) / width,
                 behind = (half + witness->along[side]) / width;
    const tn_bar ahead_bar =
        per_width_vjp(shapes_bar, fade_slope(ahead) * tn_fade(behind) * inset_bar, ahead, shapes);
    const tn_bar behind_bar =
        per_width_vjp(shapes_bar, fade_slope(behind) * tn_fade(ahead) * inset_bar, behind, shapes);
    tn_half_length_vjp(&shapes_bar[side], ahead_bar + behind_bar, line);
    witness_bar->along[side] += behind_bar - ahead_bar;
}

/* share = inset0 inset1 fade(spread) */
static void inset_share_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *witness_bar, tn_bar share_bar,
                            const tn_shape shapes[2], const tn_point_source *source,
                            const tn_witness *witness) {
    const double inset[2] = {tn_inset(shapes, source, witness, 0), tn_inset(shapes, source, witness, 1)};
    double skew = 1;
    if (source->pairing == TN_LINE_LINE) {
        const double spread = tn_spread(shapes, source, witness);
        const tn_bar product_bar =
            per_width_vjp(shapes_bar, inset[0] * inset[1] * fade_slope(spread) * share_bar, spread, shapes);
        for (int side = 0; side < 2; side++) {
            witness_bar->length += tn_half_length(&shapes[side], source->feature[side]) * product_bar;
            tn_half_length_vjp(&shapes_bar[side], witness->length * product_bar, source->feature[side]);
        }
        skew = tn_fade(spread);
    }
    for (int side = 0; side < 2; side++)
        inset_vjp(shapes_bar, witness_bar, skew * inset[!side] * share_bar, shapes, source, witness, side);
}

static void flank_bias_vjp(tn_shape_bar *shape_bar, tn_vec3_bar *view_bar, tn_bar bias_bar,
                           const tn_shape *shape, tn_feature edge, tn_vec3 view) {
    for (int which = 0; which < 2; which++) {
        const tn_vec3 flank = tn_flank(shape, edge, which);
        const tn_bar cosine_bar = (which == 0 ? 2 : -2) * tn_dot(flank, view) / TN_RIDGE_WIDTH * bias_bar;
        tn_bar_gain(view_bar, tn_bar_along(cosine_bar, flank));
        tn_fixed_direction_vjp(shape_bar->pose, tn_bar_along(cosine_bar, view), flank);
    }
}

static double corner_share_slope(double angle) {
    const double ratio = fabs(tn_past_right_angle(angle)) / TN_LEAST_ANGLE;
    return (tn_fade(ratio - 1) + ratio * fade_slope(ratio - 1)) / M_PI_2;
}

/* angle = atan2(|s|, c), so d(angle) = (c d|s| - |s| dc) / (s^2 + c^2). */
static void angle_share_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *witness_bar, tn_bar share_bar,
                            const tn_shape shapes[2], const tn_point_source *source,
                            const tn_witness *witness) {
    const tn_vec3 *edge = witness->direction, across = tn_cross(edge[0], edge[1]), view = witness->view;
    const double sine = tn_dot(across, view), cosine = tn_dot(edge[0], edge[1]);
    const double angle = atan2(fabs(sine), cosine);
    double bias[2], flatness[2];
    for (int side = 0; side < 2; side++) {
        bias[side] = tn_flank_bias(&shapes[side], source->feature[side], view);
        flatness[side] = tn_fade(fabs(bias[side]));
    }
    const tn_bar scaled_bar =
        flatness[0] * flatness[1] * corner_share_slope(angle) / (sine * sine + cosine * cosine) * share_bar;
    const tn_bar sine_bar = tn_sign_of(sine) * cosine * scaled_bar, cosine_bar = -fabs(sine) * scaled_bar;
    tn_across_vjp(witness_bar, tn_bar_along(sine_bar, view), witness);
    tn_bar_gain(&witness_bar->view, tn_bar_along(sine_bar, across));
    for (int side = 0; side < 2; side++) {
        tn_bar_gain(&witness_bar->direction[side], tn_bar_along(cosine_bar, edge[!side]));
        const double slope = copysign(fade_slope(fabs(bias[side])), bias[side]);
        if (slope == 0) continue;
        flank_bias_vjp(&shapes_bar[side], &witness_bar->view,
                       (tn_corner_share(angle) - 1) * flatness[!side] * slope * share_bar, &shapes[side],
                       source->feature[side], view);
    }
}

void tn_share_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *witness_bar, tn_bar share_bar,
                  const tn_shape shapes[2], const tn_point_source *source, const tn_witness *witness) {
    switch (source->share_rule) {
    case TN_SHARE_END:
        inset_share_vjp(shapes_bar, witness_bar, 0.5 * share_bar, shapes, source, witness);
        break;
    case TN_SHARE_INSET: inset_share_vjp(shapes_bar, witness_bar, share_bar, shapes, source, witness); break;
    case TN_SHARE_ANGLE: angle_share_vjp(shapes_bar, witness_bar, share_bar, shapes, source, witness); break;
    default: break;
    }
}

void tn_presence_vjp(tn_shape_bar shapes_bar[2], tn_vec3_bar *normal_bar, tn_bar presence_bar,
                     const tn_shape shapes[2], const tn_point_source *source, tn_vec3 normal) {
    for (int side = 0; side < 2; side++) {
        if (!tn_is_cap_polygon(source->feature[side])) continue;
        const tn_vec3 axis = shapes[side].pose->rot.axis[2];
        const double slope = tn_cap_presence(&shapes[!side], source->feature[!side], normal) *
                             fade_slope(tn_cap_flatness(&shapes[side], normal));
        const tn_bar cosine_bar = slope * 2 * tn_dot(axis, normal) / TN_CAP_TILT * presence_bar;
        tn_bar_gain(normal_bar, tn_bar_along(cosine_bar, axis));
        tn_fixed_direction_vjp(shapes_bar[side].pose, tn_bar_along(cosine_bar, normal), axis);
    }
}

void tn_excess_share_vjp(tn_bar *excess_bar, tn_bar *presence_bar, tn_bar share_bar, double excess,
                         double presence) {
    const double ratio = (excess - TN_LEAST_EXCESS) / TN_EXCESS_WIDTH;
    *excess_bar += presence * fade_slope(ratio) / TN_EXCESS_WIDTH * share_bar;
    *presence_bar -= (1 - tn_fade(ratio)) * share_bar;
}
