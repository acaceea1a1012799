#include "io/mjcf/integrator.h"

#include "base/error.h"
#include "dynamics/feedback.h"

static bool tendon_couples(const tn_tendon *tendon) {
    return tendon->dof_count > 1 &&
           (tendon->stiffness != 0 || tendon->damping != 0 || tendon->has_polynomials);
}

static bool actuator_couples(const tn_model *model, const tn_actuator *actuator) {
    if (!tn_has_feedback(actuator)) return false;
    if (actuator->transmission == TN_DRIVE_TENDON) return model->tendons[actuator->tendon].dof_count > 1;
    return actuator->transmission > TN_DRIVE_JOINT_IN_PARENT ||
           tn_joint_has_quaternion(model->joints[actuator->joint].type);
}

static tn_status refuse(const tn_model *model, const char *kind, int name, tn_origin origin, tn_error *err) {
    return tn_fail_at(
        err, origin,
        "<option> integrator=\"discrete\" with %s is not supported where a spring or a damper couples "
        "several dofs, as that of %s '%s' does",
        model->noslip.iterations > 0 ? "noslip_iterations" : "diagexact", kind, model->text + name);
}

/* Where the passes of primalnoslip change which rows push, MuJoCo's result follows from no rule that it
 * documents. For noslip and diagexact, it leaves couplings out of the discrete integrator's matrix. */
tn_status tn_mjcf_check_integrator(const tn_mjcf_reader *reader, const tn_model *model, tn_error *err) {
    const tn_origin origin = reader->draft.options_origin;
    const bool noslip = model->noslip.iterations > 0;
    if (model->enabled.dual_solver) return TN_OK;
    if (reader->primal_noslip && noslip)
        return tn_fail_at(err, origin,
                          "<option> noslip_iterations with the flag primalnoslip is not supported; "
                          "without that flag it is");
    if (model->integrator != TN_DISCRETE || !(noslip || model->enabled.exact_diagonal)) return TN_OK;
    for (const tn_tendon *tendon = model->tendons; tendon < model->tendons + model->tendon_count; tendon++)
        if (tendon_couples(tendon)) return refuse(model, "tendon", tendon->name, origin, err);
    for (int a = 0; a < model->actuator_count; a++)
        if (actuator_couples(model, &model->actuators[a]))
            return refuse(model, "actuator", model->actuators[a].name, origin, err);
    return TN_OK;
}
