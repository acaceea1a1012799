/* The adjoint of a manifold on a height field, part by part. */
#ifndef TN_ADJOINT_COLLISION_TERRAIN_SEARCH_H
#define TN_ADJOINT_COLLISION_TERRAIN_SEARCH_H

#include "adjoint/collision/pair.h"
#include "collision/terrain/search.h"

typedef struct {
    tn_terrain terrain;
    tn_pair_bar *pair;      /* The field and the solid. */
    tn_manifold_bar *whole; /* With the kept points. */
    tn_terrain_part part;
    tn_contact_point points[TN_MAX_MANIFOLD_POINTS]; /* The part's, */
    tn_manifold_bar own;                             /* and their adjoints. */
} tn_part_bar;

/* Whether a kept point belongs to the part, and has an adjoint. */
static inline bool tn_part_holds(const tn_part_bar *bar, int index) {
    return tn_point_is_reached(bar->whole, index) &&
           tn_part_place(&bar->whole->points[index]) == bar->part.place;
}
/* Of an entry of the field's size, and of a sample's place in the field's frame. */
void tn_terrain_size_vjp(const tn_part_bar *bar, tn_bar size_bar, int entry);
void tn_terrain_point_vjp(const tn_part_bar *bar, tn_vec3_bar point_bar, tn_node node);
/* Of a triangle's unit normal, likewise. */
void tn_facet_normal_vjp(const tn_part_bar *bar, tn_vec3_bar normal_bar, tn_facet facet);
/* Take the adjoints of the part's points to the solid, and to the part's shape. A rigid motion of that shape
 * is one of the field, so this also adds to the field's pose. */
void tn_part_points_vjp(tn_part_bar *bar, tn_shape_bar *shape_bar, const tn_shape *shape);

void tn_prism_part_vjp(tn_part_bar *bar);
void tn_surface_part_vjp(tn_part_bar *bar);

void tn_terrain_manifold_vjp(tn_pair_bar *pair, tn_manifold_bar *bar, const tn_terrain *terrain);

#endif
