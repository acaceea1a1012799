/* The named quantities that can be recorded, fitted to and differentiated. */
#ifndef TN_MODEL_SIGNALS_H
#define TN_MODEL_SIGNALS_H

#include "base/arena.h"
#include "model/names.h"

/* List and name the signals of a model that is not packed yet; false if memory runs out. */
bool tn_signals_list(tn_namer *namer, tn_arena *arena);

#endif
