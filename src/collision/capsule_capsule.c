/* Two capsules. The mujoco law takes their nearest points, which leap from end to end as the axes pass
 * through parallel. The coulomb law takes all four ends and the crossing, with shares that fade. */
#include "collision/nearest.h"
#include "collision/witness.h"

/* MuJoCo calls two segments parallel when |half-segment x half-segment|^2 is below this, in m^4. */
static const double LEAST_SQUARED_AREA = 1e-15;
/* Below this sine, the cross product of two axes is mostly rounding error. */
static const double LEAST_SINE = 1e-10;
/* Two tips become one point once each is this far beyond the other. Flush ends then keep their points. */
static const double LEAST_TIP_GAP = 1e-5;

static tn_vec3 across_axes(const tn_pair *pair) {
    return tn_cross(pair->shape[0].pose->rot.axis[2], pair->shape[1].pose->rot.axis[2]);
}

static tn_point_source crossing_source(const tn_pair *pair, tn_vec3 across, double sine) {
    const double gap = tn_dot(across, tn_sub(pair->shape[1].pose->pos, pair->shape[0].pose->pos)) / sine;
    tn_point_source source = tn_lines_source(tn_z_feature(), tn_z_feature(), gap + TN_LEAST_LENGTH);
    source.on_kink = tn_is_marginal(gap);
    return source;
}

/* Each end of the first capsule and then of the second, until two are within reach. */
static void add_two_ends(tn_pair *pair) {
    for (int index = 0; index < 4 && pair->count < 2; index++) {
        const tn_nearest nearest = tn_nearest_on_segment(pair, index / 2, tn_axis_point(index % 2 ? -1 : 1));
        const int before = pair->count;
        tn_pair_add(pair, &nearest.source);
        if (pair->count > before && pair->points[before].distance > pair->reach) pair->count = before;
    }
}

/* Start from the nearest points of the two lines. Clamp the first to its segment, then the second. */
static void add_nearest(tn_pair *pair, tn_point_source source) {
    tn_witness lines;
    tn_witness_find(&lines, pair->shape, &source, pair->unit_view);
    const double beyond[2] = {fabs(lines.along[0]) - pair->shape[0].half[2],
                              fabs(lines.along[1]) - pair->shape[1].half[2]};
    int second_end = beyond[1] > 0 ? tn_sign_of(source.feature[1].sign * lines.along[1]) : 0;
    if (beyond[0] > 0) {
        source = tn_nearest_on_segment(pair, 0, tn_axis_point(tn_sign_of(lines.along[0]))).source;
        second_end = source.feature[1].side[2];
    }
    pair->on_kink |= source.on_kink || tn_is_marginal(beyond[0]) || tn_is_marginal(beyond[1]);
    if (second_end != 0) source = tn_nearest_on_segment(pair, 1, tn_axis_point(second_end)).source;
    tn_pair_add(pair, &source);
}

static void search_as_mujoco(tn_pair *pair, tn_vec3 across, double sine) {
    const double halves = pair->shape[0].half[2] * pair->shape[1].half[2];
    const double parallel_sine = tn_max(sqrt(LEAST_SQUARED_AREA) / halves, LEAST_SINE);
    pair->on_kink = sine < parallel_sine + TN_KINK_WIDTH;
    if (sine < parallel_sine)
        add_two_ends(pair);
    else
        add_nearest(pair, crossing_source(pair, across, sine));
}

/* Whether this end and one of the other capsule's are well beyond each other, and so give the same point. */
static bool is_tip_to_tip(tn_nearest ends[2][2], int side, int end) {
    const tn_nearest *own = &ends[side][end];
    if (!(own->outside > LEAST_TIP_GAP)) return false;
    const tn_nearest *other = &ends[!side][own->source.feature[!side].side[2] < 0];
    return other->outside > LEAST_TIP_GAP &&
           other->source.feature[side].side[2] == own->source.feature[side].side[2];
}

static void add_every_end(tn_pair *pair) {
    tn_nearest ends[2][2]; /* By geom; the high end first. */
    for (int side = 0; side < 2; side++)
        for (int end = 0; end < 2; end++)
            ends[side][end] = tn_nearest_on_segment(pair, side, tn_axis_point(1 - 2 * end));
    for (int side = 0; side < 2; side++) {
        for (int end = 0; end < 2; end++) {
            tn_point_source source = ends[side][end].source;
            if (!is_tip_to_tip(ends, side, end))
                source.share_rule = source.pairing == TN_POINT_LINE ? TN_SHARE_END : TN_SHARE_HALF;
            else if (side == 1)
                continue;
            tn_pair_add(pair, &source);
        }
    }
}

/* The gap along any direction bounds the distance from below. This one joins nearly the nearest points. */
static bool is_out_of_reach(const tn_pair *pair) {
    const tn_shape *a = &pair->shape[0], *b = &pair->shape[1];
    const tn_vec3 u = a->pose->rot.axis[2], v = b->pose->rot.axis[2],
                  offset = tn_sub(b->pose->pos, a->pose->pos);
    const double cosine = tn_dot(u, v), along_u = tn_dot(u, offset), along_v = tn_dot(v, offset);
    const double crossing = (along_u - cosine * along_v) / tn_max(LEAST_SINE, 1 - cosine * cosine);
    const double t =
        tn_clamp(cosine * tn_clamp(crossing, -a->half[2], a->half[2]) - along_v, -b->half[2], b->half[2]);
    const double s = tn_clamp(along_u + cosine * t, -a->half[2], a->half[2]);
    const tn_vec3 way = tn_add_scaled(tn_add_scaled(offset, t, v), -s, u);
    const double gap =
        tn_dot(way, offset) - a->half[2] * fabs(tn_dot(way, u)) - b->half[2] * fabs(tn_dot(way, v));
    return gap > tn_norm(way) * (a->radius + b->radius + pair->reach + TN_KINK_WIDTH);
}

void tn_search_capsule_capsule(tn_pair *pair) {
    if (is_out_of_reach(pair)) return;
    const tn_vec3 across = across_axes(pair);
    const double sine = tn_norm(across);
    if (pair->law == TN_LAW_MUJOCO) {
        search_as_mujoco(pair, across, sine);
        return;
    }
    add_every_end(pair);
    if (sine < LEAST_SINE) return;
    tn_point_source crossing = crossing_source(pair, across, sine);
    crossing.share_rule = TN_SHARE_INSET;
    tn_pair_add(pair, &crossing);
}
