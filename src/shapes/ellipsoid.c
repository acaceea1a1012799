/* An ellipsoid, whose sizes are its semi-axes D. Its one feature is its skin. */
#include "shapes/ray.h"
#include "shapes/shape.h"

static double bounding_radius(const double size[3]) {
    return tn_max(size[0], tn_max(size[1], size[2]));
}

static tn_solid solid(const double size[3]) {
    const double a = size[0], b = size[1], c = size[2];
    return (tn_solid){4 * M_PI * a * b * c / 3,
                      {(b * b + c * c) / 5, (a * a + c * c) / 5, (a * a + b * b) / 5}};
}

/* As in MuJoCo: Thomsen's estimate of the area, and the moments of the layer up to semi-axes 1e-6 longer. */
static tn_solid shell(const double size[3]) {
    const double a = size[0], b = size[1], c = size[2], p = 1.6075, thickness = 1e-6;
    const tn_solid inner = solid(size),
                   outer = solid((double[]){a + thickness, b + thickness, c + thickness});
    const tn_vec3 layer =
        tn_add_scaled(tn_scale(outer.volume, outer.gyration), -inner.volume, inner.gyration);
    return (tn_solid){4 * M_PI * pow((pow(a * b, p) + pow(b * c, p) + pow(a * c, p)) / 3, 1 / p),
                      tn_scale(1 / (outer.volume - inner.volume), layer)};
}

static tn_ray clip_ray(const double size[3], tn_ray ray) {
    return tn_ray_within(ray, size, (tn_quadric){{0, 1, 2}, 0});
}

/* D^2 m / |D m| */
static tn_support support(const tn_shape *ellipsoid, tn_vec3 direction) {
    return (tn_support){tn_stretch(ellipsoid, tn_unit(tn_stretch(ellipsoid, direction))), 0};
}

/* D (I - w w') D / |D m|, with w = D m / |D m|. */
static tn_vec3 support_change(const tn_shape *ellipsoid, tn_vec3 direction, tn_vec3 change) {
    const tn_vec3 m = tn_stretch(ellipsoid, direction), dm = tn_stretch(ellipsoid, change);
    const tn_vec3 across = tn_add_scaled(dm, -tn_dot(m, dm) / tn_dot(m, m), m);
    return tn_stretch(ellipsoid, tn_scale(1 / tn_norm(m), across));
}

/* A ball that is as curved as the skin is anywhere can roll freely inside it. */
static double inner_radius(const tn_shape *ellipsoid, tn_feature skin, tn_vec3 point) {
    (void)skin, (void)point;
    const double least = ellipsoid->half[tn_thinnest_axis(ellipsoid)];
    return least * least / bounding_radius(ellipsoid->half);
}

const tn_shape_descriptor tn_ellipsoid_shape = {
    .kind = TN_SHAPE_ELLIPSOID,
    .mujoco_type = 4,
    .size_count = 3,
    .half_sizes = {0, 1, 2},
    .radius_size = TN_NO_SIZE,
    .bounding_radius = bounding_radius,
    .solid = solid,
    .shell = shell,
    .clip_ray = clip_ray,
    .cache_anchor = TN_ANCHOR_AT_CENTRE,
    .is_round = true,
    .support = support,
    .support_feature = tn_support_on_skin,
    .support_change = support_change,
    .inner_radius = inner_radius,
};
