#include "collision/terrain/stand_in.h"

static tn_vec3 end_of(const tn_terrain *terrain, const tn_ridge *ridge, int end) {
    tn_vec3 point = tn_terrain_point(terrain, ridge->ends[end]);
    if (ridge->is_low[end]) point.z = -terrain->size[TN_BASE_DEPTH];
    return point;
}

static tn_ridge base_edge(const tn_terrain *terrain, tn_node node, bool is_upright) {
    const int corner = node.row ? 3 - (node.column > 0) : node.column > 0;
    return (tn_ridge){.ends = {node, is_upright ? node : tn_field_corner(terrain, corner + 1)},
                      .is_low = {true, !is_upright},
                      .beside = {{-1, -1}, {-1, -1}},
                      .offsets = {tn_side_normal((corner + 2) % 4),
                                  is_upright ? tn_side_normal((corner + 1) % 4) : (tn_vec3){0, 0, 1}}};
}

static tn_ridge top_edge(tn_node node, int edge) {
    return (tn_ridge){.ends = {node, tn_neighbour(node, edge)},
                      .beside = {tn_neighbour(node, edge + 1), tn_neighbour(node, edge + TN_NODE_EDGES - 1)},
                      .offsets = {{0, 0, -1}, {0, 0, -1}}};
}

tn_ridge tn_ridge_of(const tn_terrain *terrain, tn_node node, int edge) {
    tn_ridge ridge =
        edge < TN_NODE_EDGES ? top_edge(node, edge) : base_edge(terrain, node, edge == TN_UPRIGHT_EDGE);
    ridge.start = end_of(terrain, &ridge, 0);
    const tn_vec3 chord = tn_sub(end_of(terrain, &ridge, 1), ridge.start);
    ridge.length = tn_norm(chord);
    ridge.direction = tn_scale(1 / ridge.length, chord);
    for (int k = 0; k < 2; k++) {
        if (tn_terrain_has(terrain, ridge.beside[k]))
            ridge.offsets[k] = tn_sub(tn_terrain_point(terrain, ridge.beside[k]), ridge.start);
        ridge.flanks[k] = tn_unit(tn_part_across(ridge.offsets[k], ridge.direction));
    }
    return ridge;
}

/* The z axis is given. The other two do not matter, and `across` is any direction off it. */
static tn_pose pose_about(const tn_pose *field, tn_vec3 pos, tn_vec3 z, tn_vec3 across) {
    const tn_vec3 x = tn_unit(tn_cross(across, z));
    const tn_mat3 rot = {{x, tn_cross(z, x), z}};
    return (tn_pose){tn_to_world(field, pos), tn_mat3_product(&field->rot, &rot)};
}

tn_shape tn_stand_in(tn_pose *pose, const tn_terrain *terrain, const tn_pose *field,
                     const tn_terrain_part *part) {
    if (part->kind == TN_PART_RIDGE) {
        const tn_ridge ridge = tn_ridge_of(terrain, part->node, part->index);
        *pose = pose_about(field, tn_add_scaled(ridge.start, ridge.length / 2, ridge.direction),
                           ridge.direction, ridge.flanks[0]);
        return (tn_shape){
            pose, {0, 0, ridge.length / 2}, .descriptor = &tn_capsule_shape, .type = TN_CAPSULE};
    }
    if (part->kind == TN_PART_SIDE) {
        const tn_vec3 normal = tn_side_normal(part->index);
        *pose = pose_about(field, tn_scale(terrain->size[tn_side_size(part->index)], normal), normal,
                           (tn_vec3){1, 1, 1});
    } else {
        tn_vec3 corners[3];
        tn_facet_corners(corners, terrain, (tn_facet){part->node, part->index});
        *pose = pose_about(field, corners[0], tn_unit(tn_facet_area(corners)), (tn_vec3){0, 1, 0});
    }
    return (tn_shape){.pose = pose, .descriptor = &tn_plane_shape, .type = TN_PLANE};
}
