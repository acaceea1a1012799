/* Plans against closed forms and goals. */
#include <string.h>

#include "support/mjcf.h"

enum { STEPS = 50 };
static const double H = 0.02, MASS = 2, MISS_WEIGHT = 300;

#define SLIDER(limits)                                                                                       \
    MJCF("<option timestep='0.02'/><worldbody><body><joint name='x' type='slide' axis='1 0 0'/><geom "       \
         "size='0.1' mass='2'/></body>"                                                                      \
         "</worldbody><actuator><motor joint='x' " limits "/></actuator>")

/* MISS_WEIGHT (x - 1)^2 at the end, and u^2 at each step. */
static double reach_cost(int state, const double *values, double *gradient, double *hessian, void *user) {
    (void)user;
    const int i = state < STEPS;
    const double weight = i ? 1 : MISS_WEIGHT, miss = values[i] - (i ? 0 : 1);
    if (gradient) gradient[i] += 2 * weight * miss;
    if (hessian) hessian[i * 2 + i] += 2 * weight;
    return weight * miss * miss;
}

static tn_plan_request reach_request(void) {
    static const char *const SIGNALS[] = {"qpos.0", "ctrl.0"};
    return (tn_plan_request){.size = sizeof(tn_plan_request),
                             .steps = STEPS,
                             .signal_count = 2,
                             .signals = SIGNALS,
                             .cost = reach_cost,
                             .threads = 1};
}

/* d(final x) / d(control of this step) under semi-implicit Euler. */
static double leverage(int step) {
    return (STEPS - step) * H * H / MASS;
}

Test(optimize_plans, a_slider_gets_the_least_squares_controls_and_gains) {
    tn_model *model = model_from_mjcf(SLIDER(""));
    const tn_plan_request request = reach_request();
    tn_plan *plan;
    assert_ok(tn_optimize(model, NULL, &request, &plan, &err));
    double squares = 0;
    for (int step = 0; step < STEPS; step++) squares += pow(leverage(step), 2);
    const double pull = MISS_WEIGHT / (1 + MISS_WEIGHT * squares);
    for (int step = 0; step < STEPS; step++) assert_near(plan->controls[step], pull * leverage(step), 1e-4);
    assert_near(plan->cost, pull, 1e-8 * pull);
    assert_near(plan->gains[0], -pull * leverage(0), 1e-6);
    tn_plan_free(plan);
    tn_model_free(model);
}

/* At the optimum each control is the clamped pull of the remaining miss. */
Test(optimize_plans, limited_controls_meet_the_optimality_conditions) {
    tn_model *model = model_from_mjcf(SLIDER("ctrlrange='-1 1.5'"));
    const tn_plan_request request = reach_request();
    tn_plan *plan;
    assert_ok(tn_optimize(model, NULL, &request, &plan, &err));
    const double miss = 1 - plan->states[(size_t)2 * STEPS];
    for (int step = 0; step < STEPS; step++)
        assert_near(plan->controls[step], fmin(MISS_WEIGHT * miss * leverage(step), 1.5), 1e-3);
    cr_assert(plan->controls[0] == 1.5 && plan->gains[0] == 0 && plan->controls[STEPS - 1] < 1);
    tn_plan_free(plan);
    tn_model_free(model);
}

Test(optimize_plans, a_warm_start_needs_one_iteration) {
    tn_model *model = model_from_mjcf(SLIDER(""));
    tn_plan_request request = reach_request();
    tn_plan *cold, *warm;
    assert_ok(tn_optimize(model, NULL, &request, &cold, &err));
    request.guess = cold->controls;
    request.refine_iterations = 3;
    assert_ok(tn_optimize(model, NULL, &request, &warm, &err));
    cr_assert_eq(warm->iterations, 1);
    assert_near(warm->cost, cold->cost, 1e-8 * cold->cost);
    tn_plan_free(warm);
    tn_plan_free(cold);
    tn_model_free(model);
}

static int stop_at_once(const tn_plan *plan, void *user) {
    *(double *)user = plan->cost;
    return plan->iterations > 0;
}

Test(optimize_plans, a_stopped_search_returns_its_best_plan) {
    tn_task *task;
    assert_ok(tn_task_load("experiments/tasks/swing_up.json", &task, &err));
    double reported = NAN;
    task->request->starts = 2;
    task->request->on_progress = stop_at_once;
    task->request->user = &reported;
    tn_plan *plan;
    cr_assert_eq(tn_optimize(task->model, NULL, task->request, &plan, NULL), TN_NOT_CONVERGED);
    assert_near(plan->cost, reported, 0);
    cr_assert_lt(plan->cost, 1000 * M_PI * M_PI / 2);
    tn_plan_free(plan);
    tn_task_free(task);
}

Test(optimize_plans, threads_change_no_bit) {
    tn_task *task;
    assert_ok(tn_task_load("experiments/tasks/swing_up.json", &task, &err));
    tn_plan *plans[2];
    for (int i = 0; i < 2; i++) {
        task->request->starts = 3;
        task->request->threads = 1 + 3 * i;
        assert_ok(tn_optimize(task->model, NULL, task->request, &plans[i], &err));
    }
    for (int step = 0; step < plans[0]->steps; step++)
        assert_near(plans[1]->controls[step], plans[0]->controls[step], 0);
    for (int i = 0; i < 2; i++) tn_plan_free(plans[i]);
    tn_task_free(task);
}

Test(optimize_plans, says_so_when_no_rollout_converges) {
    tn_task *task;
    assert_ok(tn_task_load("experiments/tasks/push.json", &task, &err));
    tn_options options;
    tn_options_default(&options, sizeof options);
    options.max_iterations = 0;
    tn_plan *plan;
    tn_error err;
    cr_assert_eq(tn_optimize(task->model, &options, task->request, &plan, &err), TN_NOT_CONVERGED);
    cr_assert(!plan && strstr(err.message, "step 0") && strstr(err.message, "residual"), "%s", err.message);
    tn_task_free(task);
}
