/* The adjoint of contact rows. */
#ifndef TN_ADJOINT_CONSTRAINT_CONTACT_H
#define TN_ADJOINT_CONSTRAINT_CONTACT_H

#include "adjoint/collision/collision.h"
#include "adjoint/constraint/problem.h"
#include "adjoint/dynamics/kinematics.h"
#include "constraint/contact.h"

/* Pull the rows' adjoints back to the geoms' poses, the dofs' twists, qvel and the model. Uses them up. */
void tn_add_contacts_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, const tn_problem_bar *problem_bar,
                         const tn_contact_rows *contacts, const tn_real *qvel);
/* Its part for one manifold's rows, back to the model, to the poses of moving surfaces and to what each lane
 * of its group found, whose adjoints it opens. Returns the adjoint of the manifold's twist. */
tn_spatial_bar tn_manifold_rows_vjp(const tn_kinematics_bar *bar, tn_manifold_bar found_bars[TN_WIDTH],
                                    const tn_problem_bar *problem_bar, const tn_contact_rows *contacts,
                                    const tn_manifold_rows *manifold);
/* From there back to bar->geoms and the sizes. A swept manifold also reaches the rest of `bar`, and qvel. */
void tn_manifold_geometry_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar,
                              tn_manifold_bar found_bars[TN_WIDTH], const tn_manifold_rows *manifold,
                              const tn_real *qvel);

static inline void tn_found_bars_open(tn_manifold_bar found_bars[TN_WIDTH],
                                      const tn_manifold_rows *manifold) {
    TN_FOR_LANES(lane, TN_WIDTH == 1 ? TN_ALL_LANES : manifold->group->lanes)
        tn_manifold_bar_open(&found_bars[lane], manifold->found[lane], manifold->found_points[lane],
                             manifold->sources[lane]);
}

#endif
