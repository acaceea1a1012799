/* The benchmark stops at its first failure. */
#ifndef BENCH_REQUIRE_H
#define BENCH_REQUIRE_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void require(bool succeeded, const char *subject, const char *cause) {
    if (succeeded) return;
    (void)fprintf(stderr, "bench: %s: %s\n", subject, cause ? cause : strerror(errno));
    exit(EXIT_FAILURE);
}

static inline double *new_doubles(int count) {
    double *values = calloc((size_t)count + 1, sizeof *values);
    require(values != NULL, "memory", NULL);
    return values;
}

static inline FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    require(file != NULL, path, NULL);
    return file;
}

#endif
