/* The elevations of a height field, from a PNG image or from MuJoCo's binary format. */
#ifndef TN_IO_ELEVATIONS_H
#define TN_IO_ELEVATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <tenon/status.h>

typedef struct {
    int rows, columns;
    float *values; /* [rows][columns], from the lowest y up; the caller's to free, even after a failure. */
} tn_elevations;

/* Refuse too few rows or columns, or more than `room` samples. The next two do so before they allocate. */
tn_status tn_elevations_check(long rows, long columns, int room, tn_error *err);
/* Make a grid of zeros. */
tn_status tn_elevations_open(tn_elevations *grid, long rows, long columns, int room, tn_error *err);
tn_status tn_elevations_decode(tn_elevations *grid, const char *bytes, size_t size, bool is_png, int room,
                               tn_error *err);
/* Shift and scale them to run from 0 to 1, in single precision, as MuJoCo does. */
tn_status tn_elevations_normalise(tn_elevations *grid, tn_error *err);

#endif
