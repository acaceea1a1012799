/* libFuzzer targets, one for each reader: fuzzer --reader=NAME [libFuzzer's flags] CORPUS
 * A refusal must name its file. What loads is used, and what is saved must read back the same. */
#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/tenon.h>
#include <unistd.h>

#include "base/list.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Files that an input may name. Recordings and snapshots are read against the first. */
static const char *const NEIGHBOURS[][2] = {
    {"rig.xml",
     "<mujoco><worldbody><geom name='floor' type='plane' size='1 1 1'/>"
     "<body name='box' pos='0 0 0.099'><freejoint name='free'/><geom type='box' size='0.1 0.1 0.1'/></body>"
     "<body name='arm' pos='1 0 1'><joint name='hinge' range='1 9' frictionloss='0.1'/><geom size='0.1'/>"
     "<site name='tip'/></body></worldbody>"
     "<actuator><motor joint='hinge'/><general joint='hinge' dyntype='filter'/></actuator>"
     "<sensor><gyro name='gyro' site='tip'/></sensor><keyframe><key name='home'/></keyframe></mujoco>"},
    {"part.xml", "<mujoco><body name='part'><joint/><geom size='0.1'/></body></mujoco>"},
    {"part.stl", "solid\nvertex 0 0 0 vertex 0 1 0 vertex 1 0 0 endfacet vertex 0 0 0 vertex 1 0 0 vertex 0 "
                 "0 1 endfacet\n"
                 "vertex 0 0 0 vertex 0 0 1 vertex 0 1 0 endfacet vertex 1 0 0 vertex 0 1 0 vertex 0 0 1 "
                 "endfacet endsolid\n"},
    {"path.csv", "time,x,qpos.7,ctrl.0\n0,0,0,1\n0.01,1,,2\n1,2,1,3\n"},
};

static char folder[PATH_MAX];
static tn_model *rig;
static tn_error err;

static void require(bool holds, const char *what) {
    if (holds) return;
    (void)fprintf(stderr, "FAILED: %s\nThe last message: %s\n", what, err.message);
    abort();
}

