/* One model, start and list of controls, loaded into both simulators. */
#ifndef BENCH_SCENE_H
#define BENCH_SCENE_H

#include <mujoco/mujoco.h>
#include <tenon/tenon.h>

#include "models.h"

typedef struct {
    const char *models, *output;
} folders;

/* A model is either written here or published. */
typedef struct {
    const char *name;
    int steps, bodies;
    model_writer *write;
    const char *published; /* Its path in the folder of models. */
    bool make_euler;
} recipe;

typedef struct {
    const char *name;
    int steps, state_size, nu;
    tn_model *models[2]; /* By law. */
    double model_bytes;
    mjModel *rival;
    double *start;    /* The keyframe `home`, or else the reference pose. */
    double *controls; /* [steps][nu]: uniform over each actuator's range, and held for 20 steps. */
} scene;

scene scene_load(const recipe *from, const folders *where);
void scene_free(scene *s);
/* What the process now holds on the heap. */
double heap_bytes(void);

#endif
