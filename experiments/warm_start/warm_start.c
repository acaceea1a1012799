/* Counts PGS sweeps per step with and without a warm start. Usage: warm_start MODEL_FOLDER OUTPUT_FOLDER
 * Writes SCENE_LAW.csv with a row per step, and summary.csv with a row per scene and law. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tenon/tenon.h>

enum { STEPS = 600, SWEEP_CAP = 20000, STARTS = TN_WARM_START_NONE + 1 };
static const char *const SCENES[] = {"resting",   "sliding",   "aligned_4",
                                     "crooked_4", "aligned_8", "disturbed_4"};
static const char *const LAWS[] = {[TN_LAW_MUJOCO] = "mujoco", [TN_LAW_COULOMB] = "coulomb"};

typedef struct {
    int sweeps[STEPS];
    double mean_sweeps, mean_passes;
    int hits, lookups, unconverged;
    double *state;
} rollout;

static tn_error error;

static void require(tn_status status) {
    if (status == TN_OK) return;
    (void)fprintf(stderr, "warm_start: %s\n", error.message);
    exit(EXIT_FAILURE);
}

static void require_system(int succeeded, const char *what) {
    if (succeeded) return;
    perror(what);
    exit(EXIT_FAILURE);
}

static FILE *create_table(const char *folder, const char *name, const char *header) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s.csv", folder, name);
    FILE *table = fopen(path, "w");
    require_system(table != NULL, path);
    (void)fprintf(table, "%s\n", header);
    return table;
}

/* From the model's first keyframe, if it has one. */
static rollout roll_out(const tn_model *model, tn_warm_start warm_start) {
    tn_options options;
    tn_options_default(&options, sizeof options);
    options.solver = TN_SOLVER_PGS;
    options.warm_start = warm_start;
    options.max_iterations = SWEEP_CAP;
    tn_sim *sim;
    require(tn_sim_create(model, &options, &sim, &error));
    const int size =
        tn_model_count(model, TN_QPOS) + tn_model_count(model, TN_QVEL) + tn_model_count(model, TN_ACT);
    rollout run = {.state = calloc((size_t)size, sizeof(double))};
    require_system(run.state != NULL, "warm_start");
    require(tn_model_start(model, tn_model_name(model, TN_KEY, 0), run.state, NULL, &error));
    for (int step = 0; step < STEPS; step++) {
        tn_report report = {.size = sizeof report};
        const tn_status status = tn_step(sim, run.state, NULL, &report, &error);
        if (status != TN_NOT_CONVERGED) require(status);
        run.sweeps[step] = report.sweeps;
        run.mean_sweeps += (double)report.sweeps / STEPS;
        run.mean_passes += (double)report.manifold_passes / STEPS;
        run.hits += report.cache_hits;
        run.lookups += report.cache_hits + report.cache_misses;
        run.unconverged += !report.converged;
    }
    tn_sim_free(sim);
    return run;
}

static void write_steps(const char *folder, const char *scene, const char *law, const rollout runs[STARTS]) {
    char name[NAME_MAX];
    (void)snprintf(name, sizeof name, "%s_%s", scene, law);
    FILE *table = create_table(folder, name, "step,none,index,cache");
    for (int step = 0; step < STEPS; step++)
        (void)fprintf(table, "%d,%d,%d,%d\n", step, runs[TN_WARM_START_NONE].sweeps[step],
                      runs[TN_WARM_START_INDEX].sweeps[step], runs[TN_WARM_START_CACHE].sweeps[step]);
    require_system(fclose(table) == 0, name);
}

static void summarise(FILE *summary, const char *scene, const tn_model *model, const rollout runs[STARTS]) {
    const rollout *cold = &runs[TN_WARM_START_NONE], *index = &runs[TN_WARM_START_INDEX],
                  *warm = &runs[TN_WARM_START_CACHE];
    const char *law = LAWS[tn_model_law(model)];
    const double ratio = cold->mean_sweeps / warm->mean_sweeps,
                 hit_percent = 100.0 * warm->hits / warm->lookups;
    const int unconverged = cold->unconverged + index->unconverged + warm->unconverged;
    double gap = 0;
    for (int i = 0; i < tn_model_count(model, TN_QPOS); i++)
        gap = fmax(gap, fabs(cold->state[i] - warm->state[i]));
    (void)fprintf(summary, "%s,%s,%g,%g,%g,%g,%g,%g,%d,%g,%g\n", scene, law, cold->mean_sweeps,
                  index->mean_sweeps, warm->mean_sweeps, ratio, hit_percent, gap, unconverged,
                  cold->mean_passes, warm->mean_passes);
    printf("%-11s %-8s %8.2f %8.2f %8.2f %11.1f %7.1f %9.1e %12d\n", scene, law, cold->mean_sweeps,
           index->mean_sweeps, warm->mean_sweeps, ratio, hit_percent, gap, unconverged);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        (void)fputs("usage: warm_start MODEL_FOLDER OUTPUT_FOLDER\n", stderr);
        return EXIT_FAILURE;
    }
    FILE *summary = create_table(
        argv[2], "summary",
        "scene,law,none,index,cache,ratio,hit_percent,pose_gap,unconverged,passes_none,passes_cache");
    printf("Mean PGS sweeps per step, over %d steps\n%-11s %-8s %8s %8s %8s %11s %7s %9s %12s\n", STEPS,
           "scene", "law", "none", "index", "cache", "none/cache", "hits %", "pose gap", "unconverged");
    for (size_t scene = 0; scene < sizeof SCENES / sizeof *SCENES; scene++) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%s/%s.xml", argv[1], SCENES[scene]);
        tn_model *model;
        require(tn_model_load(path, &model, &error));
        for (tn_law law = TN_LAW_MUJOCO; law <= TN_LAW_COULOMB; law++) {
            require(tn_model_set_law(model, law, &error));
            rollout runs[STARTS];
            for (int start = 0; start < STARTS; start++) runs[start] = roll_out(model, (tn_warm_start)start);
            write_steps(argv[2], SCENES[scene], LAWS[law], runs);
            summarise(summary, SCENES[scene], model, runs);
            for (int start = 0; start < STARTS; start++) free(runs[start].state);
        }
        tn_model_free(model);
    }
    require_system(fclose(summary) == 0, "summary.csv");
    return EXIT_SUCCESS;
}
