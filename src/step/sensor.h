/* The numbers of one sensor, from what has been computed at one state. */
#ifndef TN_STEP_SENSOR_H
#define TN_STEP_SENSOR_H

#include "step/bounce.h"

/* How much must be computed. Each level includes those before it. */
typedef enum { TN_NEEDS_STATE, TN_NEEDS_POSES, TN_NEEDS_FORCES, TN_NEEDS_SOLVE, TN_NEEDS_CONTACTS } tn_need;

typedef struct tn_sensed_contacts tn_sensed_contacts; /* step/sensed_contacts.h */

typedef struct tn_sensing {
    const tn_model *model;
    const double *state;
    tn_arena *arena; /* For any sensor's work; so look at its `failed` afterwards. */
    bool samples;    /* Sensors give what a step pushes into their histories, and never recall. */
    const tn_kinematics *kinematics;    /* From TN_NEEDS_POSES on. */
    const tn_forces *forces;            /* From TN_NEEDS_FORCES on. */
    tn_motion motion;                   /* Likewise; with a solve, at its acceleration. */
    const tn_step_data *solved;         /* From TN_NEEDS_SOLVE on. */
    const tn_sensed_contacts *contacts; /* With TN_NEEDS_CONTACTS, in the first term. */

    /* In a step with bounces, a force or acceleration is a sum. The first stage gives the term of the trees
     * that are not split, and each stage of the chain one for those that are. */
    const bool *split;              /* As in tn_bounce_data; NULL without bounces. */
    const struct tn_sensing *chain; /* In the first term: one for each stage. */
    int chain_count;
    bool in_chain;
} tn_sensing;

/* Whether this term holds the loads and the acceleration of a tree, or of the world for -1. */
static inline bool tn_senses_tree(const tn_sensing *at, int tree) {
    return !at->split || at->in_chain == (tree >= 0 && at->split[tree]);
}
static inline bool tn_senses_group(const tn_sensing *at, const tn_group *group) {
    return tn_senses_tree(at, tn_group_tree(at->model, group));
}
static inline bool tn_senses_acceleration(const tn_sensing *at, int body) {
    return tn_senses_tree(at, at->model->bodies[body].tree);
}

tn_need tn_sensor_need(const tn_sensor *sensor);
/* Whether it reads a force or an acceleration, which is a mean over the step. */
bool tn_sensor_is_mean(const tn_sensor *sensor);
/* One of the sensor's numbers at this state, within its cutoff. */
double tn_sense_bounded(const tn_sensing *at, const tn_sensor *sensor, int component);
/* The same before the cutoff. */
double tn_sense_whole(const tn_sensing *at, const tn_sensor *sensor, int component);
/* One term of that. */
double tn_sense(const tn_sensing *at, const tn_sensor *sensor, int component);
/* What a sensor of three numbers measures, in the world's axes. */
tn_vec3 tn_sense_vector(const tn_sensing *at, const tn_sensor *sensor);

/* From the origin of a body's twists and wrenches to a point. */
static inline tn_vec3 tn_sensing_arm(const tn_sensing *at, int body, tn_vec3 point) {
    const int tree = at->model->bodies[body].tree;
    return tree < 0 ? point : tn_sub(point, tn_tree_origin(at->kinematics, tree));
}

static inline bool tn_drives_tendon(const tn_actuator *actuator, int tendon) {
    return actuator->transmission == TN_DRIVE_TENDON && actuator->tendon == tendon;
}

#endif
