#include "base/arena.h"

#include <stdint.h>

#include "support/check.h"

Test(base_arena, arrays_are_aligned_and_keep_their_contents_as_it_grows) {
    tn_arena arena = {0};
    enum { ARRAYS = 40 };
    unsigned char *arrays[ARRAYS];
    for (int a = 0; a < ARRAYS; a++) {
        arrays[a] = tn_arena_zeros(&arena, unsigned char, 1001 * a + 1);
        cr_assert(!arena.failed && (uintptr_t)arrays[a] % 16 == 0);
        for (int i = 0; i <= 1001 * a; i++) arrays[a][i] += a;
    }
    int wrong = 0;
    for (int a = 0; a < ARRAYS; a++)
        for (int i = 0; i <= 1001 * a; i++) wrong += arrays[a][i] != a;
    cr_assert_eq(wrong, 0);
    tn_arena_free(&arena);
}

Test(base_arena, memory_that_was_given_back_is_used_again) {
    tn_arena arena = {0};
    const uintptr_t small = (uintptr_t)tn_arena_take(&arena, 100);
    const tn_arena_mark mark = arena.top;
    const uintptr_t large = (uintptr_t)tn_arena_take(&arena, 1 << 20);
    tn_arena_release(&arena, mark);
    cr_assert_eq((uintptr_t)tn_arena_take(&arena, 1 << 20), large);
    tn_arena_reset(&arena);
    cr_assert_eq((uintptr_t)tn_arena_take(&arena, 100), small);
    cr_assert_eq((uintptr_t)tn_arena_take(&arena, 1 << 20), large);
    tn_arena_free(&arena);
}
