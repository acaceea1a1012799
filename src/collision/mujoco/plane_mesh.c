/* A mesh on a plane: its lowest vertex, and up to three more corners of the lowest polygon at that vertex. */
#include "collision/mujoco/quad.h"
#include "collision/pair.h"

typedef struct {
    const tn_hull_vertex *vertices;
    const tn_hull_corner *corners;
} outline;

static tn_vec3 corner_of(const void *corners, int index) {
    const outline *polygon = corners;
    return polygon->vertices[polygon->corners[index].vertex].pos;
}

static const tn_hull_face *lowest_polygon(tn_pair *pair, int vertex, tn_vec3 down) {
    const tn_hull *hull = pair->shape[1].hull;
    const tn_hull_run polygons = tn_hull_vertices(hull)[vertex].polygons;
    const tn_hull_face *lowest = NULL;
    double cosine = -INFINITY, runner_up = -INFINITY;
    for (int i = 0; i < polygons.count; i++) {
        const tn_hull_face *polygon = &tn_hull_faces(hull)[tn_hull_links(hull, polygons)[i]];
        const double own = tn_dot(polygon->normal, down);
        runner_up = tn_max(runner_up, tn_min(own, cosine));
        if (own > cosine) lowest = polygon;
        cosine = tn_max(own, cosine);
    }
    pair->on_kink |= tn_is_marginal(cosine - runner_up);
    return lowest;
}

/* Whether another vertex is as low, and would give other points. One with the same lowest polygon does not,
 * if all corners of that are taken. */
static bool is_tied(tn_pair *pair, int vertex, const tn_hull_face *polygon, tn_vec3 down) {
    const tn_hull *hull = pair->shape[1].hull;
    const tn_hull_vertex *vertices = tn_hull_vertices(hull);
    const tn_hull_run neighbours = vertices[vertex].neighbours;
    for (int i = 0; i < neighbours.count; i++) {
        const int other = tn_hull_links(hull, neighbours)[i];
        if (!tn_is_marginal(tn_dot(down, tn_sub(vertices[other].pos, vertices[vertex].pos)))) continue;
        if (polygon->corners.count > 4 || lowest_polygon(pair, other, down) != polygon) return true;
    }
    return false;
}

/* False if the vertex is beyond the margin. */
static bool add_vertex(tn_pair *pair, int vertex) {
    const tn_pose *plane = pair->shape[0].pose;
    const tn_feature feature = tn_hull_feature(TN_HULL_VERTEX, vertex, 0);
    const tn_vec3 point = tn_anchor(&pair->shape[1], feature), up = plane->rot.axis[2];
    const double height = tn_dot(up, tn_sub(point, plane->pos));
    if (!(height <= pair->margin)) return false;
    tn_pair_add_over_face(pair, 1, feature, point, tn_z_feature(), up, height);
    return true;
}

void tn_search_plane_mesh(tn_pair *pair) {
    const tn_hull *hull = pair->shape[1].hull;
    const tn_vec3 down =
        tn_apply_transposed(&pair->shape[1].pose->rot, tn_scale(-1, pair->shape[0].pose->rot.axis[2]));
    const int lowest = tn_hull_farthest(hull, down);
    if (!add_vertex(pair, lowest)) return;
    const tn_hull_face *face = lowest_polygon(pair, lowest, down);
    if (!face) return;
    if (is_tied(pair, lowest, face, down)) pair->on_kink = true;

    const outline polygon = {tn_hull_vertices(hull), tn_hull_corners(hull, face->corners)};
    const int count = face->corners.count;
    int first = 0;
    while (first < count && polygon.corners[first].vertex != lowest) first++;
    const tn_quad quad = tn_widest_quad(&(tn_polygon_view){&polygon, corner_of, count, 0}, first);
    for (int k = 1; k < 4 && k < count; k++) {
        /* A corner above the mesh's centre is left out. That is a kink only if it is within the margin. */
        const double drop = tn_dot(down, quad.pos[k]);
        if (drop <= -TN_KINK_WIDTH || !add_vertex(pair, polygon.corners[quad.index[k]].vertex)) continue;
        if (!tn_passes(pair, drop)) pair->count--;
    }
}
