/* Measured against fitted, for a sample of recordings and columns that one page can hold. */
#ifndef TN_CLI_FIT_PLOT_H
#define TN_CLI_FIT_PLOT_H

#include <tenon/identify.h>

tn_status plot_fit(const tn_fit_request *request, const tn_fit *fit, const char *path, tn_error *err);

#endif
