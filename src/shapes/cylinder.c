/* A cylinder about z, whose sizes are its radius and half its length. It has a wall, and two caps with rims.
 * A regular polygon that is fixed in each cap lets it rest there. */
#include "shapes/near.h"
#include "shapes/ray.h"
#include "shapes/suspects.h"

static double bounding_radius(const double size[3]) {
    return hypot(size[0], size[1]);
}

static void fit(double size[3], bool to_bounds) {
    size[0] = to_bounds ? tn_max(size[0], size[1]) : (size[0] + size[1]) / 2;
    size[1] = size[2];
}

static tn_solid solid(const double size[3]) {
    const double r = size[0], h = size[1], across = r * r / 4 + h * h / 3;
    return (tn_solid){2 * M_PI * r * r * h, {across, across, r * r / 2}};
}

static tn_solid shell(const double size[3]) {
    const double r = size[0], h = size[1];
    return tn_closed_tube(r, h, 2 * M_PI * r * r, r * r / 4, h * h);
}

static tn_ray clip_ray(const double size[3], tn_ray ray) {
    ray = tn_ray_within(ray, size, (tn_quadric){{0, 0, TN_NO_SIZE}, 0});
    return tn_ray_within(ray, size, (tn_quadric){{TN_NO_SIZE, TN_NO_SIZE, 1}, 0});
}

static tn_support support(const tn_shape *cylinder, tn_vec3 direction) {
    const tn_vec3 radial = tn_scale(cylinder->half[0], tn_radial_of(direction));
    return (tn_support){{radial.x, radial.y, tn_towards(cylinder->half[2], direction.z)}, 0};
}

static tn_feature support_feature(const tn_shape *cylinder, tn_vec3 direction) {
    (void)cylinder;
    return tn_rim(tn_sign_of(direction.z));
}

static void list_suspects(tn_suspects *list) {
    const tn_feature rim = support_feature(list->shape, list->outward);
    tn_suspect_face(list, rim);
    tn_suspect_line(list, tn_shaft(list->shape));
    tn_suspect(list, rim, TN_SPOT);
}

/* A wall's point is given on the axis. */
static double inner_radius(const tn_shape *cylinder, tn_feature feature, tn_vec3 point) {
    const double r = cylinder->half[0], h = cylinder->half[2];
    return feature.form == TN_WALL ? tn_min(r, h - fabs(point.z)) : tn_min(h, r - tn_radial_length(point));
}

static void list_cap_polygon(const tn_listing *at, int end) {
    const int count = at->cap_corners;
    const bool first_is_near = tn_is_near(at, tn_local_anchor(at->shape, tn_cap_corner(end, 0, count)));
    bool from_is_near = first_is_near;
    for (int i = 0; i < count; i++) {
        const bool to_is_near =
            i + 1 < count ? tn_is_near(at, tn_local_anchor(at->shape, tn_cap_corner(end, i + 1, count)))
                          : first_is_near;
        if (from_is_near) tn_near_add_vertex(at, tn_cap_corner(end, i, count));
        if (from_is_near || to_is_near) tn_near_add_edge(at, tn_cap_chord(end, i, count, 1));
        from_is_near = to_is_near;
    }
}

/* Its vertices are the corners of its caps' polygons, its rims, and the ends of its wall. */
static bool list_near(const tn_listing *at) {
    if (!tn_near_reserve(at, 4 + 2 * at->cap_corners, 1 + 2 * at->cap_corners, 2)) return false;
    const double bulge = at->shape->half[0] * tn_radial_length(at->up);
    for (int end = 1; end >= -1; end -= 2) {
        if (end * at->shape->half[2] * at->up.z + bulge < at->lowest) continue;
        if (at->cap_corners) list_cap_polygon(at, end);
        tn_near_add_vertex(at, tn_rim(end));
        tn_near_add_vertex(at, (tn_feature){.side = {0, 0, (int8_t)end}, .form = TN_WALL});
        tn_near_add_face(at, tn_box_face(2, end));
    }
    tn_near_add_edge(at, tn_shaft(at->shape));
    return true;
}

static tn_facing facing(const tn_shape *cylinder, tn_feature within, tn_vec3 direction) {
    (void)cylinder, (void)within;
    return (tn_facing){tn_box_face(2, tn_sign_of(direction.z)), fabs(direction.z)};
}

static double beyond(const tn_shape *cylinder, tn_vec3 point) {
    return tn_max(fabs(point.z) - cylinder->half[2], tn_radial_length(point) - cylinder->half[0]);
}

const tn_shape_descriptor tn_cylinder_shape = {
    .kind = TN_SHAPE_CYLINDER,
    .mujoco_type = 5,
    .size_count = 2,
    .half_sizes = {0, 0, 1},
    .radius_size = TN_NO_SIZE,
    .bounding_radius = bounding_radius,
    .fit = fit,
    .solid = solid,
    .shell = shell,
    .clip_ray = clip_ray,
    .cache_anchor = TN_ANCHOR_ON_AXIS_OR_CAP,
    .has_shaft = true,
    .has_rims = true,
    .support = support,
    .support_feature = support_feature,
    .list_suspects = list_suspects,
    .inner_radius = inner_radius,
    .list_near = list_near,
    .facing = facing,
    .beyond = beyond,
};
