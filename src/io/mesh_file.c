#include "io/mesh_file.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "io/file.h"

enum { STL_TITLE = 80, STL_HEADER = 84, STL_FACET = 50, STL_NORMAL = 12 }; /* Bytes of a binary STL. */
enum { MSH_HEADER = 16, TRIPLE = 12 }; /* Bytes of four counts, and of three floats or indices. */

typedef struct {
    const char *word, *next; /* The current word runs up to `next`. */
    int triangles;
    long highest_index; /* A face may name a vertex that comes later, so this is checked at the end. */
    const char *highest_place;
    tn_mesh_file *file;
    tn_error *err;
} scanner;

/* Step to the line's next word; false if it has none. A backslash continues a line, and # ends it. */
static bool next_word(scanner *s) {
    s->word = s->next + strspn(s->next, " \t");
    while (s->word[0] == '\\' && (s->word[1] == '\r' || s->word[1] == '\n'))
        s->word += 1 + strspn(s->word + 1, " \t\r\n");
    s->next = s->word + strcspn(s->word, " \t\r\n#\\");
    if (s->next == s->word && *s->word == '\\') s->next++;
    return s->next > s->word;
}

static void skip_line(scanner *s) {
    s->next += strcspn(s->next, "\r\n");
    s->next += strspn(s->next, "\r\n");
}

static int word_length(const scanner *s) {
    return (int)(s->next - s->word);
}

static bool word_is(const scanner *s, const char *keyword) {
    return (size_t)word_length(s) == strlen(keyword) && strncasecmp(s->word, keyword, strlen(keyword)) == 0;
}

/* Some exporters follow their locale, and write decimal commas. */
static bool word_as_number(const scanner *s, double *value) {
    char text[4 * TN_NUMBER_SIZE];
    if (snprintf(text, sizeof text, "%.*s", word_length(s), s->word) >= (int)sizeof text) return false;
    if (strchr(text, ',')) *strchr(text, ',') = '.';
    return tn_number_parse(text, value, NULL) && fabs(*value) <= FLT_MAX;
}

/* As in MuJoCo, a weight or a colour after the coordinates means nothing. */
static tn_status read_vertex(scanner *s) {
    if (s->file->vertices.count == TN_MAX_MESH_VERTICES)
        return tn_past_limit(s->err, TN_MAX_MESH_VERTICES, "vertices");
    tn_file_vertex vertex;
    for (int k = 0; k < 3; k++) {
        double value;
        if (!next_word(s))
            return tn_fail(s->err, TN_BAD_INPUT, "a vertex needs 3 coordinates, and has %d", k);
        if (!word_as_number(s, &value))
            return tn_fail(s->err, TN_BAD_INPUT, "the coordinate '%.*s' is not a finite float",
                           word_length(s), s->word);
        vertex.xyz[k] = (float)value;
    }
    return tn_list_push(&s->file->vertices, vertex) ? TN_OK : tn_out_of_memory(s->err);
}

/* A corner is VERTEX/TEXTURE/NORMAL. A vertex counts from 1, or back from the latest if it is negative. */
static tn_status read_face(scanner *s) {
    int corners = 0;
    while (next_word(s)) {
        char *end;
        long index = strtol(s->word, &end, 10);
        if (index < 0) index += s->file->vertices.count + 1;
        if (index < 1 || (end != s->next && *end != '/'))
            return tn_fail(s->err, TN_BAD_INPUT, "the corner '%.*s' names no vertex", word_length(s),
                           s->word);
        if (++corners > TN_MAX_FACE_SIDES)
            return tn_past_limit(s->err, TN_MAX_FACE_SIDES, "corners in a face");
        if (index > s->highest_index) s->highest_index = index, s->highest_place = s->word;
        if (!tn_list_push(&s->file->corners, (int)(index - 1))) return tn_out_of_memory(s->err);
    }
    if (corners < 3) return tn_fail(s->err, TN_BAD_INPUT, "a face needs 3 corners, and has %d", corners);
    s->triangles += corners - 2;
    if (s->triangles > TN_MAX_MESH_VERTICES) return tn_past_limit(s->err, TN_MAX_MESH_VERTICES, "triangles");
    return tn_list_push(&s->file->face_sizes, corners) ? TN_OK : tn_out_of_memory(s->err);
}

