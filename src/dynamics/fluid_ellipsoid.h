/* The forces of a fluid on geoms with fluidshape="ellipsoid": drag, Kutta and Magnus lift, and added mass.
 *
 * In a geom's frame, let u be its three linear or its three angular speeds relative to the wind, w their
 * weights, and r_j^2 = sum of w^j u^2. Each term of drag or Kutta lift is then the force
 *
 *     -medium * strength * r_0^a r_1^b r_2^c * w^d u
 *
 * with whole powers, since the area that the flow meets is pi r_2 / r_1. With the added momenta P and H, the
 * added mass gives the force P x spin and the torque P x velocity + H x spin; the Magnus force only shifts
 * that mass. As in MuJoCo, added mass does not resist acceleration.
 *
 * So the wrench is -R times the six speeds, for a 6 x 6 resistance R, and its derivative is such a matrix
 * too. */
#ifndef TN_DYNAMICS_FLUID_ELLIPSOID_H
#define TN_DYNAMICS_FLUID_ELLIPSOID_H

#include "dynamics/fluid.h"

/* These are for a model with a fluid. This adds to forces->applied. */
void tn_add_ellipsoid_forces(const tn_forces *forces);
/* mass += scale times the symmetric part of what the step takes for -d force / d qvel. */
void tn_add_ellipsoid_derivative(const tn_forces *forces, tn_real *mass, tn_real scale);
/* The skew part of that, times the time step, for the trees that a step solves unsymmetrically. It is stored
 * as the lower triangle of M is. NULL if the model has none, or memory runs out. */
tn_real *tn_ellipsoid_skew(const tn_forces *forces, tn_arena *arena);

typedef struct {
    int first; /* Of its speeds: 0, or 3 for the angular ones. */
    int powers[3];
    bool weighted; /* d */
    bool viscous;  /* Its medium is the viscosity, not the density. */
} tn_flow_term;

static inline tn_flow_term tn_flow_term_at(int index) {
    static const tn_flow_term TERMS[TN_FLOW_TERMS] = {
        [TN_FLOW_BLUNT] = {.powers = {1, -1, 1}},
        [TN_FLOW_SLENDER] = {.powers = {1, 0, 0}},
        [TN_FLOW_SPIN] = {.first = 3, .powers = {0, 1, 0}},
        [TN_FLOW_VISCOUS] = {.viscous = true},
        [TN_FLOW_VISCOUS_SPIN] = {.first = 3, .viscous = true},
        [TN_FLOW_LIFT] = {.powers = {1, 1, -1}, .weighted = true},
        [TN_FLOW_LIFT_ALONG] = {.powers = {-1, 3, -1}},
    };
    return TERMS[index];
}

/* Which matrix R is meant. */
typedef struct {
    int terms;       /* The first so many count. */
    bool tangent;    /* The r_j vary with the speeds. */
    double inertial; /* Times the derivative of the added mass's wrench. That is quadratic, so half gives
                        itself. */
    bool skew;       /* The step keeps the unsymmetric part. */
} tn_flow_form;

#define TN_FLOW_FORCE ((tn_flow_form){.terms = TN_FLOW_TERMS, .inertial = 0.5, .skew = true})
/* The form that a step is implicit in. */
tn_flow_form tn_implicit_flow_form(const tn_model *model, const tn_fluid_shape *shape);
/* Where that keeps only the entries on the diagonal of M. */
tn_mask tn_flow_is_diagonal(const tn_model *model, const tn_fluid_shape *shape);

/* The flow about one geom. */
typedef struct {
    const tn_fluid_shape *shape;
    int last_dof;
    tn_mask felt; /* A body without mass feels no fluid. */
    tn_mat3 axes;
    tn_vec3 arm;       /* From the origin of its tree. */
    tn_spatial twist;  /* Relative to the wind. */
    tn_spatial speeds; /* The same in the geom's frame. */
    tn_real roots[2][3],
        reciprocals[2][3]; /* r_j of the linear and the angular speeds; 1 / r_j, or 0 at rest. */
} tn_flow;

tn_flow tn_flow_of(const tn_forces *forces, const tn_fluid_shape *shape);
/* The rows of R. */
void tn_flow_resistance(tn_spatial rows[6], const tn_model *model, const tn_flow *flow, tn_flow_form form);

/* r_0^a r_1^b r_2^c, and the gradient of its logarithm by the speeds. */
typedef struct {
    tn_real value, gradient[3];
} tn_flow_factor;

tn_flow_factor tn_flow_factor_of(const tn_flow *flow, const tn_flow_term *term);

/* The wrench of the added mass is a sum of products: sign * added[momentum] speeds[momentum] speeds[speed].
 */
typedef struct {
    int row, momentum, speed;
    double sign;
} tn_flow_product;

enum { TN_FLOW_PRODUCTS = 18 };

static inline tn_flow_product tn_flow_product_at(int index) {
    static const int CROSSES[3][3] = {{0, 0, 3}, {3, 0, 0}, {3, 3, 3}}; /* P x spin, P x velocity, H x spin */
    const int *first = CROSSES[index / 6], axis = index % 3, turn = 1 + index % 2;
    return (tn_flow_product){first[0] + axis, first[1] + (axis + turn) % 3, first[2] + (axis + 2 * turn) % 3,
                             turn == 1 ? 1 : -1};
}

#endif
