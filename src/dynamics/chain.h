/* The chain of dofs between two bodies: those that move one of them but not the other. */
#ifndef TN_DYNAMICS_CHAIN_H
#define TN_DYNAMICS_CHAIN_H

#include "model/model.h"

/* Visits them in descending order. */
typedef struct {
    int next[2];
    int dof;
    int side;    /* Which of the two bodies it moves. */
    double sign; /* 1 for the second body's, -1 for the first's. */
} tn_chain;

static inline tn_chain tn_chain_between(const tn_model *model, int first_body, int second_body) {
    return (tn_chain){.next = {model->bodies[first_body].last_dof, model->bodies[second_body].last_dof}};
}
static inline bool tn_chain_next(tn_chain *chain, const tn_model *model) {
    if (chain->next[0] == chain->next[1]) return false;
    chain->side = chain->next[1] > chain->next[0];
    chain->dof = chain->next[chain->side];
    chain->sign = chain->side ? 1 : -1;
    chain->next[chain->side] = model->dofs[chain->dof].parent;
    return true;
}
/* At least as many dofs as move either body. */
static inline int tn_chain_bound(tn_chain chain, const tn_model *model) {
    int bound = 0;
    for (int side = 0; side < 2; side++)
        if (chain.next[side] >= 0) bound += model->dofs[chain.next[side]].depth + 1;
    return bound;
}

#endif
