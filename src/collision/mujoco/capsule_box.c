/* The first sphere lies where the capsule's segment is nearest to the box. The second lies as far from there
 * as the segment runs over a face or along an edge. */
#include "collision/mujoco/capsule_box.h"

/* An edge more nearly parallel to the segment than this gives no direction. */
static const double LEAST_SINE = 1e-6;
/* An edge is passed over if |half-edge x half-segment|^2 is below this, in m^4. It must also beat the squared
 * distance of the features before it by this much, in m^2. */
static const double ROUNDING = 1e-15;
/* A segment within this many metres of the box gives no direction to it. */
static const double TOUCHING = 1e-12;

/* A point of the segment, and the feature of the box that it is near. */
typedef struct {
    double along, squared_distance;
    int8_t sides[3];
    /* MuJoCo counts an edge as its corner if the two lines pass each other beyond that corner. */
    int8_t counted[3];
    bool on_kink;
} approach;

static double squared(double x) {
    return x * x;
}

/* The separating-axis test, along the box's axes and across each of them and the segment. */
static bool lift_out(tn_capsule_spheres *spheres, tn_pair *pair) {
    const tn_shape *capsule = &pair->shape[0];
    const tn_vec3 centre = tn_vec3_load(spheres->centre), axis = tn_vec3_load(spheres->axis);
    double gap = -INFINITY, runner_up = -INFINITY;
    for (int index = 0; index < 6; index++) {
        tn_vec3 direction = tn_mat3_identity().axis[index % 3];
        if (index >= 3) {
            direction = tn_cross(axis, direction);
            if (tn_norm(direction) < LEAST_SINE) continue;
            direction = tn_unit(direction);
        }
        const double offset = tn_dot(direction, centre),
                     own = fabs(offset) - tn_core_extent(&pair->shape[1], direction) -
                           capsule->half[2] * fabs(tn_dot(direction, axis));
        if (!(own - capsule->radius <= pair->margin)) return false;
        runner_up = tn_max(runner_up, tn_min(own, gap));
        if (own <= gap) continue;
        gap = own;
        spheres->outward = tn_scale(tn_sign_of(offset), direction);
        spheres->across = index >= 3 ? index - 3 : -1;
    }
    spheres->lift = tn_passes(pair, TOUCHING - gap) ? capsule->radius - gap : 0;
    if (spheres->lift == 0) return true;
    pair->on_kink |= tn_is_marginal(gap - runner_up) || tn_is_marginal(tn_dot(spheres->outward, centre));
    tn_vec3_store(spheres->centre, tn_add_scaled(centre, spheres->lift, spheres->outward));
    return true;
}

static void try_end_over_face(approach *best, const tn_capsule_spheres *spheres, const double half[3],
                              double along) {
    approach own = {.along = along};
    int outside = 0;
    for (int k = 0; k < 3; k++) {
        const double place = spheres->centre[k] + along * spheres->axis[k], excess = fabs(place) - half[k];
        own.on_kink |= tn_is_marginal(excess);
        if (excess <= 0) continue;
        outside++;
        own.sides[k] = own.counted[k] = (int8_t)tn_sign_of(place);
        own.squared_distance = excess * excess;
    }
    if (outside <= 1 && own.squared_distance < best->squared_distance) *best = own;
}

/* Keep a place along an edge within it. */
static double hold_on_edge(approach *own, int k, double place, double half) {
    own->on_kink |= tn_is_marginal(fabs(place) - half);
    own->sides[k] = (int8_t)(fabs(place) > half ? tn_sign_of(place) : 0);
    if (own->sides[k]) own->counted[k] = own->sides[k];
    return tn_clamp(place, -half, half);
}

/* The edge lies along axis k, on the high side of the lower other axis if bit 0 of `index` is set, and of the
 * higher if bit 1 is. Start from the nearest points of the two lines, and clamp each in turn. */
