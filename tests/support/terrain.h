/* Height fields for tests. */
#ifndef TN_TESTS_TERRAIN_H
#define TN_TESTS_TERRAIN_H

#include <stdio.h>

#include "support/random.h"

#define TERRAIN "<geom name='ground' type='hfield' hfield='land'/>"

typedef enum { FLAT, BUMPS, MESAS } relief;

/* The <asset> of a field named "land", with random elevations. The text lasts until the next call. */
static inline const char *terrain_asset(gsl_rng *rng, relief kind, int rows, int columns, const char *size) {
    static char text[16384];
    FILE *out = fmemopen(text, sizeof text, "w");
    fprintf(out, "<asset><hfield name='land' nrow='%d' ncol='%d' size='%s' elevation='", rows, columns, size);
    for (int i = 0; kind != FLAT && i < rows * columns; i++)
        fprintf(out, "%.4f ", kind == BUMPS ? gsl_rng_uniform(rng) : gsl_rng_uniform(rng) < 0.3);
    fputs("'/></asset>", out);
    fclose(out);
    return text;
}

#endif
