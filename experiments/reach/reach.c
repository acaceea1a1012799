/* How far MyoSuite's arm misses a target with its fingertip, and the gradient of that miss by the excitation
 * of every muscle in every step and by every muscle's peak force. The gradient is checked against central
 * differences, and then followed downhill. Usage: reach myoarm.xml. The tables go to the working folder. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/tenon.h>

enum { STEPS = 200, MUSCLES = 63, MOST_STATE = 200, DESCENTS = 60 };
static const char *const FINGERTIP[3] = {"site.IFtip.x", "site.IFtip.y", "site.IFtip.z"};
static const double TARGET[3] = {-0.2, -0.35, 1.2};
static const double TOLERANCE = 1e-5;

typedef struct {
    double at[STEPS][MUSCLES];
} excitations;

typedef struct {
    tn_model *model;
    tn_tape *tape;
    double start[MOST_STATE];
    double fingertip[STEPS + 1][3]; /* In the last rollout. */
} arm;

static tn_error error;

static void fail(const char *message) {
    (void)fprintf(stderr, "reach: %s\n", message);
    exit(EXIT_FAILURE);
}

static void require(tn_status status) {
    if (status != TN_OK) fail(error.message);
}

static FILE *open_table(const char *path, const char *header) {
    FILE *table = fopen(path, "w");
    if (!table || fprintf(table, "%s\n", header) < 0) fail("cannot write a table to the working folder");
    return table;
}

static void close_table(FILE *table) {
    if (ferror(table) || fclose(table) != 0) fail("cannot finish a table");
}

/* The arm hangs at rest. A muscle has a kink at an activation of 0, so each starts just above that. */
static void open_arm(arm *a, const char *path) {
    require(tn_model_load(path, &a->model, &error));
    const int first_act = tn_model_count(a->model, TN_QPOS) + tn_model_count(a->model, TN_QVEL);
    if (tn_model_count(a->model, TN_CTRL) != MUSCLES || tn_model_count(a->model, TN_ACT) != MUSCLES ||
        first_act + MUSCLES > MOST_STATE)
        fail("this is not MyoSuite's arm");
    require(tn_model_start(a->model, NULL, a->start, NULL, &error));
    for (int m = 0; m < MUSCLES; m++) a->start[first_act + m] = 0.02;
    tn_options options;
    tn_options_default(&options, sizeof options);
    options.tolerance = 1e-12; /* So that the solver's error stays out of the differences. */
    require(tn_tape_create(a->model, &options, &a->tape, &error));
}

static double distance_at(const arm *a, int step) {
    const double *tip = a->fingertip[step];
    return hypot(hypot(tip[0] - TARGET[0], tip[1] - TARGET[1]), tip[2] - TARGET[2]);
}

/* Roll out, and return the final distance. */
static double miss(arm *a, const excitations *u) {
    const tn_rollout rollout = {.size = sizeof rollout,
                                .steps = STEPS,
                                .start = a->start,
                                .controls = (const double *)u,
                                .signal_count = 3,
                                .signals = FINGERTIP};
    require(tn_tape_record(a->tape, &rollout, (double *)a->fingertip, &error));
    return distance_at(a, STEPS);
}

/* Of the last rollout's miss. parameters_bar may be NULL. */
static void differentiate(const arm *a, excitations *u_bar, double *parameters_bar) {
    double fingertip_bar[STEPS + 1][3] = {0};
    for (int k = 0; k < 3; k++)
        fingertip_bar[STEPS][k] = (a->fingertip[STEPS][k] - TARGET[k]) / distance_at(a, STEPS);
    tn_gradient gradient = {.size = sizeof gradient, .controls = (double *)u_bar};
    gradient.parameters = parameters_bar;
    require(tn_tape_reverse(a->tape, (double *)fingertip_bar, &gradient, &error));
}

/* A derivative by two routes. */
typedef struct {
    double adjoint, differences;
} slope;

static const double DIFFERENCE_STEP = 1e-6;

/* By the logarithm of one muscle's peak force. */
static slope by_force(arm *a, const excitations *u, const double *parameters_bar, int muscle) {
    char name[128];
    (void)snprintf(name, sizeof name, "actuator.%s.force", tn_model_name(a->model, TN_ACTUATOR, muscle));
    int index;
    double force, misses[2];
    require(tn_model_find(a->model, TN_PARAMETER, name, &index, &error));
    require(tn_model_get(a->model, name, &force, &error));
    for (int side = 0; side < 2; side++) {
        require(
            tn_model_set(a->model, name, force * (side ? 1 + DIFFERENCE_STEP : 1 - DIFFERENCE_STEP), &error));
        misses[side] = miss(a, u);
    }
    require(tn_model_set(a->model, name, force, &error));
    return (slope){force * parameters_bar[index], (misses[1] - misses[0]) / (2 * DIFFERENCE_STEP)};
}

