/* What every command starts from: its arguments, and the model as they set it up. */
#ifndef TN_CLI_SESSION_H
#define TN_CLI_SESSION_H

#include <tenon/tenon.h>

#include "arguments.h"

extern const flag MODEL_FLAGS[], SOLVER_FLAGS[], GENERAL_FLAGS[];
extern const char *const LAW_NAMES[]; /* By tn_law. */

/* It owns the library's objects, so a command may return at any point. */
typedef struct {
    arguments args;
    tn_model *model;
    int nq, nv, na, nu;
    double timestep;

    tn_sim *sim;
    tn_tape *tape; /* NULL until a command creates it, like `fit`. */
    tn_fit *fit;
    tn_trajectory **trajectories;
    int trajectory_count;
} session;

/* Check the output paths, load the model, and apply the flags of s->args that change it. */
tn_status session_open(session *s, tn_error *err);
void session_close(session *s);

/* Read one of the input files as a trajectory, and pass its notices on. */
tn_status session_read(session *s, const char *path, const tn_trajectory **trajectory, tn_error *err);
/* The place in the model of each of args.parameters, which `flag_name` listed. */
tn_status session_find_parameters(const session *s, const char *flag_name, int **indices, tn_error *err);

static inline int state_size(const session *s) {
    return s->nq + s->nv + s->na;
}

#endif
