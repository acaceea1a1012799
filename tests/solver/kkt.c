/* The report must see through wrong answers, even ones whose momentum balances. */
#include "solver/kkt.h"

#include "step/step.h"
#include "support/scene.h"

/* A ball that skids along x, just after a converged step. Its rows are the normal and two tangents. */
static test_scene skidding_ball(tn_law law, double mass) {
    test_scene scene = scene_open(law,
                                  "<mujoco><option cone='elliptic'/><worldbody>" FLOOR
                                  "<body pos='0 0 0.099999'><freejoint/><geom size='0.1' mass='%g'/></body>"
                                  "</worldbody></mujoco>",
                                  mass);
    scene.qvel[0] = 1;
    scene_run(&scene, 1);
    cr_assert_eq(scene_contact(&scene, 0).regime, TN_SLIDING);
    return scene;
}

static tn_report report_on(const test_scene *scene) {
    const tn_step_data *step = &scene->sim->step;
    tn_kkt kkt;
    tn_report report = {0};
    cr_assert(tn_kkt_open(&kkt, &step->problem, &scene->sim->arena));
    tn_kkt_choose(&kkt, step->problem.islands);
    tn_kkt_report(&kkt, &step->solution, &report);
    return report;
}

/* The report on the last step once its normal impulse is scaled and its friction turned. */
static tn_report judge(tn_law law, double mass, double normal_factor, double turn, double velocity_error) {
    test_scene scene = skidding_ball(law, mass);
    const tn_problem *problem = &scene.sim->step.problem;
    const tn_solution *solution = &scene.sim->step.solution;
    double *f = solution->impulses;
    tn_vec3_store(f, (tn_vec3){normal_factor * f[0], cos(turn) * f[1] - sin(turn) * f[2],
                               sin(turn) * f[1] + cos(turn) * f[2]});
    tn_island_respond(problem, problem->islands, solution);
    solution->velocity[5] += velocity_error; /* No row feels this spin. */
    const tn_report report = report_on(&scene);
    scene_close(&scene);
    return report;
}

Test(solver_kkt, wrong_answers_are_unconverged) {
    for (int k = 0; k < 6; k++) {
        const tn_law law = (tn_law)(k % 2);
        const double mass = pow(30, k % 3 - 1);
        const tn_report right = judge(law, mass, 1, 0, 0);
        assert_near(right.residual + right.stationarity + right.primal_feasibility + right.dual_feasibility +
                        right.complementarity,
                    0, 5e-8);
        cr_assert_gt(judge(law, mass, 1.001, 0, 0).residual, 1e-5);
        cr_assert_gt(judge(law, mass, 1.001, 0, 0).complementarity, 1e-5);
        cr_assert_gt(judge(law, mass, 1, 0.001, 0).residual, 1e-5);
        cr_assert_gt(judge(law, mass, 0.5, 0, 0).dual_feasibility, 1e-3);
        cr_assert_gt(judge(law, mass, -1, 0, 0).residual, 0.1);
        cr_assert_gt(judge(law, mass, -1, 0, 0).primal_feasibility, 0.1);
        cr_assert_gt(judge(law, mass, 1, 0, 0.01).residual, 1e-5);
        cr_assert_gt(judge(law, mass, 1, 0, 0.01).stationarity, 1e-5);
        cr_assert(isnan(judge(law, mass, NAN, 0, 0).residual));
        cr_assert(isnan(judge(law, mass, 1, NAN, 0).residual));
        cr_assert(isnan(judge(law, mass, 1, 0, NAN).residual));
    }
}

Test(solver_kkt, the_residual_does_not_depend_on_the_unit_of_mass) {
    const double want = judge(TN_LAW_MUJOCO, 1, 1.1, 0.1, 0).residual;
    assert_near(judge(TN_LAW_MUJOCO, 1e-4, 1.1, 0.1, 0).residual, want, 1e-6 * want);
    assert_near(judge(TN_LAW_MUJOCO, 1e6, 1.1, 0.1, 0).residual, want, 1e-6 * want);
}

/* A slider under gravity that an equality holds, that dry friction holds, or that slips; with its one impulse
 * scaled. */
static tn_report judge_slider(tn_law law, int kind, double factor) {
    test_scene scene =
        scene_open(law,
                   "<mujoco><worldbody><body><joint name='j' type='slide' frictionloss='%d'/>"
                   "<geom size='0.1' mass='1'/></body></worldbody><equality>%s</equality></mujoco>",
                   (int[]){0, 20, 5}[kind], kind ? "" : "<joint joint1='j'/>");
    scene_run(&scene, 1);
    const tn_step_data *step = &scene.sim->step;
    step->solution.impulses[0] *= factor;
    tn_island_respond(&step->problem, step->problem.islands, &step->solution);
    const tn_report report = report_on(&scene);
    scene_close(&scene);
    return report;
}

Test(solver_kkt, wrong_impulses_on_lines_and_intervals_are_unconverged) {
    for (int k = 0; k < 6; k++) {
        const tn_law law = (tn_law)(k % 2);
        const int kind = k / 2;
        const tn_report right = judge_slider(law, kind, 1);
        assert_near(right.residual + right.primal_feasibility + right.dual_feasibility +
                        right.complementarity,
                    0, 5e-8);
        const tn_report weak = judge_slider(law, kind, 0.999), strong = judge_slider(law, kind, 1.001);
        cr_assert_gt(weak.residual, 1e-4);
        cr_assert_gt(weak.complementarity, 1e-4);
        cr_assert_gt(strong.residual, 1e-4);
        cr_assert_eq(strong.dual_feasibility > 1e-4, kind == 0);
        cr_assert_eq(strong.primal_feasibility > 1e-4, kind == 2);
        cr_assert(isnan(judge_slider(law, kind, NAN).residual));
    }
}
