/* The combinations of options that Tenon does not simulate. */
#ifndef TN_IO_MJCF_INTEGRATOR_H
#define TN_IO_MJCF_INTEGRATOR_H

#include "io/mjcf/reader.h"

/* For the model that the reader's draft compiled to. */
tn_status tn_mjcf_check_integrator(const tn_mjcf_reader *reader, const tn_model *model, tn_error *err);

#endif
