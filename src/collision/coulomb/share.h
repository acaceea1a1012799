/* How much of one corner's stiffness a point gets under the coulomb law.
 *
 * A share is a product of fades. Each falls smoothly to zero where the point stops being a contact of its
 * features, so the force is continuous however points come and go. The fades are walked, not listed, so that
 * the adjoint can visit the same ones. */
#ifndef TN_COLLISION_COULOMB_SHARE_H
#define TN_COLLISION_COULOMB_SHARE_H

#include "collision/witness.h"

/* A point with a smaller share is left out. */
#define TN_LEAST_SHARE 1e-7
/* A vertex beside a line has a normal that points anywhere, so it must agree this closely. */
#define TN_LEAST_SIDE_AGREEMENT 0.94
/* The least blend width, in metres. */
#define TN_LEAST_WIDTH 1e-5
/* Two flush faces hand a point over within this many metres across their seam. */
#define TN_SEAM_WIDTH 2e-4
/* Features whose normal has a smaller cosine with the manifold's give no point. */
#define TN_LEAST_AGREEMENT 0.35
/* A polygon's corner counts from this exterior angle on, and in full from twice that. Its neighbours, which
 * are as far from a right angle, are rounded alike, so that the shares still sum to 4. */
#define TN_LEAST_ANGLE 1e-4
/* Lines that cross at a smaller sine give no point: their ends do. */
#define TN_LEAST_CROSSING_SINE 5e-5
/* An edge is a ridge where its flanks' squared cosines with the normal differ by less than this. */
#define TN_RIDGE_WIDTH 0.25
/* A rim's lowest point races around a cap that is nearly flat. It counts in full from this squared sine. */
#define TN_RIM_TILT 4e-4
/* A cap's polygon is gone at this squared sine of its tilt. */
#define TN_CAP_TILT 0.09

/* Rises from 0 to 1 as x does, with no slope at either end. */
static inline double tn_fade(double x) {
    const double t = tn_clamp(x, 0, 1);
    return t * t * (3 - 2 * t);
}
/* max(0, x - 1.5 width), rounded between width and twice that. */
static inline double tn_ramp(double x, double width) {
    const double t = tn_clamp(x / width - 1, 0, 1);
    return width * t * t / 2 + tn_max(0, x - 2 * width);
}

/* What all points of a manifold are judged against. */
typedef struct {
    const tn_shape *shapes;
    double distance; /* The signed distance D of the two geoms. */
    double width;    /* Of the fades: hypot(min(D, 0) / 2, TN_LEAST_WIDTH). */
    double per_width;
    double apart;   /* From 0 where the cores touch to 1 where they are TN_LEAST_WIDTH apart. */
    tn_vec3 normal; /* The manifold's, once the votes are counted. */
} tn_gauge;

static inline double tn_core_distance(const tn_shape shapes[2], double distance) {
    return distance + shapes[0].radius + shapes[1].radius;
}
tn_gauge tn_gauge_of(const tn_shape shapes[2], double distance);

/* A point whose foot lies just beyond its face can seem deeper than the geoms overlap. Its gap is raised to
 * D, from this much below it. Hulls need more, since their faces are not quite flat. */
static inline double tn_gap_tolerance(const tn_shape shapes[2]) {
    double tolerance = 2e-8;
    for (int side = 0; side < 2; side++)
        if (shapes[side].hull) tolerance += 2e-6 * tn_norm(shapes[side].hull->half);
    return tolerance;
}

/* What a fade's argument depends on. With the point's own normal m and the manifold's n: */
typedef enum {
    TN_BY_BORDER,     /* how far the foot lies beyond an edge of its face */
    TN_BY_END,        /* how far it lies beyond the end of its line */
    TN_BY_EXCESS,     /* its distance less D */
    TN_BY_SEPARATION, /* the separation of the geoms along m, less D */
    TN_BY_APART,      /* the distance of the cores */
    TN_BY_AGREEMENT,  /* m . n */
    TN_BY_SINE,       /* the sine between two lines */
    TN_BY_CAP_TILT,   /* (axis . n)^2 */
    TN_BY_OWN_TILT,   /* (axis . m)^2 */
} tn_fade_kind;

/* fade(offset + slope quantity). */
typedef struct {
    tn_fade_kind kind;
    int side;
    double quantity, offset, slope;
    bool per_width;  /* The slope is a constant over the gauge's width. */
    tn_vec3 outward; /* Of a border, in its shape's frame. */
} tn_fading;

typedef struct tn_fades {
    const tn_gauge *gauge;
    const tn_point_source *source;
    const tn_witness *witness;
    double product;
    double separation;   /* Of the geoms along the witness's normal, if the caller knows it; else NaN. */
    bool reads_distance; /* The product changes with D. */
    /* Unless NULL, called for each fade that lies strictly between 0 and 1. */
    void (*visit)(struct tn_fades *fades, const tn_fading *fading);
} tn_fades;

static inline tn_fades tn_fades_of(const tn_gauge *gauge, const tn_point_source *source,
                                   const tn_witness *witness) {
    return (tn_fades){gauge, source, witness, 1, NAN, false, NULL};
}

/* Each multiplies the product by its fades, and returns it. */
/* That the point lies on its features. */
double tn_fade_bounds(tn_fades *fades);
/* Its weight in the manifold's normal: also that its own normal is all but the shortest way out. */
double tn_fade_vote(tn_fades *fades);
/* Its share, but for tn_corner_share. */
double tn_fade_point(tn_fades *fades);

/* The share of a whole corner: 1, or 4 / n for one of a cap's n. Where the outlines of two faces cross, it is
 * their overlap's exterior angle over pi/2. */
double tn_corner_share(const tn_gauge *gauge, const tn_point_source *source, const tn_witness *witness);

/* Its parts. From the nearest multiple of pi/2, for an angle between 0 and pi: */
static inline double tn_past_right_angle(double angle) {
    return angle - (angle < M_PI_4 ? 0 : angle < 3 * M_PI_4 ? M_PI_2 : M_PI);
}
double tn_angle_share(double angle);

/* Two edges, seen along the manifold's normal. */
typedef struct {
    tn_vec3 flanks[2][2]; /* The normals of the faces that meet in each. */
    double bias[2];       /* ((f0 . n)^2 - (f1 . n)^2) / TN_RIDGE_WIDTH */
    double sine, cosine;  /* Of the exterior angle, but for a common factor. */
    double turn;          /* cosine = turn e0 . e1 */
} tn_crossing;

static inline bool tn_is_sharp_crossing(const tn_point_source *source, const tn_witness *witness) {
    return source->pairing == TN_LINE_LINE && witness->radius[0] + witness->radius[1] == 0;
}
tn_crossing tn_crossing_of(const tn_gauge *gauge, const tn_point_source *source, const tn_witness *witness);

/* The polygon that stands for a cylinder's cap would make a wheel bump, so it fades out as the cap tilts. */
static inline double tn_cap_presence(const tn_shape *cylinder, tn_vec3 normal) {
    const double cosine = tn_dot(cylinder->pose->rot.axis[2], normal);
    return tn_fade(1 - (1 - cosine * cosine) / TN_CAP_TILT);
}

#endif
