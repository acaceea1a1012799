#include "plot/gradient_plot.h"

#include "common/memory.h"
#include "plot/labels.h"

static panel control_panel(const invocation *call, const pose_links *links,
                           const tn_trajectory *by_controls) {
    const label *labels = control_labels(call->model);
    curve *candidates = new_array(curve, call->nu);
    for (int i = 0, count = 0; i < call->nu; i++)
        if (!links->repeats[i]) candidates[count++] = (curve){by_controls, i, labels[i].text, false};
    panel made = {.y_label = "d final / d control"};
    panel_add_curves(&made, candidates, links->own_count);
    return made;
}

static panel start_panel(const invocation *call, const derivatives *exact) {
    const int count = 2 * call->nv + call->na;
    const label *labels = tangent_labels(call->model);
    const char **names = new_array(const char *, count);
    for (int i = 0; i < count; i++) names[i] = with_unit(labels[i]);
    return bar_panel("d final / d start", names, exact->start, count);
}

tn_status plot_gradient(const invocation *call, const rollout_setup *setup, const double *values,
                        const double *controls, const derivatives *exact, tn_error *err) {
    const double *times = setup_times(call, setup);
    const word_list *parameters = &call->args.parameters;
    const tn_trajectory signal = {.rows = setup->steps + 1, .columns = 1, .times = times, .values = values};
    const tn_trajectory by_controls = {
        .rows = setup->steps, .columns = call->nu, .times = times, .values = controls};
    panel panels[4] = {{.title = call->args.signal,
                        .y_label = axis_label(call->model, call->args.signal),
                        .curves = {{.table = &signal}},
                        .curve_count = 1}};
    int rows = 1;
    if (call->nu > 0 && setup->steps > 0) panels[rows++] = control_panel(call, &setup->links, &by_controls);
    if (parameters->count > 0)
        panels[rows++] =
            bar_panel("d final / d parameter", parameters->items, exact->parameters, parameters->count);
    if (call->nv > 0) panels[rows++] = start_panel(call, exact);
    return plot_save(&(figure){.rows = rows, .columns = 1, .panels = panels}, call->args.plot, err);
}
