/* Doubles as text, always with a decimal point, whatever locale the host program has set. */
#ifndef TN_BASE_NUMBER_H
#define TN_BASE_NUMBER_H

#include <stdbool.h>

enum { TN_NUMBER_SIZE = 40 }; /* Room for any double and its NUL. */

/* Read the number that starts text, after any spaces; false if there is none. With `end`, that receives
 * where the number stops; without, only spaces may follow. "nan" and "inf" are numbers here. */
bool tn_number_parse(const char *text, double *value, const char **end);
/* Write the shortest text that reads back as exactly this value. Returns `text`. */
char *tn_number_format(char text[TN_NUMBER_SIZE], double value);

#endif
