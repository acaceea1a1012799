#ifndef TN_BASE_KERNEL_H
#define TN_BASE_KERNEL_H

/* A function that is compiled anew at each call, with whatever arguments are constant there. */
#define TN_KERNEL static inline __attribute__((always_inline))

#endif
