/* Adjoints of vectors and poses. */
#ifndef TN_ADJOINT_MATH_VEC3_H
#define TN_ADJOINT_MATH_VEC3_H

#include "adjoint/math/lanes.h"
#include "math/vec3.h"

typedef struct {
    tn_bar x, y, z;
} tn_vec3_bar;

/* d(loss) = pos . d(origin) + turn . d(angle), for a small world-frame turn about the pose's origin. */
typedef struct {
    tn_vec3_bar pos, turn;
} tn_pose_bar;

/* The same for one rollout, as the narrow phase takes and gives them. */
#if TN_WIDTH == 1
typedef tn_vec3_bar tn_plain_vec3_bar;
typedef tn_pose_bar tn_plain_pose_bar;
#else
typedef tn_plain_vec3 tn_plain_vec3_bar;
typedef struct {
    tn_plain_vec3_bar pos, turn;
} tn_plain_pose_bar;
#endif

static inline tn_plain_vec3_bar tn_vec3_bar_lane(const tn_vec3_bar *a, int lane) {
    return (tn_plain_vec3_bar){TN_BAR_LANE(a->x, lane), TN_BAR_LANE(a->y, lane), TN_BAR_LANE(a->z, lane)};
}
static inline void tn_bar_accumulate_lane(tn_vec3_bar *sum, tn_plain_vec3_bar a, int lane) {
    TN_BAR_LANE(sum->x, lane) += a.x;
    TN_BAR_LANE(sum->y, lane) += a.y;
    TN_BAR_LANE(sum->z, lane) += a.z;
}

static inline bool tn_pose_bar_is_zero(const tn_pose_bar *pose_bar) {
    return tn_bars_are_zero((const tn_bar *)pose_bar, 6);
}

static inline tn_vec3_bar tn_bar_load(const tn_bar *from) {
    return (tn_vec3_bar){from[0], from[1], from[2]};
}
static inline tn_vec3_bar tn_bar_add(tn_vec3_bar a, tn_vec3_bar b) {
    return (tn_vec3_bar){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline tn_vec3_bar tn_bar_sub(tn_vec3_bar a, tn_vec3_bar b) {
    return (tn_vec3_bar){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline tn_vec3_bar tn_bar_scale(tn_real s, tn_vec3_bar a) {
    return (tn_vec3_bar){s * a.x, s * a.y, s * a.z};
}
#if TN_WIDTH > 1
#define tn_bar_scale(s, ...) tn_bar_scale(tn_splat(s), __VA_ARGS__)
#endif
static inline tn_vec3_bar tn_vec3_bar_select(tn_mask mask, tn_vec3_bar chosen, tn_vec3_bar otherwise) {
    return (tn_vec3_bar){tn_bar_select(mask, chosen.x, otherwise.x),
                         tn_bar_select(mask, chosen.y, otherwise.y),
                         tn_bar_select(mask, chosen.z, otherwise.z)};
}
static inline tn_vec3_bar tn_vec3_bar_where(tn_mask mask, tn_vec3_bar a) {
    return tn_vec3_bar_select(mask, a, (tn_vec3_bar){0});
}
/* A scalar adjoint times a direction. */
static inline tn_vec3_bar tn_bar_along(tn_bar s, tn_vec3 a) {
    return (tn_vec3_bar){s * a.x, s * a.y, s * a.z};
}
/* Entry by entry. */
static inline tn_vec3_bar tn_bar_times(tn_vec3 a, tn_vec3_bar b) {
    return (tn_vec3_bar){a.x * b.x, a.y * b.y, a.z * b.z};
}
static inline tn_bar tn_bar_dot(tn_vec3 a, tn_vec3_bar b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline tn_vec3_bar tn_bar_cross(tn_vec3 a, tn_vec3_bar b) {
    return (tn_vec3_bar){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline void tn_bar_accumulate(tn_vec3_bar *sum, tn_vec3_bar a) {
    *sum = tn_bar_add(*sum, a);
}
static inline void tn_bar_deduct(tn_vec3_bar *sum, tn_vec3_bar a) {
    *sum = tn_bar_sub(*sum, a);
}
/* sum[0..2] += a */
static inline void tn_bar_accumulate_array(tn_bar *sum, tn_vec3_bar a) {
    sum[0] += a.x;
    sum[1] += a.y;
    sum[2] += a.z;
}
static inline tn_vec3_bar tn_bar_apply(const tn_mat3 *m, tn_vec3_bar a) {
    return tn_bar_add(tn_bar_add(tn_bar_along(a.x, m->axis[0]), tn_bar_along(a.y, m->axis[1])),
                      tn_bar_along(a.z, m->axis[2]));
}
static inline tn_vec3_bar tn_bar_apply_transposed(const tn_mat3 *m, tn_vec3_bar a) {
    return (tn_vec3_bar){tn_bar_dot(m->axis[0], a), tn_bar_dot(m->axis[1], a), tn_bar_dot(m->axis[2], a)};
}

/* c = a x b */
static inline void tn_cross_vjp(tn_vec3_bar *a_bar, tn_vec3_bar *b_bar, tn_vec3_bar c_bar, tn_vec3 a,
                                tn_vec3 b) {
    tn_bar_accumulate(a_bar, tn_bar_cross(b, c_bar));
    tn_bar_deduct(b_bar, tn_bar_cross(a, c_bar));
}

/* unit = a / length, so d(unit) = (I - unit unit') da / length. Returns a_bar. */
static inline tn_vec3_bar tn_unit_vjp(tn_vec3_bar unit_bar, tn_vec3 unit, tn_real length) {
    return tn_bar_scale(1 / length, tn_bar_sub(unit_bar, tn_bar_along(tn_bar_dot(unit, unit_bar), unit)));
}

/* The unit normal of a triangle, whose area vector changes by the sum of (the side opposite) x d(corner). */
static inline void tn_triangle_normal_vjp(tn_vec3_bar corners_bar[3], tn_vec3_bar normal_bar,
                                          const tn_vec3 corners[3]) {
    const tn_vec3 area = tn_cross(tn_sub(corners[1], corners[0]), tn_sub(corners[2], corners[0]));
    const tn_vec3_bar area_bar = tn_unit_vjp(normal_bar, tn_unit(area), tn_norm(area));
    for (int k = 0; k < 3; k++)
        corners_bar[k] = tn_bar_cross(tn_sub(corners[(k + 1) % 3], corners[(k + 2) % 3]), area_bar);
}

/* A world direction that is fixed in the pose. */
static inline void tn_fixed_direction_vjp(tn_pose_bar *pose_bar, tn_vec3_bar direction_bar,
                                          tn_vec3 direction) {
    tn_bar_accumulate(&pose_bar->turn, tn_bar_cross(direction, direction_bar));
}

/* A world point that is fixed in the pose. */
static inline void tn_fixed_point_vjp(tn_pose_bar *pose_bar, tn_vec3_bar point_bar, const tn_pose *pose,
                                      tn_vec3 point) {
    tn_bar_accumulate(&pose_bar->pos, point_bar);
    tn_fixed_direction_vjp(pose_bar, point_bar, tn_sub(point, pose->pos));
}

#endif