/* Along a change of one muscle's excitation that weighs each step differently. */
static slope by_excitation(arm *a, const excitations *u, const excitations *u_bar, int muscle) {
    static excitations moved[2];
    double along = 0;
    moved[0] = moved[1] = *u;
    for (int k = 0; k < STEPS; k++) {
        const double weight = 1 + sin(k * k);
        moved[0].at[k][muscle] -= DIFFERENCE_STEP * weight;
        moved[1].at[k][muscle] += DIFFERENCE_STEP * weight;
        along += weight * u_bar->at[k][muscle];
    }
    return (slope){along, (miss(a, &moved[1]) - miss(a, &moved[0])) / (2 * DIFFERENCE_STEP)};
}

static void require_agreement(const char *what, const slope slopes[MUSCLES]) {
    double gap = 0, size = 0;
    for (int m = 0; m < MUSCLES; m++) {
        gap = hypot(gap, slopes[m].adjoint - slopes[m].differences);
        size = hypot(size, slopes[m].differences);
    }
    printf("By %s, the gradient is within %.1e of central differences.\n", what, gap / size);
    if (!(gap <= TOLERANCE * size)) fail("that is too far");
}

static void write_gradient(arm *a, const excitations *u) {
    static excitations u_bar;
    slope forces[MUSCLES], excited[MUSCLES];
    double timestep, *parameters_bar = calloc((size_t)tn_model_count(a->model, TN_PARAMETER), sizeof(double));
    if (!parameters_bar) fail("out of memory");
    require(tn_model_get(a->model, "option.timestep", &timestep, &error));
    printf("The fingertip misses by %.1f mm.\n", 1000 * miss(a, u));
    differentiate(a, &u_bar, parameters_bar);
    printf("One reverse pass gives its derivatives by %d excitations and %d peak forces.\n", STEPS * MUSCLES,
           MUSCLES);
    FILE *over_time = open_table("excitations.csv", "muscle,time,derivative"),
         *by_muscle = open_table("forces.csv", "muscle,name,adjoint,differences");
    for (int m = 0; m < MUSCLES; m++) {
        forces[m] = by_force(a, u, parameters_bar, m);
        excited[m] = by_excitation(a, u, &u_bar, m);
        (void)fprintf(by_muscle, "%d,%s,%.9g,%.9g\n", m, tn_model_name(a->model, TN_ACTUATOR, m),
                      forces[m].adjoint, forces[m].differences);
        for (int k = 0; k < STEPS; k++)
            (void)fprintf(over_time, "%d,%g,%.6g\n", m, k * timestep, u_bar.at[k][m]);
    }
    close_table(over_time);
    close_table(by_muscle);
    free(parameters_bar);
    require_agreement("the peak forces", forces);
    require_agreement("the excitations", excited);
}

/* Projected gradient descent on the excitations. The step is the most by which one of them changes; it grows
 * after a success and shrinks after a failure. */
static void descend(arm *a, excitations *u) {
    static excitations u_bar, trial;
    FILE *table = open_table("descent.csv", "iteration,miss");
    double best = miss(a, u), step = 0.1;
    differentiate(a, &u_bar, NULL);
    for (int iteration = 0; iteration < DESCENTS; iteration++) {
        (void)fprintf(table, "%d,%.6g\n", iteration, best);
        double largest = 0;
        for (int k = 0; k < STEPS; k++)
            for (int m = 0; m < MUSCLES; m++) largest = fmax(largest, fabs(u_bar.at[k][m]));
        for (int k = 0; k < STEPS; k++)
            for (int m = 0; m < MUSCLES; m++)
                trial.at[k][m] = fmin(1, fmax(0, u->at[k][m] - step * u_bar.at[k][m] / largest));
        const double reached = miss(a, &trial);
        step *= reached < best ? 1.3 : 0.4;
        if (!(reached < best)) continue;
        best = reached;
        *u = trial;
        differentiate(a, &u_bar, NULL);
    }
    (void)fprintf(table, "%d,%.6g\n", DESCENTS, best);
    close_table(table);
    printf("After %d steps of gradient descent it misses by %.2g mm.\n", DESCENTS, 1000 * best);
}

int main(int count, char **words) {
    if (count != 2) fail("usage: reach myoarm.xml");
    static arm a;
    static excitations u;
    open_arm(&a, words[1]);
    for (int k = 0; k < STEPS; k++)
        for (int m = 0; m < MUSCLES; m++) u.at[k][m] = 0.05 + 0.1 * k / STEPS;
    write_gradient(&a, &u);
    descend(&a, &u);
    tn_tape_free(a.tape);
    tn_model_free(a.model);
    return EXIT_SUCCESS;
}
