#include "scene.h"

#include <gsl/gsl_randist.h>
#include <limits.h>
#include <malloc.h>

#include "require.h"

enum { HELD_STEPS = 20 };
static const double SPEED_SPACING = 0.002; /* In m/s, between rollouts that have no controls. */

double heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static void copy_changed(FILE *to, const char *path, const recipe *changes, gsl_rng *random) {
    const char *before = changes->stands ? "<motor class" : "RK4";
    const char *after = changes->stands ? "<position kp='60' kv='2' class" : "Euler";
    FILE *from = open_file(path, "r");
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, from) >= 0;) {
        if (changes->stands && strstr(line, "</mujoco>")) write_terrain(to, random);
        const char *found = strstr(line, before);
        if (found) (void)fprintf(to, "%.*s%s", (int)(found - line), line, after);
        (void)fputs(found ? found + strlen(before) : line, to);
    }
    free(line);
    (void)fclose(from);
}

/* A model that is made or changed here goes to the output folder. */
static void find_file(char path[PATH_MAX], const recipe *from, const folders *where, gsl_rng *random) {
    char published[PATH_MAX];
    (void)snprintf(published, PATH_MAX, "%s/%s", where->models, from->write ? "" : from->published);
    if (!from->write && !from->make_euler && !from->stands) {
        memcpy(path, published, PATH_MAX);
        return;
    }
    (void)snprintf(path, PATH_MAX, "%s/%s.xml", where->output, from->name);
    FILE *file = open_file(path, "w");
    if (from->write)
        from->write(file, from->bodies, random);
    else
        copy_changed(file, published, from, random);
    require(fclose(file) == 0, path, NULL);
}

/* An actuator without a range gets one from -1 to 1. */
static void draw_controls(scene *s, int rollouts, gsl_rng *random) {
    static const double UNLIMITED[] = {-1, 1};
    s->controls = new_doubles(rollouts * s->steps * s->nu);
    for (int k = 0; k < rollouts * s->steps * s->nu; k++) {
        const double *range = s->rival->actuator_ctrlrange + 2 * (size_t)(k % s->nu);
        if (!(range[0] < range[1])) range = UNLIMITED;
        const bool held = k / s->nu % s->steps % HELD_STEPS != 0;
        s->controls[k] = held ? s->controls[k - s->nu] : gsl_ran_flat(random, range[0], range[1]);
    }
}

static void place_starts(scene *s, int rollouts) {
    const char *key = mj_name2id(s->rival, mjOBJ_KEY, "home") >= 0 ? "home" : NULL;
    s->starts = new_doubles(rollouts * s->state_size);
    for (int item = 0; item < rollouts; item++) {
        double *start = s->starts + (size_t)item * s->state_size;
        tn_error err;
        require(tn_model_start(s->models[0], key, start, NULL, &err) == TN_OK, s->name, err.message);
        if (s->nu == 0) start[s->rival->nq] += SPEED_SPACING * item;
    }
}

static bool load_models(scene *s, const char *path, tn_error *err) {
    if (tn_model_load(path, &s->models[TN_LAW_MUJOCO], err) != TN_OK) return false;
    const double before = heap_bytes();
    if (tn_model_copy(s->models[TN_LAW_MUJOCO], &s->models[TN_LAW_COULOMB], err) != TN_OK) return false;
    s->model_bytes = heap_bytes() - before;
    if (tn_model_set_law(s->models[TN_LAW_COULOMB], TN_LAW_COULOMB, err) != TN_OK) return false;

    s->rival = mj_loadXML(path, NULL, err->message, sizeof err->message);
    if (!s->rival) return false;
    tn_options options;
    tn_options_default(&options, sizeof options);
    s->rival->opt.solver = mjSOL_NEWTON;
    s->rival->opt.disableflags |= mjDSBL_SENSOR; /* tn_step computes none either. */
    s->rival->opt.enableflags &= ~mjENBL_ENERGY;
    s->rival->opt.tolerance = options.tolerance;
    return true;
}

bool scene_load(scene *s, const recipe *from, int rollouts, const folders *where) {
    *s = (scene){.name = from->name, .steps = from->steps};
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    char path[PATH_MAX];
    find_file(path, from, where, random);
    tn_error err;
    const bool loaded = load_models(s, path, &err);
    if (loaded) {
        s->bodies = (int)s->rival->nbody - 1;
        s->state_size = (int)(s->rival->nq + s->rival->nv + s->rival->na);
        s->tangent_size = (int)(2 * s->rival->nv + s->rival->na);
        s->nu = (int)s->rival->nu;
        place_starts(s, rollouts);
        draw_controls(s, rollouts, random);
        for (int k = 0; from->stands && k < rollouts * s->steps * s->nu; k++)
            s->controls[k] = s->rival->key_ctrl[k % s->nu];
    } else {
        (void)fprintf(stderr, "bench: %s is left out: %s\n", s->name, err.message);
    }
    gsl_rng_free(random);
    return loaded;
}

void scene_free(scene *s) {
    for (int law = 0; law < 2; law++) tn_model_free(s->models[law]);
    mj_deleteModel(s->rival);
    free(s->starts);
    free(s->controls);
}
