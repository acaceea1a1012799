/* Two doubles in one vector register, which every 64-bit processor has. Arithmetic on them gives the bits
 * that it would on each alone. */
#ifndef TN_MATH_DUO_H
#define TN_MATH_DUO_H

typedef double tn_duo __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double))));

static inline tn_duo tn_duo_load(const double *from) {
    return *(const tn_duo *)from;
}
static inline void tn_duo_store(double *to, tn_duo a) {
    *(tn_duo *)to = a;
}

#endif
