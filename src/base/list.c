#include "base/list.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool tn_list_grow(void *items_address, int *capacity, size_t total, size_t item_size) {
    if (total > INT_MAX / 2) return false;
    const size_t room = total + total / 2 + 8;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, room * item_size);
    if (!items) return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = (int)room;
    return true;
}
