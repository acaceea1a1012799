/* JSON files. */
#ifndef TN_IO_JSON_H
#define TN_IO_JSON_H

#include <jansson.h>
#include <tenon/status.h>

/* A repeated key is an error. Release *root with json_decref. */
tn_status tn_json_read(const char *path, json_t **root, tn_error *err);

#endif
