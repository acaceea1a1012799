/* A shell against the difference of two solids. */
#include <stdio.h>

#include "base/list.h"
#include "support/mjcf.h"

static tn_model *one_geom(const char *type, const double size[3], const char *is_shell) {
    char text[256];
    (void)snprintf(
        text, sizeof text,
        MJCF_WORLD("<body name='b'><geom type='%s' size='%.17g %.17g %.17g' shellinertia='%s'/></body>"),
        type, size[0], size[1], size[2], is_shell);
    return model_from_mjcf(text);
}

Test(model_solids, a_shell_is_the_rate_at_which_its_solid_grows) {
    static const char *const TYPES[] = {"sphere", "cylinder", "box", "capsule"};
    static const char *const NAMES[] = {"body.b.mass", "body.b.inertia.0", "body.b.inertia.1",
                                        "body.b.inertia.2"};
    const double h = 1e-6; /* The error is about h^2 + 1e-16 / h. */
    for (int t = 0; t < TN_COUNT_OF(TYPES); t++) {
        const double along = strcmp(TYPES[t], "capsule") == 0 ? 0 : h; /* Its caps carry it outwards. */
        tn_model *shell = one_geom(TYPES[t], (double[]){0.2, 0.3, 0.5}, "true"),
                 *outer = one_geom(TYPES[t], (double[]){0.2 + h, 0.3 + along, 0.5 + h}, "false"),
                 *inner = one_geom(TYPES[t], (double[]){0.2 - h, 0.3 - along, 0.5 - h}, "false");
        for (int n = 0; n < TN_COUNT_OF(NAMES); n++) {
            const double rate = (parameter_of(outer, NAMES[n]) - parameter_of(inner, NAMES[n])) / (2 * h);
            assert_near(parameter_of(shell, NAMES[n]) / rate, 1, 1e-8);
        }
        tn_model_free(shell);
        tn_model_free(outer);
        tn_model_free(inner);
    }
}

Test(model_solids, a_round_ellipsoid_has_the_shell_of_a_sphere) {
    tn_model *model = one_geom("ellipsoid", (double[]){2, 2, 2}, "true");
    const double mass = 1000 * 16 * M_PI;
    assert_near(parameter_of(model, "body.b.mass") / mass, 1, 1e-14);
    /* Its layer is 1e-6 thick. */
    assert_near(parameter_of(model, "body.b.inertia.0") / (8 * mass / 3), 1, 1e-6);
    tn_model_free(model);
}
