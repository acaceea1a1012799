#include "model/geom_shape.h"

static double size_at(const tn_geom *geom, int index) {
    return index == TN_NO_SIZE ? 0 : geom->size[index];
}

/* The elevations of a large field stay between 0 and 1. */
static void bound_height_field(const tn_model *model, tn_geom *geom) {
    const tn_height_field *field = &model->height_fields[geom->height_field];
    double highest = 1;
    for (int i = 0; i < field->adjustable; i++)
        highest = tn_max(highest, model->elevations[field->first + i]);
    geom->core_half =
        (tn_vec3){field->size[TN_HALF_X], field->size[TN_HALF_Y],
                  tn_max(highest * field->size[TN_ELEVATION_SCALE], field->size[TN_BASE_DEPTH])};
    geom->bounding_radius = tn_norm(geom->core_half);
}

void tn_geom_derive(const tn_model *model, tn_geom *geom) {
    const tn_shape_descriptor *descriptor = tn_shape_descriptors[geom->type];
    const tn_hull *hull = tn_hull_of(model, geom);
    const int *sizes = descriptor->half_sizes;
    geom->cache_anchor = descriptor->cache_anchor;
    geom->bounding_radius = descriptor->bounding_radius(geom->size);
    geom->core_half =
        hull ? hull->half
             : (tn_vec3){size_at(geom, sizes[0]), size_at(geom, sizes[1]), size_at(geom, sizes[2])};
    geom->core_radius = size_at(geom, descriptor->radius_size);
    if (geom->type == TN_HEIGHT_FIELD) bound_height_field(model, geom);
}
