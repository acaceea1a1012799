/* The best cost against wall time, for the optimiser and two rivals. Usage: optimisers TASK... */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rivals.h"

enum { MARKS = 3 };
static const double SECONDS[MARKS] = {2, 6, 20};

typedef enum { EXACT, DIFFERENCES, RANDOM, METHOD_COUNT } method;
static const char *const METHODS[METHOD_COUNT] = {"exact Jacobians", "finite differences", "random search"};

typedef struct {
    double start, costs[MARKS];
} race;

static int note_cost(const tn_plan *plan, void *user) {
    race *run = user;
    const double elapsed = omp_get_wtime() - run->start;
    for (int mark = 0; mark < MARKS; mark++)
        if (elapsed <= SECONDS[mark]) run->costs[mark] = plan->cost;
    return elapsed > SECONDS[MARKS - 1];
}

static void run_race(const tn_task *task, method chosen, const char *name) {
    race run = {.start = omp_get_wtime(), .costs = {INFINITY, INFINITY, INFINITY}};
    task->request->on_progress = note_cost;
    task->request->user = &run;
    use_differences = chosen == DIFFERENCES;
    tn_plan *plan = NULL;
    if (chosen == RANDOM)
        search_randomly(task->model, task->request);
    else
        (void)tn_optimize(task->model, NULL, task->request, &plan, NULL);
    printf("| %s | %s |", name, METHODS[chosen]);
    for (int mark = 0; mark < MARKS; mark++) printf(" %.3g |", run.costs[mark]);
    printf(plan && plan->converged ? " %.1f s |\n" : " |\n", omp_get_wtime() - run.start);
    fflush(stdout);
    tn_plan_free(plan);
}

int main(int argc, char **argv) {
    printf("| Task | Method | %g s | %g s | %g s | Converged after |\n|---|---|---|---|---|---|\n",
           SECONDS[0], SECONDS[1], SECONDS[2]);
    for (int i = 1; i < argc; i++) {
        tn_task *task = NULL;
        tn_error err;
        if (tn_task_load(argv[i], &task, &err) != TN_OK) {
            fprintf(stderr, "optimisers: %s\n", err.message);
            return EXIT_FAILURE;
        }
        for (method chosen = EXACT; chosen < METHOD_COUNT; chosen++)
            run_race(task, chosen, strrchr(argv[i], '/') ? strrchr(argv[i], '/') + 1 : argv[i]);
        tn_task_free(task);
    }
    return EXIT_SUCCESS;
}
