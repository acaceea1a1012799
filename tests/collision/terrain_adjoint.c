/* The adjoint of points on a height field, and of whole rollouts, against differences. */
#include "adjoint/collision/collision.h"
#include "collision/terrain/search.h"
#include "grad/trial.h"
#include "model/geom_shape.h"
#include "support/lane_trial.h"
#include "support/pairs.h"
#include "support/terrain.h"

enum { ROWS = 5, COLUMNS = 6, SAMPLES = ROWS * COLUMNS };
static const double MARGIN = 2e-3;

static tn_model *solid_on_terrain(gsl_rng *rng, tn_law law, int shape, relief kind, const char *size,
                                  const char *more) {
    char text[32768];
    snprintf(text, sizeof text,
             "<mujoco>%s%s<worldbody>" TERRAIN
             "<body><freejoint/><geom name='solid' %s mass='1'/><site name='eye'/>"
             "</body></worldbody>%s</mujoco>",
             mesh_assets(), terrain_asset(rng, kind, ROWS, COLUMNS, size), shape_attributes(shape), more);
    return trial_model(text, law);
}

/* All that the points depend on. A turn is a rotation vector. */
typedef struct {
    tn_vec3 pos[2], turn[2], size;
    tn_vec3 pivot[2], shift[2], spin[2];
    double field_size[4], elevations[SAMPLES], margin;
} inputs;
enum { INPUT_COUNT = sizeof(inputs) / sizeof(double) };

typedef struct {
    tn_model *model;
    inputs at;
    tn_mat3 rot[2];
    tn_pose poses[2];
    tn_travel travels[2];
    tn_contact_set found;
    tn_arena arena;
} rig;

static rig rig_open(gsl_rng *rng, tn_law law, int shape, relief kind, const char *size) {
    rig r = {.model = solid_on_terrain(rng, law, shape, kind, size, "")};
    r.rot[0] = tn_quat_matrix(random_rotation(rng));
    r.at = (inputs){.size = tn_vec3_load(r.model->geoms[1].size), .margin = MARGIN};
    memcpy(r.at.field_size, r.model->height_fields->size, sizeof r.at.field_size);
    for (int i = 0; i < SAMPLES; i++)
        r.at.elevations[i] = r.model->elevations[i] + 0.01 * gsl_rng_uniform(rng);
    return r;
}

static void rig_close(rig *r) {
    tn_model_free(r->model);
    tn_contact_set_free(&r->found);
    tn_arena_free(&r->arena);
}

static int collide(rig *r, const inputs *change, double step) {
    inputs now = r->at;
    for (int i = 0; change && i < INPUT_COUNT; i++) ((double *)&now)[i] += step * ((const double *)change)[i];
    tn_model *model = r->model;
    memcpy(model->height_fields->size, now.field_size, sizeof now.field_size);
    memcpy(model->elevations, now.elevations, sizeof now.elevations);
    if (model->geoms[1].type != TN_MESH) tn_vec3_store(model->geoms[1].size, now.size);
    model->geoms[1].surface.margin = now.margin;
    for (int g = 0; g < 2; g++) {
        const tn_mat3 turn = tn_quat_matrix(tn_quat_exp(now.turn[g]));
        r->poses[g] = (tn_pose){now.pos[g], tn_mat3_product(&turn, &r->rot[g])};
        r->travels[g] = (tn_travel){now.pivot[g], now.shift[g], now.spin[g], g == 1};
        tn_geom_derive(model, &model->geoms[g]);
    }
    r->found.candidates.count = 0;
    cr_assert(tn_list_push(&r->found.candidates, (tn_candidate){0, 1, MARGIN}));
    cr_assert(tn_collide_candidates(&r->found, model, r->poses, NULL, r->travels, &r->arena));
    return r->found.points.count;
}

