/* Rays against a height field. */
#ifndef TN_SHAPES_TERRAIN_RAY_H
#define TN_SHAPES_TERRAIN_RAY_H

#include "shapes/ray.h"
#include "shapes/terrain.h"

/* Replace *hit if the ray crosses the top, a side or the bottom sooner. All of those lie within `reach` of z
 * = 0. */
void tn_terrain_cast(tn_ray_hit *hit, const tn_ray *ray, const tn_terrain *terrain, double reach);

#endif
