#include "adjoint/step/sensor_distance.h"

#include "adjoint/collision/pair.h"

/* end = point + outward radius normal */
static void ends_vjp(tn_pair_bar *pair, tn_retraced *point, const tn_clearance_bar *clearance_bar,
                     bool swapped) {
    point->bar.normal = tn_bar_scale(tn_outward(swapped), clearance_bar->normal);
    for (int side = 0; side < 2; side++) {
        const tn_vec3_bar end_bar = clearance_bar->ends[side ^ swapped];
        point->bar.point[side] = end_bar;
        tn_bar_accumulate(&point->bar.normal,
                          tn_bar_scale(tn_outward(side) * point->witness.radius[side], end_bar));
        tn_radius_vjp(&pair->bars[side], tn_outward(side) * tn_bar_dot(point->witness.normal, end_bar),
                      point->source->feature[side]);
    }
}

static void placed_shape_vjp(const tn_kinematics_bar *bar, const tn_shape_bar *shape_bar,
                             const tn_placed_shape *shape) {
    const bool is_geom = shape->object.type == TN_OBJECT_GEOM;
    const tn_pose pose = tn_sensed_frame_of(bar->kinematics, shape->object).pose;
    tn_pose_bar *pose_bar = (is_geom ? bar->geoms : bar->sites) + shape->object.index;
    tn_fixed_point_vjp(pose_bar, shape_bar->pose->pos, &pose, shape->pose.pos);
    tn_bar_accumulate(&pose_bar->turn, shape_bar->pose->turn);
    if (!is_geom) return;
    const tn_geom *geom = &bar->kinematics->model->geoms[shape->object.index];
    tn_shape_of_vjp(tn_field_bar(bar->model_bar, geom->size), shape_bar, geom);
}

void tn_clearance_vjp(const tn_kinematics_bar *bar, const tn_clearance_bar *clearance_bar,
                      const tn_clearance *clearance) {
    if (!clearance->found) return;
    const tn_model *model = bar->kinematics->model;
    tn_pair_bar pair;
    tn_pose_bar poses_bar[2] = {0};
    for (int side = 0; side < 2; side++) {
        const tn_placed_shape *shape = &clearance->shapes[side];
        pair.shapes[side] = tn_shape_of(model, &shape->geom, &shape->pose);
        pair.bars[side] = (tn_shape_bar){.pose = &poses_bar[side]};
    }
    tn_retraced point;
    tn_retrace(&point, &pair, &clearance->source);
    ends_vjp(&pair, &point, clearance_bar, clearance->swapped);
    tn_witness_distance_vjp(&pair, &point, clearance_bar->distance);
    tn_retraced_vjp(&pair, &point);
    for (int side = 0; side < 2; side++) placed_shape_vjp(bar, &pair.bars[side], &clearance->shapes[side]);
}

void tn_sense_clearance_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor,
                            int component) {
    const tn_clearance nearest =
        tn_clearance_between(bar->at->kinematics, sensor->object, sensor->reference, sensor->cutoff);
    const tn_vec3_bar vector_bar = tn_bar_along(value_bar, tn_mat3_identity().axis[component % 3]);
    tn_clearance_bar nearest_bar = {0};
    if (sensor->type == TN_SENSOR_DISTANCE) nearest_bar.distance = value_bar;
    if (sensor->type == TN_SENSOR_FROM_TO) nearest_bar.ends[component / 3] = vector_bar;
    if (sensor->type == TN_SENSOR_NORMAL)
        nearest_bar.normal = tn_bar_scale(tn_sign_of(nearest.distance), vector_bar);
    if (nearest.on_kink ||
        (nearest.found && sensor->type == TN_SENSOR_NORMAL && tn_is_marginal(nearest.distance)))
        tn_flag_kink(bar->kinematics->model_bar, value_bar);
    tn_clearance_vjp(bar->kinematics, &nearest_bar, &nearest);
}
