/* tenon identify: fit parameters to recordings. */
#include <math.h>
#include <signal.h>
#include <stdio.h>

#include "command.h"
#include "fit_plot.h"
#include "json.h"
#include "memory.h"
#include "message.h"
#include "paths.h"

enum { MAX_VALUES_IN_PROGRESS = 5 };

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number) {
    (void)number;
    interrupted = 1;
}

/* The first Ctrl-C ends the fit after its current iteration; a second ends the process. */
static void catch_one_interrupt(void) {
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
}

static int show_progress(const tn_fit *fit, void *user) {
    const int count = ((const word_list *)user)->count;
    fprintf(stderr, "%3.0f%%  iteration %-3d  cost %-11.6g ", 100 * fit->progress, fit->iterations,
            fit->cost);
    for (int i = 0; i < count && i < MAX_VALUES_IN_PROGRESS; i++) fprintf(stderr, " %.5g", fit->values[i]);
    fputs(count > MAX_VALUES_IN_PROGRESS ? " ...\n" : "\n", stderr);
    return interrupted;
}

static tn_status prepare_request(invocation *call, tn_fit_request *request, tn_error *err) {
    arguments *args = &call->args;
    if (args->parameters.count == 0)
        return refuse(err, "name a parameter to fit, as in --fit geom.box.friction; tenon info lists them");
    /* In "--out toss_*.csv", the first recording would be lost. */
    if (args->out && has_extension(args->out, "csv"))
        return refuse(err, "--out %s: the fitted model is MJCF, not CSV; name an .xml file", args->out);
    int *indices = NULL;
    TRY(invocation_find_parameters(call, "--fit", &indices, err));
    const int count = args->operands.count - 1;
    const tn_trajectory **recordings = new_array(const tn_trajectory *, count);
    for (int i = 0; i < count; i++)
        TRY(invocation_read(call, args->operands.items[i + 1], &recordings[i], err));
    *request = (tn_fit_request){.size = sizeof *request,
                                .parameter_count = args->parameters.count,
                                .parameters = args->parameters.items,
                                .recording_count = count,
                                .recordings = recordings,
                                .threads = args->threads,
                                .on_progress = show_progress,
                                .user = &args->parameters};
    return TN_OK;
}

static json_t *json_fit(const word_list *names, const tn_fit *fit) {
    json_t *parameters = json_object(), *warnings = json_array();
    for (int i = 0; i < names->count; i++)
        json_object_set_new(parameters, names->items[i],
                            json_pack("{so so}", "value", json_number(fit->values[i]), "stderr",
                                      json_number(fit->standard_errors[i])));
    for (int i = 0; i < fit->warning_count; i++) json_array_append_new(warnings, json_text(fit->warnings[i]));
    return json_pack("{sb so so so si so}", "converged", fit->converged, "parameters", parameters, "warnings",
                     warnings, "cost", json_number(fit->cost), "iterations", fit->iterations, "stop_reason",
                     json_text(fit->stop_reason));
}

static void print_fit(const word_list *names, const tn_fit *fit) {
    printf("%s after %d iterations, at cost %.6g: %s\n\n", fit->converged ? "Converged" : "Not converged",
           fit->iterations, fit->cost, fit->stop_reason);
    printf("%-32s %14s %16s\n", "parameter", "value", "standard error");
    for (int i = 0; i < names->count; i++) {
        const double error = fit->standard_errors[i];
        printf("%-32s %14.7g %16s\n", names->items[i], fit->values[i],
               isfinite(error) ? new_text("%.2g", error) : "undetermined");
    }
    for (int i = 0; i < fit->warning_count; i++) printf("%swarning: %s\n", i ? "" : "\n", fit->warnings[i]);
}

static tn_status run_identify(invocation *call, tn_error *err) {
    const arguments *args = &call->args;
    tn_fit_request request = {0};
    TRY(prepare_request(call, &request, err));
    catch_one_interrupt();
    const tn_status outcome = tn_identify(call->model, &args->options, &request, &call->fit, err);
    if (!call->fit) return outcome;

    /* Printed first, so that a long fit is not lost to a full disk. */
    if (args->json)
        print_json(json_fit(&args->parameters, call->fit));
    else
        print_fit(&args->parameters, call->fit);
    if (args->out) TRY(tn_model_save(call->model, args->out, err));
    if (args->plot) TRY(plot_fit(&request, call->fit, args->plot, err));
    if (outcome == TN_OK) return TN_OK;
    return fail(err, outcome, "the fit did not converge: %s%s",
                interrupted ? "it was interrupted" : call->fit->stop_reason,
                args->out ? new_text("; its best values are in %s", args->out) : "");
}

static const flag IDENTIFY_FLAGS[] = {
    {"fit", "NAME", "a parameter to fit, from the model's value; repeatable", FLAG_REPEATED,
     FIELD(parameters)},
    {"out", "FILE", "write the fitted model as MJCF, also after Ctrl-C", FLAG_OUTPUT, FIELD(out)},
    {"plot", "FILE", "draw measured against fitted (.png, .svg or .pdf)", FLAG_OUTPUT, FIELD(plot)},
    {0},
};

const command IDENTIFY_COMMAND = {
    .name = "identify",
    .usage = "MODEL DATA... --fit NAME [--fit NAME]...",
    .summary = "Fit a model's parameters to recorded trajectories.",
    .example =
        "tenon simulate experiments/demo/box.xml --key toss --set geom.box.friction=0.4 --out toss.csv\n"
        "  tenon identify experiments/demo/box.xml toss.csv --fit geom.box.friction \\\n"
        "    --out fitted.xml --plot fit.png",
    .takes_data = true,
    .flags = (const flag_group[]){{"Fit", IDENTIFY_FLAGS},
                                  {"Model", MODEL_FLAGS},
                                  {"Solver", SOLVER_FLAGS},
                                  {"General", GENERAL_FLAGS},
                                  {0}},
    .run = run_identify,
};
