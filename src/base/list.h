/* Growable arrays. A list starts zeroed and keeps its room when emptied, so steady use allocates nothing. */
#ifndef TN_BASE_LIST_H
#define TN_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

#define TN_LIST(type)                                                                                        \
    struct {                                                                                                 \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                                        \
        int count, capacity;                                                                                 \
    }

/* Make room for `total` items; false if memory runs out. Release a list with free(list.items). */
#define tn_list_reserve(list, total)                                                                         \
    ((size_t)(total) <= (size_t)(list)->capacity ||                                                          \
     tn_list_grow(&(list)->items, &(list)->capacity, (size_t)(total), sizeof *(list)->items))
/* Append one item; false if memory runs out. */
#define tn_list_push(list, ...)                                                                              \
    (tn_list_reserve(list, (size_t)(list)->count + 1) &&                                                     \
     ((list)->items[(list)->count++] = (__VA_ARGS__), true))

#define TN_COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

bool tn_list_grow(void *items_address, int *capacity, size_t total, size_t item_size);

#endif
