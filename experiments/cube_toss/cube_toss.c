/* Fit a model of a real cube to three quarters of its tosses, and score it on the rest.
 *
 * Usage: cube_toss MODEL FITTED_MODEL TOSS... */
#include <stdio.h>
#include <stdlib.h>

#include "score.h"

static const char *const PATTERNS[] = {"geom.cube.friction,geom.cube.stiffness,geom.cube.dissipation",
                                       "geom.cube.size.*", "body.cube.inertia.*", "option.gravity.2"};
static const tn_fit_rule RULES[] = {{TN_FIT_SHARE, "geom.cube.size.*", {0}},
                                    {TN_FIT_SHARE, "body.cube.inertia.*", {0}}};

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

static void print_errors(const char *label, toss_errors errors) {
    printf("%-28s %8.1f%% %8.1f deg\n", label, errors.position, errors.rotation);
}

static void print_results(const tn_fit *fit, toss_errors held_out) {
    printf("\n");
    for (int i = 0; i < fit->parameter_count; i++)
        printf("%-28s %10.5g +- %.2g\n", fit->parameters[i], fit->values[i], fit->standard_errors[i]);
    for (int i = 0; i < fit->warning_count; i++) printf("warning: %s\n", fit->warnings[i]);
    printf("\n%-28s %9s %12s\n", "", "position", "rotation");
    print_errors("Tenon, on unseen tosses", held_out);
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
    toss_errors errors;
    require(tn_identify(model, NULL, &request, &fit, &err));
    require(tn_model_save(model, argv[2], &err));
    require(score_tosses(model, request.recordings + seen, unseen, &errors, &err));
    print_results(fit, errors);
    tn_fit_free(fit);
    for (int i = 0; i < count; i++) tn_trajectory_free(tosses[i]);
    free(tosses);
    tn_model_free(model);
    return EXIT_SUCCESS;
}
