#include "collision/shape.h"

static tn_vec3 hull_vertex(const tn_shape *shape, int vertex) {
    return tn_hull_vertices(shape->hull)[vertex].pos;
}

static tn_vec3 hull_edge(const tn_shape *shape, tn_feature edge) {
    return tn_sub(hull_vertex(shape, edge.to), hull_vertex(shape, edge.from));
}

/* Of a corner of a cap's polygon, or of the middle of a chord. */
static double cap_angle(tn_feature feature) {
    return (2 * feature.from + (feature.form == TN_CAP_CHORD)) * M_PI / feature.to;
}

tn_vec3 tn_anchor_ratios(tn_feature feature) {
    if (!tn_is_cap_polygon(feature)) return (tn_vec3){feature.side[0], feature.side[1], feature.side[2]};
    const double angle = cap_angle(feature), out = feature.form == TN_CAP_CHORD ? cos(M_PI / feature.to) : 1;
    return (tn_vec3){out * cos(angle), out * sin(angle), feature.side[2]};
}

tn_vec3 tn_local_anchor(const tn_shape *shape, tn_feature feature) {
    switch (feature.form) {
    case TN_HULL_VERTEX: return hull_vertex(shape, feature.from);
    case TN_HULL_EDGE: return tn_add_scaled(hull_vertex(shape, feature.from), 0.5, hull_edge(shape, feature));
    case TN_HULL_FACE: {
        const tn_hull_run corners = tn_hull_faces(shape->hull)[feature.from].corners;
        return hull_vertex(shape, tn_hull_corners(shape->hull, corners)->vertex);
    }
    default: return tn_stretch(shape, tn_anchor_ratios(feature));
    }
}

tn_vec3 tn_local_direction(const tn_shape *shape, tn_feature feature) {
    const double sign = feature.sign;
    switch (feature.form) {
    case TN_HULL_EDGE: return tn_scale(sign, tn_unit(hull_edge(shape, feature)));
    case TN_HULL_FACE: return tn_hull_faces(shape->hull)[feature.from].normal;
    case TN_CAP_CHORD: return (tn_vec3){-sign * sin(cap_angle(feature)), sign * cos(cap_angle(feature)), 0};
    default: return tn_scale(sign, tn_mat3_identity().axis[feature.axis]);
    }
}

double tn_half_length(const tn_shape *shape, tn_feature edge) {
    switch (edge.form) {
    case TN_HULL_EDGE: return tn_norm(hull_edge(shape, edge)) / 2;
    case TN_CAP_CHORD: return shape->half[0] * sin(M_PI / edge.to);
    default: return shape->half[edge.axis];
    }
}

bool tn_hull_vertex_has_face(const tn_hull *hull, int vertex, int face) {
    const tn_hull_run faces = tn_hull_vertices(hull)[vertex].faces;
    for (int i = 0; i < faces.count; i++)
        if (tn_hull_links(hull, faces)[i] == face) return true;
    return false;
}

static tn_vec3 hull_flank(const tn_shape *shape, tn_feature edge, int which) {
    const tn_hull *hull = shape->hull;
    const tn_hull_run faces = tn_hull_vertices(hull)[edge.from].faces;
    for (int i = 0; i < faces.count; i++) {
        const int face = tn_hull_links(hull, faces)[i];
        if (tn_hull_vertex_has_face(hull, edge.to, face) && which-- == 0)
            return tn_apply(&shape->pose->rot, tn_hull_faces(hull)[face].normal);
    }
    return (tn_vec3){0, 0, 0};
}

tn_vec3 tn_flank(const tn_shape *shape, tn_feature edge, int which) {
    if (edge.form == TN_HULL_EDGE) return hull_flank(shape, edge, which);
    const int axis = (edge.form == TN_CAP_CHORD ? 2 + which : edge.axis + 1 + which) % 3;
    return tn_scale(edge.side[axis], shape->pose->rot.axis[axis]);
}

static double beyond_hull_face(const tn_shape *shape, int index, tn_vec3 local) {
    const tn_hull_face *face = &tn_hull_faces(shape->hull)[index];
    const tn_hull_corner *corners = tn_hull_corners(shape->hull, face->corners);
    double beyond = -INFINITY;
    tn_vec3 from = hull_vertex(shape, corners[face->corners.count - 1].vertex);
    for (int i = 0; i < face->corners.count; i++) {
        const tn_vec3 to = hull_vertex(shape, corners[i].vertex);
        beyond = tn_max(beyond, tn_dot(tn_unit(tn_cross(tn_sub(to, from), face->normal)), tn_sub(local, to)));
        from = to;
    }
    return beyond;
}

double tn_beyond_face(const tn_shape *shape, tn_feature face, tn_vec3 point) {
    const tn_vec3 local = tn_to_local(shape->pose, point);
    const int u = (face.axis + 1) % 3, v = (face.axis + 2) % 3;
    switch (shape->type) {
    case TN_PLANE: return -INFINITY;
    case TN_CYLINDER: return sqrt(local.x * local.x + local.y * local.y) - shape->half[0];
    case TN_MESH: return beyond_hull_face(shape, face.from, local);
    default:
        return tn_max(fabs(tn_component(local, u)) - shape->half[u],
                      fabs(tn_component(local, v)) - shape->half[v]);
    }
}
