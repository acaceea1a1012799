/* A sphere: a point, swollen by its one size. */
#include "shapes/ray.h"
#include "shapes/shape.h"

static double bounding_radius(const double size[3]) {
    return size[0];
}

static void fit(double size[3], bool to_bounds) {
    size[0] = to_bounds ? tn_max(tn_max(size[0], size[1]), size[2]) : (size[0] + size[1] + size[2]) / 3;
}

static tn_solid solid(const double size[3]) {
    return tn_capsule_shape.solid((double[3]){size[0]});
}

static tn_solid shell(const double size[3]) {
    return tn_capsule_shape.shell((double[3]){size[0]});
}

static tn_ray clip_ray(const double size[3], tn_ray ray) {
    return tn_ray_within(ray, size, (tn_quadric){{0, 0, 0}, 0});
}

static tn_feature support_feature(const tn_shape *sphere, tn_vec3 direction) {
    (void)sphere, (void)direction;
    return tn_axis_point(0);
}

const tn_shape_descriptor tn_sphere_shape = {
    .kind = TN_SHAPE_SPHERE,
    .mujoco_type = 2,
    .size_count = 1,
    .half_sizes = {TN_NO_SIZE, TN_NO_SIZE, TN_NO_SIZE},
    .radius_size = 0,
    .bounding_radius = bounding_radius,
    .fit = fit,
    .solid = solid,
    .shell = shell,
    .clip_ray = clip_ray,
    .cache_anchor = TN_ANCHOR_AT_CENTRE,
    .is_round = true,
    .support = tn_support_at_origin,
    .support_feature = support_feature,
};
