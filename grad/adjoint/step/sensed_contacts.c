#include "adjoint/step/sensed_contacts.h"

#include "adjoint/constraint/contact.h"
#include "adjoint/constraint/surface.h"
#include "constraint/point_impulse.h"

static void geometry_vjp(const tn_sensing_bar *bar, const tn_contact_point_bar *point_bar,
                         const tn_manifold_rows *manifold, int index) {
    if (tn_bars_are_zero((const tn_bar *)point_bar, sizeof *point_bar / sizeof(tn_bar))) return;
    tn_manifold_bar found_bar;
    tn_found_bars_open(&found_bar, manifold);
    *tn_point_bar(&found_bar, index) = *point_bar;
    tn_manifold_geometry_vjp(bar->kinematics, bar->forces->qvel, &found_bar, manifold, bar->at->solved->qvel);
}

/* Along each axis of its frame, a point's impulse is a friction coefficient times one row of a cone, or times
 * the difference of two edges of a pyramid. All edges add to the normal impulse. */
static void impulse_vjp(const tn_sensing_bar *bar, const tn_spatial_bar *impulse_bar,
                        const tn_point_rows *rows) {
    const tn_manifold_rows *manifold = rows->manifold;
    const tn_geom *geoms = bar->at->model->geoms;
    const tn_mat3 frame = tn_contact_frame(rows);
    const double *own = bar->at->solved->solution.impulses + rows->first_row;
    tn_bar *own_bar = bar->loads.impulses + rows->first_row;
    tn_vec3_bar frame_bar[3] = {0};
    tn_interface_bar interface_bar = {0};
    for (int r = 0; r < (manifold->pyramidal ? tn_rows_per_point(manifold->interface.condim, true) : 1);
         r++) {
        own_bar[r] += tn_bar_dot(rows->normal, impulse_bar->linear);
        tn_bar_accumulate(&frame_bar[0], tn_bar_scale(own[r], impulse_bar->linear));
    }
    for (int axis = 1; axis < manifold->interface.condim; axis++) {
        const int row = manifold->pyramidal ? 2 * axis - 2 : axis;
        const double friction = manifold->interface.friction[axis - 1],
                     amount = manifold->pyramidal ? own[row] - own[row + 1] : own[row];
        const tn_vec3_bar vector_bar = axis < 3 ? impulse_bar->linear : impulse_bar->angular;
        const tn_bar along_bar = tn_bar_dot(frame.axis[axis % 3], vector_bar);
        tn_bar_accumulate(&frame_bar[axis % 3], tn_bar_scale(friction * amount, vector_bar));
        interface_bar.friction[axis - 1] = amount * along_bar;
        own_bar[row] += friction * along_bar;
        if (manifold->pyramidal) own_bar[row + 1] -= friction * along_bar;
    }
    tn_interface_vjp(bar->kinematics->model_bar, &interface_bar, &manifold->interface,
                     &geoms[manifold->geom[0]].surface, &geoms[manifold->geom[1]].surface);
    tn_contact_point_bar point_bar = {.normal = frame_bar[0], .tangent = frame_bar[1]};
    tn_cross_vjp(&point_bar.normal, &point_bar.tangent, frame_bar[2], rows->normal, rows->tangent);
    geometry_vjp(bar, &point_bar, manifold, rows->index[0]);
}

tn_bar tn_sensed_contacts_vjp(const tn_sensing_bar *bar, const tn_sensed_contact_bar *contacts_bar,
                              const tn_sensed_contacts *contacts) {
    const tn_sensing *term = bar->at;
    for (int c = 0; c < contacts->count; c++) {
        const tn_sensed_contact *contact = &contacts->items[c];
        if (contact->term == term)
            geometry_vjp(bar, &contacts_bar[c].point, contact->manifold,
                         (int)(contact->point - contact->manifold->found_points[0]));
    }
    const double *h = &term->model->timestep, factor = tn_load_factor(term);
    tn_bar factor_bar = {0};
    for (const tn_contact_load *load = contacts->loads; load < contacts->loads + contacts->load_count;
         load++) {
        const tn_spatial_bar *wrench_bar = &contacts_bar[load->contact].wrench;
        if (load->term != term || tn_bars_are_zero(wrench_bar->at, 6)) continue;
        const tn_spatial impulse = tn_point_impulse(load->rows, term->solved->solution.impulses);
        tn_spatial_bar impulse_bar = {0};
        tn_spatial_bar_accumulate(&impulse_bar, factor, wrench_bar);
        factor_bar += tn_spatial_bar_dot(&impulse, wrench_bar);
        impulse_vjp(bar, &impulse_bar, load->rows);
    }
    *tn_field_bar(bar->kinematics->model_bar, h) -= factor / *h * factor_bar;
    return factor_bar / *h;
}
