/* A box, a cylinder and an ellipsoid are each the common part of a few sets |D x| <= 1, with D diagonal. */
#include "step/sensor_zone.h"

/* The points start + t direction, for t from `first` to `last`. */
typedef struct {
    tn_vec3 start, direction;
    double first, last;
} ray;

static tn_vec3 divided(tn_vec3 a, tn_vec3 radii) {
    return (tn_vec3){a.x / radii.x, a.y / radii.y, a.z / radii.z};
}

/* Keep what lies in an ellipsoid. Infinite radii make that a tube or a slab. */
static ray clipped(ray r, tn_vec3 radii) {
    const tn_vec3 start = divided(r.start, radii), direction = divided(r.direction, radii);
    const double speed = tn_dot(direction, direction),
                 nearest = speed > 0 ? -tn_dot(start, direction) / speed : 0;
    const tn_vec3 miss = tn_add_scaled(start, nearest, direction);
    const double room = 1 - tn_dot(miss, miss);
    if (room < 0) r.last = -1;
    if (room < 0 || speed == 0) return r;
    r.first = tn_max(r.first, nearest - sqrt(room / speed));
    r.last = tn_min(r.last, nearest + sqrt(room / speed));
    return r;
}

static bool meets(ray r, tn_vec3 radii) {
    r = clipped(r, radii);
    return r.first <= r.last;
}

static bool meets_ball(ray r, double radius, double height) {
    r.start.z -= height;
    return meets(r, (tn_vec3){radius, radius, radius});
}

static bool meets_cylinder(ray r, double radius, double half_length) {
    return meets(clipped(r, (tn_vec3){radius, radius, INFINITY}), (tn_vec3){INFINITY, INFINITY, half_length});
}

bool tn_ray_meets_site(const tn_site *site, tn_vec3 start, tn_vec3 direction) {
    const ray r = {start, direction, 0, INFINITY};
    const double a = site->size[0], b = site->size[1], c = site->size[2];
    switch (site->type) {
    case TN_ELLIPSOID: return meets(r, (tn_vec3){a, b, c});
    case TN_CYLINDER: return meets_cylinder(r, a, b);
    case TN_CAPSULE: return meets_cylinder(r, a, b) || meets_ball(r, a, b) || meets_ball(r, a, -b);
    case TN_BOX:
        return meets(clipped(clipped(r, (tn_vec3){a, INFINITY, INFINITY}), (tn_vec3){INFINITY, b, INFINITY}),
                     (tn_vec3){INFINITY, INFINITY, c});
    default: return meets_ball(r, a, 0);
    }
}
