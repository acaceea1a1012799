/* From a hull's triangles to its faces and their adjacency. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "io/mesh_surface.h"

/* Vertices this near a plane or line, relative to the hull's size, lie on it: files hold single precision. */
static const double FLATNESS = 1e-6;
/* MuJoCo feels the facets that rounding leaves, so the merged hull keeps all that a search can tell apart. */
static const double MERGED_FLATNESS = 1e-9;

/* An item to sort: by key, then by tie, then by index. */
typedef struct {
    double key, tie;
    int index;
} keyed;

typedef struct {
    const tn_triangulation *source;
    double tolerance;
    tn_hull header;
    tn_hull_vertex *vertices;
    tn_hull_face *faces;
    tn_hull_corner *corners;
    int *links;
    int vertex_count, corner_count, link_count;
    int *face_of_triangle; /* Plus 1; 0 until it has one. */
    int *face_of_vertex;   /* Plus 1: the latest to take it in. */
    keyed *members, *ring; /* The vertices of the current face, by plane coordinates, and its outline. */
} packer;

static int compare_keyed(const void *first, const void *second) {
    const keyed *a = first, *b = second;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    if (a->tie != b->tie) return a->tie < b->tie ? -1 : 1;
    return a->index - b->index;
}

static bool lies_in_plane(const packer *pack, int triangle, tn_vec3 normal, tn_vec3 origin) {
    const tn_mesh_surface *surface = &pack->source->surface;
    for (int i = 0; i < 3; i++) {
        const tn_vec3 vertex = surface->vertices[surface->triangles[triangle].vertex[i]];
        if (fabs(tn_dot(normal, tn_sub(vertex, origin))) > pack->tolerance) return false;
    }
    /* A plane through the centre belongs to a sheet, whose back lies in it too but is a face of its own. */
    return tn_dot(normal, origin) > pack->tolerance || tn_dot(normal, tn_area_vector(surface, triangle)) > 0;
}

/* Give the newest face every free triangle in its plane that it can reach. Returns its number of vertices. */
static int gather_members(packer *pack, int seed, tn_vec3 normal) {
    const tn_triangulation *source = pack->source;
    const int face = pack->header.face_count, start = source->surface.triangles[seed].vertex[0];
    int count = 0;
    pack->members[count++].index = start;
    pack->face_of_vertex[start] = face;
    for (int m = 0; m < count; m++) {
        const tn_hull_run fan = source->fans[pack->members[m].index];
        for (int t = fan.first; t < fan.first + fan.count; t++) {
            const int triangle = source->fan_triangles[t];
            if (pack->face_of_triangle[triangle]) continue;
            if (triangle != seed && !lies_in_plane(pack, triangle, normal, source->surface.vertices[start]))
                continue;
            pack->face_of_triangle[triangle] = face;
            for (int i = 0; i < 3; i++) {
                const int vertex = source->surface.triangles[triangle].vertex[i];
                if (pack->face_of_vertex[vertex] != face) pack->members[count++].index = vertex;
                pack->face_of_vertex[vertex] = face;
            }
        }
    }
    return count;
}

/* Twice the area of a triangle in the face's plane; positive if it is anticlockwise. */
static double turn(const keyed *a, const keyed *b, const keyed *c) {
    return (b->key - a->key) * (c->tie - a->tie) - (b->tie - a->tie) * (c->key - a->key);
}

/* Andrew's monotone chain. Returns the number of corners in the ring. */
static int outline(packer *pack, int count) {
    qsort(pack->members, (size_t)count, sizeof *pack->members, compare_keyed);
    keyed *ring = pack->ring;
    int size = 0;
    for (int pass = 0; pass < 2; pass++) {
        const int base = size;
        for (int i = 0; i < count; i++) {
            const keyed *next = &pack->members[pass ? count - 1 - i : i];
            while (size >= base + 2 && turn(&ring[size - 2], &ring[size - 1], next) <= 0) size--;
            ring[size++] = *next;
        }
        size--;
    }
    return size;
}

/* Visvalingam's method: take away the corner that cuts off the least area, and repeat. Corners that lie on
 * a straight edge go for good. */
static void add_ranked_corners(packer *pack, int count) {
    tn_hull_corner *corners = pack->corners + pack->corner_count;
    keyed *ring = pack->ring;
    for (int i = 0; i < count; i++) {
        corners[i] = (tn_hull_corner){.vertex = ring[i].index};
        ring[i].index = i;
    }
    for (int left = count; left > 3; left--) {
        int least = 0;
        double least_area = INFINITY;
        for (int i = 0; i < left; i++) {
            const double area = turn(&ring[(i + left - 1) % left], &ring[i], &ring[(i + 1) % left]);
            if (area < least_area) least = i;
            least_area = tn_min(least_area, area);
        }
        const keyed *before = &ring[(least + left - 1) % left], *after = &ring[(least + 1) % left];
        const double base = hypot(after->key - before->key, after->tie - before->tie);
        corners[ring[least].index].rank = least_area < pack->tolerance * base ? -1 : left - 1;
        memmove(ring + least, ring + least + 1, (size_t)(left - 1 - least) * sizeof *ring);
    }
    for (int i = 0; i < count; i++)
        if (corners[i].rank >= 0) pack->corners[pack->corner_count++] = corners[i];
}

