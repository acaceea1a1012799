#include "width.h"

#include <tenon/batch.h>

#include "step/options.h"
#include "step/step.h"

/* So many loose bodies nearly always form islands that are too large for lanes; see pack.c. */
enum { MOST_TREES = 16 };

extern const tn_wide_kernel tn_kernel_4, tn_kernel_8;
extern const tn_row_passes tn_rows_4, tn_rows_8;

/* The Makefile's WIDTHS, widest first. */
static const struct copy {
    const tn_wide_kernel *kernel;
    const tn_row_passes *passes;
} COPIES[] = {
#ifdef TN_HAS_WIDTH_8
    {&tn_kernel_8, &tn_rows_8},
#endif
#ifdef TN_HAS_WIDTH_4
    {&tn_kernel_4, &tn_rows_4},
#endif
    {NULL, &tn_narrow_passes}};

static bool processor_has(tn_instruction_set needs) {
#ifdef __x86_64__
    if (needs == TN_NEEDS_AVX512) return __builtin_cpu_supports("avx512f");
    if (needs == TN_NEEDS_AVX2) return __builtin_cpu_supports("avx2");
#endif
    return needs == TN_NEEDS_NOTHING;
}

/* The widest that can run here and is no wider than `most`. Eight lanes pay only where one register holds
 * them, so otherwise they must be asked for. */
static const struct copy *widest_copy(int most, bool asked_for) {
    const struct copy *copy = COPIES;
    for (; copy->kernel; copy++) {
        const bool pays = copy->kernel->width <= 4 || copy->kernel->needs == TN_NEEDS_AVX512;
        if (copy->kernel->width <= most && (pays || asked_for) && processor_has(copy->kernel->needs)) break;
    }
    return copy;
}

const tn_wide_kernel *tn_kernel_of_width(int width) {
    const struct copy *copy = widest_copy(width, true);
    return copy->passes->width == width ? copy->kernel : NULL;
}

const tn_row_passes *tn_passes_of_width(int width) {
    const struct copy *copy = widest_copy(width, true);
    return copy->passes->width == width ? copy->passes : NULL;
}

const tn_row_passes *tn_fastest_passes(int rows) {
    return widest_copy(rows > 4 ? 8 : 4, false)->passes;
}

int tn_choose_width(const tn_model *model, const tn_options *options) {
    const bool asked_for = options->lanes > 0;
    if (model->has_adhesion || tn_removes_slip(model)) return 1;
    if (options->solver != TN_SOLVER_AUTO || (!asked_for && model->tree_count > MOST_TREES)) return 1;
    return widest_copy(asked_for ? options->lanes : TN_MAX_WIDTH, asked_for)->passes->width;
}

int tn_lane_count(const tn_model *model, const tn_options *options) {
    tn_options chosen;
    return model && tn_options_choose(&chosen, options, NULL) == TN_OK ? tn_choose_width(model, &chosen) : 0;
}
