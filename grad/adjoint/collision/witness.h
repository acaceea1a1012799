/* One adjoint for each closed form of a feature pair. */
#ifndef TN_ADJOINT_COLLISION_WITNESS_H
#define TN_ADJOINT_COLLISION_WITNESS_H

#include "adjoint/collision/shape.h"
#include "collision/witness.h"

typedef struct {
    tn_vec3_bar point[2], normal;
    tn_vec3_bar anchor[2], direction[2];
    tn_bar along[2], length;
    tn_vec3_bar view;
} tn_witness_bar;

void tn_view_vector_vjp(tn_shape_bar shapes_bar[2], tn_vec3_bar vector_bar, const tn_shape shapes[2],
                        const tn_view *view);

/* Uses witness_bar as working space, and leaves the adjoint of the view in it. */
void tn_witness_find_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *witness_bar, const tn_witness *witness,
                         const tn_shape shapes[2], const tn_point_source *source);

/* The adjoint of e0 x e1, the product of the two directions. */
static inline void tn_across_vjp(tn_witness_bar *witness_bar, tn_vec3_bar across_bar,
                                 const tn_witness *witness) {
    tn_cross_vjp(&witness_bar->direction[0], &witness_bar->direction[1], across_bar, witness->direction[0],
                 witness->direction[1]);
}

#endif