static void try_edge(approach *best, const tn_capsule_spheres *spheres, const tn_pair *pair, int k,
                     int index) {
    const double *half = pair->shape[1].half, *c = spheres->centre, *u = spheres->axis,
                 length = pair->shape[0].half[2];
    const int i = k == 0, j = k == 2 ? 1 : 2;
    approach own = {0};
    own.sides[i] = own.counted[i] = index & 1 ? 1 : -1;
    own.sides[j] = own.counted[j] = index & 2 ? 1 : -1;
    const double x = c[i] - own.sides[i] * half[i], y = c[j] - own.sides[j] * half[j],
                 squared_sine = u[i] * u[i] + u[j] * u[j], ahead = -(x * u[i] + y * u[j]);
    if (squared_sine * squared(length * half[k]) < ROUNDING) return;
    own.along = ahead / squared_sine;
    double place = hold_on_edge(&own, k, c[k] + own.along * u[k], half[k]);
    if (own.sides[k]) own.along = ahead + (place - c[k]) * u[k];
    own.on_kink |= tn_is_marginal(fabs(own.along) - length);
    if (fabs(own.along) > length) {
        own.along = tn_towards(length, own.along);
        place = hold_on_edge(&own, k, c[k] + own.along * u[k], half[k]);
    }
    own.squared_distance = squared(x + own.along * u[i]) + squared(y + own.along * u[j]) +
                           squared(c[k] + own.along * u[k] - place);
    if (own.squared_distance < best->squared_distance - ROUNDING) *best = own;
}

/* Send the second sphere towards one end of the segment. */
static void head_for(tn_capsule_spheres *spheres, const tn_pair *pair, int way) {
    spheres->count = 2;
    spheres->places[1] =
        (tn_axis_place){.rule = TN_AT_END, .sign = way, .along = way * pair->shape[0].half[2]};
}

/* Stop it where it passes a side of the box, or has come as far along an axis as the box is wide. */
static void stop_at(tn_capsule_spheres *spheres, tn_pair *pair, int way, tn_place_rule rule, int k) {
    const double first = spheres->places[0].along, slope = spheres->axis[k], half = pair->shape[1].half[k];
    if (slope == 0) return;
    const int sign = way * tn_sign_of(slope);
    const double along =
        rule == TN_AT_SIDE ? (sign * half - spheres->centre[k]) / slope : first + 2 * sign * half / slope;
    if (way * (along - first) > 0 && tn_passes(pair, way * (spheres->places[1].along - along)))
        spheres->places[1] = (tn_axis_place){rule, k, sign, along};
}

/* Whether the segment's own direction leads from that side of the box towards the other. */
static bool leads_inward(const tn_capsule_spheres *spheres, tn_pair *pair, const int8_t sides[3], int k) {
    pair->on_kink |= tn_is_marginal(spheres->axis[k]);
    return (spheres->axis[k] > 0) != (sides[k] > 0);
}

static void follow_face(tn_capsule_spheres *spheres, tn_pair *pair, int axis) {
    const int way = -spheres->places[0].sign;
    head_for(spheres, pair, way);
    for (int k = 1; k < 3; k++) stop_at(spheres, pair, way, TN_AT_SIDE, (axis + k) % 3);
    /* A segment that lies flat and overhangs is as near to the edge. */
    pair->on_kink |= tn_is_marginal(spheres->axis[axis]) && spheres->places[1].rule != TN_AT_END;
}

/* Over the one of the edge's faces that the segment is more nearly parallel to. */
static void follow_edge(tn_capsule_spheres *spheres, tn_pair *pair, const int8_t sides[3], int axis) {
    const int i = (axis + 1) % 3, j = (axis + 2) % 3;
    if (leads_inward(spheres, pair, sides, i) == leads_inward(spheres, pair, sides, j)) return;
    const int k = tn_passes(pair, fabs(spheres->axis[j]) - fabs(spheres->axis[i])) ? j : i;
    const int way = leads_inward(spheres, pair, sides, k) ? 1 : -1;
    head_for(spheres, pair, way);
    stop_at(spheres, pair, way, TN_ONE_SPAN, k);
    stop_at(spheres, pair, way, TN_AT_SIDE, axis);
}

