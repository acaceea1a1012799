/* Fitting a muscle's curves to its transmission. `range` maps onto length_range, which gives the optimal
 * length, and a force below 0 stands for scale / unit_acceleration. */
#ifndef TN_DYNAMICS_MUSCLE_SCALE_H
#define TN_DYNAMICS_MUSCLE_SCALE_H

#include "model/muscle.h"

/* Shorter ranges and smaller accelerations count as this. */
#define TN_LEAST_MUSCLE_SCALE 1e-15

typedef struct {
    const double *numbers[TN_MUSCLE_NUMBERS]; /* Fields of the actuator. */
    double width;                             /* Of length_range. */
    double offset, slope;                     /* In optimal lengths, a length is offset + slope length. */
    double peak;
} tn_muscle_scale;

/* For the muscle's bias, or else for its gain. */
tn_muscle_scale tn_muscle_scale_of(const tn_actuator *actuator, bool passive);
/* Fill whichever of gain and bias is a muscle's, once unit_acceleration is derived. */
void tn_derive_muscle(tn_actuator *actuator);

#endif
