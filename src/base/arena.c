#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer a poisoned gap follows each array, so overruns inside a chunk are caught too. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP = 32 };
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes) ((void)0)
enum { GAP = 0 };
#endif

enum { ALIGNMENT = 16, LEAST_CHUNK = 1 << 16 };

struct tn_arena_chunk {
    tn_arena_chunk *next;
    size_t capacity;
    _Alignas(ALIGNMENT) char bytes[];
};

/* Move to the next chunk that is large enough, adding one at the end if there is none. */
static bool advance(tn_arena *arena, size_t bytes) {
    tn_arena_chunk **link = arena->top.chunk ? &arena->top.chunk->next : &arena->first;
    while (*link && (*link)->capacity < bytes) link = &(*link)->next;
    if (!*link) {
        size_t capacity = bytes + bytes / 2 + LEAST_CHUNK;
        for (const tn_arena_chunk *chunk = arena->first; chunk; chunk = chunk->next)
            capacity += chunk->capacity;
        *link = malloc(sizeof **link + capacity);
        if (!*link) return false;
        (*link)->next = NULL;
        (*link)->capacity = capacity;
    }
    arena->top = (tn_arena_mark){*link, (*link)->bytes, (*link)->bytes + (*link)->capacity};
    return true;
}

void *tn_arena_take(tn_arena *arena, size_t bytes) {
    const size_t padded = (bytes + GAP + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if ((!arena->top.chunk || (size_t)(arena->top.end - arena->top.next) < padded) &&
        !advance(arena, padded)) {
        arena->failed = true;
        return NULL;
    }
    char *taken = arena->top.next;
    arena->top.next += padded;
    ASAN_POISON_MEMORY_REGION(taken, padded);
    ASAN_UNPOISON_MEMORY_REGION(taken, bytes);
    return taken;
}

void *tn_arena_take_zeroed(tn_arena *arena, size_t bytes) {
    void *taken = tn_arena_take(arena, bytes);
    return taken ? memset(taken, 0, bytes) : NULL;
}

void tn_arena_release(tn_arena *arena, tn_arena_mark mark) {
    arena->top = mark;
}

void tn_arena_reset(tn_arena *arena) {
    *arena = (tn_arena){.first = arena->first};
}

void tn_arena_free(tn_arena *arena) {
    while (arena->first) {
        tn_arena_chunk *chunk = arena->first;
        arena->first = chunk->next;
        free(chunk);
    }
    tn_arena_reset(arena);
}
