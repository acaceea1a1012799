#include "support/check.h"
#include "support/random.h"

static tn_vec3 turned(tn_quat q, tn_vec3 a) {
    const tn_mat3 rotation = tn_quat_matrix(q);
    return tn_apply(&rotation, a);
}

Test(math_quat, exp_turns_as_rodrigues_formula) {
    gsl_rng *rng = seeded_rng(1);
    for (int trial = 0; trial < 100; trial++) {
        const tn_vec3 rotation = random_vec3(rng, 4), axis = tn_unit(rotation), a = random_vec3(rng, 1);
        const double angle = tn_norm(rotation);
        tn_vec3 want = tn_add_scaled(tn_scale(cos(angle), a), sin(angle), tn_cross(axis, a));
        want = tn_add_scaled(want, (1 - cos(angle)) * tn_dot(axis, a), axis);
        assert_near(tn_norm(tn_sub(turned(tn_quat_exp(rotation), a), want)), 0, 1e-14);
    }
    gsl_rng_free(rng);
}

Test(math_quat, a_product_turns_by_its_right_factor_first) {
    gsl_rng *rng = seeded_rng(2);
    for (int trial = 0; trial < 100; trial++) {
        const tn_quat p = random_rotation(rng), q = random_rotation(rng);
        const tn_vec3 a = random_vec3(rng, 1);
        assert_near(tn_norm(tn_sub(turned(tn_quat_product(p, q), a), turned(p, turned(q, a)))), 0, 1e-14);
    }
    gsl_rng_free(rng);
}

Test(math_quat, log_undoes_exp_at_any_size_and_either_sign) {
    for (int decade = 0; decade < 30; decade++) {
        const tn_vec3 rotation = tn_scale(pow(10, -decade), (tn_vec3){1, -2, 2});
        const tn_quat q = tn_quat_exp(rotation), opposite = {-q.w, tn_scale(-1, q.v)};
        assert_near(tn_norm(tn_sub(tn_quat_log(q), rotation)), 0, 1e-14 * tn_norm(rotation));
        assert_near(tn_norm(tn_sub(tn_quat_log(opposite), rotation)), 0, 1e-14 * tn_norm(rotation));
    }
    assert_near(tn_norm(tn_quat_log(tn_quat_exp((tn_vec3){0, 0, 0}))), 0, 0);
}
