#include "math/dense.h"

#include <math.h>
#include <string.h>

#include "base/kernel.h"
#include "math/duo.h"

/* Pivots are eliminated this many at a time, which saves passes over the other rows. */
enum { PANEL = 3 };

static inline void subtract_scaled(double *restrict row, double scale, const double *restrict other,
                                   int begin, int end) {
    int j = begin;
    for (; j + 1 < end; j += 2) tn_duo_store(row + j, tn_duo_load(row + j) - scale * tn_duo_load(other + j));
    if (j < end) row[j] -= scale * other[j];
}

/* Elimination treats the two triangles alike, so a symmetric matrix needs one side only. */
typedef struct {
    double *side[2];
    int sides, n;
    int *first;
} triangles;

/* Eliminate pivot k from the rows of its own panel, which start at `top`. */
TN_KERNEL bool open_pivot(triangles t, int k, int top) {
    double *rows[2] = {t.side[0] + (size_t)k * t.n, t.side[1] + (size_t)k * t.n};
    const double pivot = rows[0][k];
    if (!((t.sides == 1 ? pivot : fabs(pivot)) > 0)) return false;
    const double inverse = rows[0][k] = rows[1][k] = 1 / pivot;
    int begin = t.first[k];
    while (begin < k && rows[0][begin] == 0 && rows[1][begin] == 0) begin++;
    t.first[k] = begin;
    for (int i = k - 1; i >= top; i--) {
        const double multipliers[2] = {rows[0][i] * inverse, rows[1][i] * inverse};
        for (int s = 0; s < t.sides; s++) {
            subtract_scaled(t.side[s] + (size_t)i * t.n, multipliers[!s], rows[s], begin, i + 1);
            rows[s][i] = multipliers[s];
        }
    }
    return true;
}

/* Eliminate the panel that starts at row `top` from row i. A pair of columns may overrun the diagonal. */
TN_KERNEL void reduce_row(triangles t, int top, int begin, int i) {
    const size_t n = (size_t)t.n;
    double *panels[2] = {t.side[0] + top * n, t.side[1] + top * n}, multipliers[2][PANEL];
    bool coupled = false;
    for (int s = 0; s < 2; s++)
        for (int p = 0; p < PANEL; p++) coupled |= panels[s][p * n + i] != 0;
    if (!coupled) return;
    for (int s = 0; s < 2; s++)
        for (int p = 0; p < PANEL; p++) multipliers[s][p] = panels[s][p * n + i] * panels[s][p * n + top + p];
    for (int s = 0; s < t.sides; s++) {
        double *row = t.side[s] + i * n;
        for (int j = begin; j <= i; j += 2) {
            tn_duo entries = tn_duo_load(row + j);
            for (int p = PANEL - 1; p >= 0; p--)
                entries -= multipliers[!s][p] * tn_duo_load(panels[s] + p * n + j);
            tn_duo_store(row + j, entries);
        }
        for (int p = 0; p < PANEL; p++) panels[s][p * n + i] = multipliers[s][p];
    }
}

TN_KERNEL bool eliminate(triangles t) {
    for (int end = t.n; end > 0; end -= PANEL) {
        const int top = end > PANEL ? end - PANEL : 0;
        int begin = top;
        for (int k = end - 1; k >= top; k--) {
            if (!open_pivot(t, k, top)) return false;
            if (t.first[k] < begin) begin = t.first[k];
        }
        for (int i = top - 1; i >= begin; i--) reduce_row(t, top, begin & ~1, i);
    }
    return true;
}

/* A panel reads each of its rows from the earliest start among them, in pairs of columns. */
void tn_ldu_clear(double *matrix, const int *envelope, int n) {
    enum { MOST_CLEARED_WHOLE = 40 };
    if (!envelope || n <= MOST_CLEARED_WHOLE) {
        memset(matrix, 0, (size_t)n * n * sizeof *matrix);
        return;
    }
    for (int k = 0; k < n; k++) {
        const int begin = k < PANEL ? 0 : envelope[k - PANEL + 1] & ~1, end = k + 2 < n ? k + 2 : n;
        memset(matrix + (size_t)k * n + begin, 0, (size_t)(end - begin) * sizeof *matrix);
    }
}

bool tn_ldu_factor(double *lower, double *upper, int *first, int n) {
    return lower == upper ? eliminate((triangles){{lower, lower}, 1, n, first})
                          : eliminate((triangles){{lower, upper}, 2, n, first});
}

void tn_ldu_solve(const double *lower, const double *upper, const int *first, int n, double *x) {
    for (int k = n - 1; k >= 0; k--) subtract_scaled(x, x[k], upper + (size_t)k * n, first[k] & ~1, k);
    for (int k = 0; k < n; k++) {
        const double *row = lower + (size_t)k * n;
        tn_duo sum = {x[k] * row[k], 0};
        int j = first[k];
        for (; j + 2 < k; j += 2) sum -= tn_duo_load(row + j) * tn_duo_load(x + j);
        double rest = sum[0] + sum[1];
        for (; j < k; j++) rest -= row[j] * x[j];
        x[k] = rest;
    }
}

static void swap(double *a, double *b) {
    const double kept = *a;
    *a = *b;
    *b = kept;
}

bool tn_lu_factor(double *matrix, int *pivots, int n) {
    for (int k = 0; k < n; k++) {
        double *row = matrix + (size_t)k * n;
        int best = k;
        for (int i = k + 1; i < n; i++)
            if (fabs(matrix[(size_t)i * n + k]) > fabs(matrix[(size_t)best * n + k])) best = i;
        pivots[k] = best;
        if (best != k)
            for (int j = k; j < n; j++) swap(&row[j], &matrix[(size_t)best * n + j]);
        if (!(fabs(row[k]) > 0)) return false;
        row[k] = 1 / row[k];
        int end = n;
        while (end > k + 1 && row[end - 1] == 0) end--;
        for (int i = k + 1; i < n; i++) {
            double *below = matrix + (size_t)i * n;
            if (below[k] == 0) continue;
            below[k] *= row[k];
            subtract_scaled(below, below[k], row, k + 1, end);
        }
    }
    return true;
}

void tn_lu_solve(const double *factor, const int *pivots, int n, double *x) {
    for (int k = 0; k < n; k++) {
        swap(&x[k], &x[pivots[k]]);
        for (int i = k + 1; i < n; i++) x[i] -= factor[(size_t)i * n + k] * x[k];
    }
    for (int k = n - 1; k >= 0; k--) {
        const double *row = factor + (size_t)k * n;
        double sum = x[k];
        for (int j = k + 1; j < n; j++) sum -= row[j] * x[j];
        x[k] = sum * row[k];
    }
}