static void set_borders(tn_hull_corner *corners, int count, const tn_vec3 *vertices, tn_vec3 normal) {
    for (int i = 0; i < count; i++) {
        const tn_vec3 from = vertices[corners[(i + count - 1) % count].vertex],
                      to = vertices[corners[i].vertex];
        corners[i].outward = tn_unit(tn_cross(tn_sub(to, from), normal));
        corners[i].offset = tn_dot(corners[i].outward, to);
    }
}

static void add_face(packer *pack, int seed) {
    const tn_mesh_surface *surface = &pack->source->surface;
    const int *vertex = surface->triangles[seed].vertex;
    const tn_vec3 normal = tn_unit(tn_area_vector(surface, seed)), origin = surface->vertices[vertex[0]];
    const tn_vec3 along = tn_unit(tn_sub(surface->vertices[vertex[1]], origin));
    tn_hull_face *face = &pack->faces[pack->header.face_count++];
    const int count = gather_members(pack, seed, normal);
    for (keyed *member = pack->members; member < pack->members + count; member++) {
        const tn_vec3 offset = tn_sub(surface->vertices[member->index], origin);
        member->key = tn_dot(along, offset);
        member->tie = tn_dot(tn_cross(normal, along), offset);
    }
    *face = (tn_hull_face){.normal = normal, .corners.first = pack->corner_count};
    add_ranked_corners(pack, outline(pack, count));
    face->corners.count = pack->corner_count - face->corners.first;
    set_borders(pack->corners + face->corners.first, face->corners.count, surface->vertices, normal);
}

/* Add a link to the newest run, unless the run holds it. */
static void link_once(packer *pack, tn_hull_run *run, int link) {
    for (int i = run->first; i < pack->link_count; i++)
        if (pack->links[i] == link) return;
    pack->links[pack->link_count++] = link;
    run->count++;
}

static void add_vertex(packer *pack, int index) {
    const tn_triangulation *source = pack->source;
    const int *fan = source->fan_triangles + source->fans[index].first, count = source->fans[index].count;
    tn_hull_vertex *vertex = &pack->vertices[index];
    *vertex = (tn_hull_vertex){.pos = source->surface.vertices[index], .neighbours = {pack->link_count, 0}};
    for (int i = 0; i < 3 * count; i++) {
        const int other = source->surface.triangles[fan[i / 3]].vertex[i % 3];
        if (other != index) link_once(pack, &vertex->neighbours, other);
    }
    vertex->faces.first = pack->link_count;
    for (int i = 0; i < count; i++)
        if (pack->face_of_triangle[fan[i]])
            link_once(pack, &vertex->faces, pack->face_of_triangle[fan[i]] - 1);
}

static void measure(tn_hull *header, const tn_mesh_surface *surface) {
    tn_vec3 low = surface->vertices[0], high = low;
    for (const tn_vec3 *at = surface->vertices; at < surface->vertices + surface->vertex_count; at++) {
        low = (tn_vec3){tn_min(low.x, at->x), tn_min(low.y, at->y), tn_min(low.z, at->z)};
        high = (tn_vec3){tn_max(high.x, at->x), tn_max(high.y, at->y), tn_max(high.z, at->z)};
    }
    header->half = (tn_vec3){tn_max(high.x, -low.x), tn_max(high.y, -low.y), tn_max(high.z, -low.z)};
    header->middle = tn_scale(0.5, tn_add(low, high));
    header->spread = tn_scale(0.5, tn_sub(high, low));
}

