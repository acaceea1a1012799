/* Whole files. */
#ifndef TN_IO_FILE_H
#define TN_IO_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <tenon/status.h>

#include "base/arena.h"

/* Read a file into *bytes, which ends with an extra NUL and is the caller's to free. */
tn_status tn_file_read(const char *path, char **bytes, size_t *size, tn_error *err);
/* Have `write` fill a new file beside path, then rename that into place. On failure path is untouched.
 * Permissions are kept and links followed; a device, a pipe or a standard stream is written in place. */
tn_status tn_file_replace(const char *path, bool (*write)(FILE *file, const void *content),
                          const void *content, tn_error *err);

/* The path of `name`, taken relative to the folder of the file `neighbour`. NULL if memory runs out. */
const char *tn_path_beside(const char *neighbour, const char *name, tn_arena *arena);

#endif
