/* Sensors that read the solved constraints. A force is an impulse over the time step. */
#ifndef TN_STEP_SENSOR_LOADS_H
#define TN_STEP_SENSOR_LOADS_H

#include "dynamics/applied.h"
#include "step/sensor_subtrees.h"

/* The wrench that a site's body gets from its parent, in the world's axes and about the site. */
tn_spatial tn_sense_support(const tn_sensing *at, int site);
double tn_sense_touch(const tn_sensing *at, int site);
double tn_sense_limit(const tn_sensing *at, const tn_sensor *sensor);

/* How many of a contact's leading rows add up to its normal impulse; 0 if the site does not feel it. */
int tn_rows_felt(const tn_sensing *at, int site, const tn_point_rows *point);
/* The stop that a limit sensor reads: the first that is passed or pushes. NULL if there is none. */
const tn_constraint *tn_sensed_stop(const tn_sensing *at, const tn_sensor *sensor);

/* The sign with which a manifold's wrench, or a linkage's at one end, acts on a subtree; 0 if it does not. */
static inline int tn_manifold_sign(const tn_model *model, const tn_manifold_rows *manifold,
                                   const tn_subtree *subtree) {
    return tn_subtree_holds(subtree, model->geoms[manifold->geom[1]].body) -
           tn_subtree_holds(subtree, model->geoms[manifold->geom[0]].body);
}
static inline int tn_linkage_sign(const tn_linkage *linkage, int side, const tn_subtree *subtree) {
    return tn_subtree_holds(subtree, linkage->ends[side].body) ? 1 - 2 * side : 0;
}
/* Whether this moving body's entry in tn_motion.wrenches is not already part of another in the subtree. */
static inline bool tn_heads_motion(const tn_model *model, const tn_subtree *subtree, int body) {
    return body == subtree->first || model->bodies[model->bodies[body].parent].tree < 0;
}

/* Whether this term holds a wrench that is applied to the body. An impact leaves it no time to act. */
static inline bool tn_senses_push(const tn_sensing *at, int body) {
    return tn_is_pushed(at->model, body) && at->solved->role != TN_IMPACT &&
           tn_senses_tree(at, at->model->bodies[body].tree);
}

static inline bool tn_senses_limit_position(const tn_sensor *sensor) {
    return sensor->type == TN_SENSOR_JOINT_LIMIT_POS || sensor->type == TN_SENSOR_TENDON_LIMIT_POS;
}
static inline bool tn_senses_limit_velocity(const tn_sensor *sensor) {
    return sensor->type == TN_SENSOR_JOINT_LIMIT_VEL || sensor->type == TN_SENSOR_TENDON_LIMIT_VEL;
}
static inline bool tn_senses_limit_force(const tn_sensor *sensor) {
    return sensor->type == TN_SENSOR_JOINT_LIMIT_FORCE || sensor->type == TN_SENSOR_TENDON_LIMIT_FORCE;
}
static inline bool tn_senses_limit(const tn_sensor *sensor) {
    return tn_senses_limit_position(sensor) || tn_senses_limit_velocity(sensor) ||
           tn_senses_limit_force(sensor);
}

#endif
