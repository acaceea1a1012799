/* The letters are those of collision/mujoco/capsule_box.h. */
#include "adjoint/collision/mujoco/capsule_box.h"

#include "collision/mujoco/capsule_box.h"

typedef struct {
    tn_bar centre[3], axis[3], lift;
    tn_vec3_bar outward;
} spheres_bar;

/* Of p = c + s u, with s held. Returns the adjoint of s. */
static tn_bar centre_vjp(spheres_bar *bar, tn_vec3_bar p_bar, const tn_capsule_spheres *spheres,
                         double along) {
    tn_bar_accumulate_array(bar->centre, p_bar);
    tn_bar_accumulate_array(bar->axis, tn_bar_scale(along, p_bar));
    return tn_bar_dot(tn_vec3_load(spheres->axis), p_bar);
}

/* The nearest place solves sum_k u_k (c_k + s u_k - side_k S_k) = 0, over the axes that fix the feature. */
static void nearest_vjp(tn_pair_bar *pair, spheres_bar *bar, tn_bar along_bar,
                        const tn_capsule_spheres *spheres) {
    const double *u = spheres->axis, along = spheres->places[0].along;
    double slope = 0;
    for (int k = 0; k < 3; k++)
        if (spheres->nearest[k]) slope += u[k] * u[k];
    const tn_bar sum_bar = -along_bar / slope;
    for (int k = 0; k < 3; k++) {
        const int8_t side = spheres->nearest[k];
        if (!side) continue;
        bar->centre[k] += u[k] * sum_bar;
        bar->axis[k] += (spheres->centre[k] + 2 * along * u[k] - side * pair->shapes[1].half[k]) * sum_bar;
        pair->bars[1].half[k] -= side * u[k] * sum_bar;
    }
}

static void place_vjp(tn_pair_bar *pair, spheres_bar *bar, tn_bar along_bar,
                      const tn_capsule_spheres *spheres, int index) {
    const tn_axis_place *place = &spheres->places[index];
    const int k = place->axis;
    if (place->rule == TN_ONE_SPAN) {
        const tn_bar span_bar = along_bar / spheres->axis[k];
        pair->bars[1].half[k] += 2.0 * place->sign * span_bar;
        bar->axis[k] -= (place->along - spheres->places[0].along) * span_bar;
        place = &spheres->places[0];
    }
    if (place->rule == TN_AT_END) pair->bars[0].half[2] += (double)place->sign * along_bar;
    if (place->rule == TN_NEAREST) nearest_vjp(pair, bar, along_bar, spheres);
    if (place->rule != TN_AT_SIDE) return;
    const tn_bar side_bar = along_bar / spheres->axis[k];
    pair->bars[1].half[k] += (double)place->sign * side_bar;
    bar->centre[k] -= side_bar;
    bar->axis[k] -= place->along * side_bar;
}

/* c = c0 + lift N, and lift = r - N . c0 + sum_k |N_k| S_k + L |N . u|. Over an edge along e, N is the unit
 * vector of +-u x e, and the last term is zero. This leaves the adjoint of c0 in that of c. */
static void lift_vjp(tn_pair_bar *pair, spheres_bar *bar, const tn_capsule_spheres *spheres, tn_vec3 centre) {
    const tn_vec3 outward = spheres->outward, axis = tn_vec3_load(spheres->axis),
                  sides = {tn_sign_of(outward.x), tn_sign_of(outward.y), tn_sign_of(outward.z)};
    const tn_vec3_bar lifted_bar = tn_bar_load(bar->centre);
    const tn_bar lift_bar = bar->lift + tn_bar_dot(outward, lifted_bar);
    pair->bars[0].radius += lift_bar;
    tn_bar_accumulate_array(bar->centre, tn_bar_along(-lift_bar, outward));
    tn_bar_accumulate_array(pair->bars[1].half, tn_bar_times(sides, tn_bar_along(lift_bar, outward)));
    if (spheres->across < 0) {
        const double cosine = tn_dot(outward, axis);
        pair->bars[0].half[2] += fabs(cosine) * lift_bar;
        tn_bar_accumulate_array(
            bar->axis, tn_bar_along(tn_towards(pair->shapes[0].half[2], cosine) * lift_bar, outward));
        return;
    }
    const tn_vec3 edge = tn_mat3_identity().axis[spheres->across];
    const tn_vec3_bar outward_bar =
        tn_bar_add(tn_bar_add(bar->outward, tn_bar_scale(spheres->lift, lifted_bar)),
                   tn_bar_along(lift_bar, tn_sub(tn_stretch(&pair->shapes[1], sides), centre)));
    const double signed_sine = tn_dot(outward, tn_cross(axis, edge));
    tn_bar_accumulate_array(bar->axis, tn_bar_cross(edge, tn_unit_vjp(outward_bar, outward, signed_sine)));
}

