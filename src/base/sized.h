/* Public structs begin with their size and only grow, so a caller's may be shorter than ours. */
#ifndef TN_BASE_SIZED_H
#define TN_BASE_SIZED_H

#include <tenon/status.h>

/* Copy the fields that both structs have; `to` keeps its size and the rest. */
void tn_sized_copy(void *to, const void *from);
/* Refuse a missing struct, or one whose size was never set. */
tn_status tn_sized_check(const void *sized, const char *name, tn_error *err);

#endif