/* Bring the solid down, or up or in from a side, until it has come about `depth` past touching. */
static void approach(rig *r, gsl_rng *rng, int pose, double depth) {
    const tn_quat lying = tn_quat_about((tn_vec3){1, 0, 0}, pose % 4 == 1 ? M_PI_2 : 0),
                  tilt = tn_quat_exp(random_vec3(rng, pow(10, gsl_ran_flat(rng, -3, -1))));
    const tn_mat3 turn = tn_quat_matrix(
        pose % 2 ? tn_quat_product(tilt, tn_quat_product(tn_quat_about((tn_vec3){0, 0, 1}, pose), lying))
                 : random_rotation(rng));
    r->rot[1] = tn_mat3_product(&r->rot[0], &turn);
    const tn_vec3 way =
        pose % 7 == 0 ? r->rot[0].axis[pose % 2] : tn_scale(pose % 17 ? 1 : -1, r->rot[0].axis[2]);
    tn_vec3 aim = random_vec3(rng, 0.15);
    aim = tn_part_across(tn_apply(&r->rot[0], (tn_vec3){aim.x, aim.y, aim.z / 5}), way);
    for (int g = 0; g < 2; g++) r->at.shift[g] = r->at.spin[g] = (tn_vec3){0, 0, 0};
    double near = 0, far = 0.4;
    for (int round = 0; round < 13; round++) {
        r->at.pos[1] = tn_add_scaled(aim, (near + far) / 2, way);
        *(collide(r, NULL, 0) > 0 ? &near : &far) = (near + far) / 2;
    }
    r->at.pos[1] = tn_add_scaled(aim, near - MARGIN - depth, way);
    for (int g = 0; g < 2; g++) {
        r->at.pivot[g] = tn_add(r->at.pos[g], random_vec3(rng, 0.01));
        r->at.shift[g] = tn_add_scaled(random_vec3(rng, 1e-3), -1e-3 * g, way);
        r->at.spin[g] = random_vec3(rng, 0.003);
    }
}

static double loss_of(const tn_contact_point *point, const tn_contact_point *weights) {
    return tn_dot(weights->pos, point->pos) + tn_dot(weights->normal, point->normal) +
           tn_dot(weights->tangent, point->tangent) + weights->distance * point->distance +
           weights->share * point->share;
}

static double slope_by_adjoint(rig *r, const inputs *change, int index, const tn_contact_point *weights) {
    inputs sum = {0};
    tn_manifold_bar bar;
    tn_manifold_bar_open(&bar, r->found.manifolds.items, r->found.points.items, r->found.sources.items);
    *tn_point_bar(&bar, index) =
        (tn_contact_point_bar){tn_bar_along(1, weights->pos), tn_bar_along(1, weights->normal),
                               tn_bar_along(1, weights->tangent), weights->distance, weights->share};
    bar.terrain = (tn_terrain_bar){sum.field_size, sum.elevations, 1};
    memcpy(bar.travel, r->travels, sizeof bar.travel);
    tn_manifold_vjp(&bar, r->model, r->poses);
    double slope = bar.margin_bar * change->margin + tn_bar_dot(change->size, tn_bar_load(bar.sizes_bar[1]));
    for (int g = 0; g < 2; g++)
        slope += tn_bar_dot(change->pos[g], bar.poses_bar[g].pos) +
                 tn_bar_dot(change->turn[g], bar.poses_bar[g].turn) +
                 tn_bar_dot(change->pivot[g], bar.travel_bar[g].pivot) +
                 tn_bar_dot(change->shift[g], bar.travel_bar[g].shift) +
                 tn_bar_dot(change->spin[g], bar.travel_bar[g].turn);
    for (int i = 0; i < INPUT_COUNT; i++) slope += ((double *)&sum)[i] * ((const double *)change)[i];
    return slope;
}

/* The nearest of those from the same part. Rounding can reorder them. */
static const tn_contact_point *same_point(const rig *r, int count, const tn_contact_point *before) {
    static const tn_contact_point MISSING = {.distance = NAN};
    const tn_contact_point *same = &MISSING;
    double least = INFINITY;
    for (const tn_contact_point *point = r->found.points.items; point < r->found.points.items + count;
         point++) {
        const double moved =
            tn_norm(tn_sub(point->pos, before->pos)) + 1e-6 * fabs(point->share - before->share);
        if (memcmp(point->source.feature, before->source.feature, sizeof(tn_feature)) == 0 && moved < least)
            least = moved, same = point;
    }
    return same;
}