static tn_status read_obj(scanner *s) {
    tn_mesh_file *file = s->file;
    for (bool in_first_object = true; *s->next; skip_line(s)) {
        if (!next_word(s)) continue;
        if (word_is(s, "v")) {
            TN_TRY(read_vertex(s));
        } else if (word_is(s, "f")) {
            TN_TRY(read_face(s));
            file->first_object_faces += in_first_object;
        } else if (s->triangles > 0 && (word_is(s, "o") || word_is(s, "g"))) {
            in_first_object = false;
        }
    }
    if (file->vertices.count == 0)
        return tn_fail(s->err, TN_BAD_INPUT, "this is not a valid OBJ file: it has no vertices");
    if (s->highest_index <= file->vertices.count) return TN_OK;
    s->word = s->highest_place;
    return tn_fail(s->err, TN_BAD_INPUT, "a face names vertex %ld, and there are %d", s->highest_index,
                   file->vertices.count);
}

/* An STL's facet is the vertices that have come since the last one. */
static tn_status end_facet(tn_mesh_file *file, tn_error *err) {
    const int corners = file->vertices.count - file->corners.count;
    if (corners != 3) return tn_fail(err, TN_BAD_INPUT, "a facet needs 3 vertices, and has %d", corners);
    for (int v = file->corners.count; v < file->vertices.count; v++)
        if (!tn_list_push(&file->corners, v)) return tn_out_of_memory(err);
    file->first_object_faces++;
    return tn_list_push(&file->face_sizes, 3) ? TN_OK : tn_out_of_memory(err);
}

static tn_status read_stl_word(scanner *s, bool *ended) {
    *ended = word_is(s, "endsolid");
    if (word_is(s, "vertex")) return read_vertex(s);
    if (word_is(s, "endfacet")) return end_facet(s->file, s->err);
    if (*ended || word_is(s, "solid")) s->next += strcspn(s->next, "\r\n"); /* Its name. */
    return TN_OK;
}

static tn_status read_text_stl(scanner *s) {
    bool ended = false;
    for (; *s->next; skip_line(s))
        while (next_word(s))
            if (!ended || word_is(s, "solid") || word_is(s, "facet")) TN_TRY(read_stl_word(s, &ended));
    if (s->file->vertices.count == 0)
        return tn_fail(s->err, TN_BAD_INPUT, "this is not a valid STL file: it has no facets");
    if (ended && s->file->vertices.count == s->file->corners.count) return TN_OK;
    return tn_fail(s->err, TN_BAD_INPUT, "the file is cut short: endfacet or endsolid is missing");
}

static uint32_t little_endian(const char *bytes) {
    uint32_t word = 0;
    for (int i = 3; i >= 0; i--) word = word << 8 | (unsigned char)bytes[i];
    return word;
}

/* `what` and `number` say where the vertex is, for a message. */
static tn_status read_binary_vertex(tn_mesh_file *file, const char *bytes, const char *what, int number,
                                    tn_error *err) {
    tn_file_vertex vertex;
    for (size_t k = 0; k < 3; k++) {
        const uint32_t bits = little_endian(bytes + k * sizeof bits);
        memcpy(&vertex.xyz[k], &bits, sizeof bits);
        if (!isfinite(vertex.xyz[k]))
            return tn_fail(err, TN_BAD_INPUT, "%s %d has the coordinate %g, which is not a finite float",
                           what, number, vertex.xyz[k]);
    }
    return tn_list_push(&file->vertices, vertex) ? TN_OK : tn_out_of_memory(err);
}

static tn_status read_binary_facet(tn_mesh_file *file, const char *facet, tn_error *err) {
    for (size_t v = 0; v < 3; v++)
        TN_TRY(read_binary_vertex(file, facet + STL_NORMAL + v * TRIPLE, "facet", file->face_sizes.count + 1,
                                  err));
    return end_facet(file, err);
}

