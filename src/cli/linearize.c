/* tenon linearize: the Jacobians of one step. */
#include <stdio.h>

#include "command.h"
#include "json.h"
#include "memory.h"
#include "message.h"
#include "plan.h"

typedef struct {
    const char *name, *meaning;
    double **values;
    int rows, columns;
    bool shown;
} matrix;

static void print_matrix(const matrix *shown) {
    printf("%s: d(%s)\n", shown->name, shown->meaning);
    for (int row = 0; row < shown->rows; row++)
        for (int column = 0; column < shown->columns; column++)
            printf("%12.5g%c", (*shown->values)[(size_t)row * shown->columns + column],
                   column + 1 < shown->columns ? ' ' : '\n');
    putchar('\n');
}

/* With a length, the step is the one after that rollout. */
static tn_status go_to_state(invocation *call, plan *planned, tn_error *err) {
    if (call->args.steps == NOT_GIVEN && call->args.duration == 0) call->args.steps = 0;
    TRY(plan_rollout(call, planned, err));
    for (int step = 0; step < planned->steps; step++)
        TRY(blame(new_text("no Jacobians: step %d", step),
                  tn_step(call->sim, planned->start, plan_controls(call, planned, step), NULL, err), err));
    return TN_OK;
}

static tn_status run_linearize(invocation *call, tn_error *err) {
    const word_list *parameters = &call->args.parameters, *signals = &call->args.recorded;
    const int size = 2 * call->nv + call->na;
    tn_linearization wanted = {.size = sizeof wanted,
                               .parameter_count = parameters->count,
                               .parameters = parameters->items,
                               .signal_count = signals->count,
                               .signals = signals->items};
    const matrix matrices[] =
        {
            {"A", "next state) / d(state", &wanted.A, size, size, true},
            {"B", "next state) / d(ctrl", &wanted.B, size, call->nu, true},
            {"P", "next state) / d(parameters", &wanted.P, size, parameters->count, parameters->count > 0},
            {"C", "signals) / d(state", &wanted.C, signals->count, size, signals->count > 0},
            {"D", "signals) / d(ctrl", &wanted.D, signals->count, call->nu, signals->count > 0},
            {"Q", "signals) / d(parameters", &wanted.Q, signals->count, parameters->count,
             signals->count > 0 && parameters->count > 0},
        },
                 *const end = matrices + sizeof matrices / sizeof *matrices;
    for (const matrix *m = matrices; m < end; m++)
        *m->values = new_array(double, (size_t)m->rows * m->columns);
    plan planned;
    tn_report report = {.size = sizeof report};
    TRY(go_to_state(call, &planned, err));
    TRY(blame(new_text("no Jacobians: step %d", planned.steps),
              tn_linearize(call->sim, planned.start, plan_controls(call, &planned, planned.steps), &wanted,
                           &report, err),
              err));
    if (report.regime_margin < TN_KINK_MARGIN)
        say("notice: the step sits on a kink, and was differentiated on one side of it");
    json_t *result = json_pack("{so}", "regime_margin", json_number(report.regime_margin));
    for (const matrix *m = matrices; m < end; m++) {
        if (m->shown && call->args.json)
            json_object_set_new(result, m->name, json_rows(*m->values, m->rows, m->columns));
        if (m->shown && !call->args.json && m->columns > 0) print_matrix(m);
    }
    (call->args.json ? print_json : json_decref)(result);
    return TN_OK;
}

static const flag LINEARIZE_FLAGS[] = {
    {"wrt", "NAME", "add the derivatives with respect to a parameter; repeatable", FLAG_REPEATED,
     FIELD(parameters)},
    {"of", "SIGNAL", "add the derivatives of a signal; repeatable", FLAG_REPEATED, FIELD(recorded)},
    {0},
};

const command LINEARIZE_COMMAND = {
    .name = "linearize",
    .usage = "MODEL",
    .summary = "Give the Jacobians of one step: the first, or the one after --steps.",
    .example = "tenon linearize experiments/tasks/cart_pole.xml --wrt body.pole.mass",
    .flags = (const flag_group[]){{"Jacobians", LINEARIZE_FLAGS},
                                  {"Rollout", PLAN_FLAGS},
                                  {"Model", MODEL_FLAGS},
                                  {"Solver", SOLVER_FLAGS},
                                  {"General", GENERAL_FLAGS},
                                  {0}},
    .run = run_linearize,
};
