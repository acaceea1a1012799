#include "collision/coulomb/share.h"

#include "collision/curved.h"
#include "shapes/support.h"

/* A point counts in full from this cosine between its own normal and the manifold's. */
static const double FULL_AGREEMENT = 0.65, FULL_SIDE_AGREEMENT = 0.98;
/* A crossing races along lines that are nearly parallel. Round ones give way to their ends at this sine. */
static const double LEAST_ROUND_SINE = 1e-3;
/* The end of a cylinder's wall counts in full up to this squared cosine between its normal and the axis. */
static const double WALL_TILT = 5e-3;

tn_gauge tn_gauge_of(const tn_shape shapes[2], double distance) {
    const double half_depth = tn_min(distance, 0) / 2;
    const double width = sqrt(half_depth * half_depth + TN_LEAST_WIDTH * TN_LEAST_WIDTH);
    return (tn_gauge){.shapes = shapes,
                      .distance = distance,
                      .width = width,
                      .per_width = 1 / width,
                      .apart = tn_fade(tn_core_distance(shapes, distance) / TN_LEAST_WIDTH)};
}

static void apply_partial(tn_fades *fades, tn_fading fading) {
    const double x = fading.offset + fading.slope * fading.quantity;
    fades->product *= tn_fade(x);
    if (!(x > 0 && x < 1)) return;
    fades->reads_distance |= fading.per_width || fading.kind == TN_BY_APART;
    if (fades->visit) fades->visit(fades, &fading);
}

/* Nearly every fade is whole, and then costs one comparison. */
static inline void apply(tn_fades *fades, tn_fading fading) {
    if (!(fading.offset + fading.slope * fading.quantity >= 1))
        apply_partial(fades, (tn_fading){fading.kind, fading.side, fading.quantity, fading.offset,
                                         fading.slope, fading.per_width, fading.outward});
}

/* Whole up to `part` of the width, and gone at twice that. The sign of `part` says which way. */
static inline tn_fading within_width(const tn_fades *fades, tn_fade_kind kind, int side, double quantity,
                                     double part) {
    return (tn_fading){kind, side, quantity, 2, -1 / part * fades->gauge->per_width, .per_width = true};
}

/* Gone at `least`, and whole at `full`. */
static inline tn_fading between(tn_fade_kind kind, int side, double quantity, double least, double full) {
    return (tn_fading){kind, side, quantity, least / (least - full), 1 / (full - least), .per_width = false};
}

static double squared_cosine(const tn_shape *shape, tn_vec3 normal) {
    const double cosine = tn_dot(shape->pose->rot.axis[2], normal);
    return cosine * cosine;
}

/* The fades of two faces across their seam add up to 1. */
static void fade_borders(tn_fades *fades, int side) {
    const tn_shape *shape = &fades->gauge->shapes[side];
    const tn_feature face = fades->source->feature[side];
    const tn_vec3 foot = tn_to_local(shape->pose, fades->witness->point[side]);
    const double whole = fades->source->seam_edges ? -TN_SEAM_WIDTH / 2 : fades->gauge->width / 2;
    if (shape->type == TN_BOX && tn_beyond_box_face(shape, face, foot) <= whole) return;
    for (int edge = 0, count = tn_outline_size(shape, face); edge < count; edge++) {
        if (shape->hull && (edge = tn_hull_next_border(shape->hull, face.from, edge, foot, whole)) == count)
            return;
        const tn_border border = tn_border_of(shape, face, edge, foot);
        if (border.beyond <= whole) continue;
        tn_fading fading =
            fades->source->seam_edges >> edge % 32 & 1
                ? between(TN_BY_BORDER, side, border.beyond, TN_SEAM_WIDTH / 2, -TN_SEAM_WIDTH / 2)
                : within_width(fades, TN_BY_BORDER, side, border.beyond, 0.5);
        fading.outward = border.outward;
        apply(fades, fading);
        if (fades->product == 0) return;
    }
}

double tn_fade_bounds(tn_fades *fades) {
    const tn_point_source *source = fades->source;
    if (source->pairing == TN_POINT_PLANE) {
        fade_borders(fades, tn_wider_side(source));
        return fades->product;
    }
    for (int side = 0; side < 2; side++) {
        if (source->feature[side].sign == 0) continue;
        const double half = tn_half_length(&fades->gauge->shapes[side], source->feature[side]);
        apply(fades, within_width(fades, TN_BY_END, side, fabs(fades->witness->along[side]) - half, 0.5));
    }
    if (source->pairing != TN_LINE_LINE) return fades->product;
    if (tn_is_sharp_crossing(source, fades->witness))
        apply(fades, between(TN_BY_SINE, 0, fades->witness->length, TN_LEAST_CROSSING_SINE,
                             2 * TN_LEAST_CROSSING_SINE));
    else
        apply(fades, between(TN_BY_SINE, 0, fades->witness->length, LEAST_ROUND_SINE, 2 * LEAST_ROUND_SINE));
    return fades->product;
}

