/* A recorded rollout with a loss that is linear in its signals, and that loss's gradient by two routes. */
#ifndef TN_TESTS_GRAD_TRIAL_H
#define TN_TESTS_GRAD_TRIAL_H

#include "support/check.h"
#include "support/random.h"

typedef struct {
    tn_model *model;
    tn_tape *tape;
    tn_rollout rollout; /* Records every signal of the model. */
    const char **signals;
    double *start, *controls;
    double *values, *weights; /* [steps + 1][signal_count]; the loss is their dot product. */
    double *base;             /* The values of the rollout that was differentiated. */
    tn_gradient gradient;     /* Flags the kinks of the motion, and no ties. */
    int *tied;                /* Whether each parameter sat on a tie. */
} trial;

/* The defaults, with a tolerance that leaves differences of losses free of solver noise. */
tn_options tight_options(void);
tn_model *trial_model(const char *mjcf, tn_law law);

/* Takes over the model. Starts from its reference pose, with zero controls and weights. */
trial trial_open(tn_model *model, int steps, const tn_options *options);
void trial_close(trial *run);
/* Make the loss the final value of one signal, or a random sum of all signals but inputs at all times. */
void trial_weigh_final(trial *run, const char *signal);
void trial_weigh_randomly(trial *run, gsl_rng *rng);
/* Move the start at random by up to so much, and draw the controls and the weights. */
void trial_shake(trial *run, gsl_rng *rng, double displacement, double speed);

/* Record the rollout. NaN if it is refused. */
double trial_loss(trial *run);
/* Record the rollout and fill run->gradient. Returns the loss. */
double trial_differentiate(trial *run);
double trial_derivative(const trial *run, const char *parameter);

/* The worst relative error of run->gradient against differences, over the start, the controls and every
 * parameter. */
typedef struct {
    double error; /* Infinite if a number was missing. */
    char where[256];
} disagreement;
disagreement trial_compare(trial *run);
/* The same for one parameter. */
disagreement trial_compare_parameter(trial *run, int parameter);
/* Whether differences can resolve that derivative to GRADIENT_TOLERANCE of itself. */
bool trial_feels_parameter(const trial *run, int parameter);

#define GRADIENT_TOLERANCE 1e-5
#define assert_matches_differences(run)                                                                      \
    do {                                                                                                     \
        const disagreement worst = trial_compare(run);                                                       \
        cr_assert(worst.error <= GRADIENT_TOLERANCE, "%s", worst.where);                                     \
    } while (0)

#endif
