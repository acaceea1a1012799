#include "support/pairs.h"

#include <stdio.h>

geom_pair pair_open(int kind, tn_law law) {
    static const char *const TYPES[PAIR_KINDS][2] = {
        {"plane", "sphere"},    {"plane", "capsule"},  {"plane", "box"},
        {"sphere", "sphere"},   {"sphere", "capsule"}, {"sphere", "box"},
        {"capsule", "capsule"}, {"capsule", "box"},    {"box", "box"}};
    char text[512];
    snprintf(text, sizeof text,
             "<mujoco><option gravity='0 0 0'/><worldbody><geom type='%s' size='0.05 0.05 0.05'/><body>"
             "<freejoint/><geom type='%s' size='0.05 0.05 0.05' mass='1'/></body></worldbody></mujoco>",
             TYPES[kind][0], TYPES[kind][1]);
    geom_pair pair = {.poses = {{.rot = tn_mat3_identity()}}};
    assert_ok(tn_model_parse(text, &pair.model, &err));
    assert_ok(tn_model_set_law(pair.model, law, &err));
    return pair;
}

void pair_close(geom_pair *pair) {
    tn_model_free(pair->model);
    tn_contact_set_free(&pair->found);
    tn_arena_free(&pair->arena);
}

void pair_resize(geom_pair *pair, int geom, tn_vec3 size) {
    tn_vec3_store(pair->model->geoms[geom].size, size);
    pair->model->geoms[geom].bounding_radius = size.x + size.y + size.z; /* A bound for every solid. */
}

void pair_place(geom_pair *pair, tn_vec3 pos, tn_quat orientation) {
    pair->orientation = orientation;
    pair->poses[1] = (tn_pose){pos, tn_quat_matrix(orientation)};
}

static tn_vec3 random_axis(gsl_rng *rng) {
    return tn_mat3_identity().axis[gsl_rng_uniform_int(rng, 3)];
}

void pair_shuffle(geom_pair *pair, gsl_rng *rng, double distance) {
    const bool flat = gsl_rng_uniform(rng) < 0.5, flush = flat && gsl_rng_uniform(rng) < 0.3;
    const tn_vec3 middle = {0.06, 0.06, 0.06}, size = tn_add(middle, random_vec3(rng, 0.04));
    pair_resize(pair, 0, size);
    pair_resize(pair, 1, flush ? size : tn_add(middle, random_vec3(rng, 0.04)));
    tn_quat orientation = random_rotation(rng);
    tn_vec3 way = tn_quat_matrix(random_rotation(rng)).axis[0];
    if (flat) way = random_axis(rng);
    if (pair->model->geoms[0].type == TN_PLANE) way = (tn_vec3){0, 0, 1};
    if (flat) {
        const double yaw = flush || gsl_rng_uniform(rng) < 0.5 ? 0 : gsl_ran_flat(rng, 0, M_PI);
        const double tilt = pow(10, gsl_ran_flat(rng, -4, -1));
        orientation = tn_quat_product(tn_quat_about(way, yaw), tn_quat_exp(random_vec3(rng, tilt)));
    }
    const tn_vec3 aim = random_vec3(rng, flush ? 1e-3 : 0.04);
    pair_place(pair, tn_add_scaled(aim, 0.4, way), orientation);
    for (int round = 0; round < 6; round++)
        pair->poses[1].pos = tn_add_scaled(pair->poses[1].pos, distance - pair_distance(pair), way);
}

int pair_collide(geom_pair *pair, double reach) {
    if (!tn_collide(&pair->found, pair->model, pair->poses, (double[]){0, reach}, &pair->arena))
        cr_assert_fail("out of memory");
    return pair->found.points.count;
}

/* The points centre + sum of t_i spoke_i with every |t_i| <= 1, swollen by a radius. */
typedef struct {
    tn_vec3 centre, spokes[6];
    int count;
    double radius;
} zonotope;

static void add_geom(zonotope *sum, const tn_geom *geom, const tn_pose *pose) {
    if (geom->type == TN_SPHERE || geom->type == TN_CAPSULE) sum->radius += geom->size[0];
    if (geom->type == TN_CAPSULE) sum->spokes[sum->count++] = tn_scale(geom->size[1], pose->rot.axis[2]);
    for (int k = 0; geom->type == TN_BOX && k < 3; k++)
        sum->spokes[sum->count++] = tn_scale(geom->size[k], pose->rot.axis[k]);
}

static double gap_along(const zonotope *sum, tn_vec3 direction) {
    double gap = tn_dot(direction, sum->centre);
    for (int i = 0; i < sum->count; i++) gap -= fabs(tn_dot(direction, sum->spokes[i]));
    return gap;
}

/* From the origin to the parallelogram p + s a + t b, if it is nearest inside; else to some point of it. */
static double distance_to_facet(tn_vec3 p, tn_vec3 a, tn_vec3 b) {
    const tn_vec3 normal = tn_cross(a, b);
    const double area = tn_dot(normal, normal);
    if (area > 0) p = tn_add_scaled(p, tn_clamp(tn_dot(tn_cross(p, a), normal) / area, -1, 1), b);
    return tn_norm(tn_add_scaled(p, tn_clamp(-tn_dot(p, a) / tn_dot(a, a), -1, 1), a));
}

/* At the nearest point, all but at most two of the t_i are -1 or 1. Try every such choice. */
static double distance_from_outside(const zonotope *sum) {
    double least = sum->count ? INFINITY : tn_norm(sum->centre);
    for (int i = 0; i < sum->count; i++)
        for (int j = i; j < sum->count; j++)
            for (int signs = 0; signs < 1 << sum->count; signs++) {
                if (signs & (1 << i | 1 << j)) continue;
                tn_vec3 p = sum->centre;
                for (int k = 0; k < sum->count; k++)
                    if (k != i && k != j) p = tn_add_scaled(p, signs >> k & 1 ? 1 : -1, sum->spokes[k]);
                least = tn_min(least, distance_to_facet(p, sum->spokes[i], sum->spokes[j]));
            }
    return least;
}

double pair_distance(const geom_pair *pair) {
    zonotope sum = {.centre = tn_sub(pair->poses[1].pos, pair->poses[0].pos)};
    for (int g = 0; g < 2; g++) add_geom(&sum, &pair->model->geoms[g], &pair->poses[g]);
    if (pair->model->geoms[0].type == TN_PLANE)
        return gap_along(&sum, pair->poses[0].rot.axis[2]) - sum.radius;
    double outside_facets = sum.count < 3 ? INFINITY : -INFINITY;
    for (int i = 0; i < sum.count; i++)
        for (int j = 0; j < sum.count; j++) {
            const tn_vec3 normal = tn_cross(sum.spokes[i], sum.spokes[j]);
            if (tn_norm(normal) > 1e-12)
                outside_facets = tn_max(outside_facets, gap_along(&sum, tn_unit(normal)));
        }
    return (outside_facets <= 0 ? outside_facets : distance_from_outside(&sum)) - sum.radius;
}
