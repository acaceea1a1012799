/* No parameter can be added without its derivative: each row of the registry, and each of its components,
 * must show a derivative that is not zero and that matches differences, in some scene here. */
#include <stdlib.h>
#include <string.h>

#include "grad/random_scene.h"
#include "model/fields.h"
#include "support/actuator_rigs.h"
#include "support/constraint_rig.h"
#include "support/delay_rig.h"
#include "support/mjcf.h"
#include "support/option_rig.h"
#include "support/random_tree.h"
#include "support/rig_trial.h"
#include "support/tendon_rigs.h"
#include "support/workshop.h"

enum { STEPS = 3, MOST_COMPONENTS = 10 };

typedef enum { ABSENT, UNFELT, SHOWN } standing;
typedef standing components[MOST_COMPONENTS];

/* What the shared scenes lack: dry friction that sticks under each form of solref, and a tendon's lower stop.
 */
static const char STICKING[] = MJCF(
    "<option cone='elliptic'/><worldbody><geom name='floor' type='plane' size='0 0 1'/><body pos='0 0 2'>"
    "<joint name='a' frictionloss='90' solreffriction='-10 -30'/><joint name='b' axis='1 0 0'/>"
    "<geom size='0.1'/></body><body pos='0 0 0.05'><freejoint/><geom name='ball' "
    "size='0.1'/></body></worldbody>"
    "<contact><pair geom1='floor' geom2='ball' solreffriction='-10 -30'/></contact>"
    "<tendon><fixed frictionloss='9000' range='0.5 1'><joint joint='b' coef='1'/></fixed>"
    "<fixed frictionloss='9000' solreffriction='-10 -30'><joint joint='b' coef='0.5'/></fixed></tendon>");

/* A ball on each triangle of a height field, and one against the bottom of its base. */
static const char TERRAIN[] =
    MJCF("<asset><hfield name='land' nrow='2' ncol='2' size='1 1 0.3 0.2' elevation='2 3 0 1.5'/></asset>"
         "<worldbody><geom type='hfield' hfield='land'/>"
         "<body pos='0.5 -0.4 0.25'><freejoint/><geom size='0.1'/></body>"
         "<body pos='-0.5 0.4 0.255'><freejoint/><geom size='0.1'/></body>"
         "<body pos='0.4 -0.3 -0.29'><freejoint/><geom size='0.1'/></body></worldbody>");

/* Dry friction has no depth, so the width, midpoint and power of its impedance never come into play. A geom's
 * solmix is ignored. */
static bool has_no_effect(const tn_field *field, int component) {
    return (strcmp(field->name, "solimpfriction") == 0 && component >= 2) ||
           strcmp(field->name, "solmix") == 0;
}

/* Compare the parameters that this rollout feels and that no earlier one has shown. */
static void survey(components *shown, trial run) {
    trial_differentiate(&run);
    for (int p = 0; run.gradient.kink_steps == 0 && p < run.model->parameter_count; p++) {
        const tn_parameter *parameter = &run.model->parameters[p];
        standing *status = &shown[parameter->field][parameter->component % MOST_COMPONENTS];
        if (*status == ABSENT) *status = UNFELT;
        if (*status == SHOWN || !trial_feels_parameter(&run, p)) continue;
        const disagreement found = trial_compare_parameter(&run, p);
        cr_expect(found.error <= GRADIENT_TOLERANCE, "%s", found.where);
        *status = SHOWN;
    }
    trial_close(&run);
}

static void survey_document(components *shown, const char *mjcf, gsl_rng *rng, double displacement) {
    const tn_options options = tight_options();
    for (int k = 0; k < 8; k++) {
        trial run = trial_open(trial_model(mjcf, (tn_law)(k % 2)), STEPS, &options);
        trial_shake(&run, rng, displacement, 2);
        survey(shown, run);
    }
}

static void survey_rig(components *shown, const char *rig, gsl_rng *rng) {
    trial run = rig_trial(rig, "Euler", TN_LAW_MUJOCO, STEPS);
    trial_shake(&run, rng, 0.1, 10);
    survey(shown, run);
}

Test(grad_registry, every_field_has_its_derivative) {
    components *shown = calloc((size_t)tn_field_count, sizeof *shown);
    const tn_options options = tight_options();
    gsl_rng *rng = seeded_rng(0);
    survey_document(shown, WORKSHOP(""), rng, 0.3);
    survey_document(shown, STICKING, rng, 0.01);
    survey(shown, bouncing_trial(STEPS, &options));
    for (int rig = 0; rig < RIG_COUNT; rig++)
        survey_document(shown, CONSTRAINT_RIGS[rig], rng, rig == RIG_PAIRS ? 1e-4 : 0.05);
    for (int rig = 0; rig < ACTUATOR_RIG_COUNT; rig++)
        survey_document(shown, actuator_rig(rig, "Euler"), rng, actuator_rig_play(rig));
    survey_document(shown, option_rig(option_variant_named("override")), rng, 1e-4);
    survey_document(shown, option_rig(option_variant_named("surfacevel")), rng, 1e-4);
    survey_rig(shown, SPRING_RIGS[0], rng);
    survey_rig(shown, SPRING_RIGS[1], rng);
    survey_rig(shown, FLUID_RIGS[0], rng);
    survey_rig(shown, DELAY_RIG, rng);
    survey_document(shown, TERRAIN, rng, 1e-4);
    for (int seed = 0; seed < SCENE_CYCLE; seed++) {
        survey(shown, random_trial(seed, (tn_law)(seed % 2), "elliptic", STEPS, &options));
        survey(shown, random_tree_trial(seed, TN_LAW_MUJOCO, STEPS, &options));
    }
    for (int row = 0; row < tn_field_count; row++) {
        const tn_field *field = &tn_fields[row];
        cr_assert_leq(field->length, MOST_COMPONENTS);
        bool present = false;
        for (int k = 0; k < MOST_COMPONENTS; k++) {
            present |= shown[row][k] != ABSENT;
            cr_expect(shown[row][k] != (has_no_effect(field, k) ? SHOWN : UNFELT),
                      "component %d of '%s' (kind %d) shows %s derivative", k, field->name, field->kind,
                      shown[row][k] == SHOWN ? "a" : "no");
        }
        cr_expect(present, "no scene has '%s' (kind %d)", field->name, field->kind);
    }
    gsl_rng_free(rng);
    free(shown);
}
