/* Each item of a batch has the same bits at every width, whatever shares its vector. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "grad/random_scene.h"
#include "support/actuator_rigs.h"
#include "support/constraint_rig.h"
#include "support/lane_trial.h"
#include "support/pairs.h"
#include "support/random_tree.h"
#include "support/scene.h"
#include "support/sensor_rig.h"

/* One full vector of eight, and an odd count, so that a pack has idle lanes. */
enum { ITEMS = 15, STEPS = 12 };

static const tn_law LAWS[] = {TN_LAW_MUJOCO, TN_LAW_COULOMB};
static const char *const CONES[] = {"pyramidal", "elliptic"};

static void need_lanes(void) {
    if (!has_lanes()) cr_skip_test("this build or processor has only width 1");
}

/* Takes the model and the start from a trial, and closes it. */
static void try_lanes(trial run, lane_trial settings, lane_totals *totals) {
    settings.model = run.model;
    settings.start = run.start;
    settings.items = ITEMS;
    if (settings.steps == 0) settings.steps = STEPS;
    expect_lanes_agree(&settings, totals);
    trial_close(&run);
}

static void try_trees(parameter_spread parameters, int first_seed, double share) {
    need_lanes();
    lane_totals totals = {0};
    for (int seed = first_seed; seed < first_seed + 2 * TREE_CYCLE; seed++)
        for (int law = 0; law < COUNT(LAWS); law++)
            try_lanes(random_tree_trial(seed, LAWS[law], 1, NULL),
                      (lane_trial){"tree", .seed = seed, .displacement = 0.02, .speed = 1,
                                   .parameters = parameters, .nan_item = seed % 2},
                      &totals);
    expect_mostly_wide(&totals, share);
}

Test(grad_widths, every_actuator) {
    static const char *const STEPPERS[] = {"implicitfast", "RK4"};
    need_lanes();
    lane_totals totals = {0};
    for (int rig = 0; rig < RIG_ADHESION; rig++)
        for (int k = 0; k < COUNT(LAWS) * COUNT(STEPPERS); k++)
            try_lanes(trial_open(trial_model(actuator_rig(rig, STEPPERS[k / 2]), LAWS[k % 2]), 1, NULL),
                      (lane_trial){"actuators", .seed = rig, .steps = 5, .displacement = 0.3, .speed = 1,
                                   .parameters = SCALED_PARAMETERS},
                      &totals);
    expect_mostly_wide(&totals, 0.8);
}

Test(grad_widths, mechanisms_that_share_parameters) {
    try_trees(SAME_PARAMETERS, 0, 0.8);
}

Test(grad_widths, mechanisms_that_differ_in_every_parameter) {
    try_trees(SCALED_PARAMETERS, 100, 0.8);
}

Test(grad_widths, mechanisms_whose_forces_act_in_some_items_only) {
    try_trees(WOKEN_PARAMETERS, 200, 0.5);
}

Test(grad_widths, two_trees_that_press_on_each_other) {
    need_lanes();
    lane_totals totals = {0};
    for (int seed = 0; seed < SCENE_CYCLE; seed++)
        for (int law = 0; law < COUNT(LAWS); law++)
            try_lanes(random_trial(seed, LAWS[law], CONES[seed / 3 % 2], 1, NULL),
                      (lane_trial){"pair", .seed = seed, .displacement = 0.002, .speed = 0.2,
                                   .parameters = seed % 2 ? SCALED_PARAMETERS : SAME_PARAMETERS},
                      &totals);
    expect_mostly_wide(&totals, 0.7);
}

Test(grad_widths, solids_whose_faces_are_clipped) {
    need_lanes();
    lane_totals totals = {0};
    for (int shape = SHAPE_CAPSULE; shape < SHAPE_ROCK; shape++) {
        char text[8192];
        snprintf(text, sizeof text,
                 "<mujoco>%s<worldbody><geom type='mesh' mesh='prism'/><body pos='.02 .01 .098' euler='%d 1 "
                 "0'><freejoint/><geom %s/></body></worldbody></mujoco>",
                 mesh_assets(), shape == SHAPE_CAPSULE ? 90 : 0, shape_attributes(shape));
        try_lanes(trial_open(trial_model(text, TN_LAW_MUJOCO), 1, NULL),
                  (lane_trial){"solid", .seed = shape, .displacement = 0.002, .speed = 0.2,
                               .parameters = SCALED_PARAMETERS},
                  &totals);
    }
    expect_mostly_wide(&totals, 0.7);
}

Test(grad_widths, every_constraint) {
    need_lanes();
    lane_totals totals = {0};
    for (int rig = 0; rig < RIG_COUNT; rig++)
        for (int law = 0; law < COUNT(LAWS); law++)
            try_lanes(trial_open(trial_model(CONSTRAINT_RIGS[rig], LAWS[law]), 1, NULL),
                      (lane_trial){"rig", .seed = rig, .displacement = 0.02, .speed = 1,
                                   .parameters = SCALED_PARAMETERS},
                      &totals);
    expect_mostly_wide(&totals, 0.7);
}

