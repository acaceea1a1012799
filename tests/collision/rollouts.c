/* Whole rollouts of every pair with an ellipsoid, a cylinder or a mesh, against differences. */
#include <stdio.h>

#include "grad/trial.h"
#include "support/pairs.h"

enum { STEPS = 5, MOST_TRIES = 4 };

/* The second geom slides and spins into the first. False if they miss, or if the rollout meets a kink. */
static bool compare_rollout(int kind, tn_law law, gsl_rng *rng, double *worst) {
    geom_pair pair = pair_open(kind, law);
    pair_shuffle(&pair, rng, -1e-3);
    pair_collide(&pair, 1);
    if (pair_nearest(&pair)->distance >= 0) {
        pair_close(&pair);
        return false;
    }
    const tn_options options = tight_options();
    trial run = trial_open(trial_model(pair_mjcf(kind), law), STEPS, &options);
    /* Soft and slippery: at the defaults, differences along these three are mostly solver error. */
    for (int g = 0; g < 2; g++) {
        run.model->geoms[g].surface.softness.solimp[2] = 0.02;
        run.model->geoms[g].surface.stiffness = 2e4;
        run.model->geoms[g].surface.friction[0] = 0.1 + 0.1 * g;
    }
    for (int i = 0; i < 6; i++) {
        /* The sizes go through the registry, which has only those that a shape uses. */
        char name[64];
        snprintf(name, sizeof name, "geom.%s.size.%d", tn_model_name(run.model, TN_GEOM, i / 3), i % 3);
        (void)tn_model_set(run.model, name, pair.model->geoms[i / 3].size[i % 3], NULL);
    }
    /* The pair's poses are those of its geoms, and a mesh lies in a frame of its own. */
    const tn_placement *first = &run.model->geoms[0].frame, *second = &run.model->geoms[1].frame;
    const tn_quat turn = tn_quat_product(tn_quat_product(first->unit_quat, pair.orientation),
                                         tn_quat_conjugate(second->unit_quat));
    const tn_mat3 rot = tn_quat_matrix(turn);
    const tn_vec3 centre = tn_add(first->pos, tn_apply(&first->rot, pair.poses[1].pos));
    tn_vec3_store(run.start, tn_sub(centre, tn_apply(&rot, second->pos)));
    tn_quat_store(run.start + 3, turn);
    tn_vec3_store(run.start + 7, tn_add_scaled(random_vec3(rng, 0.2), -0.2,
                                               tn_apply(&first->rot, pair_nearest(&pair)->normal)));
    tn_vec3_store(run.start + 10, random_vec3(rng, 0.5));
    pair_close(&pair);

    trial_weigh_randomly(&run, rng);
    trial_differentiate(&run);
    const bool smooth = run.gradient.kink_steps == 0 && trial_derivative(&run, "geom.second.pos.0") != 0;
    if (smooth) {
        const disagreement found = trial_compare(&run);
        cr_expect(found.error <= GRADIENT_TOLERANCE, "kind %d: %s", kind, found.where);
        *worst = fmax(*worst, found.error);
    }
    trial_close(&run);
    return smooth;
}

static void compare_every_kind(tn_law law) {
    gsl_rng *rng = seeded_rng(law);
    double worst = 0;
    for (int kind = PAIR_KINDS; kind < ALL_PAIR_KINDS; kind++) {
        int tries = 0;
        while (tries < MOST_TRIES && !compare_rollout(kind, law, rng, &worst)) tries++;
        cr_expect_lt(tries, MOST_TRIES, "kind %d was never compared", kind);
    }
    cr_log_info("worst error %.2g", worst);
    gsl_rng_free(rng);
}

Test(collision_rollouts, under_the_mujoco_law) {
    compare_every_kind(TN_LAW_MUJOCO);
}

Test(collision_rollouts, under_the_coulomb_law) {
    compare_every_kind(TN_LAW_COULOMB);
}
