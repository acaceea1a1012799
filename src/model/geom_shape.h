/* A model's geoms as shapes. */
#ifndef TN_MODEL_GEOM_SHAPE_H
#define TN_MODEL_GEOM_SHAPE_H

#include "model/law.h"
#include "shapes/shape.h"
#include "shapes/terrain.h"

/* NULL unless the geom is a mesh that collides. */
static inline const tn_hull *tn_hull_of(const tn_model *model, const tn_geom *geom) {
    return geom->mesh < 0 ? NULL : (const tn_hull *)(model->hull_words + geom->mesh);
}

static inline tn_shape tn_shape_of(const tn_model *model, const tn_geom *geom, const tn_pose *pose) {
    const tn_vec3 half = geom->core_half;
    const tn_hull *hull = tn_hull_of(model, geom);
    if (hull && !tn_law_of(model)->speculative) hull = tn_merged_hull(hull);
    return (tn_shape){
        pose,      {half.x, half.y, half.z}, geom->core_radius, tn_shape_descriptors[geom->type], hull,
        geom->type};
}

static inline tn_terrain tn_terrain_of(const tn_model *model, int height_field) {
    const tn_height_field *field = &model->height_fields[height_field];
    return (tn_terrain){
        (field->adjustable ? model->elevations : model->hull_words) + field->first,
        field->size,
        field->rows,
        field->columns,
        {2 * field->size[TN_HALF_X] / (field->columns - 1), 2 * field->size[TN_HALF_Y] / (field->rows - 1)}};
}

/* Set what follows from a geom's type and sizes. */
void tn_geom_derive(const tn_model *model, tn_geom *geom);

#endif
