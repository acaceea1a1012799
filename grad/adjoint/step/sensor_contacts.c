#include "adjoint/step/sensor_contacts.h"

#include "adjoint/step/sensor_frames.h"
#include "adjoint/step/sensor_subtrees.h"

/* torque = sum (own torque + (point - centre) x force),  centre = sum |force| point / weight */
static void net_vjp(const tn_sensing_bar *bar, tn_vec3_bar vector_bar, const tn_sensor *sensor, int field) {
    const tn_net_contact net = tn_net_contact_of(bar->at, sensor);
    if (net.weight == 0) return;
    tn_spatial_bar sum_bar = {0};
    if (field == TN_CONTACT_FORCE) sum_bar.linear = vector_bar;
    if (field == TN_CONTACT_TORQUE) sum_bar.angular = vector_bar;
    const tn_vec3_bar moment_bar =
        tn_bar_scale(1 / net.weight, field == TN_CONTACT_POS
                                         ? vector_bar
                                         : tn_bar_cross(tn_scale(-1, net.wrench.linear), sum_bar.angular));
    for (int c = 0; c < bar->at->contacts->count; c++) {
        const tn_sensed_contact *contact = &bar->at->contacts->items[c];
        const int sign = tn_contact_match(bar->at, sensor, contact);
        const tn_vec3 force = contact->wrench.linear, arm = tn_sub(contact->point->pos, net.centre);
        if (sign == 0 || tn_vec3_is_zero(force)) continue;
        tn_sensed_contact_bar *own = &bar->contacts[c];
        const tn_spatial_bar wrench_bar = tn_wrench_accumulate_at_vjp(&sum_bar, sign, arm);
        tn_spatial_bar_accumulate(&own->wrench, 1, &wrench_bar);
        tn_bar_accumulate(&own->wrench.linear, tn_bar_along(tn_bar_dot(arm, moment_bar), tn_unit(force)));
        tn_bar_accumulate(&own->point.pos, tn_bar_add(tn_bar_cross(force, wrench_bar.angular),
                                                      tn_bar_scale(tn_norm(force), moment_bar)));
    }
}

static void vector_vjp(const tn_sensing_bar *bar, tn_vec3_bar vector_bar, int index, int field) {
    const tn_sensed_contact *contact = &bar->at->contacts->items[index];
    tn_sensed_contact_bar *own = &bar->contacts[index];
    if (field == TN_CONTACT_FORCE || field == TN_CONTACT_TORQUE) {
        tn_bar_accumulate(field == TN_CONTACT_FORCE ? &own->wrench.linear : &own->wrench.angular, vector_bar);
        return;
    }
    for (int side = 0; side < 2; side++) {
        const int body = bar->at->model->geoms[contact->manifold->geom[side]].body;
        const tn_vec3_bar velocity_bar = tn_bar_scale(side ? 1 : -1, vector_bar);
        if (field == TN_CONTACT_ANGVEL)
            tn_bar_accumulate(&bar->bodies[body].twist.angular, velocity_bar);
        else
            tn_bar_accumulate(&own->point.pos,
                              tn_sensed_velocity_vjp(bar, velocity_bar, body, contact->point->pos));
    }
}

/* value = axis . vector */
static void component_vjp(const tn_sensing_bar *bar, tn_bar value_bar, int index, tn_datum datum) {
    const tn_sensed_contact *contact = &bar->at->contacts->items[index];
    const tn_mat3 axes = tn_sensed_axes(contact->point);
    const tn_vec3_bar axis_bar = tn_bar_along(value_bar, tn_contact_vector(bar->at, contact, datum.field));
    tn_contact_point_bar *point_bar = &bar->contacts[index].point;
    if (datum.axis == 2)
        tn_cross_vjp(&point_bar->normal, &point_bar->tangent, axis_bar, axes.axis[0], axes.axis[1]);
    else
        tn_bar_accumulate(datum.axis == 0 ? &point_bar->normal : &point_bar->tangent, axis_bar);
    vector_vjp(bar, tn_bar_along(value_bar, axes.axis[datum.axis]), index, datum.field);
}

void tn_sense_contact_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor,
                          int component) {
    const tn_datum datum = tn_datum_of(sensor, component);
    const tn_vec3_bar vector_bar = tn_bar_along(value_bar, tn_mat3_identity().axis[datum.axis]);
    if (datum.field == TN_CONTACT_FOUND) return;
    if (sensor->reduction == TN_REDUCE_NET_FORCE) {
        if (datum.slot == 0) net_vjp(bar, vector_bar, sensor, datum.field);
        return;
    }
    const tn_contact_slot slot = tn_contact_in_slot(bar->at, sensor, datum.slot);
    if (slot.contact < 0) return;
    if (slot.on_tie) tn_flag_kink(bar->kinematics->model_bar, value_bar);
    tn_contact_point_bar *point_bar = &bar->contacts[slot.contact].point;
    switch (datum.field) {
    case TN_CONTACT_DISTANCE: point_bar->distance += value_bar; break;
    case TN_CONTACT_POS: tn_bar_accumulate(&point_bar->pos, vector_bar); break;
    case TN_CONTACT_NORMAL: tn_bar_accumulate(&point_bar->normal, tn_bar_scale(slot.sign, vector_bar)); break;
    case TN_CONTACT_TANGENT:
        tn_bar_accumulate(&point_bar->tangent, tn_bar_scale(slot.sign, vector_bar));
        break;
    default: component_vjp(bar, tn_axis_sign(slot.sign, datum.axis) * value_bar, slot.contact, datum);
    }
}
