/* minimise x' H x / 2 + g' x  within bounds, by projected Newton steps. */
#ifndef TN_OPTIMIZE_BOX_QP_H
#define TN_OPTIMIZE_BOX_QP_H

#include <stdbool.h>

typedef struct {
    int size;
    double *hessian, *gradient, *low, *high; /* The bounds hold 0. */
    /* Results: */
    bool *pinned;
    double *factor; /* Cholesky's, of H with the pinned rows and columns replaced by the identity's. */
    double *work;   /* [2 size] */
} tn_box_qp;

/* False unless H is positive definite where it is free. */
bool tn_box_qp_solve(const tn_box_qp *qp, double *x);

#endif
