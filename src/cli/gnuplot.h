/* Running gnuplot, with no shell and with no path in its script. */
#ifndef TN_CLI_GNUPLOT_H
#define TN_CLI_GNUPLOT_H

#include <stdio.h>
#include <tenon/status.h>

/* Run a script that has just been written to a temporary file. What gnuplot draws replaces `path` once
 * it is whole, or is dropped if path is NULL. */
tn_status gnuplot_run(FILE *script, const char *path, tn_error *err);

#endif
