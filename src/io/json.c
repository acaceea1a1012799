#include "io/json.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "io/file.h"

tn_status tn_json_read(const char *path, json_t **root, tn_error *err) {
    char *bytes;
    size_t size;
    TN_TRY(tn_file_read(path, &bytes, &size, err));
    const size_t mark = strncmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; /* Editors add a byte-order mark. */
    json_error_t problem;
    *root = json_loadb(bytes + mark, size - mark, JSON_REJECT_DUPLICATES, &problem);
    free(bytes);
    return *root ? TN_OK : tn_fail(err, TN_BAD_INPUT, "%s:%d: %s", path, problem.line, problem.text);
}
