#include "collision/terrain/prism.h"

#include <stddef.h>

void tn_prism_open(tn_prism *prism) {
    prism->hull = (tn_hull){.vertex_count = 6,
                            .face_count = 5,
                            .vertices = offsetof(tn_prism, vertices),
                            .faces = offsetof(tn_prism, faces),
                            .corners = offsetof(tn_prism, corners),
                            .links = offsetof(tn_prism, links)};
    for (int v = 0; v < 6; v++) {
        const int level = v - v % 3, next = (v + 1) % 3, last = (v + 2) % 3;
        const int links[6] = {level + next, level + last, (v + 3) % 6, level ? TN_PRISM_BOTTOM : TN_PRISM_TOP,
                              v % 3,        last};
        for (int i = 0; i < 6; i++) prism->links[6 * v + i] = links[i];
        prism->vertices[v].neighbours = (tn_hull_run){6 * v, 3};
        prism->vertices[v].faces = prism->vertices[v].polygons = (tn_hull_run){6 * v + 3, 3};
    }
    for (int k = 0; k < 3; k++) {
        const int wall[4] = {k, 3 + k, 3 + (k + 1) % 3, (k + 1) % 3};
        for (int i = 0; i < 4; i++)
            prism->corners[4 * k + i] = (tn_hull_corner){.vertex = wall[i], .rank = i};
        prism->corners[15 + k] = (tn_hull_corner){.vertex = 5 - k, .rank = k};
        prism->faces[k].corners = (tn_hull_run){4 * k, 4};
    }
    prism->faces[TN_PRISM_TOP].corners = (tn_hull_run){12, 3};
    prism->faces[TN_PRISM_BOTTOM].corners = (tn_hull_run){15, 3};
}

static void place_face(tn_prism *prism, tn_hull_face *face) {
    tn_hull_corner *corners = prism->corners + face->corners.first;
    const int count = face->corners.count;
    tn_vec3 points[4];
    for (int i = 0; i < count; i++) points[i] = prism->vertices[corners[i].vertex].pos;
    face->normal = tn_unit(tn_facet_area(points));
    for (int i = 0; i < count; i++) {
        corners[i].outward =
            tn_unit(tn_cross(tn_sub(points[i], points[i ? i - 1 : count - 1]), face->normal));
        corners[i].offset = tn_dot(corners[i].outward, points[i]);
    }
}

tn_shape tn_prism_place(tn_prism *prism, const tn_terrain *terrain, const tn_pose *field, tn_facet facet) {
    tn_vec3 top[3];
    tn_facet_corners(top, terrain, facet);
    const double bottom = -terrain->size[TN_BASE_DEPTH],
                 highest = tn_max(top[0].z, tn_max(top[1].z, top[2].z));
    prism->origin = tn_scale(1.0 / 3, tn_add(top[0], tn_add(top[1], top[2])));
    prism->origin.z = (prism->origin.z + bottom) / 2;
    prism->pose = (tn_pose){tn_to_world(field, prism->origin), field->rot};
    for (int k = 0; k < 3; k++) {
        prism->vertices[k].pos = tn_sub(top[k], prism->origin);
        prism->vertices[3 + k].pos = tn_sub((tn_vec3){top[k].x, top[k].y, bottom}, prism->origin);
        /* The order of MuJoCo's points follows from where the outline starts. */
        prism->corners[12 + k] = (tn_hull_corner){.vertex = (k + facet.half) % 3, .rank = k};
    }
    for (int face = 0; face < 5; face++) place_face(prism, &prism->faces[face]);
    tn_hull *hull = &prism->hull;
    hull->spread = (tn_vec3){terrain->spacing[0] / 2, terrain->spacing[1] / 2, (highest - bottom) / 2};
    hull->middle = tn_add(prism->vertices[3].pos, hull->spread);
    hull->half =
        tn_add(hull->spread, (tn_vec3){fabs(hull->middle.x), fabs(hull->middle.y), fabs(hull->middle.z)});
    return (tn_shape){&prism->pose, {hull->half.x, hull->half.y, hull->half.z}, 0, &tn_mesh_shape, hull,
                      TN_MESH};
}