Test(grad_widths, every_sensor) {
    static const char *const INTEGRATORS[] = {"Euler", "RK4", "implicitfast"};
    need_lanes();
    lane_totals totals = {0};
    for (int k = 0; k < 4; k++)
        try_lanes(trial_open(trial_model(sensor_rig(CONES[k % 2], INTEGRATORS[k % 3]), LAWS[k / 3]), 1, NULL),
                  (lane_trial){"sensors", .seed = k, .steps = 5, .displacement = 0.001, .speed = 0.3,
                               .parameters = SCALED_PARAMETERS, .all_signals = true},
                  &totals);
    expect_mostly_wide(&totals, 0.7);
}

Test(grad_widths, bounces_leave_the_vector_and_come_back) {
    need_lanes();
    lane_totals totals = {0};
    try_lanes(bouncing_trial(1, NULL),
              (lane_trial){"bounces", .steps = 60, .displacement = 0.004, .speed = 0.5,
                           .parameters = SCALED_PARAMETERS, .nan_item = true},
              &totals);
    expect_mostly_wide(&totals, 0.5);
    cr_expect(totals.forward.alone > 0 && totals.reverse.alone > 0);
}

/* Records differ in size, so the items' windows end at different steps. */
Test(grad_widths, checkpoints_of_each_item) {
    need_lanes();
    lane_totals totals = {0};
    for (int seed = 0; seed < 4; seed++)
        try_lanes(random_tree_trial(seed, LAWS[seed % 2], 1, NULL),
                  (lane_trial){"checkpoints", .seed = seed, .steps = 30, .displacement = 0.02, .speed = 1,
                               .parameters = SCALED_PARAMETERS, .memory = 20000},
                  &totals);
    expect_mostly_wide(&totals, 0.7);
    cr_expect_gt(totals.reverse.wide, totals.forward.wide, "no step was run again");
}

Test(grad_widths, piles_whose_islands_differ) {
    need_lanes();
    lane_totals totals = {0};
    for (int k = 0; k < 4; k++) {
        test_scene pile = scene_pile(LAWS[k % 2], CONES[k / 2], 4, k);
        (void)scene_run(&pile, 100);
        expect_lanes_agree(&(lane_trial){"pile", pile.model, pile.qpos, k, ITEMS, STEPS,
                                         .displacement = 0.002, .speed = 0.5},
                           &totals);
        scene_close(&pile);
    }
    expect_mostly_wide(&totals, 0.5);
}

enum { VARIANT_COUNT = 5 };

static tn_options variant_options(int variant) {
    tn_options options;
    tn_options_default(&options, sizeof options);
    if (variant == 0) options.max_iterations = 1;
    if (variant == 1) options.warm_start = TN_WARM_START_INDEX;
    if (variant == 2) options.warm_start = TN_WARM_START_NONE;
    if (variant == 3) options.ablations = TN_NO_TREND | TN_NO_BODY_FRAME | TN_NO_MANIFOLD_BLOCKS;
    if (variant == 4) options.tolerance = 1e-12;
    return options;
}

/* Too few iterations leave some items' steps unconverged, and those items alone are refused. */
Test(grad_widths, refusals_and_other_options) {
    need_lanes();
    lane_totals totals = {0};
    for (int seed = 0; seed < 2 * VARIANT_COUNT; seed++) {
        const tn_options options = variant_options(seed / 2);
        try_lanes(
            random_trial(seed, LAWS[seed % 2], CONES[seed / 4 % 2], 1, NULL),
            (lane_trial){"options", .seed = seed, .displacement = 0.002, .speed = 0.2, .options = &options},
            &totals);
    }
    expect_mostly_wide(&totals, 0.6);
    cr_expect_lt(totals.succeeded, totals.items);
}

Test(grad_widths, the_option_caps_the_width) {
    test_scene box = scene_box(TN_LAW_MUJOCO, 0.002, 0.1, 1, 0.5);
    tn_options options = box.options;
    for (options.lanes = 1; options.lanes <= 9; options.lanes++) {
        const int count = tn_lane_count(box.model, &options);
        const bool valid = options.lanes == 1 || options.lanes == 4 || options.lanes == 8;
        cr_expect(valid ? count >= 1 && count <= options.lanes : count == 0);
    }
    options.lanes = 8;
    cr_expect_eq(tn_lane_count(box.model, &options) > 1, has_lanes());
    options.solver = TN_SOLVER_PGS;
    cr_expect_eq(tn_lane_count(box.model, &options), 1);
    cr_expect_eq(tn_lane_count(NULL, NULL), 0);
    scene_close(&box);
}
