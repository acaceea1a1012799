/* Tendons: lengths that are functions of the pose. */
#ifndef TN_MODEL_TENDON_H
#define TN_MODEL_TENDON_H

#include "model/common.h"

/* A sphere or a cylinder that a spatial tendon passes. */
typedef struct {
    int geom;
    int side_site; /* Or -1. */
    int hinge;     /* The joint that winds it up, if it is a spool; or -1. */
    /* derived */
    tn_real wound; /* A spool's turns at the reference pose. It starts as given, and moves to the nearest that
                      fits. */
} tn_tendon_wrap;

/* One term of a length: factor times a joint's qpos, or times the way from one site to the next. */
typedef struct {
    int joint;                  /* A hinge or a slide; -1 in a spatial tendon. */
    int sites[2];               /* -1 in a fixed tendon. */
    int first_wrap, wrap_count; /* In tn_model.tendon_wraps: the geoms between the sites. */
    tn_real factor;             /* The joint's coefficient, or 1 over the divisor of the last pulley. */
} tn_tendon_term;

typedef struct {
    int name;
    bool spatial;
    bool wraps;                 /* Its path has a geom. */
    int first_term, term_count; /* In tn_model.tendon_terms. */
    int first_dof, dof_count;   /* In tn_model.tendon_dofs. */
    bool has_spring_length, has_polynomials;
    bool actuator_force_limited;          /* Bounds the sum of the forces of the actuators that pull it. */
    tn_real stiffness, stiffness_poly[2]; /* As a joint's. */
    tn_rotor own;
    tn_real damping, damping_poly[2], armature; /* Derived: with its actuators'. */
    tn_limit limit;
    tn_dry_friction friction;
    tn_real given_spring_length[2];
    tn_real actuator_force_range[2];
    /* derived */
    tn_real spring_length[2]; /* The spring is slack between these: as given, or else both the length with
                               * every joint at its spring's reference. */
    tn_real reference_length; /* At the reference pose. */
    tn_real inverse_weight;   /* J M^-1 J' at the reference pose. */
} tn_tendon;

#endif