/* Fades are narrow, so the best step differs from pose to pose. */
static double error_of_adjoint(rig *r, gsl_rng *rng, int index) {
    inputs change;
    for (int i = 0; i < INPUT_COUNT; i++) ((double *)&change)[i] = gsl_ran_flat(rng, -0.1, 0.1);
    const tn_contact_point weights = {random_vec3(rng, 20), random_vec3(rng, 1), random_vec3(rng, 1),
                                      .distance = 20, .share = 1};
    const double slope = slope_by_adjoint(r, &change, index, &weights);
    const tn_contact_point before = r->found.points.items[index];
    double error = INFINITY;
    for (int digits = 6; digits <= 10 && !(error < 1e-6); digits++) {
        const double step = pow(10, -digits);
        double rise = 0;
        for (int way = -1; way <= 1; way += 2)
            rise += way * loss_of(same_point(r, collide(r, &change, way * step), &before), &weights);
        error = fmin(error, fabs(rise / (2 * step) - slope) / (1 + fabs(slope)));
    }
    return error;
}

/* By the kind of part: plain points, and those that were moved or weighed. */
typedef int census[TN_PART_RIDGE + 1][2];

/* The rarer sort is never passed over. */
static int choose_point(const rig *r, gsl_rng *rng, census seen) {
    int index = 0, best = -1, kind = 0;
    for (int i = 0; i < r->found.manifolds.items->point_count; i++) {
        const tn_contact_point *point = &r->found.points.items[i];
        tn_terrain_part part;
        tn_contact_point own[TN_MAX_MANIFOLD_POINTS];
        tn_part_recall(&part, own, r->found.sources.items + tn_part_place(point));
        const bool is_changed = part.kind == TN_PART_PRISM ? point->source.solved.part.moved_to != 0
                                                           : point->share != own[tn_part_point(point)].share;
        const int rank = 1000 * is_changed + (int)gsl_rng_uniform_int(rng, 1000);
        if (rank > best) best = rank, index = i, kind = part.kind;
    }
    seen[kind][best / 1000]++;
    return index;
}

static void check_points(tn_law law, census seen) {
    enum { POSES = 60 };
    gsl_rng *rng = seeded_rng(0);
    int checked = 0, flagged = 0;
    double worst = 0;
    for (int variant = 0; variant < 3 * (SHAPE_KINDS - 1); variant++) {
        const int shape = 1 + variant / 3;
        rig r = rig_open(rng, law, shape, variant % 3 ? BUMPS : MESAS,
                         variant % 3 == 1 ? ".15 .13 .001 .04" : ".15 .13 .03 .04");
        for (int pose = 0; pose < POSES; pose++) {
            approach(&r, rng, pose, gsl_ran_flat(rng, -1e-3, 2e-3));
            if (collide(&r, NULL, 0) == 0) continue;
            flagged += r.found.manifolds.items->on_kink;
            if (r.found.manifolds.items->on_kink) continue;
            const double error = error_of_adjoint(&r, rng, choose_point(&r, rng, seen));
            if (!(error <= 1e-5))
                cr_expect_fail("%s, variant %d, pose %d: off by %g", SHAPE_NAMES[shape], variant, pose,
                               error);
            worst = fmax(worst, error);
            checked++;
        }
        rig_close(&r);
    }
    cr_log_info("%d points, off by %.2g at most; %d more poses are kinks", checked, worst, flagged);
    cr_assert_lt(flagged, checked / 8);
    gsl_rng_free(rng);
}

Test(collision_terrain_adjoint, points_of_prisms) {
    census seen = {{0}};
    check_points(TN_LAW_MUJOCO, seen);
    for (int changed = 0; changed < 2; changed++) cr_assert_geq(seen[TN_PART_PRISM][changed], 50);
}

/* A point at the middle of a prism's face is rare, so it is sought. It is the second of its part. */
static int middle_point(rig *r) {
    for (int i = 0, count = collide(r, NULL, 0); i < count && !r->found.manifolds.items->on_kink; i++) {
        const tn_contact_point *point = &r->found.points.items[i];
        if (point->source.solved.part.moved_to && tn_part_point(point) == 1) return i;
    }
    return -1;
}

Test(collision_terrain_adjoint, points_at_the_middles_of_prisms) {
    gsl_rng *rng = seeded_rng(0);
    for (int shape = SHAPE_CAPSULE; shape < SHAPE_KINDS; shape++) {
        if (shape == SHAPE_ELLIPSOID) continue; /* It has none on this field. */
        rig r = rig_open(rng, TN_LAW_MUJOCO, shape, BUMPS, ".06 .05 .015 .04");
        int checked = 0;
        for (int pose = 1; pose < 400 && checked < 3; pose++) {
            approach(&r, rng, pose, gsl_ran_flat(rng, 0, 0.02));
            const int index = middle_point(&r);
            if (index < 0) continue;
            assert_near(error_of_adjoint(&r, rng, index), 0, 1e-5);
            checked++;
        }
        cr_expect_eq(checked, 3, "a %s has %d", SHAPE_NAMES[shape], checked);
        rig_close(&r);
    }
    gsl_rng_free(rng);
}

