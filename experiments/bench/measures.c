#include "measures.h"

enum { BATCH = 64 };

/* clang-format off */
#define TIME(heading, key, entrant) {heading, key, MICROSECONDS, entrant, ALONE, 1}
#define RATIO(heading, key, entrant, over) {heading, key, MICROSECONDS, entrant, over, 2}
#define WORK(entrant) {"Sweeps", "sweeps", SWEEPS, entrant, ALONE, 2},                                       \
                      {"Newton", "newton_iterations", NEWTON_ITERATIONS, entrant, ALONE, 2}
#define UNCONVERGED(entrant) {"Unconverged", "unconverged", UNCONVERGED_STEPS, entrant, ALONE, 0}

/* These name the entrants in the order of their columns. */
#define SPEED_UP TIME("MuJoCo", "mujoco", 0), TIME("Tenon", "microseconds", 1), RATIO("Speed-up", "ratio", 0, 1)
#define GRADIENT_COST TIME("With gradient", "gradient", 0), TIME("Rollout", "microseconds", 1),              \
                      RATIO("Ratio", "ratio", 0, 1)
#define PGS_COST TIME("`pgs`", "pgs", 0), TIME("Default", "microseconds", 1), RATIO("Ratio", "ratio", 0, 1), \
                 {"Sweeps", "sweeps", SWEEPS, 0, ALONE, 1},                                                  \
                 {"Converged, %", "converged_percent", CONVERGED_PERCENT, 0, ALONE, 2}
/* clang-format on */

