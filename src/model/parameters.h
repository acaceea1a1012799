/* The one registry of named parameters. */
#ifndef TN_MODEL_PARAMETERS_H
#define TN_MODEL_PARAMETERS_H

#include "model/model.h"

/* The values that a parameter may take. */
typedef enum { TN_ANY_REAL, TN_NOT_NEGATIVE, TN_POSITIVE } tn_domain;

tn_domain tn_parameter_domain(const tn_model *model, int parameter);
double tn_parameter_value(const tn_model *model, int parameter);
/* Check a value and store it. Derived constants are stale until tn_model_derive runs. */
tn_status tn_parameter_store(tn_model *model, int parameter, double value, tn_error *err);

#endif
