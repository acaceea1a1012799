/* A tournament among starts: each round improves all that remain, and drops the worse half. */
#ifndef TN_OPTIMIZE_SEARCH_H
#define TN_OPTIMIZE_SEARCH_H

#include "optimize/ilqr.h"

typedef struct {
    tn_goal goal;
    tn_team team;
    tn_arena arena;
    tn_ilqr best; /* It starts as the guess. */
    tn_plan *report;
    bool interrupted;
} tn_search;

/* False if memory runs out. */
bool tn_search_widely(tn_search *search);
/* Improve the best course alone. */
bool tn_search_refine(tn_search *search, int iterations);

#endif
