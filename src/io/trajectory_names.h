/* What a column's name means. Capitals, spaces, dots and underscores matter only where two signals differ
 * in nothing else. */
#ifndef TN_IO_TRAJECTORY_NAMES_H
#define TN_IO_TRAJECTORY_NAMES_H

#include "model/model.h"

bool tn_column_is_time(const char *name);
/* Whether the name was meant as a signal, of this model or another; skipping it could spoil a fit. */
bool tn_column_looks_like_signal(const char *name);
/* Write the signal that `name` means to signals[column]. Refuses a name that means none, several, or the
 * same quantity as an earlier column. */
tn_status tn_column_bind(const tn_model *model, const char *name, int *signals, int column, tn_error *err);

#endif