/* One way, the segment leads along one edge of the corner; the other way, over the face across that edge. */
static void follow_corner(tn_capsule_spheres *spheres, tn_pair *pair, const int8_t sides[3]) {
    bool inward[3];
    for (int k = 0; k < 3; k++) inward[k] = leads_inward(spheres, pair, sides, k);
    if (inward[0] == inward[1] && inward[1] == inward[2]) return;
    const int edge = inward[1] == inward[2] ? 0 : inward[0] == inward[2] ? 1 : 2;
    const bool along_edge = tn_passes(pair, squared(spheres->axis[edge]) - 0.5);
    const int way = inward[edge] == along_edge ? 1 : -1;
    head_for(spheres, pair, way);
    for (int k = 0; k < 3; k++)
        if ((k == edge) == along_edge) stop_at(spheres, pair, way, TN_ONE_SPAN, k);
}

bool tn_capsule_spheres_find(tn_capsule_spheres *spheres, tn_pair *pair) {
    const tn_shape *capsule = &pair->shape[0], *box = &pair->shape[1];
    tn_vec3_store(spheres->centre, tn_to_local(box->pose, capsule->pose->pos));
    tn_vec3_store(spheres->axis, tn_apply_transposed(&box->pose->rot, capsule->pose->rot.axis[2]));
    if (!lift_out(spheres, pair)) return false;

    approach best = {.squared_distance = INFINITY};
    for (int end = -1; end <= 1; end += 2)
        try_end_over_face(&best, spheres, box->half, end * capsule->half[2]);
    for (int edge = 0; edge < 12; edge++) try_edge(&best, spheres, pair, edge / 4, edge % 4);
    pair->on_kink |= best.on_kink;
    spheres->count = 1;
    spheres->places[0] = (tn_axis_place){.rule = fabs(best.along) < capsule->half[2] ? TN_NEAREST : TN_AT_END,
                                         .sign = tn_sign_of(best.along),
                                         .along = best.along};
    for (int k = 0; k < 3; k++) spheres->nearest[k] = best.sides[k];

    const int8_t *sides = best.counted;
    switch ((sides[0] != 0) + (sides[1] != 0) + (sides[2] != 0)) {
    case 1: follow_face(spheres, pair, sides[0] ? 0 : sides[1] ? 1 : 2); break;
    case 2: follow_edge(spheres, pair, sides, !sides[0] ? 0 : !sides[1] ? 1 : 2); break;
    case 3: follow_corner(spheres, pair, sides); break;
    default: break;
    }
    return true;
}

/* The lift is taken off the distance, and half of it off the point. */
static void add_sphere(tn_pair *pair, const tn_capsule_spheres *spheres, int index) {
    const tn_shape *box = &pair->shape[1];
    const tn_vec3 centre = tn_sphere_centre(spheres, index), way = tn_way_from_box(box, centre);
    const double length = tn_norm(way), radius = pair->shape[0].radius;
    if (!(length > 0 && length - radius - spheres->lift <= pair->margin)) return;
    const tn_vec3 outward = tn_scale(1 / length, way),
                  middle = tn_add_scaled(centre, -(length + radius) / 2, outward);
    tn_point_source *source = tn_pair_add_placed(
        pair, TN_AXIS_SPHERE,
        tn_to_world(box->pose, tn_add_scaled(middle, -spheres->lift / 2, spheres->outward)),
        tn_apply(&box->pose->rot, tn_scale(-1, outward)), length - radius - spheres->lift);
    source->feature[0] = (tn_feature){.from = index};
    source->feature[1] = (tn_feature){0};
    const tn_axis_place *place = &spheres->places[index];
    for (int k = 0; k < 3; k++)
        if (place->rule != TN_AT_SIDE || place->axis != k)
            source->on_kink |= tn_is_marginal(fabs(tn_component(centre, k)) - box->half[k]);
}

void tn_search_capsule_box(tn_pair *pair) {
    tn_capsule_spheres spheres;
    if (!tn_capsule_spheres_find(&spheres, pair)) return;
    for (int index = 0; index < spheres.count; index++) add_sphere(pair, &spheres, index);
}
