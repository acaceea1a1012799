/* Shapes that the library does not have, and that are nothing but a descriptor: an egg, which is a weighted
 * sum of two ellipsoids, and a box with rounded edges. */
#include "adjoint/collision/pair.h"
#include "collision/coulomb/coulomb.h"
#include "collision/distance/distance.h"
#include "support/check.h"
#include "support/random.h"

static const tn_vec3 EGG_PARTS[2] = {{0.6, 0.6, 0.6}, {0.4, 0.1, 0.25}};

static tn_shape egg_part(const tn_shape *egg, int index) {
    tn_shape part = *egg;
    tn_vec3_store(part.half, tn_stretch(egg, EGG_PARTS[index]));
    return part;
}

static tn_support egg_support(const tn_shape *egg, tn_vec3 direction) {
    const tn_shape a = egg_part(egg, 0), b = egg_part(egg, 1);
    return (tn_support){
        tn_add(tn_ellipsoid_shape.support(&a, direction).pos, tn_ellipsoid_shape.support(&b, direction).pos),
        0};
}

static tn_vec3 egg_support_change(const tn_shape *egg, tn_vec3 direction, tn_vec3 change) {
    const tn_shape a = egg_part(egg, 0), b = egg_part(egg, 1);
    return tn_add(tn_ellipsoid_shape.support_change(&a, direction, change),
                  tn_ellipsoid_shape.support_change(&b, direction, change));
}

static const tn_shape_descriptor EGG = {.is_round = true,
                                        .support = egg_support,
                                        .support_feature = tn_support_on_skin,
                                        .support_change = egg_support_change};

enum { PLANE, CAPSULE, CYLINDER, BOX, EGG_KIND, ROUNDED_BOX, KINDS };

static tn_shape random_shape(int kind, const tn_pose *pose, gsl_rng *rng) {
    const double a = gsl_ran_flat(rng, 0.03, 0.08), b = gsl_ran_flat(rng, 0.03, 0.08),
                 c = gsl_ran_flat(rng, 0.03, 0.08);
    switch (kind) {
    case PLANE: return (tn_shape){pose, {0, 0, 0}, 0, &tn_plane_shape, NULL, TN_PLANE};
    case CAPSULE: return (tn_shape){pose, {0, 0, a}, b, &tn_capsule_shape, NULL, TN_CAPSULE};
    case CYLINDER: return (tn_shape){pose, {a, a, b}, 0, &tn_cylinder_shape, NULL, TN_CYLINDER};
    case BOX: return (tn_shape){pose, {a, b, c}, 0, &tn_box_shape, NULL, TN_BOX};
    case EGG_KIND: return (tn_shape){pose, {a, b, c}, 0, &EGG, NULL, TN_SHAPE_COUNT};
    default: return (tn_shape){pose, {a, b, c}, 0.01, &tn_box_shape, NULL, TN_SHAPE_COUNT};
    }
}

/* In closed form, without the descriptors. */
static double extent(const tn_shape *shape, tn_vec3 direction) {
    const tn_vec3 d = tn_stretch(shape, tn_apply_transposed(&shape->pose->rot, direction));
    if (shape->type == TN_CYLINDER) return hypot(d.x, d.y) + fabs(d.z);
    if (shape->descriptor != &EGG) return fabs(d.x) + fabs(d.y) + fabs(d.z) + shape->radius;
    return 0.6 * tn_norm(d) + tn_norm((tn_vec3){0.4 * d.x, 0.1 * d.y, 0.25 * d.z});
}

static double gap_along(const tn_shape shapes[2], tn_vec3 direction) {
    return tn_dot(direction, tn_sub(shapes[1].pose->pos, shapes[0].pose->pos)) -
           extent(&shapes[0], direction) - extent(&shapes[1], direction);
}

static tn_deepest deepest_of(const tn_shape shapes[2]) {
    tn_pair pair = {.shape = {shapes[0], shapes[1]}, .margin = 1};
    tn_deepest deepest;
    cr_assert(tn_distance_find(&deepest, &pair));
    return deepest;
}

