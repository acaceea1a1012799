#include "collision/terrain/footprint.h"

#include "collision/coulomb/sweep.h"

tn_landing tn_landing_of(const tn_shape *solid, const tn_travel *const *travel,
                         const tn_contact_point *point) {
    tn_landing landing = {.core = tn_add_scaled(point->pos, point->gap / 2 + solid->radius, point->normal),
                          .height = point->gap + solid->radius};
    if (!travel || point->gap <= 0) return landing;
    landing.rider = tn_has_curves(solid) ? solid->pose->pos : landing.core;
    landing.move = tn_scale(-1, tn_relative_travel(travel, 0, landing.rider));
    const double closing = -tn_dot(point->normal, landing.move);
    landing.time = tn_min(1, point->gap / (tn_max(closing, 0) + TN_LEAST_WIDTH));
    landing.height -= landing.time * closing;
    return landing;
}

tn_footprint tn_footprint_of(const tn_shape pair[2], const tn_travel *const *travel, tn_part_kind kind,
                             const tn_sweep_record *sweep, const tn_contact_point *point) {
    tn_vec3 place = tn_add(point->pos, tn_field_lever(sweep));
    if (kind != TN_PART_RIDGE) {
        const tn_landing landing = tn_landing_of(&pair[1], travel, point);
        place = tn_add_scaled(tn_add_scaled(landing.core, landing.time, landing.move),
                              -tn_max(landing.height, 0), point->normal);
    } else {
        place = tn_add_scaled(place, -tn_min(point->gap, 0) / 2, point->normal);
    }
    return (tn_footprint){.place = tn_to_local(pair[0].pose, place),
                          .normal = tn_apply_transposed(&pair[0].pose->rot, point->normal),
                          .sunk = tn_max(-point->gap - pair[1].radius, 0),
                          .size = tn_shape_size(&pair[1]),
                          .is_sphere = pair[1].type == TN_SPHERE};
}

double tn_tilt_weight(const tn_shape *solid, const tn_contact_point *point) {
    if (!tn_has_rims(solid)) return 1;
    const double cosine = tn_dot(solid->pose->rot.axis[2], point->normal);
    return tn_fade(tn_by_tilt(point->source.feature[1], cosine * cosine));
}
