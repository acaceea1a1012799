/* Two geoms in chosen poses, their contact points, and their distance by a route of its own. */
#ifndef TN_TESTS_PAIRS_H
#define TN_TESTS_PAIRS_H

#include "collision/collision.h"
#include "support/check.h"
#include "support/random.h"

/* Every pair of shapes that collides: the three with a plane come first, and two boxes last. */
enum { PAIR_KINDS = 9 };

/* The first geom is fixed at the origin, and the second is a free body of 1 kg without gravity. */
typedef struct {
    tn_model *model;
    tn_pose poses[2];
    tn_quat orientation; /* Of the second geom. */
    tn_contact_set found;
    tn_arena arena;
} geom_pair;

geom_pair pair_open(int kind, tn_law law);
void pair_close(geom_pair *pair);
void pair_resize(geom_pair *pair, int geom, tn_vec3 size);
void pair_place(geom_pair *pair, tn_vec3 pos, tn_quat orientation);
/* Random sizes, and a random pose at about this distance. Half of the poses have their axes within 1e-4 to
 * 0.1 rad of lying flat or parallel, and some of those have equal sizes and nearly flush sides. */
void pair_shuffle(geom_pair *pair, gsl_rng *rng, double distance);

/* Fill pair->found, and return the number of points. */
int pair_collide(geom_pair *pair, double reach);
/* The signed distance, from the geoms' Minkowski difference and none of the library's searches. */
double pair_distance(const geom_pair *pair);

#endif
