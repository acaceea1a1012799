#include "base/list.h"

#include <limits.h>
#include <stdlib.h>

#include "support/check.h"

Test(base_list, keeps_its_items_through_growth_and_through_a_refusal_to_grow) {
    TN_LIST(int) list = {0};
    for (int i = 0; i < 1000; i++) cr_assert(tn_list_push(&list, i * i));
    cr_assert_not(tn_list_reserve(&list, INT_MAX));
    cr_assert_eq(list.count, 1000);
    for (int i = 0; i < list.count; i++) cr_assert_eq(list.items[i], i * i);
    free(list.items);
}
