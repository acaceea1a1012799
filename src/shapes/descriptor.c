#include "shapes/descriptor.h"

#define ROW(type, name) [type] = &tn_##name##_shape,
const tn_shape_descriptor *const tn_shape_descriptors[TN_SHAPE_COUNT] = {
    [TN_PLANE] = &tn_plane_shape, [TN_HEIGHT_FIELD] = &tn_height_field_shape, TN_EACH_SOLID(ROW)};
