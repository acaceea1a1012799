#include "model/inertia.h"

#include "base/error.h"
#include "shapes/descriptor.h"

/* Differences this small, relative to an inertia's trace, are rounding. */
static const double ROUNDING = 1e-14;
/* MuJoCo's ties among principal axes, relative to the largest entry of the tensor. */
static const double NEGLIGIBLE_PRODUCT = 4e-15, EQUAL_MOMENTS = 1e-12, MESH_NOISE = 1e-7;
/* An absolute tolerance, which leaves the axes of a small mesh degrees away from the true ones. */
static const double COARSE_TOLERANCE = 1e-12;
/* MuJoCo takes two frames for one if no coordinate of their positions or quaternions differs by this. */
static const double SAME_FRAME = 1e-6;
/* MuJoCo leaves lighter geoms out of a body's inertia. */
static const double NEGLIGIBLE_MASS = 1e-14;

/* A shell's `volume` is its area. A mesh has what its file gave, and a plane nothing. */
static tn_solid solid_of(const tn_draft_geom *geom) {
    const tn_shape_descriptor *shape = tn_shape_descriptors[geom->geom.type];
    if (!shape->solid) return geom->mesh_solid;
    return (geom->is_shell ? shape->shell : shape->solid)(geom->geom.size);
}

static double geom_mass(const tn_draft_geom *geom) {
    const double volume = solid_of(geom).volume;
    const double mass = isnan(geom->mass) ? geom->density * volume : geom->mass;
    return volume > 0 && mass > NEGLIGIBLE_MASS ? mass : 0;
}

/* tensor += weight a a' */
static void add_outer_product(tn_mat3 *tensor, double weight, tn_vec3 a) {
    for (int k = 0; k < 3; k++)
        tensor->axis[k] = tn_add_scaled(tensor->axis[k], weight * tn_component(a, k), a);
}

/* tensor += m (R diag(gyration) R' + |d|^2 I - d d'), with d the frame's offset from the centre. */
static void add_inertia(tn_mat3 *tensor, double mass, tn_vec3 gyration, const tn_placement *frame,
                        tn_vec3 centre) {
    const tn_vec3 offset = tn_sub(frame->pos, centre);
    const tn_mat3 rotation = tn_quat_matrix(tn_quat_unit(frame->quat));
    for (int k = 0; k < 3; k++)
        add_outer_product(tensor, mass * (tn_component(gyration, k) + tn_dot(offset, offset)),
                          rotation.axis[k]);
    add_outer_product(tensor, -mass, offset);
}

void tn_inertia_from_geoms(tn_body *body, const tn_draft_geom *const *geoms, int count) {
    const tn_draft_geom *last_heavy = NULL;
    int heavy_count = 0;
    double mass = 0;
    tn_vec3 moment = {0};
    for (int g = 0; g < count; g++) {
        const double share = geom_mass(geoms[g]);
        if (share == 0) continue;
        last_heavy = geoms[g];
        heavy_count++;
        mass += share;
        moment = tn_add_scaled(moment, share, geoms[g]->geom.frame.pos);
    }
    if (!last_heavy) return;
    body->mass = mass;
    if (heavy_count == 1) {
        body->inertial = last_heavy->geom.frame;
        tn_vec3_store(body->inertia, tn_scale(mass, solid_of(last_heavy).gyration));
        return;
    }
    tn_mat3 tensor = {0};
    body->inertial.pos = tn_scale(1 / mass, moment);
    for (int g = 0; g < count; g++)
        add_inertia(&tensor, geom_mass(geoms[g]), solid_of(geoms[g]).gyration, &geoms[g]->geom.frame,
                    body->inertial.pos);
    body->inertial.quat = tn_principal_axes(&tensor, body->inertia);
}

void tn_inertia_combine(tn_body *body, const tn_body *other) {
    const tn_body both[2] = {*body, *other};
    body->mass += other->mass;
    body->inertial.pos = tn_add_scaled(tn_scale(both[0].mass / body->mass, both[0].inertial.pos),
                                       other->mass / body->mass, other->inertial.pos);
    tn_mat3 tensor = {0};
    for (int i = 0; i < 2; i++)
        if (both[i].mass > 0)
            add_inertia(&tensor, both[i].mass, tn_scale(1 / both[i].mass, tn_vec3_load(both[i].inertia)),
                        &both[i].inertial, body->inertial.pos);
    body->inertial.quat = tn_principal_axes(&tensor, body->inertia);
}

/* R' tensor R */
static void express_along(const tn_mat3 *tensor, tn_quat axes, double entries[3][3]) {
    const tn_mat3 rot = tn_quat_matrix(axes);
    for (int k = 0; k < 3; k++)
        tn_vec3_store(entries[k], tn_apply_transposed(&rot, tn_apply(tensor, rot.axis[k])));
}

static tn_quat turned_about_own(tn_quat axes, int axis, double angle) {
    return tn_quat_unit(tn_quat_product(axes, tn_quat_about(tn_mat3_identity().axis[axis], angle)));
}

/* Jacobi's method: turn about one axis so that the largest product of inertia vanishes, and repeat until that
 * product is negligible or the turn's cosine is within `slack` of 1. A library would not pick MuJoCo's axes,
 * which frames, fluid forces, fitted shapes and the rounding of meshes follow. */
