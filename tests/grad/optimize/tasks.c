/* What a task file's terms cost, above all for angles and orientations. */
#include <stdio.h>

#include "support/mjcf.h"
#include "support/scratch.h"

enum { MOST_SIGNALS = 8 };
static tn_task *task;

static void write_model(void) {
    enter_scratch_folder();
    write_file(
        "m.xml",
        MJCF("<option timestep='0.1' gravity='0 0 0'/><worldbody>"
             "<body><joint name='wheel'/><inertial pos='0 0 0' mass='1' diaginertia='1 1 1'/></body>"
             "<body><joint name='knee' range='-200 200'/><inertial pos='0 0 0' mass='1' diaginertia='1 1 "
             "1'/></body>"
             "<body name='b'><joint name='ball' type='ball'/><inertial pos='0 0 0' mass='1' diaginertia='1 1 "
             "1'/></body>"
             "</worldbody><actuator><motor joint='wheel'/><motor joint='ball' gear='0 0 1'/></actuator>"
             "<sensor><jointpos name='angle' joint='wheel'/><ballquat name='own' joint='ball'/>"
             "<framequat name='frame' objtype='xbody' objname='b'/></sensor>"));
}

static void release(void) {
    tn_task_free(task);
    remove_scratch_folder();
}

TestSuite(optimize_tasks, .init = write_model, .fini = release);

/* The members are written with ' for ". */
static void write_task(const char *members) {
    char text[1024];
    snprintf(text, sizeof text, "{'model': 'm.xml', 'steps': 10, %s}", members);
    for (char *letter = text; *letter; letter++)
        if (*letter == '\'') *letter = '"';
    write_file("task.json", text);
}

static void load(const char *members) {
    tn_task_free(task);
    write_task(members);
    assert_ok(tn_task_load("task.json", &task, &err));
}

/* Also holds the derivatives to central differences, which are exact for a quadratic. */
static double cost_at(int state, double values[MOST_SIGNALS]) {
    const tn_plan_request *r = task->request;
    double gradient[MOST_SIGNALS] = {0}, hessian[MOST_SIGNALS * MOST_SIGNALS] = {0};
    const double cost = r->cost(state, values, gradient, hessian, r->cost_user), h = 1e-3;
    for (int i = 0; i < r->signal_count; i++) {
        double moved[MOST_SIGNALS], sides[2];
        memcpy(moved, values, sizeof moved);
        for (int side = 0; side < 2; side++) {
            moved[i] = values[i] + (side ? h : -h);
            sides[side] = r->cost(state, moved, NULL, NULL, r->cost_user);
        }
        assert_near(gradient[i], (sides[1] - sides[0]) / (2 * h), 1e-9);
        assert_near(hessian[i * (r->signal_count + 1)], (sides[0] + sides[1] - 2 * cost) / (h * h), 1e-6);
    }
    return cost;
}
#define assert_cost(want, state, ...)                                                                        \
    assert_near(cost_at(state, (double[MOST_SIGNALS]){__VA_ARGS__}), want, 1e-9)

Test(optimize_tasks, a_target_within_half_a_turn_is_a_direction_and_one_beyond_counts_turns) {
    const double short_way = pow(2 * M_PI - 6, 2);
    load("'final': [{'of': 'joint.wheel.pos', 'target': -3}]");
    assert_cost(short_way, 10, 3);
    load("'final': [{'of': 'sensor.angle.0', 'target': -3}]");
    assert_cost(short_way, 10, 3 + 4 * M_PI);
    load("'final': [{'of': 'qpos.0', 'target': -3, 'wrap': false}]");
    assert_cost(36, 10, 3);
    load("'final': [{'of': 'joint.knee.pos', 'target': -3}]");
    assert_cost(36, 10, 3);
    load("'final': [{'of': 'qpos.0', 'target': 6}]");
    assert_cost(36, 10, 0);
    load("'final': [{'of': 'qpos.0', 'target': 6, 'wrap': true}]");
    assert_cost(short_way, 10, 0);
}

#define TRACKED(of) "'reference': 'r.csv', 'running': [{'of': '" of "', 'target': 'reference', 'weight': 10}]"

Test(optimize_tasks, a_wrapped_reference_goes_on_round_from_where_the_hinge_starts) {
    for (int from_zero = 0; from_zero < 2; from_zero++) {
        char text[512] = "time,qpos.0\n";
        for (int row = 0; row <= 5; row++) {
            const double angle = 2.4 * row;
            sprintf(text + strlen(text), "%g,%.17g\n", 0.2 * row,
                    from_zero ? fmod(angle, 2 * M_PI) : remainder(angle, 2 * M_PI));
        }
        write_file("r.csv", text);
        load(TRACKED("joint.wheel.pos"));
        for (int state = 0; state < 10; state++) assert_cost(pow(1.2 * state, 2), state, 0);
        task->request->start = (const double[11]){4 * M_PI + 0.1, 0, 1};
        assert_cost(0, 5, 4 * M_PI + 6);
    }
}

Test(optimize_tasks, a_reference_that_counts_turns_keeps_them) {
    write_file("r.csv", "time,qpos.0\n0,0\n1,6.28\n");
    load(TRACKED("qpos.0"));
    assert_cost(0, 5, 3.14);
    write_file("r.csv", "time,qpos.0\n0,0\n0.1,5\n0.2,10\n");
    load(TRACKED("qpos.0"));
    assert_cost(100, 2, 0);
}