static void add_polygons(packer *pack, const tn_polygons *polygons) {
    for (int v = pack->header.vertex_count; v < polygons->vertex_count; v++)
        pack->vertices[v] = (tn_hull_vertex){.pos = polygons->vertices[v]};
    pack->vertex_count = polygons->vertex_count;
    for (int c = 0; c < polygons->corner_count; c++) pack->vertices[polygons->corners[c]].polygons.count++;
    for (tn_hull_vertex *vertex = pack->vertices; vertex < pack->vertices + pack->vertex_count; vertex++) {
        vertex->polygons.first = pack->link_count;
        pack->link_count += vertex->polygons.count;
        vertex->polygons.count = 0;
    }
    for (int p = 0; p < polygons->count; p++) {
        const int face = pack->header.face_count + pack->header.polygon_count++;
        const tn_hull_run run = polygons->faces[p].corners;
        tn_hull_corner *corners = pack->corners + pack->corner_count;
        pack->faces[face] = (tn_hull_face){polygons->faces[p].normal, {pack->corner_count, run.count}};
        for (int i = 0; i < run.count; i++) {
            corners[i] = (tn_hull_corner){.vertex = polygons->corners[run.first + i]};
            tn_hull_run *around = &pack->vertices[corners[i].vertex].polygons;
            pack->links[around->first + around->count++] = face;
        }
        pack->corner_count += run.count;
        set_borders(corners, run.count, polygons->vertices, pack->faces[face].normal);
    }
}

static bool pack_hull(packer *pack, const tn_triangulation *triangulation, const tn_polygons *polygons,
                      tn_arena *arena) {
    const tn_mesh_surface *surface = &triangulation->surface;
    const int vertices = surface->vertex_count, triangles = surface->triangle_count;
    *pack = (packer){.source = triangulation,
                     .header = {.vertex_count = vertices},
                     .vertex_count = vertices,
                     .vertices = tn_arena_array(arena, tn_hull_vertex, vertices + polygons->vertex_count),
                     .faces = tn_arena_array(arena, tn_hull_face, triangles + polygons->count),
                     .corners = tn_arena_array(arena, tn_hull_corner, 3 * triangles + polygons->corner_count),
                     .links = tn_arena_array(arena, int, 9 * triangles + polygons->corner_count),
                     .face_of_triangle = tn_arena_zeros(arena, int, triangles),
                     .face_of_vertex = tn_arena_zeros(arena, int, vertices),
                     .members = tn_arena_array(arena, keyed, vertices),
                     .ring = tn_arena_array(arena, keyed, 2 * vertices)};
    keyed *by_area = tn_arena_array(arena, keyed, triangles);
    if (arena->failed || !pack->face_of_triangle) return false;
    measure(&pack->header, surface);
    pack->tolerance = (polygons->count > 0 ? MERGED_FLATNESS : FLATNESS) * tn_norm(pack->header.half);

    /* The largest triangles have the surest normals, so they found the faces. Specks found none. */
    for (int t = 0; t < triangles; t++) by_area[t] = (keyed){-tn_norm(tn_area_vector(surface, t)), 0, t};
    qsort(by_area, (size_t)triangles, sizeof *by_area, compare_keyed);
    for (int t = 0; t < triangles && -by_area[t].key > pack->tolerance * pack->tolerance; t++)
        if (!pack->face_of_triangle[by_area[t].index]) add_face(pack, by_area[t].index);
    for (int v = 0; v < vertices; v++) add_vertex(pack, v);
    if (polygons->count > 0) add_polygons(pack, polygons);
    return true;
}

/* Returns the size of the hull's block, and fills that unless it is NULL. */
static size_t lay_out(tn_hull *hull, packer *pack) {
    tn_hull *header = &pack->header;
    const size_t faces = (size_t)header->face_count + header->polygon_count;
    const struct {
        int *offset;
        const void *items;
        size_t bytes;
    } parts[] = {{&header->vertices, pack->vertices, (size_t)pack->vertex_count * sizeof *pack->vertices},
                 {&header->faces, pack->faces, faces * sizeof *pack->faces},
                 {&header->corners, pack->corners, (size_t)pack->corner_count * sizeof *pack->corners},
                 {&header->links, pack->links, (size_t)pack->link_count * sizeof *pack->links}};
    size_t bytes = sizeof *header;
    for (int i = 0; i < 4; i++) {
        *parts[i].offset = (int)bytes;
        if (hull) memcpy((char *)hull + bytes, parts[i].items, parts[i].bytes);
        bytes += (parts[i].bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    }
    if (!hull) return bytes;
    header->bytes = (int)bytes;
    *hull = *header;
    tn_hull_set_starts(hull);
    return bytes;
}

tn_hull *tn_mesh_pack_hulls(const tn_triangulation *hull, const tn_triangulation *merged,
                            const tn_polygons *polygons, tn_arena *arena) {
    packer first, second;
    if (!pack_hull(&first, hull, &(tn_polygons){0}, arena) || !pack_hull(&second, merged, polygons, arena))
        return NULL;
    const size_t bytes = lay_out(NULL, &first) + lay_out(NULL, &second);
    tn_hull *block = bytes <= INT_MAX ? calloc(1, bytes) : NULL;
    if (!block) return NULL;
    const size_t start = lay_out(block, &first);
    lay_out((tn_hull *)((char *)block + start), &second);
    block->merged = (int)start;
    block->bytes = (int)bytes;
    return block;
}
