#ifndef TN_IO_LOAD_H
#define TN_IO_LOAD_H

#include <tenon/model.h>

/* As tn_model_load, but without fusestatic. A snapshot of format 1 goes by that model's bodies and geoms. */
tn_status tn_model_load_unfused(const char *path, tn_model **model, tn_error *err);

#endif
