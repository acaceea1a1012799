#include "optimize/riccati.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

#include "optimize/box_qp.h"

/* The cost to go is V(x) = min over u of Q(z). Each is kept as a gradient and a Hessian. */
typedef struct {
    const tn_goal *goal;
    int states, size;
    double *v, *vv, *q, *qq;
    double *map; /* dz / dx = [I; K] */
    double *work;
    tn_box_qp qp;
} recursion;

static bool choose_controls(const recursion *r, const double *ctrl, double regularisation,
                            double *feedforward, double *gain) {
    const tn_box_qp *qp = &r->qp;
    const int nu = qp->size, n = r->states;
    for (int i = 0; i < nu; i++) {
        memcpy(qp->hessian + (size_t)i * nu, r->qq + (size_t)(n + i) * r->size + n,
               (size_t)nu * sizeof(double));
        qp->hessian[i * nu + i] += regularisation / (r->goal->unit[i] * r->goal->unit[i]);
        qp->low[i] = r->goal->low[i] - ctrl[i];
        qp->high[i] = r->goal->high[i] - ctrl[i];
    }
    if (!tn_box_qp_solve(qp, feedforward)) return false;
    for (int i = 0; i < nu; i++)
        for (int j = 0; j < n; j++) r->work[j * nu + i] = qp->pinned[i] ? 0 : -r->qq[(n + i) * r->size + j];
    (void)LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', nu, n, qp->factor, nu, r->work, nu);
    for (int i = 0; i < nu; i++)
        for (int j = 0; j < n; j++) gain[i * n + j] = r->work[j * nu + i];
    return true;
}

/* V(x) = Q([0; k] + [I; K] x) */
static void close_loop(const recursion *r, const double *feedforward, const double *gain,
                       tn_feedback *feedback) {
    const int nu = r->qp.size, n = r->states;
    feedback->derivative += cblas_ddot(nu, r->q + n, 1, feedforward, 1);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, r->size, nu, 1, r->qq + n, r->size, feedforward, 1, 1, r->q, 1);

    memcpy(r->map + (size_t)n * n, gain, (size_t)nu * n * sizeof *gain);
    memset(r->v, 0, (size_t)n * (n + 1) * sizeof *r->v);
    tn_pull_back(r->v, r->vv, n, r->map, r->q, r->qq, r->size, r->work);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++)
            r->vv[i * n + j] = r->vv[j * n + i] = (r->vv[i * n + j] + r->vv[j * n + i]) / 2;
}

tn_status tn_riccati(tn_feedback *feedback, const tn_goal *goal, const tn_plan_trajectory *trajectory,
                     const tn_expansion *expansion, double regularisation, tn_arena *scratch) {
    const size_t n = (size_t)goal->tangent_size, nu = (size_t)goal->nu, size = n + nu;
    const tn_arena_mark mark = scratch->top;
    recursion r = {.goal = goal,
                   .states = (int)n,
                   .size = (int)size,
                   .v = tn_arena_zeros(scratch, double, n *(n + 1)),
                   .q = tn_arena_array(scratch, double, size),
                   .qq = tn_arena_array(scratch, double, size *size),
                   .map = tn_arena_zeros(scratch, double, size *n),
                   .work = tn_arena_array(scratch, double, size *n),
                   .qp = {.size = goal->chosen,
                          .hessian = tn_arena_array(scratch, double, nu *nu),
                          .low = tn_arena_array(scratch, double, nu),
                          .high = tn_arena_array(scratch, double, nu),
                          .pinned = tn_arena_array(scratch, bool, nu),
                          .factor = tn_arena_array(scratch, double, nu *nu),
                          .work = tn_arena_array(scratch, double, 2 * nu)}};
    if (scratch->failed) return TN_NO_SPACE;
    r.vv = r.v + n;
    r.qp.gradient = r.q + n;
    for (size_t i = 0; i < n; i++) r.map[i * n + i] = 1;
    feedback->derivative = 0;
    int step = goal->steps - 1;
    for (; step >= 0; step--) {
        double *feedforward = feedback->feedforward + step * nu, *gain = feedback->gains + step * nu * n;
        memcpy(r.q, expansion->gradients + step * size, size * sizeof *r.q);
        memcpy(r.qq, expansion->hessians + step * size * size, size * size * sizeof *r.q);
        tn_pull_back(r.q, r.qq, r.size, expansion->dynamics + step * n * size, r.v, r.vv, r.states, r.work);
        if (!choose_controls(&r, tn_ctrl_at(trajectory, goal, step), regularisation, feedforward, gain))
            break;
        close_loop(&r, feedforward, gain, feedback);
    }
    tn_arena_release(scratch, mark);
    return step < 0 && isfinite(feedback->derivative) ? TN_OK : TN_NOT_FINITE;
}
