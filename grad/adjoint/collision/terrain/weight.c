#include "adjoint/collision/terrain/weight.h"

#include "adjoint/shapes/terrain.h"

static void chord_vjp(const tn_part_bar *bar, tn_vec3_bar chord_bar, tn_node from, tn_node to) {
    tn_terrain_point_vjp(bar, chord_bar, to);
    tn_terrain_point_vjp(bar, tn_bar_scale(-1, chord_bar), from);
}

void tn_ridge_vjp(const tn_part_bar *bar, tn_vec3_bar middle_bar, tn_vec3_bar direction_bar,
                  tn_bar length_bar, const tn_ridge *ridge) {
    const tn_vec3_bar chord_bar = tn_bar_add(tn_unit_vjp(direction_bar, ridge->direction, ridge->length),
                                             tn_bar_along(length_bar, ridge->direction));
    for (int end = 0; end < 2; end++) {
        tn_vec3_bar end_bar =
            tn_bar_sub(tn_bar_scale(0.5, middle_bar), tn_bar_scale(tn_outward(end), chord_bar));
        if (ridge->is_low[end]) {
            tn_terrain_size_vjp(bar, -end_bar.z, TN_BASE_DEPTH);
            end_bar.z = (tn_bar){0};
        }
        tn_terrain_point_vjp(bar, end_bar, ridge->ends[end]);
    }
}

/* The line gives way at the foot of the place, which lies some part of the way along it. */
static void facet_vjp(const tn_part_bar *bar, tn_footprint_bar *at_bar, tn_bar log_bar,
                      const tn_footprint *at) {
    tn_plan_line lines[TN_MOST_BORDERS];
    const int count = tn_borders_of(lines, &bar->terrain, (tn_facet){bar->part.node, bar->part.index});
    for (const tn_plan_line *line = lines; line < lines + count; line++) {
        const double argument = tn_by_border(&bar->terrain, *line, at);
        if (argument >= 1) continue;
        const tn_bar inset_bar = tn_factor_vjp(log_bar, argument) / TN_SEAM_WIDTH;
        const tn_vec3 from = tn_terrain_point(&bar->terrain, line->from);
        tn_vec3 chord = tn_sub(tn_terrain_point(&bar->terrain, line->to), from);
        chord.z = 0;
        const double part = tn_dot(chord, tn_sub(at->place, from)) / tn_dot(chord, chord);
        const tn_vec3_bar place_bar = tn_bar_along(inset_bar, tn_left_of(chord));
        tn_bar_accumulate(&at_bar->place, place_bar);
        tn_terrain_point_vjp(bar, tn_bar_scale(part - 1, place_bar), line->from);
        tn_terrain_point_vjp(bar, tn_bar_scale(-part, place_bar), line->to);
    }
}

/* These two return the adjoint of the direction. */
static tn_vec3_bar fall_vjp(tn_footprint_bar *at_bar, tn_bar fall_bar, const tn_footprint *at,
                            tn_vec3 direction) {
    const tn_bar product_bar = -fall_bar / TN_SEAM_WIDTH;
    at_bar->size += tn_dot(at->normal, direction) * product_bar;
    tn_bar_accumulate(&at_bar->normal, tn_bar_along(at->size * product_bar, direction));
    return tn_bar_along(at->size * product_bar, at->normal);
}

static tn_vec3_bar flank_vjp(tn_footprint_bar *at_bar, tn_bar argument_bar, const tn_footprint *at,
                             tn_vec3 flank) {
    if (!at->is_sphere) at_bar->sunk += TN_LEAN_PER_DEPTH / TN_SEAM_WIDTH * argument_bar;
    return fall_vjp(at_bar, argument_bar, at, flank);
}

/* Returns the adjoint of the ridge's direction. */
static tn_vec3_bar end_vjp(const tn_part_bar *bar, tn_footprint_bar *at_bar, tn_bar log_bar,
                           const tn_footprint *at, const tn_ridge *ridge, int which) {
    tn_ridge_end end;
    tn_ridge_end_weigh(&end, &bar->terrain, ridge, which, at);
    const tn_node node = ridge->ends[which];
    const tn_bar weight_bar = log_bar / end.weight,
                 cone_log_bar = (1 - tn_fade(end.inset)) * end.cone * weight_bar;
    for (int i = 0; i < end.count; i++) {
        const tn_vec3 direction = tn_unit(end.chords[i]);
        const tn_vec3_bar direction_bar =
            flank_vjp(at_bar, tn_factor_vjp(cone_log_bar, end.arguments[i]), at, direction);
        chord_vjp(bar, tn_unit_vjp(direction_bar, direction, tn_norm(end.chords[i])), node, end.others[i]);
    }
    const tn_bar along_bar =
        tn_outward(which) * (1 - end.cone) * tn_fade_derivative(end.inset) / TN_SEAM_WIDTH * weight_bar;
    tn_bar_accumulate(&at_bar->place, tn_bar_along(along_bar, ridge->direction));
    tn_terrain_point_vjp(bar, tn_bar_along(-along_bar, ridge->direction), node);
    return tn_bar_along(along_bar, tn_sub(at->place, tn_terrain_point(&bar->terrain, node)));
}

