#include "math/dense.h"

#include "support/check.h"
#include "support/random.h"

enum { LARGEST = 14 };

typedef enum { SYMMETRIC, UNSYMMETRIC, PIVOTED } method;

/* Factor, solve for a known x, and compare. */
static void check_solve(const double *matrix, int n, method how, gsl_rng *rng) {
    double factor[LARGEST * LARGEST], transposed[LARGEST * LARGEST], want[LARGEST], x[LARGEST] = {0};
    int indices[LARGEST] = {0};
    for (int i = 0; i < n; i++) want[i] = gsl_ran_flat(rng, -1, 1);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            factor[i * n + j] = transposed[j * n + i] = matrix[i * n + j];
            x[i] += matrix[i * n + j] * want[j];
        }
    if (how == PIVOTED) {
        cr_assert(tn_lu_factor(factor, indices, n));
        tn_lu_solve(factor, indices, n, x);
    } else {
        double *upper = how == SYMMETRIC ? factor : transposed;
        cr_assert(tn_ldu_factor(factor, upper, indices, n));
        tn_ldu_solve(factor, upper, indices, n, x);
    }
    for (int i = 0; i < n; i++) assert_near(x[i], want[i], 1e-12);
}

/* Diagonally dominant, with `filled` of the other entries nonzero. */
static void fill(double *matrix, int n, double filled, bool symmetric, gsl_rng *rng) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            const double entry = gsl_ran_bernoulli(rng, filled) * gsl_ran_flat(rng, -1, 1);
            matrix[i * n + j] = i == j ? n : symmetric && j < i ? matrix[j * n + i] : entry;
        }
}

Test(math_dense, ldu_solves_any_pattern_of_zeros) {
    gsl_rng *rng = seeded_rng(1);
    for (int trial = 0; trial < 20 * LARGEST; trial++) {
        double matrix[LARGEST * LARGEST];
        const int n = 1 + trial % LARGEST;
        for (method how = SYMMETRIC; how <= UNSYMMETRIC; how++) {
            fill(matrix, n, gsl_rng_uniform(rng), how == SYMMETRIC, rng);
            check_solve(matrix, n, how, rng);
        }
    }
    gsl_rng_free(rng);
}

Test(math_dense, ldu_reads_only_what_was_cleared_of_a_band) {
    enum { N = 50 };
    gsl_rng *rng = seeded_rng(3);
    for (int trial = 0; trial < 50; trial++) {
        double sides[2][N * N], x[N] = {0};
        int first[N] = {0};
        for (int i = 1; i < N; i++)
            first[i] = first[i - 1] + (int)gsl_rng_uniform_int(rng, i - first[i - 1] + 1) / 3;
        for (int s = 0; s < 2; s++) {
            for (int k = 0; k < N * N; k++) sides[s][k] = NAN;
            tn_ldu_clear(sides[s], first, N);
            for (int i = 0; i < N; i++)
                for (int j = first[i]; j <= i; j++) {
                    sides[s][i * N + j] = i == j ? N : gsl_ran_flat(rng, -1, 1);
                    if (s == 0 || j < i) x[s ? j : i] += sides[s][i * N + j] * (s ? i : j);
                }
        }
        cr_assert(tn_ldu_factor(sides[0], sides[1], first, N));
        tn_ldu_solve(sides[0], sides[1], first, N, x);
        for (int i = 0; i < N; i++) assert_near(x[i], i, 1e-12);
    }
    gsl_rng_free(rng);
}

Test(math_dense, lu_solves_with_the_rows_in_any_order) {
    gsl_rng *rng = seeded_rng(2);
    for (int trial = 0; trial < 20 * LARGEST; trial++) {
        double matrix[LARGEST * LARGEST];
        const int n = 1 + trial % LARGEST;
        fill(matrix, n, gsl_rng_uniform(rng), false, rng);
        gsl_ran_shuffle(rng, matrix, (size_t)n, (size_t)n * sizeof *matrix);
        check_solve(matrix, n, PIVOTED, rng);
    }
    gsl_rng_free(rng);
}

Test(math_dense, refuses_what_it_cannot_factor) {
    int indices[2] = {0};
    double indefinite[] = {1, 2, 2, 1}, poisoned[] = {1, NAN, NAN, 1};
    cr_assert_not(tn_ldu_factor(indefinite, indefinite, indices, 2));
    cr_assert_not(tn_ldu_factor(poisoned, poisoned, indices, 2));
    cr_assert_not(tn_ldu_factor((double[]){1, 0, 4, 4}, (double[]){1, 0, 1, 4}, indices, 2));
    cr_assert_not(tn_lu_factor((double[]){1, 2, 2, 4}, indices, 2));
    cr_assert_not(tn_lu_factor((double[]){NAN, 0, 0, 1}, indices, 2));
}
