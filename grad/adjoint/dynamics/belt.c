#include "adjoint/dynamics/belt.h"

#include "dynamics/tendon.h"

typedef struct {
    tn_vec3_bar point, direction;
    tn_bar start;
} leg_bar;

/* Of the way's whole length in the plane, and of its rise. */
typedef struct {
    tn_bar level, rise;
} climb_bar;

/* point.z = z0 + rise start / level, and the direction is (level u, rise) / length. */
static leg_bar gather_leg(tn_belt_bar *bar, climb_bar *climb, const tn_belt *belt, const tn_belt_leg *leg) {
    leg_bar own = {0};
    for (int k = leg->from; k < leg->to; k++) {
        tn_bar_accumulate(&own.point, bar->points[k]);
        tn_bar_accumulate(&own.direction, bar->directions[k]);
    }
    tn_bar_accumulate(&bar->frame.pos, own.point);
    tn_bar_accumulate(&bar->frame.turn, tn_bar_add(tn_bar_cross(leg->point, own.point),
                                                   tn_bar_cross(leg->direction, own.direction)));
    const tn_vec3_bar slope_bar = tn_unit_vjp(own.direction, leg->direction, belt->length);
    bar->centres[0].z += own.point.z;
    own.start = belt->rise / belt->level * own.point.z;
    climb->level += leg->x * slope_bar.x + leg->y * slope_bar.y - leg->start / belt->level * own.start;
    climb->rise += slope_bar.z + leg->start / belt->level * own.point.z;
    return own;
}

/* With the direction u, its left normal n, and the differences dc and dr of the centres and the signed radii,
 * a tangent turns by (n . d dc - d dr) / length. With the arcs beside it, it lengthens the way by u . d dc. A
 * pinch stays across the line of centres. `weight` is the adjoint of any length that has this leg in it.
 * Returns that of its first radius. */
static tn_bar leg_vjp(tn_belt_bar *bar, const leg_bar *own, tn_bar weight, const tn_belt *belt,
                      const tn_belt_leg *leg) {
    const tn_vec3 along = {leg->x, leg->y, 0}, left = {-leg->y, leg->x, 0};
    const tn_vec3_bar point_bar = {.x = own->point.x, .y = own->point.y};
    const double growth = leg->radii[1] - leg->radii[0];
    tn_bar heading_bar =
        belt->level / belt->length * tn_bar_dot(left, own->direction) + leg->radii[0] * own->start;
    tn_bar radii_bar[2] = {0};
    tn_vec3_bar offset_bar;
    if (leg->length > 0) {
        heading_bar += leg->radii[0] * tn_bar_dot(along, point_bar);
        offset_bar = tn_bar_add(tn_bar_along(weight, along), tn_bar_along(heading_bar / leg->length, left));
        radii_bar[0] = heading_bar / leg->length - tn_bar_dot(left, point_bar);
        radii_bar[1] = -heading_bar / leg->length;
    } else {
        const double across =
                         tn_dot(left, tn_sub(belt->nodes[leg->to].centre, belt->nodes[leg->from].centre)),
                     share = -leg->radii[0] / growth;
        const tn_bar share_bar = across * tn_bar_dot(left, point_bar);
        offset_bar = tn_bar_add(tn_bar_along((growth * weight - heading_bar) / across, along),
                                tn_bar_scale(share, point_bar));
        radii_bar[0] = (share - 1) / growth * share_bar;
        radii_bar[1] = -share / growth * share_bar;
    }
    tn_bar_accumulate(&bar->centres[leg->from], tn_bar_sub(point_bar, offset_bar));
    tn_bar_accumulate(&bar->centres[leg->to], offset_bar);
    bar->radii[leg->to] += copysign(1, leg->radii[1]) * radii_bar[1];
    return radii_bar[0];
}

void tn_belt_vjp(tn_belt_bar *bar, const tn_belt *belt) {
    const int last = belt->node_count - 1;
    bar->frame = (tn_pose_bar){0};
    for (int k = 0; k <= last; k++) {
        bar->centres[k] = (tn_vec3_bar){0};
        bar->radii[k] = (tn_bar){0};
    }
    if (belt->length < TN_SHORTEST_SPAN) return;
    climb_bar climb = {belt->level / belt->length * bar->length, belt->rise / belt->length * bar->length};
    leg_bar legs_bar[TN_MOST_BELT_NODES] = {0};
    const int count = belt->level < TN_SHORTEST_SPAN ? 0 : belt->leg_count;
    for (int k = 0; k < count; k++) legs_bar[k] = gather_leg(bar, &climb, belt, &belt->legs[k]);
    tn_bar weight = climb.level;
    for (int k = count - 1; k >= 0; k--) {
        const tn_belt_leg *leg = &belt->legs[k];
        const tn_bar radius_bar = leg_vjp(bar, &legs_bar[k], weight, belt, leg);
        weight += legs_bar[k].start;
        bar->radii[leg->from] += copysign(1, leg->radii[0]) * (radius_bar + leg->turn * weight);
    }
    if (belt->depth > 0) {
        const tn_vec3 offset = tn_sub(belt->nodes[0].centre, belt->nodes[1].centre),
                      out = tn_unit((tn_vec3){offset.x, offset.y, 0});
        bar->radii[1] += weight;
        tn_bar_deduct(&bar->centres[0], tn_bar_along(weight, out));
        tn_bar_accumulate(&bar->centres[1], tn_bar_along(weight, out));
    }
    bar->centres[0].z -= climb.rise;
    bar->centres[last].z += climb.rise;
    for (int k = 0; k <= last; k++) {
        tn_bar_deduct(&bar->frame.pos, bar->centres[k]);
        tn_bar_deduct(&bar->frame.turn, tn_bar_cross(belt->nodes[k].centre, bar->centres[k]));
    }
}
