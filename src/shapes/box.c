/* A box, whose sizes are its half sides. */
#include "shapes/near.h"
#include "shapes/polytope.h"
#include "shapes/ray.h"

static double bounding_radius(const double size[3]) {
    return tn_norm(tn_vec3_load(size));
}

static tn_solid solid(const double size[3]) {
    const double a = size[0], b = size[1], c = size[2];
    return (tn_solid){8 * a * b * c, {(b * b + c * c) / 3, (a * a + c * c) / 3, (a * a + b * b) / 3}};
}

/* x^2 is a^2 on the two faces across x, and has the mean a^2 / 3 on the other four. */
static tn_solid shell(const double size[3]) {
    const double a = size[0], b = size[1], c = size[2], area = 8 * (b * c + a * c + a * b);
    return tn_solid_with_spread(area, a * a * (1 + 16 * b * c / area) / 3,
                                b * b * (1 + 16 * a * c / area) / 3, c * c * (1 + 16 * a * b / area) / 3);
}

static tn_ray clip_ray(const double size[3], tn_ray ray) {
    ray = tn_ray_within(ray, size, (tn_quadric){{0, TN_NO_SIZE, TN_NO_SIZE}, 0});
    ray = tn_ray_within(ray, size, (tn_quadric){{TN_NO_SIZE, 1, TN_NO_SIZE}, 0});
    return tn_ray_within(ray, size, (tn_quadric){{TN_NO_SIZE, TN_NO_SIZE, 2}, 0});
}

static int corner_towards(tn_vec3 direction) {
    return (direction.x >= 0) | (direction.y >= 0) << 1 | (direction.z >= 0) << 2;
}

static tn_support support(const tn_shape *box, tn_vec3 direction) {
    const double *half = box->half;
    return (tn_support){{tn_towards(half[0], direction.x), tn_towards(half[1], direction.y),
                         tn_towards(half[2], direction.z)},
                        corner_towards(direction)};
}

static tn_feature support_feature(const tn_shape *box, tn_vec3 direction) {
    (void)box;
    return tn_box_corner(corner_towards(direction));
}

static double inner_radius(const tn_shape *box, tn_feature face, tn_vec3 point) {
    return tn_min(box->half[face.axis], -tn_beyond_box_face(box, face, point));
}

#define SIDE(index, k) ((index) >> (k)&1 ? 1 : -1)
#define EDGE(index, k)                                                                                       \
    {                                                                                                        \
        {SIDE(index, 0) * ((k) != 0), SIDE(index, 1) * ((k) != 1), SIDE(index, 2) * ((k) != 2)}, k,          \
            -SIDE(index, k), TN_BOXED, 0, 0                                                                  \
    }
#define EDGES_AT(index)                                                                                      \
    { EDGE(index, 0), EDGE(index, 1), EDGE(index, 2) }
/* tn_box_edge of each corner and axis. */
static const tn_feature EDGES[8][3] = {EDGES_AT(0), EDGES_AT(1), EDGES_AT(2), EDGES_AT(3),
                                       EDGES_AT(4), EDGES_AT(5), EDGES_AT(6), EDGES_AT(7)};

static bool list_near(const tn_listing *at) {
    static const unsigned LOW_SIDE[3] = {0x55, 0x33, 0x0f}; /* The corners of each axis's low face. */
    if (!tn_near_reserve(at, 8, 12, 6)) return false;
    const tn_vec3 rise = tn_stretch(at->shape, at->up);
    unsigned corners = 0;
    for (int i = 0; i < 8; i++) {
        if (tn_corner_height(rise, i) < at->lowest) continue;
        corners |= 1u << i;
        tn_near_add_vertex(at, tn_box_corner(i));
    }
    for (int axis = 0; axis < 3; axis++) {
        const unsigned edges = (corners | corners >> (1 << axis)) & LOW_SIDE[axis];
        const double slope = tn_component(at->up, axis);
        for (int i = 0; fabs(slope) <= at->most_slope && i < 8; i++)
            if (edges >> i & 1) tn_near_add_edge(at, EDGES[i][axis]);
        if (corners & LOW_SIDE[axis] && -slope >= at->least_cosine)
            tn_near_add_face(at, tn_box_face(axis, -1));
        if (corners & ~LOW_SIDE[axis] && slope >= at->least_cosine)
            tn_near_add_face(at, tn_box_face(axis, 1));
    }
    return true;
}

/* Ties go to the first axis. */
static tn_facing facing(const tn_shape *box, tn_feature within, tn_vec3 direction) {
    (void)box, (void)within;
    const double x = fabs(direction.x), y = fabs(direction.y), z = fabs(direction.z);
    const int axis = x >= tn_max(y, z) ? 0 : y >= z ? 1 : 2;
    const double cosine = tn_component(direction, axis);
    return (tn_facing){tn_box_face(axis, tn_sign_of(cosine)), fabs(cosine)};
}

static double beyond(const tn_shape *box, tn_vec3 point) {
    return tn_max(fabs(point.z) - box->half[2], tn_beyond_box_face(box, tn_box_face(2, 1), point));
}

const tn_shape_descriptor tn_box_shape = {
    .kind = TN_SHAPE_BOX,
    .mujoco_type = 6,
    .size_count = 3,
    .half_sizes = {0, 1, 2},
    .radius_size = TN_NO_SIZE,
    .bounding_radius = bounding_radius,
    .solid = solid,
    .shell = shell,
    .clip_ray = clip_ray,
    .is_polytope = true,
    .support = support,
    .support_feature = support_feature,
    .list_suspects = tn_list_polytope_suspects,
    .inner_radius = inner_radius,
    .list_near = list_near,
    .facing = facing,
    .beyond = beyond,
};