/* Of the points that a law's search gives. */
static double least_distance(const tn_shape shapes[2], bool speculative) {
    tn_contact_point points[TN_MAX_MANIFOLD_POINTS];
    tn_sources sources = {0};
    tn_arena arena = {0};
    tn_pair pair = {.shape = {shapes[0], shapes[1]},
                    .speculative = speculative,
                    .margin = 0.01,
                    .sources = &sources,
                    .scratch = &arena,
                    .points = points};
    if (speculative)
        tn_search_coulomb(&pair, (int[]){0, 1}, NULL, &(tn_tiling){0});
    else
        (shapes[0].type == TN_PLANE ? tn_search_plane_convex : tn_search_convex)(&pair);
    double least = INFINITY;
    for (int i = 0; i < pair.count; i++) least = fmin(least, points[i].distance);
    free(sources.items);
    tn_arena_free(&arena);
    return least;
}

/* The contact's place changes with the new shape's half-widths. Differences err by h^2 + eps / h, times the
 * curvature. */
static void assert_size_adjoint(const tn_shape shapes[2], const tn_deepest *deepest, tn_vec3 weights) {
    const double h = 1e-7;
    tn_pose_bar poses_bar[2] = {0};
    tn_pair_bar pair = {{shapes[0], shapes[1]}, {{.pose = &poses_bar[0]}, {.pose = &poses_bar[1]}}};
    tn_retraced point;
    tn_retrace(&point, &pair, &deepest->source);
    tn_witness_middle_vjp(&pair, &point, (tn_vec3_bar){weights.x, weights.y, weights.z});
    tn_retraced_vjp(&pair, &point);
    for (int k = 0; k < 3; k++) {
        double difference = 0;
        for (int sign = -1; sign <= 1; sign += 2) {
            tn_shape changed[2] = {shapes[0], shapes[1]};
            changed[1].half[k] += sign * h;
            const tn_witness witness = deepest_of(changed).witness;
            difference += sign * tn_dot(weights, tn_witness_middle(&witness)) / (2 * h);
        }
        assert_near(pair.bars[1].half[k], difference, 1e-6 * (1 + fabs(difference)));
    }
}

static void assert_pair_is_right(int first, int second, double wanted, gsl_rng *rng) {
    tn_pose poses[2] = {{{0, 0, 0}, tn_quat_matrix(random_rotation(rng))},
                        {.rot = tn_quat_matrix(random_rotation(rng))}};
    poses[1].pos =
        tn_scale(0.4, tn_unit(tn_add(poses[0].rot.axis[2], random_vec3(rng, first == PLANE ? 0 : 3))));
    const tn_shape shapes[2] = {random_shape(first, &poses[0], rng), random_shape(second, &poses[1], rng)};
    const tn_deepest afar = deepest_of(shapes);
    poses[1].pos =
        tn_add_scaled(poses[1].pos, wanted - tn_witness_distance(&afar.witness), afar.witness.normal);

    const tn_deepest deepest = deepest_of(shapes);
    const double distance = tn_witness_distance(&deepest.witness);
    cr_assert_neq(deepest.source.pairing, TN_FROZEN);
    assert_near(gap_along(shapes, deepest.witness.normal), distance, 1e-10);
    for (int i = 0; first != PLANE && i < 100; i++)
        cr_assert_leq(
            gap_along(shapes, tn_unit(tn_add(deepest.witness.normal, random_vec3(rng, exp(-0.1 * i))))),
            distance + 1e-10);
    /* The deepest point gives way to others that are all but as deep. */
    for (int law = 0; law < 2; law++) assert_near(least_distance(shapes, law), distance, 5e-5);
    assert_size_adjoint(shapes, &deepest, random_vec3(rng, 1));
}

Test(collision_new_shapes, a_descriptor_is_enough_for_distances_points_and_adjoints) {
    gsl_rng *rng = seeded_rng(0);
    for (int second = EGG_KIND; second < KINDS; second++)
        for (int first = 0; first <= second; first++)
            for (int pose = 0; pose < 40; pose++)
                assert_pair_is_right(first, second, pose % 2 ? 2e-3 : -1e-3, rng);
    gsl_rng_free(rng);
}
