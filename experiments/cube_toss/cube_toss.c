/* Fit a model of a real cube to three quarters of its tosses, and score it on the rest.
 *
 * Usage: cube_toss MODEL FITTED_MODEL TOSS... */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "score.h"

static const char *const PATTERNS[] = {"geom.cube.friction,geom.cube.stiffness,geom.cube.dissipation",
                                       "geom.cube.size.*", "body.cube.inertia.*", "option.gravity.2"};
static const tn_fit_rule RULES[] = {
    {TN_FIT_SHARE, "geom.cube.size.*", {0}},
    {TN_FIT_SHARE, "body.cube.inertia.*", {0}},
    {TN_FIT_WEIGHT, "qvel", {0}}}; /* The velocities are filtered, which smears each impact. */

static const struct {
    const char *simulator;
    toss_errors errors;
} PUBLISHED[] = {{"Drake", {13.5, 16.5}}, {"Bullet", {14.9, 16.5}}, {"MuJoCo", {25.1, 21.7}}};

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static tn_error err;

static void require(tn_status status) {
    if (status == TN_OK) return;
    fprintf(stderr, "cube_toss: %s\n", err.message);
    exit(EXIT_FAILURE);
}

/* Values that change together, and the first factor by which to try changing them. */
typedef struct {
    const char *names[3];
    double factor;
} knob;

static const knob KNOBS[] = {{{"geom.cube.friction"}, 1.04},
                             {{"body.cube.inertia.0", "body.cube.inertia.1", "body.cube.inertia.2"}, 1.2},
                             {{"geom.cube.dissipation"}, 1.6}};
enum { POLISH_ROUNDS = 3 };

static void turn(tn_model *model, const knob *turned, double factor) {
    for (int i = 0; i < COUNT(turned->names) && turned->names[i]; i++) {
        double value = 0;
        require(tn_model_get(model, turned->names[i], &value, &err));
        require(tn_model_set(model, turned->names[i], value * factor, &err));
    }
}

static double measure(const tn_model *model, const tn_fit_request *request) {
    toss_errors errors;
    require(score_tosses(model, request->recordings, request->recording_count, &errors, &err));
    return errors.position + errors.rotation;
}

/* The fit favours the tosses that it can follow, while the measure is a mean over all, with jumps where a
 * cube lands on another face. A compass search on the measure itself, over the fitted tosses, narrows that
 * gap. */
static void polish(tn_model *model, const tn_fit_request *request) {
    double best = measure(model, request);
    for (int round = 0; round < POLISH_ROUNDS; round++)
        for (const knob *turned = KNOBS; turned < KNOBS + COUNT(KNOBS); turned++)
            for (int sign = -1; sign <= 1; sign += 2) {
                const double factor = pow(turned->factor, sign / (round + 1.0));
                turn(model, turned, factor);
                const double tried = measure(model, request);
                if (tried < best) {
                    best = tried;
                    break;
                }
                turn(model, turned, 1 / factor);
            }
}

static void print_errors(const char *label, toss_errors errors) {
    printf("%-28s %8.1f%% %8.1f deg\n", label, errors.position, errors.rotation);
}

static void print_results(const tn_fit *fit, const tn_model *model, toss_errors fitted,
                          toss_errors polished) {
    printf("\n%-28s %10s %10s %10s\n", "", "fitted", "std error", "polished");
    for (int i = 0; i < fit->parameter_count; i++) {
        double value = 0;
        require(tn_model_get(model, fit->parameters[i], &value, &err));
        printf("%-28s %10.5g %10.2g %10.5g\n", fit->parameters[i], fit->values[i], fit->standard_errors[i],
               value);
    }
    for (int i = 0; i < fit->warning_count; i++) printf("warning: %s\n", fit->warnings[i]);
    printf("\n%-28s %9s %12s\n", "", "position", "rotation");
    print_errors("Fitted, on unseen tosses", fitted);
    print_errors("Polished, on unseen tosses", polished);
    for (int i = 0; i < COUNT(PUBLISHED); i++) print_errors(PUBLISHED[i].simulator, PUBLISHED[i].errors);
    puts("The others are from Acosta, Yang and Posa (2022) as a third party quotes them; we have not opened "
         "the paper.\n"
         "They were fitted and scored on all 550 tosses.");
}

int main(int argc, char **argv) {
    enum { FIRST_TOSS = 3, HELD_OUT_EVERY = 4 };
    const int count = argc - FIRST_TOSS;
    if (count < HELD_OUT_EVERY) {
        fputs("usage: cube_toss MODEL FITTED_MODEL TOSS...; make cube-toss needs DATA=FOLDER\n", stderr);
        return EXIT_FAILURE;
    }
    tn_model *model = NULL;
    require(tn_model_load(argv[1], &model, &err));
    /* Those to be fitted fill it from the front, and the others from the back. */
    tn_trajectory **tosses = calloc((size_t)count, sizeof(tn_trajectory *));
    if (!tosses) return EXIT_FAILURE;
    int seen = 0, unseen = 0;
    for (int i = 0; i < count; i++)
        require(tn_trajectory_load(model, argv[FIRST_TOSS + i],
                                   &tosses[(i + 1) % HELD_OUT_EVERY ? seen++ : count - ++unseen], &err));
    printf("Fitting %d tosses, which takes minutes...\n", seen);
    fflush(stdout);
    const tn_fit_request request = {.size = sizeof request,
                                    .parameter_count = COUNT(PATTERNS),
                                    .parameters = PATTERNS,
                                    .recording_count = seen,
                                    .recordings = (const tn_trajectory *const *)tosses,
                                    .rule_count = COUNT(RULES),
                                    .rules = RULES};
    tn_fit *fit = NULL;
    toss_errors fitted, polished;
    require(tn_identify(model, NULL, &request, &fit, &err));
    require(score_tosses(model, request.recordings + seen, unseen, &fitted, &err));
    polish(model, &request);
    require(tn_model_save(model, argv[2], &err));
    require(score_tosses(model, request.recordings + seen, unseen, &polished, &err));
    print_results(fit, model, fitted, polished);
    tn_fit_free(fit);
    for (int i = 0; i < count; i++) tn_trajectory_free(tosses[i]);
    free(tosses);
    tn_model_free(model);
    return EXIT_SUCCESS;
}
