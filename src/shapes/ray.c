#include "shapes/ray.h"

/* A ray this near an edge, in metres or as a share of a triangle, is on a kink. */
static const double NEAR_EDGE = 1e-7;
/* Triangles overlap by this share, so that no ray slips between two. */
static const double OVERLAP = 1e-10;

static tn_vec3 divided(tn_vec3 a, tn_vec3 radii) {
    return (tn_vec3){a.x / radii.x, a.y / radii.y, a.z / radii.z};
}

static tn_vec3 from_centre(tn_vec3 point, const double size[3], tn_quadric quadric) {
    point.z -= quadric.end * size[1];
    return point;
}

/* `lead` is how much nearer the middle of the ray the quadric bounds it than the present bound does. */
static bool tighten(tn_ray_bound *bound, tn_quadric quadric, double lead) {
    if (lead > 0) *bound = (tn_ray_bound){quadric, false};
    bound->on_edge |= fabs(lead) < NEAR_EDGE;
    return lead > 0;
}

tn_ray tn_ray_within(tn_ray ray, const double size[3], tn_quadric quadric) {
    const tn_vec3 radii = tn_quadric_radii(quadric, size),
                  start = divided(from_centre(ray.start, size, quadric), radii),
                  direction = divided(ray.direction, radii);
    const double speed = tn_dot(direction, direction),
                 nearest = speed > 0 ? -tn_dot(start, direction) / speed : 0;
    const tn_vec3 miss = tn_add_scaled(start, nearest, direction);
    const double room = 1 - tn_dot(miss, miss);
    if (room < 0) ray.first = INFINITY, ray.last = -INFINITY;
    if (room < 0 || speed == 0) return ray;
    const double first = nearest - sqrt(room / speed), last = nearest + sqrt(room / speed);
    if (tighten(&ray.bounds[0], quadric, first - ray.first)) ray.first = first;
    if (tighten(&ray.bounds[1], quadric, ray.last - last)) ray.last = last;
    return ray;
}

tn_ray tn_ray_within_hull(tn_ray ray, const tn_hull *hull) {
    for (const tn_hull_face *face = tn_hull_faces(hull); face < tn_hull_faces(hull) + hull->face_count;
         face++) {
        const tn_vec3 corner = tn_hull_vertices(hull)[tn_hull_corners(hull, face->corners)->vertex].pos;
        const double room = tn_dot(face->normal, tn_sub(corner, ray.start)),
                     speed = tn_dot(face->normal, ray.direction);
        if (speed > 0) ray.last = tn_min(ray.last, room / speed);
        if (speed < 0) ray.first = tn_max(ray.first, room / speed);
        if (speed == 0 && room < 0) ray.first = INFINITY, ray.last = -INFINITY;
    }
    return ray;
}

tn_ray tn_ray_join(tn_ray ray, tn_ray other) {
    if (tn_ray_is_empty(&other)) return ray;
    if (tn_ray_is_empty(&ray)) return other;
    if (other.first < ray.first) ray.first = other.first, ray.bounds[0] = other.bounds[0];
    if (other.last > ray.last) ray.last = other.last, ray.bounds[1] = other.bounds[1];
    return ray;
}

tn_ray_hit tn_ray_end(const tn_ray *ray, const double size[3], int end) {
    const tn_ray_bound *bound = &ray->bounds[end];
    const double distance = end ? ray->last : ray->first;
    const tn_vec3 radii = tn_quadric_radii(bound->quadric, size),
                  offset =
                      from_centre(tn_add_scaled(ray->start, distance, ray->direction), size, bound->quadric);
    return (tn_ray_hit){distance, divided(divided(offset, radii), radii), bound->quadric,
                        bound->on_edge || ray->last - ray->first < NEAR_EDGE};
}

/* start + t direction = a + u (b - a) + v (c - a), by Cramer's rule. */
void tn_ray_try_triangle(tn_ray_hit *hit, const tn_ray *ray, const tn_vec3 corners[3]) {
    const tn_vec3 first = tn_sub(corners[1], corners[0]), second = tn_sub(corners[2], corners[0]),
                  normal = tn_cross(first, second), offset = tn_sub(corners[0], ray->start),
                  moment = tn_cross(ray->direction, offset);
    const double approach = tn_dot(normal, ray->direction);
    if (approach == 0) return;
    const double t = tn_dot(normal, offset) / approach, u = -tn_dot(moment, second) / approach,
                 v = tn_dot(moment, first) / approach, inside = tn_min(tn_min(u, v), 1 - u - v);
    if (inside >= -OVERLAP && t >= 0 && t < hit->distance) *hit = tn_flat_hit(t, normal, inside < NEAR_EDGE);
}

bool tn_ray_meets_box(const tn_ray *ray, double reach, tn_vec3 low, tn_vec3 high) {
    double first = 0;
    for (int k = 0; k < 3; k++) {
        const double start = tn_component(ray->start, k), speed = tn_component(ray->direction, k),
                     below = tn_component(low, k) - NEAR_EDGE - start,
                     above = tn_component(high, k) + NEAR_EDGE - start;
        if (speed == 0 && (below > 0 || above < 0)) return false;
        if (speed == 0) continue;
        first = tn_max(first, (speed > 0 ? below : above) / speed);
        reach = tn_min(reach, (speed > 0 ? above : below) / speed);
    }
    return first <= reach;
}