/* Unit quaternions that are an angle a apart differ by 2 sin(a / 4). */
Test(optimize_tasks, a_quaternion_target_of_either_sign_costs_the_same) {
    static const char *const SIGNALS[] = {"joint.ball.pos.*", "sensor.own.*", "sensor.frame.*"};
    for (int i = 0; i < 6; i++) {
        char members[256];
        const double sign = i % 2 ? -1 : 1;
        sprintf(members, "'final': [{'of': '%s', 'target': [%.17g, 0, 0, %.17g]}]", SIGNALS[i / 2],
                sign * cos(0.1), sign * sin(0.1));
        load(members);
        assert_cost(pow(2 * sin(0.05), 2), 10, 1, 0, 0, 0);
    }
    load(
        "'timed': [{'time': 0.5, 'of': 'qpos.2', 'target': -0.6}, {'time': 1, 'of': 'qpos.2', 'target': 0.6},"
        "{'time': 0.5, 'of': 'qpos.5', 'target': 0.8}, {'time': 1, 'of': 'qpos.5', 'target': 0.8}]");
    assert_cost(0, 5, 0.6, -0.8);
    assert_cost(1.2 * 1.2, 10, 0.6, -0.8);
    load("'final': [{'of': 'qpos.5', 'target': 0.5}]"); /* A turn to the left is none to the right. */
    assert_cost(1, 10, -0.5);
}

Test(optimize_tasks, a_reference_turns_steadily_between_rows_of_either_sign) {
    write_file("r.csv",
               "time,qpos.2,qpos.3,qpos.4,qpos.5\n0,-1,0,0,0\n0.2,1,,,\n0.4,0.6,0,0,0.8\n1,0,0,0,-1\n");
    const double half_angle = acos(0.6) / 4;
    load(TRACKED("joint.ball.pos.*"));
    assert_cost(0, 1, cos(half_angle), 0, 0, sin(half_angle));
    assert_cost(0, 1, -cos(half_angle), 0, 0, -sin(half_angle));
    load(TRACKED("qpos.5"));
    assert_cost(0, 1, sin(half_angle));
}

Test(optimize_tasks, plans_take_the_short_way) {
    write_file("s.csv", "time,qpos.0\n0,3\n");
    load("'start': 's.csv', 'running': [{'of': 'ctrl', 'weight': 1e-6}], 'final': [{'of': 'qpos.0', "
         "'target': -3},"
         "{'of': 'joint.ball.pos.*', 'target': [-0.995004165, 0, 0, -0.099833417]}]");
    tn_plan *plan = NULL;
    task->request->threads = 1;
    assert_ok(tn_optimize(task->model, NULL, task->request, &plan, &err));
    const double *last = plan->states + 10 * 11;
    assert_near(last[0], 2 * M_PI - 3, 1e-4);
    assert_near(2 * atan2(last[5], last[2]), 0.2, 1e-4);
    tn_plan_free(plan);
}

Test(optimize_tasks, a_start_brings_its_controls_and_notices_are_passed_on) {
    write_file("s.csv", "time,frame,qpos.0,ctrl.1\n0,0,,\n0.01,1,1.2,3\n");
    load("'start': 's.csv', 'reference': 's.csv', 'final': [{'of': 'qpos.0'}]");
    cr_assert(task->request->start[0] == 1.2 && task->request->guess[2 * 9 + 1] == 3);
    cr_assert_eq(task->notice_count, 2);
    assert_contains(task->notices[0], "skipped column \"frame\"");
    assert_contains(task->notices[1], "reference has no effect");
}

Test(optimize_tasks, a_pattern_passes_over_the_histories_of_delays) {
    static const char MODEL[] =
        "<mujoco><worldbody><body><joint name='j'/><geom size='1'/></body></worldbody>"
        "<actuator><position joint='j' nsample='2' timeconst='%g'/></actuator></mujoco>";
    char text[256];
    snprintf(text, sizeof text, MODEL, 0.1);
    write_file("m.xml", text);
    load("'final': [{'of': 'act', 'target': [1]}]");
    cr_assert_eq(task->request->signal_count, 1);
    cr_assert_str_eq(task->request->signals[0], "act.0");
    load("'final': [{'of': 'act.*,act.2'}]");
    cr_assert_eq(task->request->signal_count, 2);
    cr_assert_str_eq(task->request->signals[1], "act.2");

    tn_task *refused;
    snprintf(text, sizeof text, MODEL, 0.0);
    write_file("m.xml", text);
    write_task("'final': [{'of': 'act'}]");
    assert_refused(tn_task_load("task.json", &refused, &err), "'act' matches only the histories");
}

Test(optimize_tasks, an_integer_may_be_too_large_for_64_bits) {
    load("'final': [{'of': 'qvel.0', 'weight': 100000000000000000000}]");
    assert_near(task->request->cost(10, (const double[]){1}, NULL, NULL, task->request->cost_user), 1e20, 0);
}

Test(optimize_tasks, a_refusal_names_its_line) {
    static const char *const CASES[][2] = {
        {"'comment': '\\', [{',\n'lwa': 1", "task.json:2: there is no key 'lwa'"},
        {"'set': {'option.density': 1,\n\n'option.wind': 2}", "task.json:3: "},
        {"'comment': [[1, 2], {'a': 3}],\n'final': [\n{'of': 'qpos.0,qpos.1'},\n{'of': 'qpos.0', 'wrap': 1}]",
         "task.json:4: final[1]: 'wrap' must be"},
        {"\n'start': 'r.csv'", "task.json:2: r.csv:1: a start cannot be set from sensor.angle.0"},
        {"\n\n'guess': 'r.csv'", "task.json:3: the guess r.csv has no ctrl column with a value"},
        {TRACKED("qvel.0"), "task.json:1: running[0]: r.csv has no value at that time for qvel.0"},
    };
    write_file("r.csv", "time,sensor.angle.0,qvel.0,ctrl.0\n0,1,,\n");
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        write_task(CASES[i][0]);
        assert_refused(tn_task_load("task.json", &task, &err), CASES[i][1]);
    }
}
