/* Stack-like memory for a step. It asks the heap only when a scene is busier than it has ever been. */
#ifndef TN_BASE_ARENA_H
#define TN_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct tn_arena_chunk tn_arena_chunk;

typedef struct {
    tn_arena_chunk *chunk;
    char *next, *end;
} tn_arena_mark;

/* Starts zeroed. Take several arrays, then test `failed` once before touching any. */
typedef struct {
    tn_arena_chunk *first;
    tn_arena_mark top;
    bool failed;
} tn_arena;

#define tn_arena_array(arena, type, count) ((type *)tn_arena_take(arena, (size_t)(count) * sizeof(type)))
#define tn_arena_zeros(arena, type, count)                                                                   \
    ((type *)tn_arena_take_zeroed(arena, (size_t)(count) * sizeof(type)))

void *tn_arena_take(tn_arena *arena, size_t bytes) __attribute__((malloc));
void *tn_arena_take_zeroed(tn_arena *arena, size_t bytes) __attribute__((malloc));
/* Give back everything taken since `mark = arena->top`. */
void tn_arena_release(tn_arena *arena, tn_arena_mark mark);
/* Give back everything, and clear `failed`. */
void tn_arena_reset(tn_arena *arena);
void tn_arena_free(tn_arena *arena);

#endif
