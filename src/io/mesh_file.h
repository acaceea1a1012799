/* The geometry of an STL, OBJ or MSH file, read in one pass. Assimp is not used here: it takes a file that
 * was cut short for a smaller mesh, and silently drops a vertex that it does not understand or that no face
 * uses. */
#ifndef TN_IO_MESH_FILE_H
#define TN_IO_MESH_FILE_H

#include <tenon/status.h>

#include "base/list.h"

typedef struct {
    float xyz[3];
} tn_file_vertex;

typedef struct {
    TN_LIST(tn_file_vertex) vertices;
    TN_LIST(int) corners;    /* Indices of vertices, face after face. */
    TN_LIST(int) face_sizes; /* How many corners each face has. */
    int first_object_faces;  /* How many faces come before an OBJ file's second object or group. */
    bool is_stl;
} tn_mesh_file;

/* Messages start with the path. Free the file after a failure too. */
tn_status tn_mesh_file_read(tn_mesh_file *file, const char *path, const char *content_type, tn_error *err);
void tn_mesh_file_free(tn_mesh_file *file);

#endif
