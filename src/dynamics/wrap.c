#include "dynamics/wrap.h"

/* Newton's method doubles its digits, so after a step this small the angle is exact. */
static const double LAST_STEP = 1e-9;
enum { MOST_STEPS = 40 };

/* Any plane through a line serves. MuJoCo's holds the sum of the two axes of the geom that the line leans
 * from. */
static tn_vec3 spare_direction(const tn_mat3 *axes, tn_vec3 line) {
    const tn_vec3 local = tn_apply_transposed(axes, line);
    const tn_real x = tn_abs(local.x), y = tn_abs(local.y), z = tn_abs(local.z);
    const tn_mask along_y = (y > x) & (y > z), along_z = (z > x) & (z > y);
    return tn_apply(axes, (tn_vec3){tn_select(along_y | along_z, 1, 0), tn_select(along_y, 0, 1),
                                    tn_select(along_z, 0, 1)});
}

/* Turn a sphere's frame into the plane of the ends. Returns where they do not span one. */
static tn_mask face_ends(tn_pose *frame, const tn_vec3 ends[2]) {
    const tn_vec3 first = tn_sub(ends[0], frame->pos), x = tn_unit(first);
    tn_vec3 normal = tn_cross(first, tn_sub(ends[1], frame->pos));
    const tn_mask in_line = tn_dot(normal, normal) < TN_LEAST_WRAP_AREA * TN_LEAST_WRAP_AREA;
    if (tn_any(in_line))
        normal = tn_vec3_select(in_line, tn_cross(x, spare_direction(&frame->rot, x)), normal);
    const tn_vec3 y = tn_unit(tn_cross(normal, x));
    frame->rot = (tn_mat3){{x, y, tn_cross(x, y)}};
    return in_line;
}

/* Along both tangents and the arc between them: anticlockwise for a sense of 1, or clockwise for -1. */
static void go_around(tn_wrap *wrap, tn_real sense, tn_mask past_half_turn) {
    for (int end = 0; end < 2; end++) {
        const tn_real outward = tn_splat(end ? 1.0 : -1.0);
        tn_wrap_leg *leg = &wrap->legs[end];
        leg->direction = tn_tangent_direction(tn_planar_scale(outward, tn_planar_of(wrap->ends[end])),
                                              -outward * sense * wrap->radius, leg->length);
        wrap->normals[end] = (tn_planar){sense * leg->direction.y, -sense * leg->direction.x};
    }
    const tn_real arc = sense * tn_planar_angle(wrap->legs[0].direction, wrap->legs[1].direction);
    wrap->arc = arc + tn_select(past_half_turn & (arc < 0), 2 * M_PI, 0);
}

/* The normal at the point of the circle that reflects one end into the other. The ends' two angles from the
 * normal must sum to zero, and each falls by 1 + radius height / distance^2 for each radian that the normal
 * turns. */
static tn_planar mirror_normal(const tn_wrap *wrap, tn_mask sought) {
    const tn_real radius = wrap->radius;
    const tn_planar ends[2] = {tn_planar_of(wrap->ends[0]), tn_planar_of(wrap->ends[1])};
    const tn_real gaps[2] = {tn_sqrt(tn_planar_dot(ends[0], ends[0])) - radius,
                             tn_sqrt(tn_planar_dot(ends[1], ends[1])) - radius};
    tn_planar normal = {gaps[1] * ends[0].x + gaps[0] * ends[1].x, gaps[1] * ends[0].y + gaps[0] * ends[1].y};
    normal = tn_planar_scale(1 / tn_sqrt(tn_planar_dot(normal, normal)), normal);
    for (int k = 0; k < MOST_STEPS && tn_any(sought); k++) {
        tn_planar seen[2]; /* Above the tangent, and along it. */
        tn_real slope = tn_splat(2);
        for (int end = 0; end < 2; end++) {
            seen[end] =
                (tn_planar){tn_planar_dot(normal, ends[end]) - radius, tn_planar_cross(normal, ends[end])};
            slope += radius * seen[end].x / tn_planar_dot(seen[end], seen[end]);
        }
        const tn_real step = tn_planar_angle((tn_planar){seen[0].x, -seen[0].y}, seen[1]) / slope;
        const tn_planar next =
            tn_planar_scale(1 / tn_sqrt(1 + step * step),
                            (tn_planar){normal.x - step * normal.y, normal.y + step * normal.x});
        normal = (tn_planar){tn_select(sought, next.x, normal.x), tn_select(sought, next.y, normal.y)};
        sought &= tn_abs(step) > LAST_STEP;
    }
    return normal;
}

static tn_planar planar_select(tn_mask mask, tn_planar chosen, tn_planar otherwise) {
    return (tn_planar){tn_select(mask, chosen.x, otherwise.x), tn_select(mask, chosen.y, otherwise.y)};
}

