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
/* The same for a value that will be rounded to single precision when it is read. It takes 16 characters at
 * most. */
char *tn_number_format_single(char text[TN_NUMBER_SIZE], double value);

/* As tn_number_parse with `end`, for the number times `unit`. The doubles times a unit miss some products, so
 * a number with more digits than any double needs is multiplied before it is rounded. */
bool tn_number_parse_scaled(const char *text, double unit, double *product, const char **end);
/* Write a short text that tn_number_parse_scaled reads back as exactly this product. Returns `text`. */
char *tn_number_format_scaled(char text[TN_NUMBER_SIZE], double unit, double product);

#endif
