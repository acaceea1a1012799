/* A model's geoms as shapes. */
#ifndef TN_MODEL_GEOM_SHAPE_H
#define TN_MODEL_GEOM_SHAPE_H

#include "model/law.h"
#include "shapes/shape.h"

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

/* Set what follows from a geom's type and sizes. */
void tn_geom_derive(const tn_model *model, tn_geom *geom);

#endif
