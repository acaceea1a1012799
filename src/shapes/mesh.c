/* A mesh, which collides as its convex hull. Its mass properties come from its file, and it has no sizes to
 * change: its `size` only holds the half-widths of its bounds. */
#include "shapes/near.h"
#include "shapes/polytope.h"

static double bounding_radius(const double size[3]) {
    return tn_norm(tn_vec3_load(size));
}

static tn_support support(const tn_shape *mesh, tn_vec3 direction) {
    const int vertex = tn_hull_farthest(mesh->hull, direction);
    return (tn_support){tn_hull_vertices(mesh->hull)[vertex].pos, vertex};
}

static tn_feature support_feature(const tn_shape *mesh, tn_vec3 direction) {
    return tn_hull_feature(TN_HULL_VERTEX, tn_hull_farthest(mesh->hull, direction), 0);
}

/* Sets of vertices or faces have a bit for each, so that they come out in order. False if it was there. */
static bool insert(uint64_t *set, int index) {
    const uint64_t bit = (uint64_t)1 << index % 64, before = set[index / 64];
    set[index / 64] |= bit;
    return !(before & bit);
}

/* Take out the least member from this word on; -1 if there is none. */
static int take_least(uint64_t *set, int *word, int words) {
    while (*word < words && !set[*word]) ++*word;
    if (*word == words) return -1;
    const int index = 64 * *word + __builtin_ctzll(set[*word]);
    set[*word] &= set[*word] - 1;
    return index;
}

static void list_edge(const tn_listing *at, int from, int to) {
    const tn_vec3 start = tn_hull_vertices(at->shape->hull)[from].pos,
                  end = tn_hull_vertices(at->shape->hull)[to].pos;
    if (!tn_is_near(at, start) && !tn_is_near(at, end)) return;
    const tn_vec3 edge = tn_sub(end, start);
    const double rise = tn_dot(at->up, edge), squared = tn_dot(edge, edge);
    if (rise * rise > at->most_slope * at->most_slope * squared) return;
    const double length = sqrt(squared);
    tn_near_list *edges = &at->near->edges;
    edges->items[edges->count++] =
        (tn_near_feature){tn_hull_feature(TN_HULL_EDGE, from, to),
                          tn_to_world(at->shape->pose, tn_add_scaled(start, 0.5, edge)),
                          tn_apply(&at->shape->pose->rot, tn_scale(1 / length, edge)), length / 2};
}

/* The edges are those of the near faces' outlines, so that chords across a face are none. */
static void list_face(const tn_listing *at, int face) {
    const tn_hull *hull = at->shape->hull;
    const tn_hull_run run = tn_hull_faces(hull)[face].corners;
    const tn_hull_corner *corners = tn_hull_corners(hull, run);
    if (tn_dot(at->up, tn_hull_faces(hull)[face].normal) >= at->least_cosine)
        tn_near_add_face(at, tn_hull_feature(TN_HULL_FACE, face, 0));
    for (int i = 0, from = corners[run.count - 1].vertex; i < run.count; from = corners[i++].vertex)
        if (from < corners[i].vertex) list_edge(at, from, corners[i].vertex);
}

/* The near vertices are connected, so they are found by spreading from the farthest. Returns their number. */
static int gather_vertices(uint64_t *set, int *queue, const tn_listing *at) {
    const tn_hull *hull = at->shape->hull;
    const tn_hull_vertex *vertices = tn_hull_vertices(hull);
    int count = 0;
    insert(set, queue[count++] = at->vertex);
    for (int i = 0; i < count; i++) {
        const tn_hull_run run = vertices[queue[i]].neighbours;
        for (int k = 0; k < run.count; k++) {
            const int next = tn_hull_links(hull, run)[k];
            if (tn_is_near(at, vertices[next].pos) && insert(set, next)) queue[count++] = next;
        }
    }
    return count;
}

static bool list_near(const tn_listing *at) {
    const tn_hull *hull = at->shape->hull;
    const int vertex_words = (hull->vertex_count + 63) / 64, face_words = (hull->face_count + 63) / 64;
    uint64_t *vertices = tn_arena_zeros(at->scratch, uint64_t, vertex_words + face_words);
    int *queue = tn_arena_array(at->scratch, int, hull->vertex_count), links = 0;
    if (!vertices || !queue) return false;
    uint64_t *faces = vertices + vertex_words;
    const int count = gather_vertices(vertices, queue, at);
    for (int i = 0; !at->only_vertices && i < count; i++) {
        const tn_hull_run run = tn_hull_vertices(hull)[queue[i]].faces;
        for (int k = 0; k < run.count; k++) insert(faces, tn_hull_links(hull, run)[k]);
        links += run.count;
    }
    if (!tn_near_reserve(at, count, 2 * links, links)) return false;
    for (int word = 0, vertex; (vertex = take_least(vertices, &word, vertex_words)) >= 0;)
        tn_near_add_vertex(at, tn_hull_feature(TN_HULL_VERTEX, vertex, 0));
    for (int word = 0, face; (face = take_least(faces, &word, face_words)) >= 0;) list_face(at, face);
    return true;
}

static tn_facing facing(const tn_shape *mesh, tn_feature within, tn_vec3 direction) {
    const tn_hull *hull = mesh->hull;
    if (within.form == TN_HULL_FACE)
        return (tn_facing){within, tn_dot(direction, tn_hull_faces(hull)[within.from].normal)};
    const tn_hull_run run = tn_hull_vertices(hull)[within.from].faces;
    double best_cosine = -1;
    int best = 0;
    for (int i = 0; i < run.count; i++) {
        const int face = tn_hull_links(hull, run)[i];
        if (within.form == TN_HULL_EDGE && !tn_hull_vertex_has_face(hull, within.to, face)) continue;
        const double cosine = tn_dot(direction, tn_hull_faces(hull)[face].normal);
        best = cosine > best_cosine ? face : best;
        best_cosine = tn_max(cosine, best_cosine);
    }
    return (tn_facing){tn_hull_feature(TN_HULL_FACE, best, 0), best_cosine};
}

static double beyond(const tn_shape *mesh, tn_vec3 point) {
    double most = -INFINITY;
    for (int index = 0; index < mesh->hull->face_count; index++) {
        const tn_feature face = tn_hull_feature(TN_HULL_FACE, index, 0);
        most =
            tn_max(most, tn_dot(tn_local_direction(mesh, face), tn_sub(point, tn_local_anchor(mesh, face))));
    }
    return most;
}

const tn_shape_descriptor tn_mesh_shape = {
    .kind = TN_SHAPE_MESH,
    .mujoco_type = 7,
    .half_sizes = {TN_NO_SIZE, TN_NO_SIZE, TN_NO_SIZE},
    .radius_size = TN_NO_SIZE,
    .bounding_radius = bounding_radius,
    .is_polytope = true,
    .support = support,
    .support_feature = support_feature,
    .list_suspects = tn_list_polytope_suspects,
    .list_near = list_near,
    .facing = facing,
    .beyond = beyond,
};
