#include "collision/terrain/weight.h"

int tn_borders_of(tn_plan_line lines[TN_MOST_BORDERS], const tn_terrain *terrain, tn_facet facet) {
    const int row = facet.cell.row, column = facet.cell.column;
    const tn_node cell[4] = {{row, column}, {row, column + 1}, {row + 1, column + 1}, {row + 1, column}};
    const bool is_shared[4] = {row > 0, column + 2 < terrain->columns, row + 2 < terrain->rows, column > 0};
    int count = 0;
    lines[count++] = (tn_plan_line){cell[facet.half ? 2 : 0], cell[facet.half ? 0 : 2]};
    for (int k = 0; k < 4; k++)
        if (is_shared[k]) lines[count++] = (tn_plan_line){cell[k], cell[(k + 1) % 4]};
    return count;
}

double tn_by_border(const tn_terrain *terrain, tn_plan_line line, const tn_footprint *at) {
    const tn_vec3 from = tn_terrain_point(terrain, line.from),
                  left = tn_left_of(tn_sub(tn_terrain_point(terrain, line.to), from));
    return 0.5 + tn_dot(left, tn_sub(at->place, from)) / TN_SEAM_WIDTH;
}

static double facet_weight(const tn_terrain *terrain, tn_facet facet, const tn_footprint *at) {
    tn_plan_line lines[TN_MOST_BORDERS];
    double weight = 1;
    for (int i = 0, count = tn_borders_of(lines, terrain, facet); i < count && weight > 0; i++)
        weight *= tn_fade(tn_by_border(terrain, lines[i], at));
    return weight;
}

void tn_ridge_end_weigh(tn_ridge_end *weighed, const tn_terrain *terrain, const tn_ridge *ridge, int end,
                        const tn_footprint *at) {
    const tn_node node = ridge->ends[end], far = ridge->ends[!end];
    const tn_vec3 tip = tn_terrain_point(terrain, node);
    weighed->inset = tn_outward(end) * tn_dot(ridge->direction, tn_sub(at->place, tip)) / TN_SEAM_WIDTH;
    weighed->cone = 1;
    weighed->count = 0;
    for (int direction = 0; !ridge->is_low[0] && weighed->inset < 1 && direction < TN_NODE_EDGES;
         direction++) {
        const tn_node other = tn_neighbour(node, direction);
        if (!tn_terrain_has(terrain, other) || (other.row == far.row && other.column == far.column)) continue;
        const int i = weighed->count++;
        weighed->others[i] = other;
        weighed->chords[i] = tn_sub(tn_terrain_point(terrain, other), tip);
        weighed->arguments[i] = 0.5 + tn_by_flank(at, tn_unit(weighed->chords[i]));
        weighed->cone *= tn_fade(weighed->arguments[i]);
    }
    weighed->weight = 1 - (1 - tn_fade(weighed->inset)) * (1 - weighed->cone);
}

static double ridge_weight(const tn_terrain *terrain, const tn_ridge *ridge, const tn_footprint *at) {
    double weight = tn_fade(tn_by_sharpness(at, ridge));
    for (int k = 0; k < 2 && weight > 0; k++) {
        tn_ridge_end end;
        tn_ridge_end_weigh(&end, terrain, ridge, k, at);
        weight *= tn_fade(tn_by_flank(at, ridge->flanks[k])) * end.weight;
    }
    return weight;
}

double tn_by_cover(const tn_terrain *terrain, const tn_footprint *at) {
    tn_vec3 corners[3];
    tn_facet_corners(corners, terrain, tn_terrain_facet_at(terrain, at->place));
    const tn_vec3 area = tn_facet_area(corners);
    return 0.5 + (tn_dot(area, tn_sub(corners[0], at->place)) / area.z - at->sunk) / TN_SEAM_WIDTH;
}

double tn_part_weight(const tn_terrain *terrain, const tn_terrain_part *part, const tn_footprint *at) {
    if (part->kind == TN_PART_RIDGE) {
        const tn_ridge ridge = tn_ridge_of(terrain, part->node, part->index);
        return ridge_weight(terrain, &ridge, at);
    }
    double weight = part->kind == TN_PART_SIDE
                        ? tn_fade(tn_by_cover(terrain, at))
                        : facet_weight(terrain, (tn_facet){part->node, part->index}, at);
    for (int side = 0; side < TN_SIDES && weight > 0; side++)
        if (tn_is_bounded_by(part, side)) weight *= tn_fade(tn_by_side(terrain, side, at));
    return weight;
}
