#include "collision/terrain/prism.h"

#include <stddef.h>

#include "collision/distance/gjk.h"
#include "shapes/polytope.h"
#include "shapes/support.h"

/* A normal within this angle of the top's, in radians, is the top's. */
static const double SAME_ANGLE = 1e-9;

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

static void set_outward(tn_prism *prism, int corner, tn_vec3 outward) {
    prism->corners[corner].outward = outward;
    prism->corners[corner].offset = tn_dot(outward, prism->vertices[prism->corners[corner].vertex].pos);
}

void tn_prism_outline(tn_prism *prism) {
    const tn_vec3 up = prism->faces[TN_PRISM_TOP].normal;
    for (int i = 0; i < 3; i++) {
        const int k = prism->corners[12 + i].vertex;
        const tn_vec3 along = tn_unit(tn_sub(prism->vertices[(k + 1) % 3].pos, prism->vertices[k].pos)),
                      wall = prism->faces[k].normal;
        set_outward(prism, 4 * k, tn_cross(wall, along));
        set_outward(prism, 4 * k + 1, (tn_vec3){wall.y, -wall.x, 0});
        set_outward(prism, 4 * k + 2, prism->faces[TN_PRISM_BOTTOM].normal);
        set_outward(prism, 4 * k + 3, (tn_vec3){-wall.y, wall.x, 0});
        set_outward(prism, 12 + (i + 1) % 3, tn_cross(along, up));
        set_outward(prism, 17 - k, wall);
    }
}

/* MuJoCo's points follow from where the top's outline starts, and from which of the two edges at a corner it
 * tries first: the one to the outline's last corner, or else the next. Edges are listed by their polygons. */
static void order_top(tn_prism *prism, int half) {
    for (int k = 0; k < 3; k++) {
        const bool back_first = k == half;
        prism->corners[12 + k] = (tn_hull_corner){.vertex = (k + half) % 3, .rank = k};
        prism->links[6 * k + 3] = back_first ? TN_PRISM_TOP : k;
        prism->links[6 * k + 4] = back_first ? k : TN_PRISM_TOP;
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
    }
    order_top(prism, facet.half);
    const tn_vec3 diagonal = tn_unit((tn_vec3){terrain->spacing[1], -terrain->spacing[0], 0});
    prism->faces[0].normal = facet.half ? (tn_vec3){0, -1, 0} : diagonal;
    prism->faces[1].normal = facet.half ? (tn_vec3){1, 0, 0} : (tn_vec3){0, 1, 0};
    prism->faces[2].normal = facet.half ? tn_scale(-1, diagonal) : (tn_vec3){-1, 0, 0};
    prism->faces[TN_PRISM_TOP].normal = tn_unit(tn_facet_area(top));
    prism->faces[TN_PRISM_BOTTOM].normal = (tn_vec3){0, 0, -1};
    tn_hull *hull = &prism->hull;
    hull->spread = (tn_vec3){terrain->spacing[0] / 2, terrain->spacing[1] / 2, (highest - bottom) / 2};
    hull->middle = tn_add(prism->vertices[3].pos, hull->spread);
    hull->half =
        tn_add(hull->spread, (tn_vec3){fabs(hull->middle.x), fabs(hull->middle.y), fabs(hull->middle.z)});
    return (tn_shape){&prism->pose, {hull->half.x, hull->half.y, hull->half.z}, 0, &tn_mesh_shape, hull,
                      TN_MESH};
}

/* The top's nearest point is also the prism's if the centre is higher than it, and above the top's plane. */
bool tn_prism_top_meets_sphere(tn_deepest *deepest, const tn_prism *prism, const tn_shape shapes[2]) {
    const tn_vec3 centre = tn_to_local(&prism->pose, shapes[1].pose->pos),
                  up = prism->faces[TN_PRISM_TOP].normal;
    tn_simplex top;
    top.count = 3;
    for (int k = 0; k < 3; k++)
        top.corners[k] = (tn_difference){tn_sub(centre, prism->vertices[k].pos), {{.vertex = k}}};
    const tn_vec3 offset = tn_simplex_reduce(&top);
    if (!(tn_min(offset.z, tn_dot(offset, up)) > TN_KINK_WIDTH)) return false;
    const int from = top.corners[0].on[0].vertex, to = top.corners[1].on[0].vertex;
    const tn_feature ball = tn_support_feature(&shapes[1], up);
    if (top.count == 3 || tn_norm(tn_cross(offset, up)) < SAME_ANGLE * offset.z)
        deepest->source =
            tn_vertex_source(TN_POINT_PLANE, 1, ball, tn_hull_feature(TN_HULL_FACE, TN_PRISM_TOP, 0));
    else if (top.count == 2)
        deepest->source = tn_vertex_source(TN_POINT_LINE, 1, ball, tn_hull_feature(TN_HULL_EDGE, from, to));
    else
        deepest->source = tn_vertex_source(TN_POINT_POINT, 1, ball, tn_vertex(&shapes[0], from));
    deepest->stands_alone = deepest->overhangs = false;
    tn_witness_find(&deepest->witness, shapes, &deepest->source);
    return true;
}
