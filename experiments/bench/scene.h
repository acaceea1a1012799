/* One model, with starts and controls for several rollouts, loaded into both simulators. */
#ifndef BENCH_SCENE_H
#define BENCH_SCENE_H

#include <mujoco/mujoco.h>
#include <stdbool.h>
#include <tenon/tenon.h>

#include "models.h"

typedef struct {
    const char *models, *output;
} folders;

/* Groups of scenes. */
enum {
    BOXES = 1,
    ROBOTS = 2,
    SIX_SCENES = BOXES | ROBOTS,
    HEAPS = 4,
    PYRAMIDS = 8,
    TOWERS = 16,
    CHAINS = 32,
    APART = 64,
    DROPS = 128,
    PUBLISHED = 256,
    TERRAIN = 512,
};

/* A model is either written here or published. */
typedef struct {
    const char *name;
    unsigned group;
    int steps, bodies;
    bool make_euler;
    bool stands; /* On rough ground, with servos in place of its motors that hold its keyframe. */
    model_writer *write;
    const char *published; /* Its path in the folder of models. */
} recipe;

typedef struct {
    const char *name;
    int steps, bodies, state_size, tangent_size, nu;
    tn_model *models[2]; /* By law. */
    double model_bytes;
    mjModel *rival;
    /* [rollouts][state]: the keyframe `home`, or else the reference pose. Where there are no controls, the
     * first velocity differs instead. */
    double *starts;
    double *controls; /* [rollouts][steps][nu]: uniform over each actuator's range, and held for 20 steps. */
} scene;

/* False, with the cause on stderr, if either simulator refuses the model. Free the scene either way. */
bool scene_load(scene *s, const recipe *from, int rollouts, const folders *where);
void scene_free(scene *s);
/* What the process now holds on the heap. */
double heap_bytes(void);

static inline const double *scene_start(const scene *s, int rollout) {
    return s->starts + (size_t)rollout * s->state_size;
}

static inline const double *scene_controls(const scene *s, int rollout, int step) {
    return s->controls + ((size_t)rollout * s->steps + step) * s->nu;
}

#endif