/* As through a ring: to one point of the circle and on. */
static void go_through(tn_wrap *wrap, tn_mask lanes) {
    const tn_planar normal = mirror_normal(wrap, lanes);
    for (int end = 0; end < 2; end++) {
        const tn_planar offset =
            tn_planar_sub(tn_planar_of(wrap->ends[end]), tn_planar_scale(wrap->radius, normal));
        const tn_real length = tn_sqrt(tn_planar_dot(offset, offset));
        tn_wrap_leg *leg = &wrap->legs[end];
        leg->direction =
            planar_select(lanes, tn_planar_scale((end ? 1.0 : -1.0) / length, offset), leg->direction);
        leg->length = tn_select(lanes, length, leg->length);
        wrap->normals[end] = planar_select(lanes, normal, wrap->normals[end]);
    }
    wrap->arc = tn_select(lanes, 0, wrap->arc);
}

typedef struct {
    tn_mask anticlockwise;
    tn_mask chosen; /* By the side site. Otherwise it is the shorter way. */
    tn_mask inside; /* The side site lies in the geom. */
} way;

/* The tendon winds about the centre as the polyline through the side site does. If the polyline's two halves
 * turn opposite ways, it winds by less than half a turn. */
static way choose_way(const tn_wrap *wrap, const tn_kinematics *kinematics, int side_site) {
    const tn_planar first = tn_planar_of(wrap->ends[0]), last = tn_planar_of(wrap->ends[1]);
    const tn_mask shorter = tn_planar_cross(first, last) >= 0;
    if (side_site < 0) return (way){shorter, tn_mask_if(false), tn_mask_if(false)};
    const tn_vec3 local = tn_to_local(&wrap->frame, tn_site_point(kinematics, side_site));
    const tn_planar side = tn_planar_of(local);
    const tn_mask before = tn_planar_cross(first, side) >= 0, after = tn_planar_cross(side, last) >= 0;
    const tn_real square = tn_planar_dot(side, side);
    const tn_mask chosen = tn_not(before ^ after) & (square > TN_SHORTEST_SPAN * TN_SHORTEST_SPAN);
    return (way){(chosen & before) | (tn_not(chosen) & shorter), chosen,
                 tn_dot(local, local) < wrap->radius * wrap->radius};
}

void tn_wrap_find(tn_wrap *wrap, const tn_kinematics *kinematics, const tn_tendon_wrap *obstacle,
                  const tn_vec3 ends[2]) {
    const tn_geom *geom = &kinematics->model->geoms[obstacle->geom];
    const tn_real radius = wrap->radius = geom->size[0], square = radius * radius;
    wrap->frame = tn_geom_pose(kinematics, obstacle->geom);
    const tn_mask in_line = geom->type == TN_SPHERE ? face_ends(&wrap->frame, ends) : tn_mask_if(false);
    tn_mask outside = tn_mask_if(true), on_circle = tn_mask_if(false);
    for (int end = 0; end < 2; end++) {
        const tn_vec3 local = wrap->ends[end] = tn_to_local(&wrap->frame, ends[end]);
        const tn_real excess = local.x * local.x + local.y * local.y - square;
        outside &= excess >= 0;
        on_circle |= tn_abs(excess) <= TN_WRAP_KINK * square;
        wrap->legs[end] = (tn_wrap_leg){.length = tn_sqrt(tn_max(excess, 0))};
        wrap->normals[end] = (tn_planar){0};
    }
    /* The chord cuts the circle if the ends lie further apart, seen from the centre, than their tangents
     * reach. */
    const tn_planar first = tn_planar_of(wrap->ends[0]), last = tn_planar_of(wrap->ends[1]);
    const tn_real product = wrap->legs[0].length * wrap->legs[1].length, area = tn_planar_cross(first, last),
                  clearance = tn_planar_dot(first, last) + product - square,
                  near = TN_WRAP_KINK * (product + square);
    const way taken = choose_way(wrap, kinematics, obstacle->side_site);
    const tn_real sense = tn_select(taken.anticlockwise, 1, -1);
    const tn_mask past_half_turn = tn_not(taken.inside) & (sense * area < 0),
                  around = outside & tn_not(taken.inside) & (past_half_turn | (clearance < 0)),
                  through = outside & taken.inside & tn_not(on_circle) & (clearance > 0);
    wrap->touches = around | through;
    const tn_mask has_no_area = tn_abs(area) <= near, grazes = tn_abs(clearance) <= near,
                  changes_side = around & tn_not(taken.chosen) & has_no_area,
                  lifts_off = outside & tn_not(past_half_turn) & grazes;
    wrap->at_kink = on_circle | (in_line & wrap->touches) | changes_side | lifts_off;
    if (!tn_any(wrap->touches)) return;
    wrap->arc = tn_splat(0);
    if (tn_any(around)) go_around(wrap, sense, past_half_turn);
    if (tn_any(through)) go_through(wrap, through);
    const tn_real level = wrap->legs[0].length + radius * wrap->arc + wrap->legs[1].length,
                  rise = wrap->ends[1].z - wrap->ends[0].z;
    wrap->length = tn_sqrt(level * level + rise * rise);
    wrap->pitch = (tn_sincos){.sin = rise / wrap->length, .cos = level / wrap->length};
}
