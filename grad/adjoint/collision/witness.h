/* One adjoint for each closed form of a feature pair. */
#ifndef TN_ADJOINT_COLLISION_WITNESS_H
#define TN_ADJOINT_COLLISION_WITNESS_H

#include "adjoint/collision/collision.h"
#include "adjoint/shapes/shape.h"
#include "collision/witness.h"

typedef struct {
    tn_vec3_bar point[2], normal;
    tn_vec3_bar anchor[2], direction[2];
    tn_bar along[2], length;
} tn_witness_bar;

void tn_view_vector_vjp(tn_shape_bar shapes_bar[2], tn_vec3_bar vector_bar, const tn_shape shapes[2],
                        const tn_view *view);

/* Uses witness_bar as working space. */
void tn_witness_find_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *witness_bar, const tn_witness *witness,
                         const tn_shape shapes[2], const tn_point_source *source);

/* The whole adjoint of a point that has its own normal, for the pairing on which solids rest. */
void tn_point_on_face_vjp(tn_shape_bar shapes_bar[2], const tn_contact_point_bar *point_bar,
                          const tn_shape shapes[2], const tn_contact_point *point);

/* distance = n . (b - a) - r0 - r1 */
TN_KERNEL void tn_distance_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *bar, tn_bar distance_bar,
                               const tn_witness *witness, const tn_point_source *source) {
    const tn_vec3_bar offset_bar = tn_bar_along(distance_bar, witness->normal);
    tn_bar_deduct(&bar->point[0], offset_bar);
    tn_bar_accumulate(&bar->point[1], offset_bar);
    tn_bar_accumulate(&bar->normal, tn_bar_along(distance_bar, tn_sub(witness->point[1], witness->point[0])));
    for (int side = 0; side < 2; side++)
        tn_radius_vjp(&shapes_bar[side], -distance_bar, source->feature[side]);
}

/* pos = (a + b) / 2 + n (r0 - r1) / 2 */
TN_KERNEL void tn_middle_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *bar, tn_vec3_bar pos_bar,
                             const tn_witness *witness, const tn_point_source *source) {
    const tn_vec3_bar half_bar = tn_bar_scale(0.5, pos_bar);
    const tn_bar shift_bar = tn_bar_dot(witness->normal, half_bar);
    tn_bar_accumulate(&bar->normal, tn_bar_scale(witness->radius[0] - witness->radius[1], half_bar));
    for (int side = 0; side < 2; side++) {
        tn_bar_accumulate(&bar->point[side], half_bar);
        tn_radius_vjp(&shapes_bar[side], side ? -shift_bar : shift_bar, source->feature[side]);
    }
}

/* The adjoint of e0 x e1, the product of the two directions. */
static inline void tn_across_vjp(tn_witness_bar *witness_bar, tn_vec3_bar across_bar,
                                 const tn_witness *witness) {
    tn_cross_vjp(&witness_bar->direction[0], &witness_bar->direction[1], across_bar, witness->direction[0],
                 witness->direction[1]);
}

#endif