double tn_fade_vote(tn_fades *fades) {
    const tn_gauge *gauge = fades->gauge;
    apply(fades,
          within_width(fades, TN_BY_EXCESS, 0, tn_witness_distance(fades->witness) - gauge->distance, 0.5));
    if (!(tn_fade_bounds(fades) > 0)) return 0;
    const double separation =
        isnan(fades->separation) ? tn_separation(gauge->shapes, fades->witness->normal) : fades->separation;
    apply(fades, within_width(fades, TN_BY_SEPARATION, 0, separation - gauge->distance, -0.5));
    return fades->product;
}

static void fade_cylinder(tn_fades *fades, int side) {
    const tn_shape *shape = &fades->gauge->shapes[side];
    const tn_feature feature = fades->source->feature[side];
    const double own = squared_cosine(shape, fades->witness->normal);
    if (tn_is_cap_polygon(feature))
        apply(fades,
              between(TN_BY_CAP_TILT, side, squared_cosine(shape, fades->gauge->normal), 1 - TN_CAP_TILT, 1));
    else if (feature.form == TN_RIM)
        apply(fades, between(TN_BY_OWN_TILT, side, own, 1, 1 - TN_RIM_TILT));
    else if (feature.form == TN_WALL && feature.sign == 0)
        apply(fades, between(TN_BY_OWN_TILT, side, own, 2 * WALL_TILT, WALL_TILT));
}

/* A point that claims to be nearer than the geoms are has its foot on the far side of one of them. */
double tn_fade_point(tn_fades *fades) {
    const tn_gauge *gauge = fades->gauge;
    const double agreement = tn_dot(fades->witness->normal, gauge->normal);
    if (fades->source->pairing == TN_POINT_LINE)
        apply(fades, between(TN_BY_AGREEMENT, 0, agreement, TN_LEAST_SIDE_AGREEMENT, FULL_SIDE_AGREEMENT));
    else
        apply(fades, between(TN_BY_AGREEMENT, 0, agreement, TN_LEAST_AGREEMENT, FULL_AGREEMENT));
    apply(fades,
          within_width(fades, TN_BY_EXCESS, 0, tn_witness_distance(fades->witness) - gauge->distance, -0.25));
    if (fades->source->pairing == TN_POINT_LINE && !tn_has_wall(fades->source))
        apply(fades,
              between(TN_BY_APART, 0, tn_core_distance(gauge->shapes, gauge->distance), 0, TN_LEAST_WIDTH));
    for (int side = 0; side < 2; side++)
        if (tn_has_rims(&gauge->shapes[side])) fade_cylinder(fades, side);
    return tn_fade_bounds(fades);
}

double tn_angle_share(double angle) {
    const double excess = tn_past_right_angle(angle);
    return (angle - excess + excess * tn_fade(fabs(excess) / TN_LEAST_ANGLE - 1)) / M_PI_2;
}

/* The face in contact is the flatter flank. Each edge is taken to run with that face on its left. */
tn_crossing tn_crossing_of(const tn_gauge *gauge, const tn_point_source *source, const tn_witness *witness) {
    const tn_vec3 *edge = witness->direction;
    tn_crossing crossing = {.turn = -1, .sine = fabs(tn_dot(tn_cross(edge[0], edge[1]), gauge->normal))};
    for (int side = 0; side < 2; side++) {
        tn_vec3 *flanks = crossing.flanks[side];
        for (int k = 0; k < 2; k++) flanks[k] = tn_flank(&gauge->shapes[side], source->feature[side], k);
        const double first = tn_dot(flanks[0], gauge->normal), second = tn_dot(flanks[1], gauge->normal);
        crossing.bias[side] = (first * first - second * second) / TN_RIDGE_WIDTH;
        const tn_feature *own = &source->feature[side];
        const double handedness = own->form == TN_CAP_CHORD
                                      ? own->side[2] * own->sign
                                      : tn_dot(tn_cross(flanks[0], flanks[1]), edge[side]);
        crossing.turn *= tn_sign_of(crossing.bias[side] * handedness);
    }
    crossing.cosine = crossing.turn * tn_dot(edge[0], edge[1]);
    return crossing;
}

/* On a ridge either flank may be the face in contact, and the two give supplementary angles. So the share
 * tends to 1 there: share = 1 + (angle_share - 1) fade(|bias0|) fade(|bias1|). */
double tn_corner_share(const tn_gauge *gauge, const tn_point_source *source, const tn_witness *witness) {
    if (tn_is_sharp_crossing(source, witness)) {
        const tn_crossing crossing = tn_crossing_of(gauge, source, witness);
        return 1 + (tn_angle_share(atan2(crossing.sine, crossing.cosine)) - 1) *
                       tn_fade(fabs(crossing.bias[0])) * tn_fade(fabs(crossing.bias[1]));
    }
    const tn_feature *vertex = &source->feature[!tn_wider_side(source)];
    return vertex->form == TN_CAP_CORNER ? 4.0 / vertex->to : 1;
}
