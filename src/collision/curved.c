#include "collision/curved.h"

#include <string.h>

#include "math/dense.h"
#include "math/sincos.h"

enum { MOST_NEWTON_STEPS = 20 };
/* Convergence is quadratic, so only rounding error is left after a step of this many radians. */
static const double LAST_STEP = 1e-9;
static const double LONGEST_STEP = 0.5;

void tn_curved_place(tn_witness *witness, const tn_shape shapes[2], const tn_point_source *source) {
    witness->normal = source->solved.normal;
    for (int side = 0; side < 2; side++) {
        const tn_shape *shape = &shapes[side];
        const tn_feature feature = source->feature[side];
        const double along = witness->along[side] = source->solved.along[side];
        tn_vec3 offset = tn_scale(along, witness->direction[side]);
        if (feature.form == TN_SKIN) {
            offset = tn_bulge(shape, feature, tn_scale(tn_outward(side), witness->normal));
        } else if (feature.form == TN_RIM) {
            const tn_sincos angle = tn_sincos_of(along);
            const tn_vec3 radial = tn_apply(&shape->pose->rot, (tn_vec3){angle.cos, angle.sin, 0});
            offset = tn_scale(shape->half[0], radial);
            witness->direction[side] = tn_cross(shape->pose->rot.axis[2], radial);
        }
        witness->point[side] = tn_add(witness->anchor[side], offset);
    }
}

/* du per radian, or per length of the feature. */
static double unit_of(const tn_shape *shape, tn_feature feature) {
    return feature.sign ? tn_half_length(shape, feature) : 1;
}

tn_vec3 tn_curved_velocity(const tn_witness *witness, const tn_shape shapes[2], const tn_point_source *source,
                           int side) {
    return tn_scale(source->feature[side].form == TN_RIM ? shapes[side].half[0] : 1,
                    witness->direction[side]);
}

void tn_curved_jacobian(double matrix[TN_CURVED_SIZE][TN_CURVED_SIZE], const tn_witness *witness,
                        const tn_shape shapes[2], const tn_point_source *source) {
    const tn_vec3 normal = witness->normal;
    const double gap = tn_dot(normal, tn_sub(witness->point[1], witness->point[0]));
    memset(matrix, 0, TN_CURVED_SIZE * sizeof *matrix);
    for (int k = 0; k < 3; k++) {
        const tn_vec3 axis = tn_mat3_identity().axis[k];
        tn_vec3 row = tn_scale(-gap, axis);
        for (int side = 0; side < 2; side++)
            if (source->feature[side].form == TN_SKIN)
                row = tn_sub(row, tn_bulge_change(&shapes[side], normal, axis));
        tn_vec3_store(matrix[k], row);
        matrix[k][TN_CURVED_GAP] = -tn_component(normal, k);
    }
    tn_vec3_store(matrix[TN_CURVED_GAP], normal);
    for (int side = 0; side < 2; side++) {
        const int at = TN_CURVED_ALONG + side;
        const tn_feature feature = source->feature[side];
        const tn_vec3 velocity = tn_curved_velocity(witness, shapes, source, side);
        for (int k = 0; k < 3; k++) matrix[k][at] = -tn_outward(side) * tn_component(velocity, k);
        tn_vec3_store(matrix[at], witness->direction[side]);
        if (feature.form == TN_RIM)
            matrix[at][at] =
                tn_dot(normal, tn_cross(shapes[side].pose->rot.axis[2], witness->direction[side]));
        else if (feature.sign == 0)
            matrix[at][at] = 1;
    }
}

/* Returns the length of the full step, in radians. */
static double newton_step(tn_point_source *source, const tn_shape shapes[2]) {
    tn_witness witness;
    tn_witness_find(&witness, shapes, source);
    const tn_vec3 normal = witness.normal, offset = tn_sub(witness.point[1], witness.point[0]);
    double matrix[TN_CURVED_SIZE][TN_CURVED_SIZE], step[TN_CURVED_SIZE] = {0};
    int pivots[TN_CURVED_SIZE];
    tn_vec3_store(step, tn_add_scaled(offset, -tn_dot(normal, offset), normal));
    for (int side = 0; side < 2; side++)
        step[TN_CURVED_ALONG + side] = tn_dot(normal, witness.direction[side]);
    tn_curved_jacobian(matrix, &witness, shapes, source);
    if (!tn_lu_factor(&matrix[0][0], pivots, TN_CURVED_SIZE)) return NAN;
    tn_lu_solve(&matrix[0][0], pivots, TN_CURVED_SIZE, step);

    double length = tn_norm(tn_vec3_load(step));
    for (int side = 0; side < 2; side++)
        length += fabs(step[TN_CURVED_ALONG + side]) / unit_of(&shapes[side], source->feature[side]);
    const double part = tn_min(1, LONGEST_STEP / length);
    source->solved.normal = tn_unit(tn_add_scaled(normal, -part, tn_vec3_load(step)));
    for (int side = 0; side < 2; side++) source->solved.along[side] -= part * step[TN_CURVED_ALONG + side];
    return length;
}

bool tn_curved_solve(tn_point_source *source, const tn_shape shapes[2], tn_vec3 normal,
                     const tn_vec3 points[2]) {
    source->pairing = TN_CURVED;
    source->solved.normal = normal;
    for (int side = 0; side < 2; side++) {
        const tn_shape *shape = &shapes[side];
        const tn_feature feature = source->feature[side];
        const tn_vec3 offset = tn_sub(points[side], tn_anchor(shape, feature)), *axis = shape->pose->rot.axis;
        source->solved.along[side] = feature.form == TN_RIM
                                         ? atan2(tn_dot(axis[1], offset), tn_dot(axis[0], offset))
                                         : tn_dot(tn_direction(shape, feature), offset);
    }
    for (int i = 0; i < MOST_NEWTON_STEPS; i++) {
        const double length = newton_step(source, shapes);
        if (!(length >= LAST_STEP)) return length < LAST_STEP;
    }
    return false;
}