/* Lasts until the next call. */
static const char *path_of(const char *name) {
    static char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static const char *put_file(const char *name, const void *bytes, size_t size) {
    (void)remove(path_of(name));
    FILE *file = fopen(path_of(name), "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "the input is written");
    return path_of(name);
}

static bool loaded(tn_status status) {
    require(status == TN_OK || (status == TN_BAD_INPUT && strstr(err.message, folder)),
            "a refusal is for bad input, and names its file");
    return status == TN_OK;
}

static bool same_number(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static int state_size(const tn_model *model) {
    return tn_model_count(model, TN_QPOS) + tn_model_count(model, TN_QVEL) + tn_model_count(model, TN_ACT);
}

/* From the snapshot, unless that is NULL. A step may fail, but never succeeds with NaN. */
static void step_once(const tn_model *model, const char *snapshot) {
    tn_sim *sim = NULL;
    double *state = calloc((size_t)state_size(model) + 1, sizeof *state);
    double *controls = calloc((size_t)tn_model_count(model, TN_CTRL) + 1, sizeof *controls);
    require(state && controls && tn_sim_create(model, NULL, &sim, &err) == TN_OK, "a workspace is made");
    const bool started =
        snapshot ? loaded(tn_snapshot_load(sim, state, snapshot, &err))
                 : tn_model_start(model, tn_model_name(model, TN_KEY, 0), state, controls, &err) == TN_OK;
    if (started && tn_step(sim, state, controls, NULL, &err) == TN_OK) {
        for (int i = 0; i < state_size(model); i++) require(isfinite(state[i]), "the new state is finite");
        require(tn_snapshot_save(sim, state, path_of("saved.json"), &err) == TN_OK, "a snapshot saves");
        require(tn_snapshot_load(sim, state, path_of("saved.json"), &err) == TN_OK, "a snapshot reloads");
    }
    tn_sim_free(sim);
    free(state);
    free(controls);
}

/* That of a mesh is rounded on its way through the mesh's own frame. */
static bool is_pose_of_geom(const char *name) {
    return strncmp(name, "geom.", strlen("geom.")) == 0 && (strstr(name, ".pos.") || strstr(name, ".quat."));
}

static void use_model(tn_model *model) {
    step_once(model, NULL);
    tn_model *again = NULL;
    require(tn_model_save(model, path_of("saved.xml"), &err) == TN_OK, "the model saves");
    require(tn_model_load(path_of("saved.xml"), &again, &err) == TN_OK, "the saved model loads");
    for (int p = 0; p < tn_model_count(model, TN_PARAMETER); p++) {
        const char *name = tn_model_name(model, TN_PARAMETER, p);
        double before = 0, after = 0;
        require(tn_model_get(model, name, &before, &err) == TN_OK &&
                    tn_model_get(again, name, &after, &err) == TN_OK &&
                    (before == after || is_pose_of_geom(name)),
                name);
    }
    tn_model_free(again);
    tn_model_free(model);
}

static void read_mjcf(const uint8_t *data, size_t size) {
    tn_model *model = NULL;
    if (loaded(tn_model_load(put_file("input.xml", data, size), &model, &err))) use_model(model);
}

static void read_urdf(const uint8_t *data, size_t size) {
    const tn_urdf_options options = {.size = sizeof options,
                                     .floating_base = (size & 1) != 0,
                                     .floor = (size & 2) != 0,
                                     .motors = (size & 4) != 0};
    tn_model *model = NULL;
    if (loaded(tn_model_load_urdf(put_file("input.urdf", data, size), &options, &model, &err)))
        use_model(model);
}

static void read_height_field(const uint8_t *data, size_t size) {
    static const char *const NAMES[] = {"input.png", "input.bin"};
    for (int i = 0; i < TN_COUNT_OF(NAMES); i++) {
        char text[512];
        const int length = snprintf(
            text, sizeof text,
            "<mujoco><asset><hfield name='f' file='%s' size='9 9 1 1'/></asset><worldbody><geom "
            "type='hfield' hfield='f'/>"
            "<body pos='0 0 .5'><freejoint/><geom type='box' size='.1 .1 .5'/></body></worldbody></mujoco>",
            NAMES[i]);
        put_file(NAMES[i], data, size);
        tn_model *model = NULL;
        if (loaded(tn_model_load(put_file("input.xml", text, (size_t)length), &model, &err)))
            step_once(model, NULL);
        tn_model_free(model);
    }
}

static void read_mesh(const uint8_t *data, size_t size) {
    static const char *const NAMES[] = {"input.obj", "input.stl"};
    static const char *const INERTIAS[] = {"legacy", "convex", "exact", "shell"};
    for (int i = 0; i < TN_COUNT_OF(NAMES); i++) {
        char text[512];
        const int length =
            snprintf(text, sizeof text,
                     "<mujoco><asset><mesh name='m' file='%s' inertia='%s'/></asset><worldbody>"
                     "<geom type='plane' size='1 1 1'/><geom type='box' size='1 1 1'/>"
                     "<body><freejoint/><geom type='mesh' mesh='m'/></body></worldbody></mujoco>",
                     NAMES[i], INERTIAS[size % TN_COUNT_OF(INERTIAS)]);
        put_file(NAMES[i], data, size);
        tn_model *model = NULL;
        /* Saving would only read the same mesh again. */
        if (loaded(tn_model_load(put_file("input.xml", text, (size_t)length), &model, &err)))
            step_once(model, NULL);
        tn_model_free(model);
    }
}

static void read_csv(const uint8_t *data, size_t size) {
    enum { STEPS = 8, ROOM = 32 };
    tn_trajectory *first = NULL, *again = NULL;
    if (!loaded(tn_trajectory_load(rig, put_file("input.csv", data, size), &first, &err))) return;
    double state[ROOM];
    (void)loaded(tn_trajectory_start(rig, first, state, &err));
    require(tn_model_add_trajectory_inputs(rig, first, &err) == TN_OK, "the model takes its inputs");
    double *controls = calloc((size_t)tn_model_count(rig, TN_CTRL) * STEPS + 1, sizeof *controls);
    require(tn_trajectory_controls(rig, first, STEPS, controls, &err) == TN_OK,
            "a trajectory gives controls");
    free(controls);
    tn_model_clear_inputs(rig);
    require(tn_trajectory_save(first, path_of("saved.csv"), &err) == TN_OK &&
                tn_trajectory_load(rig, path_of("saved.csv"), &again, &err) == TN_OK &&
                again->rows == first->rows && again->columns == first->columns,
            "a trajectory saves and reloads");
    for (int i = 0; i < first->rows; i++) require(first->times[i] == again->times[i], "times are kept");
    for (int i = 0; i < first->rows * first->columns; i++)
        require(same_number(first->values[i], again->values[i]), "values are kept");
    tn_trajectory_free(first);
    tn_trajectory_free(again);
}

/* A task may name any file, even a terminal. These inputs keep to their own folder. */
static bool leaves_folder(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (data[i] == '/' || (i > 0 && data[i - 1] == '2' && (data[i] == 'f' || data[i] == 'F')))
            return true;
    return false;
}

static void read_task(const uint8_t *data, size_t size) {
    tn_task *task = NULL;
    if (leaves_folder(data, size) || !loaded(tn_task_load(put_file("input.json", data, size), &task, &err)))
        return;
    step_once(task->model, NULL);
    tn_task_free(task);
}

static void read_snapshot(const uint8_t *data, size_t size) {
    const char *path = put_file("input.json", data, size);
    step_once(rig, path);
    (void)loaded(tn_model_add_snapshot_inputs(rig, path, &err));
    tn_model_clear_inputs(rig);
}

static const struct {
    const char *flag;
    void (*read)(const uint8_t *data, size_t size);
} READERS[] = {{"--reader=mjcf", read_mjcf},        {"--reader=urdf", read_urdf},
               {"--reader=mesh", read_mesh},        {"--reader=hfield", read_height_field},
               {"--reader=csv", read_csv},          {"--reader=task", read_task},
               {"--reader=snapshot", read_snapshot}};
static int chosen = -1;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void clean_up(void) {
    tn_model_free(rig);
    (void)nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) { /* NOLINT(readability-non-const-parameter): libFuzzer's */
    for (int i = 0; *argc > 1 && i < TN_COUNT_OF(READERS); i++)
        if (strcmp((*argv)[1], READERS[i].flag) == 0) chosen = i;
    require(chosen >= 0, "the first argument is --reader=mjcf, urdf, mesh, hfield, csv, task or snapshot");
    (void)snprintf(folder, sizeof folder, "%s/tenon-fuzz-XXXXXX",
                   access("/dev/shm", W_OK) == 0 ? "/dev/shm" : P_tmpdir);
    require(mkdtemp(folder) && atexit(clean_up) == 0, "a scratch folder is made");
    for (int i = 0; i < TN_COUNT_OF(NEIGHBOURS); i++)
        put_file(NEIGHBOURS[i][0], NEIGHBOURS[i][1], strlen(NEIGHBOURS[i][1]));
    require(tn_model_load(path_of("rig.xml"), &rig, &err) == TN_OK, "the rig loads");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    err.message[0] = '\0';
    READERS[chosen].read(data, size);
    return 0;
}
