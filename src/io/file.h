/* Whole files. */
#ifndef TN_IO_FILE_H
#define TN_IO_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <tenon/status.h>

#include "base/arena.h"
#include "base/limits.h"

/* Read a file into *bytes, which ends with an extra NUL and is the caller's to free. */
tn_status tn_file_read_within(const char *path, int most_mib, char **bytes, size_t *size, tn_error *err);
static inline tn_status tn_file_read(const char *path, char **bytes, size_t *size, tn_error *err) {
    return tn_file_read_within(path, TN_MAX_FILE_MIB, bytes, size, err);
}
/* The text without the mark that editors put in front of UTF-8. */
const char *tn_past_byte_order_mark(const char *text);
/* The number, from 1, of the line that holds a place in the text. */
int tn_line_at(const char *text, const char *place);

/* Have `write` fill a new file beside path, then rename that into place. On failure path is untouched.
 * Owners and permissions are kept and links followed; a device, a pipe or a standard stream is written in
 * place. `write` may be called twice. */
tn_status tn_file_replace(const char *path, bool (*write)(FILE *file, const void *content),
                          const void *content, tn_error *err);

/* The path of `name`, taken relative to the folder of the file `neighbour`. NULL if memory runs out. */
const char *tn_path_beside(const char *neighbour, const char *name, tn_arena *arena);
/* The path with each "folder/.." struck out, if that names a file; else the path itself, which a link in it
 * may lead elsewhere. NULL, also for a NULL path, if memory runs out. */
const char *tn_path_shortened(const char *path, tn_arena *arena);

#endif