/* A flank is the unit vector of o - e (e . o), for the ridge's direction e and the flank's offset o. */
static void ridge_vjp(const tn_part_bar *bar, tn_footprint_bar *at_bar, tn_bar log_bar,
                      const tn_footprint *at) {
    const tn_ridge ridge = tn_ridge_of(&bar->terrain, bar->part.node, bar->part.index);
    const tn_vec3_bar sum_bar = fall_vjp(at_bar, 4.0 * tn_factor_vjp(log_bar, tn_by_sharpness(at, &ridge)),
                                         at, tn_add(ridge.flanks[0], ridge.flanks[1]));
    tn_vec3_bar direction_bar = {0};
    for (int k = 0; k < 2; k++) {
        const tn_vec3 flank = ridge.flanks[k], offset = ridge.offsets[k];
        const tn_vec3_bar flank_bar =
            tn_bar_add(sum_bar, flank_vjp(at_bar, tn_factor_vjp(log_bar, tn_by_flank(at, flank)), at, flank));
        const tn_vec3_bar across_bar = tn_unit_vjp(flank_bar, flank, tn_dot(flank, offset));
        const tn_bar along_bar = tn_bar_dot(ridge.direction, across_bar);
        tn_bar_deduct(&direction_bar, tn_bar_add(tn_bar_scale(tn_dot(ridge.direction, offset), across_bar),
                                                 tn_bar_along(along_bar, offset)));
        if (tn_terrain_has(&bar->terrain, ridge.beside[k]))
            chord_vjp(bar, tn_bar_sub(across_bar, tn_bar_along(along_bar, ridge.direction)), ridge.ends[0],
                      ridge.beside[k]);
        tn_bar_accumulate(&direction_bar, end_vjp(bar, at_bar, log_bar, at, &ridge, k));
    }
    tn_ridge_vjp(bar, (tn_vec3_bar){0}, direction_bar, (tn_bar){0}, &ridge);
}

/* The cover is the height of the triangle over the place. */
static void cover_vjp(const tn_part_bar *bar, tn_footprint_bar *at_bar, tn_bar log_bar,
                      const tn_footprint *at) {
    const tn_bar cover_bar = tn_factor_vjp(log_bar, tn_by_cover(&bar->terrain, at)) / TN_SEAM_WIDTH;
    tn_vec3 corners[3];
    tn_facet_corners(corners, &bar->terrain, tn_terrain_facet_at(&bar->terrain, at->place));
    const tn_vec3 area = tn_facet_area(corners);
    const tn_vec3_bar rise_bar = tn_bar_along(cover_bar / area.z, area);
    at_bar->sunk -= cover_bar;
    tn_bar_deduct(&at_bar->place, rise_bar);
    tn_terrain_rise_vjp(&bar->whole->terrain, rise_bar, &bar->terrain, at->place);
}

void tn_part_weight_vjp(const tn_part_bar *bar, tn_footprint_bar *at_bar, tn_bar log_bar,
                        const tn_footprint *at) {
    const tn_part_kind kind = bar->part.kind;
    (kind == TN_PART_FACET   ? facet_vjp
     : kind == TN_PART_RIDGE ? ridge_vjp
                             : cover_vjp)(bar, at_bar, log_bar, at);
    for (int side = 0; kind != TN_PART_RIDGE && side < TN_SIDES; side++) {
        if (!tn_is_bounded_by(&bar->part, side)) continue;
        const tn_bar inset_bar = tn_factor_vjp(log_bar, tn_by_side(&bar->terrain, side, at)) / TN_SEAM_WIDTH;
        tn_terrain_size_vjp(bar, inset_bar, tn_side_size(side));
        tn_bar_deduct(&at_bar->place, tn_bar_along(inset_bar, tn_side_normal(side)));
        at_bar->sunk -= inset_bar;
    }
}
