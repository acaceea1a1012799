/* The error measure of Acosta, Yang and Posa, "Validating Robotics Simulators on Real-World Impacts" (2022).
 */
#ifndef CUBE_TOSS_SCORE_H
#define CUBE_TOSS_SCORE_H

#include <tenon/tenon.h>

typedef struct {
    double position; /* In percent of the cube's side. */
    double rotation; /* In degrees. */
} toss_errors;

/* The mean errors of open-loop rollouts of one free body, each from just before its toss first lands. Every
 * toss has the columns qpos and then qvel, at times on the model's clock. */
tn_status score_tosses(const tn_model *model, const tn_trajectory *const *tosses, int count,
                       toss_errors *mean, tn_error *err);

#endif
