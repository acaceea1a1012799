/* Files that earlier releases wrote open whole. */
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/mjcf.h"
#include "support/scratch.h"

enum { NQ = 15, STATE_SIZE = 29 };

static void enter_with_stored_files(void) {
    char stored[PATH_MAX];
    cr_assert(realpath("tests/stored/0.1.0", stored), "run the tests from the top of the repository");
    enter_scratch_folder();
    cr_assert_eq(symlink(stored, "old"), 0);
}

TestSuite(stored, .init = enter_with_stored_files, .fini = remove_scratch_folder);

static tn_model *model_from(const char *path) {
    tn_model *model = NULL;
    assert_ok(tn_model_load(path, &model, &err));
    return model;
}

static json_t *json_from(const char *path) {
    json_t *root = json_load_file(path, 0, NULL);
    cr_assert(root, "%s is not JSON", path);
    return root;
}

/* The warm start is opaque, so it is saved again to be seen. */
static void assert_snapshot_opens(const char *path, tn_law law) {
    tn_model *model = model_from("old/rig.xml");
    tn_sim *sim = NULL;
    double state[STATE_SIZE];
    assert_ok(tn_model_set_law(model, law, &err));
    assert_ok(tn_sim_create(model, NULL, &sim, &err));
    tn_run run = {.size = sizeof run, .time = 1, .ctrl = (double[]){7}};
    assert_ok(tn_run_load(sim, state, &run, path, &err));
    cr_assert(run.time == 0 && run.ctrl[0] == 7, "format 1 holds neither time nor controls");
    assert_ok(tn_snapshot_save(sim, state, "again.json", &err));
    json_t *old = json_from(path), *again = json_from("again.json");
    for (int i = 0; i < STATE_SIZE; i++)
        assert_near(state[i], json_real_value(json_array_get(json_object_get(old, "state"), i)), 0);
    cr_assert(json_equal(json_object_get(old, "contacts"), json_object_get(again, "contacts")));
    cr_assert(json_equal(json_object_get(old, "restraints"), json_object_get(again, "restraints")));

    tn_report report = {.size = sizeof report};
    assert_ok(tn_step(sim, state, NULL, &report, &err));
    cr_assert_gt(report.cache_hits, 0);
    json_decref(old);
    json_decref(again);
    tn_sim_free(sim);
    tn_model_free(model);
}

Test(stored, snapshots_keep_their_state_and_warm_start) {
    assert_snapshot_opens("old/snapshot_mujoco.json", TN_LAW_MUJOCO);
    assert_snapshot_opens("old/snapshot_coulomb.json", TN_LAW_COULOMB);
}

Test(stored, a_snapshot_opens_though_its_models_bodies_are_now_fused) {
    tn_model *model = model_from("old/fused.xml");
    tn_sim *sim = NULL;
    double state[13];
    cr_assert_eq(tn_model_count(model, TN_BODY), 2);
    assert_ok(tn_sim_create(model, NULL, &sim, &err));
    assert_ok(tn_snapshot_load(sim, state, "old/snapshot_fused.json", &err));
    json_t *old = json_from("old/snapshot_fused.json");
    for (int i = 0; i < 13; i++)
        assert_near(state[i], json_real_value(json_array_get(json_object_get(old, "state"), i)), 0);
    cr_assert_eq(tn_snapshot_load(sim, state, "old/snapshot_mujoco.json", NULL), TN_BAD_INPUT);
    json_decref(old);
    tn_sim_free(sim);
    tn_model_free(model);
}

Test(stored, a_trajectory_keeps_every_cell) {
    tn_model *model = model_from("old/rig.xml");
    tn_trajectory *table = NULL;
    assert_ok(tn_trajectory_load(model, "old/trajectory.csv", &table, &err));
    cr_assert(table->rows == 4 && table->columns == STATE_SIZE + 2 && table->notice_count == 0);
    assert_ok(tn_trajectory_save(table, "again.csv", &err));
    cr_assert_str_eq(file_text("again.csv"), file_text("old/trajectory.csv"));
    tn_trajectory_free(table);
    tn_model_free(model);
}

Test(stored, a_task_keeps_its_model_start_guess_and_cost) {
    tn_task *task = NULL;
    assert_ok(tn_task_load("old/task.json", &task, &err));
    const tn_plan_request *request = task->request;
    cr_assert(tn_model_law(task->model) == TN_LAW_COULOMB && request->steps == 3);
    assert_near(parameter_of(task->model, "geom.box.friction"), 0.5, 0);
    assert_near(request->start[NQ + 1], 0.2, 0);
    assert_near(request->guess[2], 0.25, 0);

    cr_assert_eq(request->signal_count, 5);
    const double values[] = {2, 2, 2, 2, 2}, running = 0.002 * 5 * 4;
    const double costs[] = {running, running + 2, running, 100 * (1.5 * 1.5 + 2.25 * 2.25) + 10 * 2.5 * 2.5};
    for (int state = 0; state <= 3; state++)
        assert_near(request->cost(state, values, NULL, NULL, request->cost_user), costs[state], 1e-12);
    tn_task_free(task);
}

static void assert_is_the_fitted_model(const tn_model *model) {
    json_t *parameters = json_from("old/fitted_parameters.json"), *value;
    const char *name;
    cr_assert_eq(tn_model_law(model), TN_LAW_COULOMB);
    json_object_foreach(parameters, name, value) {
        cr_assert(parameter_of(model, name) == json_real_value(value), "%s is %.17g, not %.17g", name,
                  parameter_of(model, name), json_real_value(value));
    }
    json_decref(parameters);
}

Test(stored, a_fitted_model_keeps_every_parameter_also_when_it_is_saved_again) {
    tn_model *model = model_from("old/fitted.xml");
    assert_is_the_fitted_model(model);
    assert_ok(tn_model_save(model, "again.xml", &err));
    tn_model *again = model_from("again.xml");
    assert_is_the_fitted_model(again);
    tn_model_free(again);
    tn_model_free(model);
}
