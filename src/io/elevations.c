#include "io/elevations.h"

#include <math.h>
#include <png.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"

tn_status tn_elevations_check(long rows, long columns, int room, tn_error *err) {
    if (rows < 2 || columns < 2)
        return tn_fail(err, TN_BAD_INPUT, "it has %ld rows and %ld columns; give at least 2 of each", rows,
                       columns);
    if (rows > room / columns)
        return tn_fail(
            err, TN_BAD_INPUT,
            "%ld rows of %ld columns make more than %d samples in all height fields, which is the limit",
            rows, columns, TN_MAX_TERRAIN_SAMPLES);
    return TN_OK;
}

tn_status tn_elevations_open(tn_elevations *grid, long rows, long columns, int room, tn_error *err) {
    TN_TRY(tn_elevations_check(rows, columns, room, err));
    *grid = (tn_elevations){(int)rows, (int)columns, calloc((size_t)(rows * columns), sizeof(float))};
    return grid->values ? TN_OK : tn_out_of_memory(err);
}

/* The numbers of rows and of columns, and then the elevations. */
static tn_status decode_binary(tn_elevations *grid, const char *bytes, size_t size, int room, tn_error *err) {
    int32_t counts[2];
    if (size < sizeof counts)
        return tn_fail(err, TN_BAD_INPUT, "it has %zu bytes, too few for the numbers of rows and columns",
                       size);
    memcpy(counts, bytes, sizeof counts);
    TN_TRY(tn_elevations_open(grid, counts[0], counts[1], room, err));
    const size_t needed = sizeof counts + (size_t)grid->rows * grid->columns * sizeof(float);
    if (size != needed)
        return tn_fail(err, TN_BAD_INPUT, "it has %zu bytes, and %d rows of %d columns take %zu", size,
                       grid->rows, grid->columns, needed);
    memcpy(grid->values, bytes + sizeof counts, size - sizeof counts);
    return TN_OK;
}

typedef struct {
    const char *bytes;
    size_t left;
    png_bytep pixels;
    bool is_last_row, has_surplus;
    bool out_of_memory;
    tn_error *err;
} png_source;

static void take_bytes(png_structp png, png_bytep to, size_t count) {
    png_source *source = png_get_io_ptr(png);
    if (count > source->left) png_error(png, source->has_surplus ? "Too much image data" : "it is cut short");
    memcpy(to, source->bytes, count);
    source->bytes += count;
    source->left -= count;
}

/* libpng would inflate all that follows the last row before it complains, so it gets little more. */
/* NOLINTNEXTLINE(readability-non-const-parameter): libpng gives the type */
static void after_row(png_structp png, png_row_infop row, png_bytep pixels) {
    (void)row, (void)pixels;
    enum { MOST_TRAILING_BYTES = 16384 };
    png_source *source = png_get_io_ptr(png);
    source->has_surplus = source->is_last_row && source->left > MOST_TRAILING_BYTES;
    if (source->has_surplus) source->left = MOST_TRAILING_BYTES;
}

static png_voidp allocate(png_structp png, png_alloc_size_t size) {
    void *block = malloc(size);
    ((png_source *)png_get_mem_ptr(png))->out_of_memory |= !block;
    return block;
}

static void give_up(png_structp png, png_const_charp message) {
    tn_error_write(((png_source *)png_get_error_ptr(png))->err, "it is no valid PNG image: %s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

/* MuJoCo takes the high byte of the first channel as it is stored. libpng's simplified API would apply a
 * gamma.
 */
static tn_status read_pixels(tn_elevations *grid, png_structp png, png_infop info, png_source *source,
                             int room) {
    png_set_read_fn(png, source, take_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    TN_TRY(tn_elevations_open(grid, png_get_image_height(png, info), png_get_image_width(png, info), room,
                              source->err));
    png_set_benign_errors(png, 0);
    png_set_read_user_transform_fn(png, after_row);
    png_set_expand(png);
    png_set_strip_16(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const size_t stride = png_get_rowbytes(png, info), channels = png_get_channels(png, info);
    source->pixels = calloc((size_t)grid->rows, stride);
    if (!source->pixels) return tn_out_of_memory(source->err);
    for (int i = 0; i < passes * grid->rows; i++) {
        /* The last pass of an interlaced image has only the odd rows. */
        source->is_last_row = i >= passes * grid->rows - 1 - (passes > 1 && grid->rows % 2);
        png_read_row(png, source->pixels + (size_t)(grid->rows - 1 - i % grid->rows) * stride, NULL);
    }
    for (int i = 0; i < grid->rows * grid->columns; i++) grid->values[i] = source->pixels[i * channels];
    return TN_OK;
}

static tn_status guard_pixels(tn_elevations *grid, png_structp png, png_infop info, png_source *source,
                              int room) {
    if (setjmp(png_jmpbuf(png))) return source->out_of_memory ? tn_out_of_memory(source->err) : TN_BAD_INPUT;
    return read_pixels(grid, png, info, source, room);
}

tn_status tn_elevations_decode(tn_elevations *grid, const char *bytes, size_t size, bool is_png, int room,
                               tn_error *err) {
    if (!is_png) return decode_binary(grid, bytes, size, room, err);
    png_source source = {.bytes = bytes, .left = size, .err = err};
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &source, give_up, ignore_warning,
                                               &source, allocate, NULL);
    png_infop info = png_create_info_struct(png);
    const tn_status status = info ? guard_pixels(grid, png, info, &source, room) : tn_out_of_memory(err);
    png_destroy_read_struct(&png, &info, NULL);
    free(source.pixels);
    return status;
}

tn_status tn_elevations_normalise(tn_elevations *grid, tn_error *err) {
    const int count = grid->rows * grid->columns;
    float low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        const float value = grid->values[i];
        low = value < low ? value : low;
        high = value > high ? value : high;
        if (!isfinite(value) || !isfinite(high - low))
            return tn_fail(err, TN_BAD_INPUT, "an elevation is %g; give finite numbers of single precision",
                           value);
    }
    const float range = high - low > 1e-15 ? high - low : 1;
    for (int i = 0; i < count; i++) grid->values[i] = (grid->values[i] - low) / range;
    return TN_OK;
}