static tn_status read_binary_stl(tn_mesh_file *file, const char *bytes, size_t size, tn_error *err) {
    if (size <= STL_HEADER)
        return tn_fail(err, TN_BAD_INPUT, "this is not a valid STL file: it has no facets");
    const uint64_t count = little_endian(bytes + STL_TITLE);
    if (size != STL_HEADER + STL_FACET * count)
        return tn_fail(err, TN_BAD_INPUT,
                       "this is not a valid STL file: its %" PRIu64 " facets take %" PRIu64
                       " bytes, and it has %zu",
                       count, STL_HEADER + STL_FACET * count, size);
    if (3 * count > TN_MAX_MESH_VERTICES) return tn_past_limit(err, TN_MAX_MESH_VERTICES, "vertices");
    for (size_t at = STL_HEADER; at < size; at += STL_FACET) TN_TRY(read_binary_facet(file, bytes + at, err));
    return TN_OK;
}

/* Four counts, then the vertices, normals, texture coordinates and faces that they count. */
static tn_status read_msh(tn_mesh_file *file, const char *bytes, size_t size, tn_error *err) {
    if (size < MSH_HEADER)
        return tn_fail(err, TN_BAD_INPUT, "this is not a valid MSH file: it has no header");
    const uint64_t vertices = little_endian(bytes), faces = little_endian(bytes + 12),
                   first_face = MSH_HEADER + TRIPLE * (vertices + little_endian(bytes + 4)) +
                                8 * (uint64_t)little_endian(bytes + 8);
    if (size != first_face + TRIPLE * faces)
        return tn_fail(err, TN_BAD_INPUT,
                       "this is not a valid MSH file: its counts take %" PRIu64 " bytes, and it has %zu",
                       first_face + TRIPLE * faces, size);
    if (vertices > TN_MAX_MESH_VERTICES) return tn_past_limit(err, TN_MAX_MESH_VERTICES, "vertices");
    if (faces > TN_MAX_MESH_VERTICES) return tn_past_limit(err, TN_MAX_MESH_VERTICES, "triangles");
    for (size_t v = 0; v < vertices; v++)
        TN_TRY(read_binary_vertex(file, bytes + MSH_HEADER + v * TRIPLE, "vertex", (int)v, err));
    for (size_t i = 0; i < 3 * faces; i++) {
        const uint32_t corner = little_endian(bytes + first_face + i * sizeof corner);
        if (corner >= vertices)
            return tn_fail(err, TN_BAD_INPUT, "a face names vertex %" PRIu32 ", and there are %" PRIu64,
                           corner, vertices);
        if (!tn_list_push(&file->corners, (int)corner) || (i % 3 == 0 && !tn_list_push(&file->face_sizes, 3)))
            return tn_out_of_memory(err);
    }
    file->first_object_faces = (int)faces;
    return TN_OK;
}

tn_status tn_mesh_file_read(tn_mesh_file *file, const char *path, const char *content_type, tn_error *err) {
    *file = (tn_mesh_file){0};
    /* The types are model/stl, model/obj and model/vnd.mujoco.msh. */
    const char *kind = content_type ? content_type : path;
    while (strpbrk(kind, "./")) kind = strpbrk(kind, "./") + 1;
    const bool is_stl = strcasecmp(kind, "stl") == 0, is_msh = strcasecmp(kind, "msh") == 0;
    file->is_stl = is_stl;
    if (!is_stl && !is_msh && strcasecmp(kind, "obj") != 0)
        return tn_fail(err, TN_BAD_INPUT, "%s: only STL, OBJ and MSH meshes are supported", path);
    char *bytes;
    size_t size;
    TN_TRY(tn_file_read(path, &bytes, &size, err));
    tn_status status;
    if (!is_msh && strlen(bytes) == size) {
        scanner s = {.word = bytes, .next = tn_past_byte_order_mark(bytes), .file = file, .err = err};
        status = is_stl ? read_text_stl(&s) : read_obj(&s);
        if (status != TN_OK) tn_error_prefix(err, "%s:%d: ", path, tn_line_at(bytes, s.word));
    } else { /* The count of a binary STL within the limits has a zero byte. */
        status = is_msh   ? read_msh(file, bytes, size, err)
                 : is_stl ? read_binary_stl(file, bytes, size, err)
                          : tn_fail(err, TN_BAD_INPUT, "this is not UTF-8 text");
        if (status != TN_OK) tn_error_prefix(err, "%s: ", path);
    }
    free(bytes);
    return status;
}

void tn_mesh_file_free(tn_mesh_file *file) {
    free(file->vertices.items);
    free(file->corners.items);
    free(file->face_sizes.items);
}