Test(collision_terrain_adjoint, points_of_facets_sides_and_ridges) {
    census seen = {{0}};
    check_points(TN_LAW_COULOMB, seen);
    for (int kind = TN_PART_FACET; kind <= TN_PART_RIDGE; kind++)
        for (int changed = 0; changed < 2; changed++)
            cr_assert_geq(seen[kind][changed], kind == TN_PART_SIDE && changed ? 1 : 20, "kind %d", kind);
}

/* A solid that has been lowered onto bumps, and slides on. A rangefinder in it looks down. */
static trial sliding_trial(gsl_rng *rng, tn_law law, int shape) {
    const tn_options options = tight_options();
    tn_model *model = solid_on_terrain(rng, law, shape, BUMPS, ".3 .25 .02 .05",
                                       "<sensor><rangefinder site='eye' data='dist normal'/></sensor>");
    for (int g = 0; g < 2; g++) {
        model->geoms[g].surface.softness.solimp[2] = 0.02;
        model->geoms[g].surface.stiffness = 2e4;
        model->geoms[g].surface.friction[0] = 0.1 + 0.1 * g;
    }
    trial run = trial_open(model, 4, &options);
    tn_vec3_store(run.start, random_vec3(rng, 0.1));
    tn_quat_store(run.start + 3,
                  tn_quat_product(tn_quat_exp(random_vec3(rng, 0.3)), (tn_quat){0, {1, 0, 0}}));
    tn_sim *sim = NULL;
    assert_ok(tn_sim_create(model, NULL, &sim, &err));
    tn_report report = {.size = sizeof report};
    for (run.start[2] = 0.11; report.contacts == 0; run.start[2] -= 1e-3) {
        double state[13];
        memcpy(state, run.start, sizeof state);
        assert_ok(tn_step(sim, state, NULL, &report, &err));
    }
    tn_sim_free(sim);
    tn_vec3_store(run.start + 7, random_vec3(rng, 0.2));
    tn_vec3_store(run.start + 10, random_vec3(rng, 0.5));
    return run;
}

Test(collision_terrain_adjoint, rollouts_by_the_state_and_every_parameter) {
    static const int SHAPES[] = {SHAPE_SPHERE, SHAPE_CYLINDER, SHAPE_BOX};
    gsl_rng *rng = seeded_rng(1);
    for (int variant = 0; variant < 6; variant++) {
        bool compared = false;
        for (int tries = 0; tries < 4 && !compared; tries++) {
            trial run = sliding_trial(rng, (tn_law)(variant % 2), SHAPES[variant / 2]);
            trial_weigh_randomly(&run, rng);
            trial_differentiate(&run);
            compared = run.gradient.kink_steps == 0;
            if (compared) assert_matches_differences(&run);
            cr_assert_neq(trial_derivative(&run, "hfield.land.size.2"), 0);
            trial_close(&run);
        }
        cr_expect(compared, "variant %d was never compared", variant);
    }
    gsl_rng_free(rng);
}

Test(collision_terrain_adjoint, lanes_have_the_bits_of_single_rollouts) {
    if (!has_lanes()) cr_skip_test("this build has no lanes");
    gsl_rng *rng = seeded_rng(2);
    lane_totals totals = {0};
    for (int variant = 0; variant < 4; variant++) {
        trial run = sliding_trial(rng, (tn_law)(variant % 2), variant < 2 ? SHAPE_CAPSULE : SHAPE_BOX);
        expect_lanes_agree(&(lane_trial){"terrain", run.model, run.start, .seed = variant, .items = 9,
                                         .steps = 6, .displacement = 0.002, .speed = 0.2,
                                         .parameters = SCALED_PARAMETERS, .all_signals = true},
                           &totals);
        trial_close(&run);
    }
    expect_mostly_wide(&totals, 0.5);
    gsl_rng_free(rng);
}
