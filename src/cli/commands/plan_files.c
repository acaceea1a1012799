#include "commands/plan_files.h"

#include <math.h>
#include <string.h>

#include "common/memory.h"
#include "common/message.h"
#include "plot/labels.h"

/* The caller fills in the names and values. */
static tn_trajectory new_table(const invocation *call, int rows, int columns, const char ***names,
                               double **values) {
    double *times = new_array(double, rows);
    for (int row = 0; row < rows; row++) times[row] = row * call->timestep;
    *names = new_array(const char *, columns);
    *values = new_array(double, (size_t)rows *columns);
    return (tn_trajectory){.size = sizeof(tn_trajectory),
                           .rows = rows,
                           .columns = columns,
                           .names = *names,
                           .times = times,
                           .values = *values};
}

void search_record_open(search_record *record, const invocation *call) {
    const tn_plan_request *request = call->task->request;
    const char **names;
    *record = (search_record){.call = call,
                              .links = link_poses(call, request->guess, request->steps),
                              .final_ctrl = new_array(double, call->nu)};
    record->motion = new_table(call, request->steps + 1, state_size(call) + record->links.own_count, &names,
                               &record->motion_values);
    for (int i = 0; i < state_size(call); i++) names[i] = tn_model_name(call->model, TN_SIGNAL, i);
    own_names(call, &record->links, names + state_size(call));
}

/* The last row repeats the last step's controls, but has the mocap poses in which that step ends. */
static void fill_motion(search_record *record, const tn_plan *found) {
    const invocation *call = record->call;
    const size_t size = (size_t)state_size(call), nu = (size_t)call->nu;
    const double *last = found->controls + (found->steps - 1) * nu;
    for (size_t i = 0; i < nu; i++)
        record->final_ctrl[i] = last[record->links.next[i] < 0 ? (int)i : record->links.next[i]];
    double *values = record->motion_values;
    for (int row = 0; row <= found->steps; row++, values += record->motion.columns) {
        memcpy(values, found->states + row * size, size * sizeof *values);
        own_values(call, &record->links, row < found->steps ? found->controls + row * nu : record->final_ctrl,
                   values + size);
    }
}

void search_record_add(search_record *record, const tn_plan *so_far) {
    if (record->count < MOST_REPORTS) record->count++;
    record->iterations[record->count - 1] = so_far->iterations;
    record->log_costs[record->count - 1] = log10(so_far->cost);
    fill_motion(record, so_far);
}

static tn_trajectory gains_table(const invocation *call) {
    const int tangent_size = 2 * call->nv + call->na;
    const char **names;
    double *values;
    const tn_trajectory table =
        new_table(call, call->plan->steps, call->actuated * tangent_size, &names, &values);
    for (int i = 0; i < table.columns; i++)
        names[i] = new_text("gain.%d.%d", i / tangent_size, i % tangent_size);
    for (size_t row = 0; row < (size_t)table.rows; row++)
        memcpy(values + row * table.columns, call->plan->gains + row * call->nu * tangent_size,
               (size_t)table.columns * sizeof *values);
    return table;
}

/* The sum of the normal forces on each geom. */
static tn_status force_table(const invocation *call, tn_trajectory *table, tn_error *err) {
    const char **names;
    double *values, *state = new_array(double, state_size(call));
    *table = new_table(call, call->plan->steps, tn_model_count(call->model, TN_GEOM), &names, &values);
    for (int geom = 0; geom < table->columns; geom++) names[geom] = tn_model_name(call->model, TN_GEOM, geom);
    memcpy(state, call->plan->states, (size_t)state_size(call) * sizeof *state);
    for (int step = 0; step < table->rows; step++, values += table->columns) {
        tn_report report = {.size = sizeof report};
        TRY(tn_step(call->sim, state, call->plan->controls + (size_t)step * call->nu, &report, err));
        for (int i = 0; i < report.contacts; i++) {
            tn_contact contact = {.size = sizeof contact};
            TRY(tn_sim_contact(call->sim, i, &contact, err));
            for (int k = 0; k < 6; k++)
                values[contact.geom[k / 3]] += contact.force[k % 3] * contact.normal[k % 3];
        }
    }
    return TN_OK;
}

static tn_status plot_plan(const invocation *call, const search_record *record, tn_error *err) {
    const tn_trajectory costs = {
        .rows = record->count, .columns = 1, .times = record->iterations, .values = record->log_costs};
    tn_trajectory forces;
    TRY(force_table(call, &forces, err));
    panel panels[QUANTITY_COUNT + 2];
    int rows = add_motion_panels(panels, call->model, &record->motion), touched = 0;
    curve *loads = new_array(curve, forces.columns);
    for (int geom = 0; geom < forces.columns; geom++)
        if (column_range(&forces, geom) > 0)
            loads[touched++] = (curve){&forces, geom, forces.names[geom], false};
    panels[rows] = (panel){.y_label = "normal force (N)"};
    if (touched > 0) panel_add_curves(&panels[rows++], loads, touched);
    if (column_range(&costs, 0) > 0)
        panels[rows++] = (panel){.y_label = "log10 of the best cost",
                                 .x_label = "iteration",
                                 .curves = {{.table = &costs}},
                                 .curve_count = 1};
    return plot_save(&(figure){.rows = rows, .columns = 1, .panels = panels}, call->args.plot, err);
}

tn_status write_plan_files(const invocation *call, search_record *record, tn_error *err) {
    fill_motion(record, call->plan);
    if (call->args.out) TRY(tn_trajectory_save(&record->motion, call->args.out, err));
    if (call->args.gains) {
        const tn_trajectory gains = gains_table(call);
        TRY(tn_trajectory_save(&gains, call->args.gains, err));
    }
    return call->args.plot ? plot_plan(call, record, err) : TN_OK;
}
