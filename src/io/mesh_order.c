/* The order of MuJoCo's polygons, which decides the edge that a vertex offers to a face. It is the order in
 * which LLVM's C++ library lists a hash table of the cells: bucket by bucket, and the newest first. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "io/mesh_surface.h"

typedef struct {
    uint64_t hash;
    int bucket_place, place; /* The table lists its entries by these two. */
    int triangle;
} entry;

typedef struct {
    entry *entries;
    int *bucket_places; /* 0 while a bucket is empty. */
    int count, bucket_count, clock;
} table;

/* Boost's combination of the bits of the two numbers as doubles. */
static uint64_t hash_of(tn_normal_cell cell) {
    const double numbers[2] = {cell.longitude, cell.latitude};
    uint64_t bits[2];
    memcpy(bits, numbers, sizeof bits);
    return bits[0] ^ (bits[1] + 0x9e3779b9U + (bits[0] << 6) + (bits[0] >> 2));
}

static int compare_places(const void *first, const void *second) {
    const entry *a = first, *b = second;
    if (a->bucket_place != b->bucket_place) return a->bucket_place < b->bucket_place ? -1 : 1;
    return a->place != b->place ? (a->place < b->place ? -1 : 1) : a->triangle - b->triangle;
}

static int prime_from(int number) {
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0) number++, divisor = 1;
    return number;
}

/* Buckets now follow in the order of their first entries. An entry goes to the end of the latest bucket, but
 * to the front of any other. */
static void grow(table *at) {
    qsort(at->entries, (size_t)at->count, sizeof *at->entries, compare_places);
    at->bucket_count = at->bucket_count ? prime_from(2 * at->bucket_count + 1) : 2;
    memset(at->bucket_places, 0, (size_t)at->bucket_count * sizeof *at->bucket_places);
    int latest = 0;
    for (entry *item = at->entries; item < at->entries + at->count; item++) {
        int *place = &at->bucket_places[item->hash % (uint64_t)at->bucket_count];
        at->clock++;
        if (!*place) *place = latest = at->clock;
        item->bucket_place = *place;
        item->place = *place == latest ? at->clock : -at->clock;
    }
}

static void insert(table *at, uint64_t hash, int triangle) {
    if (at->count == at->bucket_count) grow(at);
    int *place = &at->bucket_places[hash % (uint64_t)at->bucket_count];
    at->clock++;
    if (!*place) *place = -at->clock;
    at->entries[at->count++] = (entry){hash, *place, -at->clock, triangle};
}

int *tn_mesh_order_by_cell(const tn_normal_cell *cells, int count, tn_arena *arena) {
    entry *all = tn_arena_array(arena, entry, count);
    table at = {tn_arena_array(arena, entry, count), tn_arena_array(arena, int, 3 * count + 2), 0, 0, 0};
    int *order = tn_arena_array(arena, int, count), *leaders = tn_arena_array(arena, int, count);
    if (arena->failed) return NULL;
    /* The first triangle of each cell leads the others. */
    for (int t = 0; t < count; t++) all[t] = (entry){0, cells[t].longitude, cells[t].latitude, t};
    qsort(all, (size_t)count, sizeof *all, compare_places);
    for (int i = 0; i < count; i++) {
        const int triangle = all[i].triangle, previous = all[i ? i - 1 : 0].triangle;
        leaders[triangle] =
            i && tn_is_same_cell(cells[triangle], cells[previous]) ? leaders[previous] : triangle;
    }
    for (int t = 0; t < count; t++)
        if (leaders[t] == t) insert(&at, hash_of(cells[t]), t);
    for (int i = 0; i < at.count; i++) all[at.entries[i].triangle] = at.entries[i];
    for (int t = 0; t < count; t++) {
        all[t] = all[leaders[t]];
        all[t].triangle = t;
    }
    qsort(all, (size_t)count, sizeof *all, compare_places);
    for (int i = 0; i < count; i++) order[i] = all[i].triangle;
    return order;
}
