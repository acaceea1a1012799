/* A DC motor of constant K, whose winding has the resistance R0 when cold and R at its temperature:
 *
 *     drive  = R0 / K (the controller's force) + K length',   within the most voltage
 *     steady = (drive + voltage - K length') / R
 *     force  = K current
 *
 * The current is the steady one, or with inductance follows it through an exact filter and acts a step early.
 * Cogging and LuGre friction are losses, which no force range bounds. */
#ifndef TN_DYNAMICS_DC_MOTOR_H
#define TN_DYNAMICS_DC_MOTOR_H

#include "dynamics/pid.h"

/* Resistances, and the levels and speeds of friction, are at least this. */
#define TN_LEAST_MOTOR_VALUE 1e-15

typedef struct {
    tn_real warming;    /* The winding's temperature above its reference. */
    tn_real resistance; /* R */
    tn_real drive;      /* Before its bound. */
    tn_mask regulates;  /* There is a controller, and that bound does not hold it. */
    tn_real steady;
    tn_real partials[2];      /* Of K steady. */
    tn_real rate;             /* Of the current, before its bound. */
    tn_real span;             /* The time for which it acts. */
    tn_real response;         /* d current / d steady */
    tn_real present, current; /* At the start of the step, and as the force uses it. */
} tn_winding;

tn_winding tn_winding_of(const tn_forces *forces, int index, const tn_pid *pid);

/* The bristle of Canudas de Wit, Olsson, Astrom and Lischinsky (1995): z' = v - decay z. */
typedef struct {
    tn_real ratio; /* Of the velocity to Stribeck's. */
    tn_real grip;  /* exp(-ratio^2) */
    tn_real level; /* The friction of steady sliding. */
    tn_real decay; /* stiffness |v| / level */
    tn_real deflection, rate;
} tn_bristle;

tn_bristle tn_bristle_of(const tn_forces *forces, int index);

/* (1 - exp(-decay h)) / decay: the time for which a rate acts on a state that decays. */
static inline tn_real tn_decay_span(tn_real decay, tn_real h) {
    return tn_select(decay * h > 0, -tn_each(expm1, -decay * h) / decay, h);
}

#endif