/* With w from the box to the sphere's centre p, and n = w / |w|: distance = |w| - r - lift and
 * pos = p - (w + r n + lift N) / 2. Returns the adjoint of p. */
static tn_vec3_bar sphere_vjp(tn_pair_bar *pair, spheres_bar *bar, const tn_contact_point_bar *point_bar,
                              const tn_capsule_spheres *spheres, int index) {
    const tn_shape *box = &pair->shapes[1];
    const tn_vec3 way = tn_way_from_box(box, tn_sphere_centre(spheres, index)), normal = tn_unit(way);
    tn_vec3_bar p_bar = tn_bar_apply_transposed(&box->pose->rot, point_bar->pos);
    const tn_vec3_bar back_bar = tn_bar_scale(-0.5, p_bar),
                      normal_bar = tn_bar_sub(tn_bar_scale(pair->shapes[0].radius, back_bar),
                                              tn_bar_apply_transposed(&box->pose->rot, point_bar->normal));
    pair->bars[0].radius += tn_bar_dot(normal, back_bar) - point_bar->distance;
    bar->lift = tn_bar_dot(spheres->outward, back_bar) - point_bar->distance;
    bar->outward = tn_bar_scale(spheres->lift, back_bar);
    /* w_k = p_k - side_k S_k where the centre is beyond a side, and is zero elsewhere. */
    const tn_vec3 sides = {(way.x > 0) - (way.x < 0), (way.y > 0) - (way.y < 0), (way.z > 0) - (way.z < 0)};
    const tn_vec3_bar excess_bar =
        tn_bar_times(sides, tn_bar_add(tn_bar_add(back_bar, tn_bar_along(point_bar->distance, normal)),
                                       tn_unit_vjp(normal_bar, normal, tn_norm(way))));
    tn_bar_accumulate_array(pair->bars[1].half, tn_bar_scale(-1, excess_bar));
    tn_bar_accumulate(&p_bar, tn_bar_times(sides, excess_bar));
    return p_bar;
}

void tn_axis_sphere_vjp(tn_pair_bar *pair, const tn_contact_point_bar *point_bar,
                        const tn_contact_point *point) {
    const tn_pose *capsule = pair->shapes[0].pose, *box = pair->shapes[1].pose;
    const int index = point->source.feature[0].from;
    tn_pair again = {.shape = {pair->shapes[0], pair->shapes[1]}, .margin = INFINITY};
    tn_capsule_spheres spheres;
    if (!tn_capsule_spheres_find(&spheres, &again)) return;

    tn_fixed_point_vjp(pair->bars[1].pose, point_bar->pos, box, point->pos);
    tn_fixed_direction_vjp(pair->bars[1].pose, point_bar->normal, point->normal);
    spheres_bar bar = {0};
    const tn_vec3_bar p_bar = sphere_vjp(pair, &bar, point_bar, &spheres, index);
    place_vjp(pair, &bar, centre_vjp(&bar, p_bar, &spheres, spheres.places[index].along), &spheres, index);
    if (spheres.lift > 0) lift_vjp(pair, &bar, &spheres, tn_to_local(box, capsule->pos));

    /* Moving the box changes c and u as moving the capsule the other way does. */
    const tn_vec3_bar centre_bar = tn_bar_apply(&box->rot, tn_bar_load(bar.centre)),
                      axis_bar = tn_bar_apply(&box->rot, tn_bar_load(bar.axis));
    for (int side = 0; side < 2; side++) {
        tn_pose_bar *pose_bar = pair->bars[side].pose;
        tn_fixed_point_vjp(pose_bar, tn_bar_scale(tn_outward(side), centre_bar), pair->shapes[side].pose,
                           capsule->pos);
        tn_fixed_direction_vjp(pose_bar, tn_bar_scale(tn_outward(side), axis_bar), capsule->rot.axis[2]);
    }
}