const measure MEASURES[] = {
    {"step", "A single step", SIX_SCENES, .entrants = {{.job = mujoco_rollouts}, {.job = single_rollouts}},
     .columns = {SPEED_UP, WORK(1), UNCONVERGED(1)}},
    {"batch", "A batch of 64, and its speed-up over MuJoCo at each width", ROBOTS,
     .entrants = {{mujoco_rollouts, .rollouts = BATCH},
                  {single_rollouts, .rollouts = BATCH},
                  {batch_rollouts, .rollouts = BATCH},
                  {batch_rollouts, BATCH, .width = 1},
                  {batch_rollouts, BATCH, .width = 4},
                  {batch_rollouts, BATCH, .width = 8}},
     .columns = {TIME("MuJoCo", "mujoco", 0), TIME("Single", "single", 1), TIME("Batch", "microseconds", 2),
                 RATIO("Over MuJoCo", "ratio", 0, 2), RATIO("Over single", "over_single", 1, 2),
                 RATIO("Width 1", "width_1", 0, 3), RATIO("Width 4", "width_4", 0, 4),
                 RATIO("Width 8", "width_8", 0, 5)}},
    {"models", "Every published model", PUBLISHED,
     .entrants = {{.job = mujoco_rollouts}, {.job = single_rollouts}, {.job = single_gradients}},
     .columns = {SPEED_UP,
                 RATIO("Gradient ratio", "gradient_ratio", 2, 1),
                 {"MuJoCo's contacts", "mujoco_contacts", CONTACTS, 0, ALONE, 1},
                 {"Tenon's", "contacts", CONTACTS, 1, ALONE, 1},
                 WORK(1),
                 UNCONVERGED(1)}},
    {"gradient", "A gradient", SIX_SCENES, .entrants = {{.job = single_gradients}, {.job = single_rollouts}},
     .columns = {GRADIENT_COST, UNCONVERGED(1)}},
    {"batch_gradient", "The gradients of a batch of 64", SIX_SCENES,
     .entrants = {{batch_gradients, .rollouts = BATCH}, {batch_rollouts, .rollouts = BATCH}},
     .columns = {GRADIENT_COST}},
    {"linearize", "Jacobians", SIX_SCENES,
     .entrants = {{mujoco_jacobians, .rollouts = 1}, {exact_jacobians, .rollouts = 1}},
     .columns = {SPEED_UP}},
    {"pgs", "Sweeps alone, under mujoco", SIX_SCENES,
     .entrants = {{single_rollouts, .solver = TN_SOLVER_PGS}, {.job = single_rollouts}},
     .columns = {PGS_COST}},
    {"pgs_coulomb", "Sweeps alone, under coulomb", SIX_SCENES,
     .entrants = {{single_rollouts, .law = TN_LAW_COULOMB, .solver = TN_SOLVER_PGS},
                  {single_rollouts, .law = TN_LAW_COULOMB}},
     .columns = {PGS_COST}},
    {"coulomb", "The two laws", SIX_SCENES | HEAPS,
     .entrants = {{single_rollouts, .law = TN_LAW_COULOMB}, {.job = single_rollouts}},
     .columns = {TIME("`coulomb`", "coulomb", 0), TIME("`mujoco`", "microseconds", 1),
                 RATIO("Ratio", "ratio", 0, 1), WORK(0), UNCONVERGED(0)}},
    {"coulomb_gradient", "A gradient under coulomb", SIX_SCENES | CHAINS,
     .entrants = {{single_gradients, .law = TN_LAW_COULOMB}, {single_rollouts, .law = TN_LAW_COULOMB}},
     .columns = {GRADIENT_COST}},
    {"drops", "A gradient under coulomb, on piles that are dropped 12 high", DROPS, .shows_growth = true,
     .entrants = {{single_gradients, .law = TN_LAW_COULOMB}, {single_rollouts, .law = TN_LAW_COULOMB}},
     .columns = {GRADIENT_COST, {"Contacts", "contacts", CONTACTS, 1, ALONE, 1}}},
    {"towers", "A gradient under coulomb, on interlocked piles 12 high", TOWERS, .shows_growth = true,
     .entrants = {{single_gradients, .law = TN_LAW_COULOMB}, {single_rollouts, .law = TN_LAW_COULOMB}},
     .columns = {GRADIENT_COST, {"Contacts", "contacts", CONTACTS, 1, ALONE, 1}}},
    {"memory", "The tape of a batch under coulomb, in megabytes for 20 steps", ROBOTS,
     .entrants = {{batch_recording, 1000, .law = TN_LAW_COULOMB},
                  {batch_recording, 100, .law = TN_LAW_COULOMB}},
     .columns = {{"1,000 items", "megabytes_1000", TAPE_MEGABYTES, 0, ALONE, 1},
                 {"100 items", "megabytes_100", TAPE_MEGABYTES, 1, ALONE, 1},
                 {"Ratio", "ratio", TAPE_MEGABYTES, 0, 1, 2}}},
    {"threads", "The gradients of a batch of 32, by the wall clock", ROBOTS,
     .entrants = {{batch_gradients, 32, .threads = 1}, {batch_gradients, 32, .threads = 2}},
     .columns = {TIME("One thread", "one_thread", 0), TIME("Two", "microseconds", 1),
                 RATIO("Speed-up", "ratio", 0, 1)}},
    {"large", "Many connected bodies", HEAPS | PYRAMIDS | CHAINS,
     .entrants = {{.job = mujoco_rollouts}, {.job = single_rollouts}},
     .columns = {SPEED_UP, WORK(1), UNCONVERGED(1)}},
    {"terrain", "Standing on a height field", TERRAIN,
     .entrants = {{.job = mujoco_rollouts}, {.job = single_rollouts}},
     .columns = {SPEED_UP, WORK(1), UNCONVERGED(1)}},
    {"scaling", "Separate bodies, per box", APART, .shows_growth = true,
     .entrants = {{.job = mujoco_rollouts}, {.job = single_rollouts}},
     .columns = {{"MuJoCo", "mujoco", MICROSECONDS_PER_BODY, 0, ALONE, 2},
                 {"Tenon", "microseconds", MICROSECONDS_PER_BODY, 1, ALONE, 2},
                 {"kB", "kilobytes", KB_PER_BODY, 1, ALONE, 1}}},
    {0},
};
