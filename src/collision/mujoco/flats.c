#include "collision/mujoco/flats.h"

static void add(tn_flats *list, const tn_shape *shape, tn_feature feature) {
    if (list->count == TN_MOST_FLATS) return;
    list->features[list->count] = feature;
    list->directions[list->count++] = tn_direction(shape, feature);
}

static bool is_corner_of(const tn_hull *hull, int vertex, int polygon) {
    const tn_hull_run run = tn_hull_vertices(hull)[vertex].polygons;
    for (int i = 0; i < run.count; i++)
        if (tn_hull_links(hull, run)[i] == polygon) return true;
    return false;
}

/* Returns how many vertices span the feature. */
static int span(int vertices[3], const tn_hull *hull, tn_feature feature) {
    if (feature.form != TN_HULL_FACE) {
        vertices[0] = feature.from;
        vertices[1] = feature.to;
        return feature.form == TN_HULL_EDGE ? 2 : 1;
    }
    const tn_hull_run run = tn_hull_faces(hull)[feature.from].corners;
    int count = 0;
    for (int i = 0; i < run.count && count < 3; i++)
        if (tn_hull_corners(hull, run)[i].rank < 3) vertices[count++] = tn_hull_corners(hull, run)[i].vertex;
    return count;
}

static void add_polygons(tn_flats *faces, const tn_shape *mesh, tn_feature deepest) {
    int vertices[3] = {0};
    const int count = span(vertices, mesh->hull, deepest);
    const tn_hull_run run = tn_hull_vertices(mesh->hull)[vertices[0]].polygons;
    /* Slivers can put an edge in more than two polygons, and a face in more than one. MuJoCo takes the first.
     */
    const int most = count == 1 ? TN_MOST_FLATS : 4 - count;
    for (int i = 0; i < run.count && faces->count < most; i++) {
        const int polygon = tn_hull_links(mesh->hull, run)[i];
        int shared = 1;
        while (shared < count && is_corner_of(mesh->hull, vertices[shared], polygon)) shared++;
        if (shared == count) add(faces, mesh, tn_hull_feature(TN_HULL_FACE, polygon, 0));
    }
}

void tn_faces_at(tn_flats *faces, const tn_shape *shape, tn_feature deepest) {
    faces->count = 0;
    if (shape->hull) add_polygons(faces, shape, deepest);
    for (int k = 0; !shape->hull && shape->descriptor->facing && k < 3; k++)
        if (deepest.side[k]) add(faces, shape, tn_box_face(k, deepest.side[k]));
}

/* In each polygon, the edge that arrives at the vertex. */
static void add_polygon_edges(tn_flats *edges, const tn_shape *mesh, int vertex) {
    const tn_hull_run around = tn_hull_vertices(mesh->hull)[vertex].polygons;
    for (int i = 0; i < around.count; i++) {
        const tn_hull_run run = tn_hull_faces(mesh->hull)[tn_hull_links(mesh->hull, around)[i]].corners;
        const tn_hull_corner *corners = tn_hull_corners(mesh->hull, run);
        int at = 0;
        while (corners[at].vertex != vertex) at++;
        add(edges, mesh, tn_hull_feature(TN_HULL_EDGE, vertex, corners[(at ? at : run.count) - 1].vertex));
    }
}

void tn_edges_at(tn_flats *edges, const tn_shape *shape, tn_feature deepest) {
    edges->count = 0;
    if (deepest.form == TN_HULL_FACE || (deepest.sign && deepest.side[deepest.axis])) return;
    if (tn_has_shaft(shape))
        add(edges, shape, tn_shaft(shape));
    else if (deepest.sign)
        add(edges, shape, deepest);
    else if (shape->hull)
        add_polygon_edges(edges, shape, deepest.from);
    else
        for (int k = 0; k < 3; k++) add(edges, shape, tn_box_edge(deepest, k));
}
