#include "adjoint/collision/coulomb/sweep.h"

#include "adjoint/collision/coulomb/share.h"
#include "adjoint/collision/support.h"
#include "adjoint/model/state.h"
#include "collision/coulomb/sweep.h"
#include "math/quat.h"

typedef struct {
    tn_sweep sweep;
    tn_pair_bar *start;
    tn_travel_bar *travel_bar;
} sweep_bar;

/* The two shapes at one time. It points into itself. */
typedef struct {
    double time;
    tn_moment moment;
    tn_pose_bar poses_bar[2];
    tn_pair_bar pair;
} moment_bar;

static void open_moment(moment_bar *now, const tn_sweep *sweep, double time) {
    now->time = time;
    tn_sweep_moment(&now->moment, sweep, time);
    for (int side = 0; side < 2; side++) {
        now->poses_bar[side] = (tn_pose_bar){0};
        now->pair.shapes[side] = now->moment.shapes[side];
        now->pair.bars[side] = (tn_shape_bar){.pose = &now->poses_bar[side]};
    }
}

/* The adjoint of a rotation vector, from that of a small turn after it. Turning back swaps before and after.
 */
static tn_vec3_bar rotation_vjp(tn_vec3_bar after_bar, tn_vec3 rotation) {
    tn_bar turn_bar[3] = {after_bar.x, after_bar.y, after_bar.z},
           rotation_bar[3] = {after_bar.x, after_bar.y, after_bar.z};
    tn_turn_vjp(turn_bar, rotation_bar, tn_scale(-1, rotation));
    return tn_bar_load(rotation_bar);
}

/* pos(t) = pivot + t shift + E (pos - pivot) and rot(t) = E rot, with E = exp(t turn). Returns t's adjoint.
 */
static tn_bar moment_vjp(const sweep_bar *bar, const moment_bar *now) {
    tn_bar time_bar = {0};
    for (int side = 0; side < 2; side++) {
        const tn_travel *travel = bar->sweep.travel[side];
        const tn_pose_bar *pose_bar = &now->poses_bar[side];
        tn_shape_bar *start_bar = &bar->start->bars[side];
        const tn_vec3 rotation = tn_scale(now->time, travel->turn),
                      arm = tn_travel_arm(travel, now->time, now->moment.poses[side].pos);
        const tn_mat3 turn = tn_quat_matrix(tn_quat_exp(rotation));
        const tn_vec3_bar arm_bar = tn_bar_apply_transposed(&turn, pose_bar->pos),
                          torque = tn_bar_add(pose_bar->turn, tn_bar_cross(arm, pose_bar->pos));
        tn_bar_accumulate(&start_bar->pose->pos, arm_bar);
        tn_bar_accumulate(&start_bar->pose->turn, tn_bar_apply_transposed(&turn, pose_bar->turn));
        tn_bar_accumulate(&bar->travel_bar[side].pivot, tn_bar_sub(pose_bar->pos, arm_bar));
        tn_bar_accumulate(&bar->travel_bar[side].shift, tn_bar_scale(now->time, pose_bar->pos));
        tn_bar_accumulate(&bar->travel_bar[side].turn,
                          tn_bar_scale(now->time, rotation_vjp(torque, rotation)));
        time_bar += tn_bar_dot(travel->shift, pose_bar->pos) + tn_bar_dot(travel->turn, torque);
        start_bar->radius += now->pair.bars[side].radius;
        for (int k = 0; k < 3; k++) start_bar->half[k] += now->pair.bars[side].half[k];
    }
    return time_bar;
}

/* turn - a (a . turn), for a round shape's axis a. Returns the adjoint of the turn. */
static tn_vec3_bar surface_turn_vjp(tn_pair_bar *pair, tn_vec3_bar result_bar, int side, tn_vec3 turn) {
    const tn_shape *shape = &pair->shapes[side];
    if (!tn_has_shaft(shape)) return tn_bar_scale(shape->type != TN_SPHERE, result_bar);
    const tn_vec3 axis = shape->pose->rot.axis[2];
    const tn_bar along_bar = -tn_bar_dot(axis, result_bar);
    tn_fixed_direction_vjp(
        pair->bars[side].pose,
        tn_bar_sub(tn_bar_along(along_bar, turn), tn_bar_scale(tn_dot(axis, turn), result_bar)), axis);
    return tn_bar_add(result_bar, tn_bar_along(along_bar, axis));
}