static tn_quat diagonalise(const tn_mat3 *tensor, double least_product, double least_lead, double slack,
                           double moments[3]) {
    tn_quat axes = tn_quat_identity();
    double entries[3][3];
    for (int turns = 0; turns < 500; turns++) {
        express_along(tensor, axes, entries);
        const double xy = fabs(entries[0][1]), xz = fabs(entries[0][2]), yz = fabs(entries[1][2]);
        const int axis = xy > xz && xy > yz ? 2 : xz > yz ? 1 : 0, i = axis == 0, j = axis == 2 ? 1 : 2;
        if (fabs(entries[i][j]) <= least_product) break;
        const double cotangent = (entries[j][j] - entries[i][i]) / (2 * entries[i][j]);
        const double angle = 0.5 * atan2(cotangent >= 0 ? 1 : -1, fabs(cotangent));
        if (cos(angle) > 1 - slack) break;
        axes = turned_about_own(axes, axis, axis == 1 ? angle : -angle);
    }
    for (int k = 0; k < 3; k++) moments[k] = entries[k][k];
    for (int pass = 0; pass < 3; pass++) {
        const int k = pass % 2;
        const double moment = moments[k];
        if (moment + least_lead >= moments[k + 1]) continue;
        /* A quarter turn about the third axis swaps two and keeps the frame right-handed. */
        axes = turned_about_own(axes, (k + 2) % 3, M_PI / 2);
        moments[k] = moments[k + 1];
        moments[k + 1] = moment;
    }
    return axes;
}

static double largest_moment(const tn_mat3 *tensor) {
    return tn_max(fabs(tensor->axis[0].x), tn_max(fabs(tensor->axis[1].y), fabs(tensor->axis[2].z)));
}

tn_quat tn_principal_axes(const tn_mat3 *tensor, double moments[3]) {
    const double largest = largest_moment(tensor);
    return diagonalise(tensor, NEGLIGIBLE_PRODUCT * largest, EQUAL_MOMENTS * largest, 0, moments);
}

tn_quat tn_mesh_principal_axes(const tn_mat3 *tensor, bool coarse, double moments[3]) {
    if (coarse) return diagonalise(tensor, COARSE_TOLERANCE, COARSE_TOLERANCE, COARSE_TOLERANCE, moments);
    const double noise = MESH_NOISE * largest_moment(tensor);
    return diagonalise(tensor, noise, noise, 0, moments);
}

static bool is_same_vector(tn_vec3 a, tn_vec3 b) {
    return fabs(a.x - b.x) < SAME_FRAME && fabs(a.y - b.y) < SAME_FRAME && fabs(a.z - b.z) < SAME_FRAME;
}

static bool is_same_turn(tn_quat first, tn_quat second) {
    const tn_quat a = tn_quat_unit(first), b = tn_quat_unit(second);
    const double sign = a.w * b.w + tn_dot(a.v, b.v) < 0 ? -1 : 1;
    return fabs(a.w - sign * b.w) < SAME_FRAME && is_same_vector(a.v, tn_scale(sign, b.v));
}

void tn_snap_mesh_frame(tn_placement *frame, const tn_placement *inertial) {
    const tn_placement body = {.quat = tn_quat_identity()},
                       *like = is_same_turn(frame->quat, body.quat) ? &body : inertial;
    if (!is_same_turn(frame->quat, like->quat)) return;
    frame->quat = like->quat;
    if (is_same_vector(frame->pos, like->pos)) frame->pos = like->pos;
}

double tn_inertia_excess(const double moments[3], int *largest) {
    int k = moments[1] > moments[0];
    if (moments[2] > moments[k]) k = 2;
    *largest = k;
    return moments[k] - (moments[(k + 1) % 3] + moments[(k + 2) % 3]);
}

void tn_inertia_bound(double moments[3]) {
    int k;
    if (tn_inertia_excess(moments, &k) > 0) moments[k] = moments[(k + 1) % 3] + moments[(k + 2) % 3];
}

tn_status tn_inertia_apply_rules(tn_body *body, const tn_inertia_rules *rules, tn_error *err) {
    double *moments = body->inertia;
    if (rules->least_mass > 0) body->mass = tn_max(rules->least_mass, body->mass);
    for (int k = 0; rules->least_inertia > 0 && k < 3; k++)
        moments[k] = tn_max(rules->least_inertia, moments[k]);
    const double trace = moments[0] + moments[1] + moments[2];
    int largest;
    const bool negative = tn_min(moments[0], tn_min(moments[1], moments[2])) < 0;
    if (!negative && !(tn_inertia_excess(moments, &largest) > ROUNDING * trace)) return TN_OK;
    if (negative || !rules->balance)
        return tn_fail(
            err, TN_BAD_INPUT,
            "no real body has the principal inertia %g %g %g: no moment may be negative, or exceed "
            "the sum of the other two%s",
            moments[0], moments[1], moments[2],
            negative ? "" : "; correct it, or put <compiler balanceinertia=\"true\"/> in <mujoco>");
    for (int k = 0; k < 3; k++) moments[k] = trace / 3;
    return TN_OK;
}

void tn_inertia_scale_to_total(tn_model *model, double total_mass) {
    double sum = 0;
    for (int b = 0; b < model->body_count; b++) sum += model->bodies[b].mass;
    for (int b = 0; sum > 0 && b < model->body_count; b++) {
        model->bodies[b].mass *= total_mass / sum;
        for (int k = 0; k < 3; k++) model->bodies[b].inertia[k] *= total_mass / sum;
    }
}
