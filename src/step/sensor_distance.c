#include "step/sensor_distance.h"

#include "collision/distance/distance.h"
#include "model/geom_shape.h"

static void take(tn_clearance *nearest, const tn_witness *witness) {
    for (int side = 0; side < 2; side++)
        nearest->ends[side ^ nearest->swapped] =
            tn_add_scaled(witness->point[side], tn_outward(side) * witness->radius[side], witness->normal);
    nearest->normal = tn_scale(tn_outward(nearest->swapped), witness->normal);
}

static void try_pair(tn_clearance *nearest, const tn_model *model, const tn_placed_shape given[2]) {
    const bool swapped = given[0].geom.type > given[1].geom.type;
    const tn_placed_shape *shapes[2] = {&given[swapped], &given[!swapped]};
    if (shapes[1]->geom.type == TN_PLANE) return;
    tn_pair pair = {.margin = tn_max(nearest->distance, 0) + TN_KINK_WIDTH};
    for (int side = 0; side < 2; side++)
        pair.shape[side] = tn_shape_of(model, &shapes[side]->geom, &shapes[side]->pose);
    tn_deepest deepest;
    if (!tn_distance_find(&deepest, &pair) || !tn_deepest_settle(&deepest, &pair)) return;
    const double distance = tn_witness_distance(&deepest.witness);
    const bool is_tied = tn_is_marginal(distance - nearest->distance);
    nearest->on_kink |= is_tied;
    if (!(distance < nearest->distance)) return;
    *nearest = (tn_clearance){.found = true,
                              .distance = distance,
                              .on_kink = is_tied || pair.on_kink || deepest.source.on_kink,
                              .shapes = {*shapes[0], *shapes[1]},
                              .swapped = swapped,
                              .source = deepest.source};
    take(nearest, &deepest.witness);
}

/* The geoms or the site of an object, from index `first` up to `end`. */
typedef struct {
    tn_object_type type;
    int first, end;
} shape_run;

static shape_run shapes_of(const tn_model *model, tn_object object) {
    if (object.type != TN_OBJECT_INERTIAL) return (shape_run){object.type, object.index, object.index + 1};
    shape_run run = {TN_OBJECT_GEOM, 0, 0};
    while (run.end < model->geom_count && model->geoms[run.end].body <= object.index)
        run.first += model->geoms[run.end++].body < object.index;
    return run;
}

tn_clearance tn_clearance_between(const tn_kinematics *kinematics, tn_object first, tn_object second,
                                  double most) {
    const shape_run a = shapes_of(kinematics->model, first), b = shapes_of(kinematics->model, second);
    tn_clearance nearest = {.distance = most};
    for (int i = a.first; i < a.end; i++)
        for (int j = b.first; j < b.end; j++)
            try_pair(&nearest, kinematics->model,
                     (tn_placed_shape[]){tn_placed_shape_of(kinematics, (tn_object){a.type, i}),
                                         tn_placed_shape_of(kinematics, (tn_object){b.type, j})});
    return nearest;
}

/* The sensor's normal runs from the first surface to the second, so it turns round where they overlap. */
double tn_sense_clearance(const tn_sensing *at, const tn_sensor *sensor, int component) {
    const tn_clearance nearest =
        tn_clearance_between(at->kinematics, sensor->object, sensor->reference, sensor->cutoff);
    if (sensor->type == TN_SENSOR_DISTANCE) return nearest.distance;
    if (!nearest.found) return 0;
    if (sensor->type == TN_SENSOR_FROM_TO) return tn_component(nearest.ends[component / 3], component % 3);
    return tn_sign_of(nearest.distance) * tn_component(nearest.normal, component);
}
