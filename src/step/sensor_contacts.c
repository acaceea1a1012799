#include "step/sensor_contacts.h"

#include "collision/pair.h"
#include "step/sensor_frames.h"
#include "step/sensor_subtrees.h"

static bool includes(const tn_model *model, tn_object object, int geom) {
    int body = model->geoms[geom].body;
    switch (object.type) {
    case TN_OBJECT_GEOM: return geom == object.index;
    case TN_OBJECT_INERTIAL: return body == object.index;
    case TN_OBJECT_BODY:
        while (body > object.index) body = model->bodies[body].parent;
        return body == object.index;
    default: return true;
    }
}

int tn_contact_match(const tn_sensing *at, const tn_sensor *sensor, const tn_sensed_contact *contact) {
    if (sensor->object.type == TN_OBJECT_SITE &&
        !tn_site_holds(at, sensor->object.index, contact->point->pos))
        return 0;
    const int *geoms = contact->manifold->geom;
    for (int first = 0; first < 2; first++)
        if (includes(at->model, sensor->object, geoms[first]) &&
            includes(at->model, sensor->reference, geoms[!first]))
            return 1 - 2 * first;
    return 0;
}

/* Slots are filled in the rising order of this. */
static double rank_of(const tn_sensor *sensor, const tn_sensed_contact *contact) {
    if (sensor->reduction == TN_REDUCE_MIN_DISTANCE) return contact->point->distance;
    return sensor->reduction == TN_REDUCE_MAX_FORCE ? -tn_norm(contact->wrench.linear) : 0;
}

/* Among equals the order is MuJoCo's: by their bodies, then by their geoms, and then as they were found. */
static bool precedes(const tn_sensing *at, const tn_sensor *sensor, int first, int second) {
    double keys[2][6];
    for (int side = 0; side < 2; side++) {
        const tn_sensed_contact *contact = &at->contacts->items[side ? second : first];
        const int *geoms = contact->manifold->geom, low = geoms[geoms[1] < geoms[0]],
                  high = geoms[0] + geoms[1] - low;
        const double key[] = {
            rank_of(sensor, contact), at->model->geoms[low].body, at->model->geoms[high].body, low, high,
            side ? second : first};
        for (int k = 0; k < TN_COUNT_OF(key); k++) keys[side][k] = key[k];
    }
    for (int k = 0; k < TN_COUNT_OF(keys[0]); k++)
        if (keys[0][k] != keys[1][k]) return keys[0][k] < keys[1][k];
    return false;
}

/* The first match after `last`, which may be -1; or -1. */
static int next_match(const tn_sensing *at, const tn_sensor *sensor, int last) {
    int next = -1;
    for (int c = 0; c < at->contacts->count; c++)
        if (tn_contact_match(at, sensor, &at->contacts->items[c]) &&
            (last < 0 || precedes(at, sensor, last, c)) && (next < 0 || precedes(at, sensor, c, next)))
            next = c;
    return next;
}

tn_contact_slot tn_contact_in_slot(const tn_sensing *at, const tn_sensor *sensor, int slot) {
    const tn_sensed_contact *contacts = at->contacts->items;
    tn_contact_slot chosen = {.contact = next_match(at, sensor, -1)};
    for (; slot > 0 && chosen.contact >= 0; slot--) chosen.contact = next_match(at, sensor, chosen.contact);
    if (chosen.contact < 0) return chosen;
    const double rank = rank_of(sensor, &contacts[chosen.contact]);
    chosen.sign = tn_contact_match(at, sensor, &contacts[chosen.contact]);
    for (int c = 0; c < at->contacts->count; c++) {
        if (!tn_contact_match(at, sensor, &contacts[c])) continue;
        chosen.matches++;
        chosen.on_tie |=
            c != chosen.contact && rank != 0 && tn_is_marginal(rank_of(sensor, &contacts[c]) - rank);
    }
    return chosen;
}

tn_net_contact tn_net_contact_of(const tn_sensing *at, const tn_sensor *sensor) {
    tn_net_contact net = {0};
    const tn_sensed_contact *first = at->contacts->items, *end = first + at->contacts->count;
    for (const tn_sensed_contact *contact = first; contact < end; contact++) {
        if (!tn_contact_match(at, sensor, contact)) continue;
        net.matches++;
        net.weight += tn_norm(contact->wrench.linear);
        net.centre = tn_add_scaled(net.centre, tn_norm(contact->wrench.linear), contact->point->pos);
    }
    if (net.weight == 0) return net;
    net.centre = tn_scale(1 / net.weight, net.centre);
    for (const tn_sensed_contact *contact = first; contact < end; contact++)
        tn_wrench_accumulate_at(&net.wrench, tn_contact_match(at, sensor, contact), &contact->wrench,
                                tn_sub(contact->point->pos, net.centre));
    return net;
}

/* The sum stands for one contact, whose frame is the world's. */
static double sense_net(const tn_sensing *at, const tn_sensor *sensor, tn_datum datum) {
    const tn_net_contact net = tn_net_contact_of(at, sensor);
    if (datum.slot > 0 || net.matches == 0) return 0;
    switch (datum.field) {
    case TN_CONTACT_FOUND: return net.matches;
    case TN_CONTACT_FORCE: return tn_component(net.wrench.linear, datum.axis);
    case TN_CONTACT_TORQUE: return tn_component(net.wrench.angular, datum.axis);
    case TN_CONTACT_POS: return tn_component(net.centre, datum.axis);
    case TN_CONTACT_NORMAL: return datum.axis == 0;
    case TN_CONTACT_TANGENT: return datum.axis == 1;
    default: return 0;
    }
}

tn_vec3 tn_contact_vector(const tn_sensing *at, const tn_sensed_contact *contact, int field) {
    if (field == TN_CONTACT_FORCE) return contact->wrench.linear;
    if (field == TN_CONTACT_TORQUE) return contact->wrench.angular;
    tn_vec3 velocities[2];
    for (int side = 0; side < 2; side++) {
        const int body = at->model->geoms[contact->manifold->geom[side]].body;
        velocities[side] = field == TN_CONTACT_ANGVEL ? at->motion.twists[body].angular
                                                      : tn_sensed_velocity(at, body, contact->point->pos);
    }
    return tn_sub(velocities[1], velocities[0]);
}

double tn_sense_contact(const tn_sensing *at, const tn_sensor *sensor, int component) {
    const tn_datum datum = tn_datum_of(sensor, component);
    if (sensor->reduction == TN_REDUCE_NET_FORCE) return sense_net(at, sensor, datum);
    const tn_contact_slot slot = tn_contact_in_slot(at, sensor, datum.slot);
    if (slot.contact < 0) return 0;
    const tn_sensed_contact *contact = &at->contacts->items[slot.contact];
    switch (datum.field) {
    case TN_CONTACT_FOUND: return slot.matches;
    case TN_CONTACT_DISTANCE: return contact->point->distance;
    case TN_CONTACT_POS: return tn_component(contact->point->pos, datum.axis);
    case TN_CONTACT_NORMAL: return slot.sign * tn_component(contact->point->normal, datum.axis);
    case TN_CONTACT_TANGENT: return slot.sign * tn_component(contact->point->tangent, datum.axis);
    default:
        return tn_axis_sign(slot.sign, datum.axis) * tn_dot(tn_sensed_axes(contact->point).axis[datum.axis],
                                                            tn_contact_vector(at, contact, datum.field));
    }
}
