/* Masses and inertias, against integration over the shapes. */
#include <gsl/gsl_qrng.h>

#include "model/model.h"
#include "support/mjcf.h"
#include "support/scratch.h"

/* As MJCF defines the shapes: a capsule lies along z, and its half-length leaves out its caps. */
static bool contains(const tn_geom *geom, tn_vec3 p) {
    const double *size = geom->size;
    if (geom->type == TN_BOX) return fabs(p.x) <= size[0] && fabs(p.y) <= size[1] && fabs(p.z) <= size[2];
    const double half_length = geom->type == TN_CAPSULE ? size[1] : 0;
    return tn_norm((tn_vec3){p.x, p.y, fmax(0, fabs(p.z) - half_length)}) <= size[0];
}

/* Integrals of density times 1, d and |d|^2 I - d d', with d measured from the body's centre of mass along
 * its principal axes. */
typedef struct {
    double mass, first[3], second[3][3];
} integrals;

static void integrate_geom(const tn_body *body, const tn_geom *geom, double density, integrals *sum) {
    enum { POINTS = 400000 };
    const double reach = geom->size[0] + geom->size[1] + geom->size[2];
    const double weight = density * pow(2 * reach, 3) / POINTS;
    gsl_qrng *sequence = gsl_qrng_alloc(gsl_qrng_sobol, 3);
    for (int n = 0; n < POINTS; n++) {
        double u[3], d[3];
        gsl_qrng_get(sequence, u);
        const tn_vec3 local = tn_scale(reach, (tn_vec3){2 * u[0] - 1, 2 * u[1] - 1, 2 * u[2] - 1});
        if (!contains(geom, local)) continue;
        const tn_vec3 offset =
            tn_sub(tn_add(geom->frame.pos, tn_apply(&geom->frame.rot, local)), body->inertial.pos);
        tn_vec3_store(d, tn_apply_transposed(&body->inertial.rot, offset));
        sum->mass += weight;
        for (int i = 0; i < 3; i++) {
            sum->first[i] += weight * d[i];
            for (int j = 0; j < 3; j++)
                sum->second[i][j] += weight * ((i == j ? tn_dot(offset, offset) : 0) - d[i] * d[j]);
        }
    }
    gsl_qrng_free(sequence);
}

#define ONE_BODY(geoms) MJCF_WORLD("<body><freejoint/>" geoms "</body>")
#define SPHERE "<geom size='0.1' pos='0.2 0 0.1'/>"
#define CAPSULE "<geom type='capsule' size='0.08 0.15' pos='0 -0.2 0' euler='20 50 0'/>"
#define BOX "<geom type='box' size='0.1 0.15 0.2' pos='-0.1 0.3 0' euler='70 10 30'/>"

Test(model_inertia, equals_integration_for_each_shape_and_for_offset_shapes_together) {
    static const char *const MODELS[] = {ONE_BODY(SPHERE), ONE_BODY(CAPSULE), ONE_BODY(BOX),
                                         ONE_BODY(SPHERE CAPSULE BOX)};
    /* About 13,000 points or more fall inside each shape; Sobol's error goes as their count^(-2/3). */
    const double tolerance = 5e-3;
    for (size_t m = 0; m < sizeof MODELS / sizeof *MODELS; m++) {
        tn_model *model = model_from_mjcf(MODELS[m]);
        const tn_body *body = &model->bodies[1];
        integrals sum = {0};
        for (int g = 0; g < model->geom_count; g++) integrate_geom(body, &model->geoms[g], 1000, &sum);
        assert_near(body->mass, sum.mass, tolerance * sum.mass);
        for (int i = 0; i < 3; i++) {
            assert_near(sum.first[i] / sum.mass, 0, tolerance * 0.2);
            for (int j = 0; j < 3; j++)
                assert_near(i == j ? body->inertia[i] : 0, sum.second[i][j], tolerance * sum.second[i][i]);
        }
        tn_model_free(model);
    }
}

Test(model_inertia, a_capsule_spins_most_easily_about_the_axis_on_which_it_collides) {
    tn_model *model = model_from_mjcf(MJCF_WORLD(
        "<geom type='plane' size='1 1 1'/>"
        "<body><freejoint/><geom type='capsule' size='0.05' fromto='0 0 0.049 0.3 0 0.449'/></body>"));
    const tn_body *body = &model->bodies[1];
    cr_assert_lt(body->inertia[2], body->inertia[0]);
    assert_near(fabs(tn_dot(body->inertial.rot.axis[2], (tn_vec3){0.6, 0, 0.8})), 1, 1e-14);
    tn_sim *sim = NULL;
    double state[13];
    tn_contact contact = {.size = sizeof contact};
    assert_ok(tn_sim_create(model, NULL, &sim, &err));
    assert_ok(tn_model_start(model, NULL, state, NULL, &err));
    assert_ok(tn_step(sim, state, NULL, NULL, &err));
    assert_ok(tn_sim_contact(sim, 0, &contact, &err));
    assert_near(contact.distance, -0.001, 1e-14);
    assert_near(contact.point[0], 0, 1e-14);
    tn_sim_free(sim);
    tn_model_free(model);
}

Test(model_inertia, the_compiler_bounds_balances_and_scales) {
    tn_model *model =
        model_from_mjcf(MJCF("<compiler boundmass='1' balanceinertia='true' settotalmass='8'/><worldbody>"
                             "<body name='a'><inertial pos='0 0 0' mass='0.1' diaginertia='1 1 7'/></body>"
                             "<body name='b'><geom size='1' mass='3'/></body></worldbody>"));
    assert_near(parameter_of(model, "body.a.mass"), 2, 1e-15);
    assert_near(parameter_of(model, "body.a.inertia.2"), 6, 1e-15);
    assert_near(parameter_of(model, "body.b.mass"), 6, 1e-15);
    assert_near(parameter_of(model, "body.b.inertia.0"), 0.4 * 6, 1e-15);
    tn_model_free(model);
}
