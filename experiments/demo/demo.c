/* Toss a box whose contact parameters are known, add noise, and recover them from a wrong guess.
 *
 * Usage: demo MODEL FOLDER. The folder receives each toss as measured, as the guess predicts it, and as
 * fitted. The exit status is 1 if an estimate is off. */
#include <gsl/gsl_randist.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/tenon.h>

enum { TOSSES = 8, ROWS = 121, STEPS_PER_ROW = 5, SEED = 1 };
enum { NQ = 7, NV = 6, STATE_SIZE = NQ + NV }; /* One free body. */

enum { UNKNOWNS = 3 };
static const char *const NAMES[UNKNOWNS] = {"geom.box.friction", "geom.box.stiffness",
                                            "geom.box.dissipation"};
static const double TRUTH[UNKNOWNS] = {0.3, 15000, 0.8};
/* Stiffness and dissipation act only in the few milliseconds of an impact, so noise blurs them more. */
static const double ALLOWED_SHARE[UNKNOWNS] = {0.02, 0.1, 0.1};

/* Standard deviations, three at a time: position (m), orientation (rad), velocity and spin. */
static const double THROW_SPREAD[] = {0.02, 0.4, 0.2, 2};
static const double SENSOR_NOISE[] = {0.0005, 0.005, 0.02, 0.2};

typedef struct {
    tn_trajectory table;
    const char *names[STATE_SIZE];
    double times[ROWS];
    double states[ROWS][STATE_SIZE];
} toss;

static tn_error err;

static void require(tn_status status) {
    if (status == TN_OK) return;
    fprintf(stderr, "demo: %s\n", err.message);
    exit(EXIT_FAILURE);
}

static void scatter(const tn_model *model, gsl_rng *rng, const double *deviations, double *state) {
    double tangent[2 * NV];
    for (int i = 0; i < 2 * NV; i++) tangent[i] = gsl_ran_gaussian(rng, deviations[i / 3]);
    tn_state_move(model, state, tangent);
}

static void simulate(const tn_model *model, const double *start, toss *result) {
    double timestep = 0, state[STATE_SIZE];
    require(tn_model_get(model, "option.timestep", &timestep, &err));
    memcpy(state, start, sizeof state);
    tn_sim *sim = NULL;
    require(tn_sim_create(model, NULL, &sim, &err));
    for (int row = 0; row < ROWS; row++) {
        for (int step = 0; row > 0 && step < STEPS_PER_ROW; step++)
            require(tn_step(sim, state, NULL, NULL, &err));
        result->times[row] = row * STEPS_PER_ROW * timestep;
        memcpy(result->states[row], state, sizeof state);
    }
    tn_sim_free(sim);

    for (int i = 0; i < NQ; i++) result->names[i] = tn_model_name(model, TN_QPOS, i);
    for (int i = 0; i < NV; i++) result->names[NQ + i] = tn_model_name(model, TN_QVEL, i);
    result->table = (tn_trajectory){.size = sizeof(tn_trajectory),
                                    .rows = ROWS,
                                    .columns = STATE_SIZE,
                                    .names = result->names,
                                    .times = result->times,
                                    .values = (const double *)result->states};
}

static void save(const tn_trajectory *table, const char *folder, const char *kind, int index) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s_%d.csv", folder, kind, index);
    require(tn_trajectory_save(table, path, &err));
}

/* Throws vary about the model's keyframe "toss". */
static void record_tosses(const tn_model *guess, const char *folder, toss measured[TOSSES]) {
    tn_model *truth = NULL;
    require(tn_model_copy(guess, &truth, &err));
    for (int i = 0; i < UNKNOWNS; i++) require(tn_model_set(truth, NAMES[i], TRUTH[i], &err));
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(rng, SEED);
    for (int i = 0; i < TOSSES; i++) {
        double start[STATE_SIZE];
        require(tn_model_start(truth, "toss", start, NULL, &err));
        scatter(truth, rng, THROW_SPREAD, start);
        simulate(truth, start, &measured[i]);
        for (int row = 0; row < ROWS; row++) scatter(truth, rng, SENSOR_NOISE, measured[i].states[row]);
        save(&measured[i].table, folder, "toss", i);

        toss predicted;
        simulate(guess, start, &predicted);
        save(&predicted.table, folder, "guess", i);
    }
    gsl_rng_free(rng);
    tn_model_free(truth);
}

static tn_fit *identify(tn_model *model, const toss measured[TOSSES]) {
    const tn_trajectory *recordings[TOSSES];
    for (int i = 0; i < TOSSES; i++) recordings[i] = &measured[i].table;
    const tn_fit_request request = {.size = sizeof request,
                                    .parameter_count = UNKNOWNS,
                                    .parameters = NAMES,
                                    .recording_count = TOSSES,
                                    .recordings = recordings};
    tn_fit *fit = NULL;
    require(tn_identify(model, NULL, &request, &fit, &err));
    return fit;
}

/* Print the estimates beside the truth, and say whether all are near it. */
static bool compare(const tn_fit *fit, const double guesses[UNKNOWNS]) {
    bool recovered = true;
    printf("\n%-22s %9s %9s %11s %10s %8s\n", "parameter", "guess", "truth", "estimate", "std error",
           "off by");
    for (int i = 0; i < UNKNOWNS; i++) {
        const double share = fit->values[i] / TRUTH[i] - 1;
        const bool near = fabs(share) <= ALLOWED_SHARE[i];
        printf("%-22s %9g %9g %11.5g %10.2g %+7.2f%%%s\n", NAMES[i], guesses[i], TRUTH[i], fit->values[i],
               fit->standard_errors[i], 100 * share, near ? "" : "  too far");
        recovered = recovered && near;
    }
    for (int i = 0; i < fit->warning_count; i++) printf("warning: %s\n", fit->warnings[i]);
    putchar('\n');
    return recovered;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: demo MODEL FOLDER\n", stderr);
        return EXIT_FAILURE;
    }
    const char *folder = argv[2];
    tn_model *model = NULL;
    require(tn_model_load(argv[1], &model, &err));
    if (tn_model_count(model, TN_QPOS) != NQ || tn_model_count(model, TN_QVEL) != NV) {
        fputs("demo: the model must be one free body\n", stderr);
        return EXIT_FAILURE;
    }
    double guesses[UNKNOWNS];
    for (int i = 0; i < UNKNOWNS; i++) require(tn_model_get(model, NAMES[i], &guesses[i], &err));

    static toss measured[TOSSES];
    record_tosses(model, folder, measured);
    printf("Fitting %d noisy tosses of %g s each...\n", TOSSES, measured[0].times[ROWS - 1]);
    fflush(stdout);
    tn_fit *fit = identify(model, measured);
    for (int i = 0; i < TOSSES; i++) save(fit->fitted[i], folder, "fitted", i);
    const bool recovered = compare(fit, guesses);
    tn_fit_free(fit);
    tn_model_free(model);
    return recovered ? EXIT_SUCCESS : EXIT_FAILURE;
}