/* end gap = the separation at t = 1 along exp((1 - t) turn) n. Adds to n's adjoint, and returns t's. */
static tn_bar end_gap_vjp(const sweep_bar *bar, tn_retraced *deepest, tn_bar end_gap_bar, double time) {
    const int carrier = bar->sweep.carrier;
    const tn_vec3 rotation = tn_sweep_normal_turn(&bar->sweep, time);
    const tn_mat3 turn = tn_quat_matrix(tn_quat_exp(rotation));
    const tn_vec3 normal = tn_apply(&turn, deepest->witness.normal);
    moment_bar end;
    open_moment(&end, &bar->sweep, 1);
    const tn_vec3_bar normal_bar = tn_separation_vjp(&end.pair, end_gap_bar, normal);
    tn_bar_accumulate(&deepest->bar.normal, tn_bar_apply_transposed(&turn, normal_bar));
    const tn_vec3_bar torque = tn_bar_cross(normal, normal_bar);
    const tn_vec3 whole_turn = bar->sweep.travel[carrier]->turn;
    tn_bar_accumulate(&bar->travel_bar[carrier].turn,
                      surface_turn_vjp(&end.pair, tn_bar_scale(1 - time, rotation_vjp(torque, rotation)),
                                       carrier, whole_turn));
    moment_vjp(bar, &end);
    return -tn_bar_dot(tn_surface_turn(&end.pair.shapes[carrier], whole_turn), torque);
}

/* next = t + (1 - t) w (gap - TN_SWEEP_GAP) / (gap - end gap). Takes the adjoint of next to that of t. */
static tn_bar advance_vjp(const sweep_bar *bar, tn_bar next_bar, int round, const tn_timed_source *advance) {
    moment_bar now;
    open_moment(&now, &bar->sweep, advance->time);
    tn_retraced deepest;
    tn_retrace(&deepest, &now.pair, &advance->source);
    const double gap = tn_witness_distance(&deepest.witness),
                 expected = tn_sweep_end_gap(&bar->sweep, now.time, deepest.witness.normal);
    const double doubt = tn_doubt_by_closing(gap, expected), doubt_derivative = 4 * tn_fade_derivative(doubt),
                 end_gap = expected - TN_SWEEP_DOUBT * tn_fade(doubt);
    const double open = tn_advance_by_gap(round, gap), closes = tn_advance_by_end_gap(round, end_gap);
    const double weight = tn_fade(open) * tn_fade(closes), fall = gap - end_gap,
                 ratio = (gap - TN_SWEEP_GAP) / fall;
    const tn_bar part_bar = (1 - now.time) * next_bar;
    const double by_gap = weight * (1 - ratio) / fall +
                          ratio * tn_fade_derivative(open) * tn_fade(closes) / TN_ADVANCE_FADE,
                 by_end_gap = weight * ratio / fall -
                              ratio * tn_fade(open) * tn_fade_derivative(closes) / TN_ADVANCE_FADE;
    const tn_bar time_bar =
        (1 - weight * ratio) * next_bar +
        end_gap_vjp(bar, &deepest, (1 + doubt_derivative) * by_end_gap * part_bar, now.time);
    tn_witness_distance_vjp(&now.pair, &deepest, (by_gap - doubt_derivative * by_end_gap) * part_bar);
    tn_retraced_vjp(&now.pair, &deepest);
    return time_bar + moment_vjp(bar, &now);
}

/* c = n . (u0 - u1), with u = shift + turn x (pos - pivot - t shift). Returns t's adjoint. */
static tn_bar closing_vjp(const sweep_bar *bar, tn_contact_point_bar *point_bar, tn_bar closing_bar,
                          double time, tn_vec3 pos, tn_vec3 normal) {
    tn_bar time_bar = {0};
    tn_bar_accumulate(&point_bar->normal,
                      tn_bar_along(closing_bar, tn_relative_travel(bar->sweep.travel, time, pos)));
    for (int side = 0; side < 2; side++) {
        const tn_travel *travel = bar->sweep.travel[side];
        tn_travel_bar *travel_bar = &bar->travel_bar[side];
        const tn_vec3_bar own_bar = tn_bar_along(side ? -closing_bar : closing_bar, normal);
        tn_vec3_bar arm_bar = {0};
        tn_cross_vjp(&travel_bar->turn, &arm_bar, own_bar, travel->turn, tn_travel_arm(travel, time, pos));
        tn_bar_accumulate(&point_bar->pos, arm_bar);
        tn_bar_deduct(&travel_bar->pivot, arm_bar);
        tn_bar_accumulate(&travel_bar->shift, tn_bar_sub(own_bar, tn_bar_scale(time, arm_bar)));
        time_bar -= tn_bar_dot(travel->shift, arm_bar);
    }
    return time_bar;
}

