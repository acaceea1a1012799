/* A capsule: a segment along z, swollen by a radius. Its sizes are that radius and half the segment's length.
 */
#include "shapes/near.h"
#include "shapes/ray.h"
#include "shapes/suspects.h"

static double bounding_radius(const double size[3]) {
    return size[0] + size[1];
}

static void fit(double size[3], bool to_bounds) {
    tn_cylinder_shape.fit(size, to_bounds);
    size[1] -= to_bounds ? size[0] : size[0] / 2;
}

static tn_solid solid(const double size[3]) {
    const double r = size[0], h = size[1];
    const double shaft = M_PI * r * r * 2 * h, caps = 4 * M_PI * r * r * r / 3, volume = shaft + caps;
    /* A cap's centre of mass lies 3 r / 8 beyond the end of the shaft. */
    const double across = shaft * (r * r / 4 + h * h / 3) + caps * (0.4 * r * r + h * h + 0.75 * h * r);
    const double along = (0.5 * shaft + 0.4 * caps) * r * r;
    return (tn_solid){volume, tn_scale(1 / volume, (tn_vec3){across, across, along})};
}

/* Over a hemisphere, the height above its rim is uniform from 0 to r. */
static tn_solid shell(const double size[3]) {
    const double r = size[0], h = size[1];
    return tn_closed_tube(r, h, 4 * M_PI * r * r, r * r / 3, h * h + h * r + r * r / 3);
}

static tn_ray clip_ray(const double size[3], tn_ray ray) {
    const tn_ray ends = tn_ray_join(tn_ray_within(ray, size, (tn_quadric){{0, 0, 0}, -1}),
                                    tn_ray_within(ray, size, (tn_quadric){{0, 0, 0}, 1}));
    return tn_ray_join(ends, tn_cylinder_shape.clip_ray(size, ray));
}

static tn_support support(const tn_shape *capsule, tn_vec3 direction) {
    return (tn_support){{0, 0, tn_towards(capsule->half[2], direction.z)}, 0};
}

static tn_feature support_feature(const tn_shape *capsule, tn_vec3 direction) {
    (void)capsule;
    return tn_axis_point(tn_sign_of(direction.z));
}

static void list_suspects(tn_suspects *list) {
    tn_suspect_line(list, tn_shaft(list->shape));
    tn_suspect(list, support_feature(list->shape, list->outward), TN_SPOT);
}

static bool list_near(const tn_listing *at) {
    if (!tn_near_reserve(at, 2, 1, 0)) return false;
    for (int end = 1; end >= -1; end -= 2)
        if (tn_is_near(at, (tn_vec3){0, 0, end * at->shape->half[2]}))
            tn_near_add_vertex(at, tn_axis_point(end));
    tn_near_add_edge(at, tn_shaft(at->shape));
    return true;
}

const tn_shape_descriptor tn_capsule_shape = {
    .kind = TN_SHAPE_CAPSULE,
    .mujoco_type = 3,
    .size_count = 2,
    .half_sizes = {TN_NO_SIZE, TN_NO_SIZE, 1},
    .radius_size = 0,
    .bounding_radius = bounding_radius,
    .fit = fit,
    .solid = solid,
    .shell = shell,
    .clip_ray = clip_ray,
    .cache_anchor = TN_ANCHOR_ON_AXIS,
    .has_shaft = true,
    .support = support,
    .support_feature = support_feature,
    .list_suspects = list_suspects,
    .list_near = list_near,
};