/* The adjoint of t shift. Returns t's. */
static tn_bar shift_vjp(const sweep_bar *bar, tn_vec3_bar shifted_bar, double time, int side) {
    tn_bar_accumulate(&bar->travel_bar[side].shift, tn_bar_scale(time, shifted_bar));
    return tn_bar_dot(bar->sweep.travel[side]->shift, shifted_bar);
}

/* distance = d + w ramp(min(end gap, TN_SWEEP_CLEARANCE) - d + c), with d = gap + t max(0, c). Leaves each
 * point's adjoint as that of the point when it was found, and returns t's. */
static tn_bar carry_back_vjp(const sweep_bar *bar, moment_bar *now, tn_manifold_bar *manifold_bar) {
    const tn_manifold *manifold = manifold_bar->manifold;
    const double time = now->time;
    const int holder = manifold->sweep.holder;
    tn_retraced deepest;
    tn_retrace(&deepest, &now->pair, &manifold->deepest);
    const double end_gap = tn_sweep_end_gap(&bar->sweep, time, deepest.witness.normal);
    const double apart = tn_raise_by_distance(time, tn_witness_distance(&deepest.witness)),
                 clear = tn_raise_by_end_gap(end_gap);
    tn_bar weight_bar = {0}, target_bar = {0};
    tn_bar time_bar = shift_vjp(bar, manifold_bar->lever_bar, time, holder) +
                      shift_vjp(bar, tn_bar_scale(-1, manifold_bar->lever_bar), time, !holder);
    for (int i = 0; i < manifold->point_count; i++) {
        if (!tn_point_is_reached(manifold_bar, i)) continue;
        const tn_contact_point *point = &manifold_bar->points[i];
        tn_contact_point_bar *point_bar = &manifold_bar->points_bar[i];
        const tn_vec3 pos = tn_add_scaled(point->pos, time, bar->sweep.travel[holder]->shift);
        const double closing = tn_dot(point->normal, tn_relative_travel(bar->sweep.travel, time, pos));
        const double shortfall =
            tn_min(end_gap, TN_SWEEP_CLEARANCE) - (point->gap + time * tn_max(0, closing) - closing);
        const tn_bar shortfall_bar = tn_fade(apart) * tn_fade(clear) *
                                     tn_ramp_derivative(shortfall, TN_LEAST_RAISE) * point_bar->distance;
        weight_bar += tn_ramp(shortfall, TN_LEAST_RAISE) * point_bar->distance;
        target_bar += shortfall_bar;
        point_bar->distance -= shortfall_bar;
        time_bar += tn_max(0, closing) * point_bar->distance +
                    shift_vjp(bar, tn_bar_scale(-1, point_bar->pos), time, holder);
        time_bar +=
            closing_vjp(bar, point_bar, shortfall_bar + (closing > 0 ? time : 0) * point_bar->distance, time,
                        pos, point->normal);
    }
    const tn_bar end_gap_bar = (end_gap < TN_SWEEP_CLEARANCE ? 1.0 : 0.0) * target_bar +
                               tn_fade(apart) * tn_fade_derivative(clear) / TN_SURE_HIT * weight_bar;
    time_bar += end_gap_vjp(bar, &deepest, end_gap_bar, time);
    tn_witness_distance_vjp(&now->pair, &deepest,
                            tn_fade_derivative(apart) * tn_fade(clear) / TN_LEAST_WIDTH * weight_bar);
    tn_retraced_vjp(&now->pair, &deepest);
    return time_bar;
}

void tn_sweep_vjp(tn_pair_bar *start, tn_manifold_bar *bar,
                  void (*points_vjp)(tn_pair_bar *, tn_manifold_bar *)) {
    const tn_sweep_record *record = &bar->manifold->sweep;
    sweep_bar whole = {.start = start, .travel_bar = bar->travel_bar};
    bar->travel_bar[0] = bar->travel_bar[1] = (tn_travel_bar){0};
    tn_sweep_open(&whole.sweep, start->shapes, (const tn_travel *[]){&bar->travel[0], &bar->travel[1]},
                  record->carrier);
    tn_sweep_find_end(&whole.sweep);
    moment_bar found;
    open_moment(&found, &whole.sweep, record->time);
    tn_bar time_bar = carry_back_vjp(&whole, &found, bar);
    points_vjp(&found.pair, bar);
    time_bar += moment_vjp(&whole, &found);
    for (int k = record->advance_count - 1; k >= 0; k--)
        time_bar = advance_vjp(&whole, time_bar, k, &bar->sources[record->first_advance + k]);
}
