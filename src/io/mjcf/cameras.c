/* <camera>. Only those that a sensor names are read. */
#include "io/mjcf/sensed.h"

enum { FIXED = 0, ORTHOGRAPHIC = 1, FISHEYE = 2 };

#define RECORD tn_mjcf_camera
static const tn_attribute CAMERA_ROWS[] = {
    TN_POSE_ROWS,
    TN_KEYWORD("mode", mode, "fixed track trackcom targetbody targetbodycom"),
    TN_KEYWORD("projection", projection, "perspective orthographic fisheye"),
    TN_NUMBER("fovy", field_of_view),
    TN_INTEGERS("resolution", resolution, 2),
    TN_NUMBERS("sensorsize", sensor_size, 2, 2),
    TN_NUMBERS("focal", focal, 2, 2),
    TN_NUMBERS("focalpixel", focal_pixels, 2, 2),
    TN_NUMBERS("principal", principal, 2, 2),
    TN_NUMBERS("principalpixel", principal_pixels, 2, 2),
};
TN_SCHEMA(CAMERA, CAMERA_ROWS, "name class target output distortion ipd user");
#undef RECORD

typedef struct {
    int index; /* In the draft, or -1. */
    bool is_fisheye;
} known_camera;

static tn_status read_record(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_camera *record) {
    tn_schema schema = CAMERA;
    schema.open = true;
    TN_TRY(tn_mjcf_read_leaf(reader, node, &schema, record, NULL));
    return tn_mjcf_pose_complete(&record->pose, node, reader->err);
}

tn_status tn_mjcf_read_default_camera(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    return xmlHashSize(reader->sensed) > 0 ? read_record(reader, node, &scope.defaults->camera) : TN_OK;
}

/* With a sensor's size, MuJoCo's rays count the principal point from the image's corner. */
static void set_optics(tn_camera *camera, const tn_mjcf_camera *record) {
    camera->orthographic = record->projection == ORTHOGRAPHIC;
    camera->extent = record->field_of_view;
    for (int k = 0; k < 2; k++) {
        camera->resolution[k] = record->resolution[k];
        camera->focal[k] = record->resolution[1] / (2 * tan(record->field_of_view * M_PI / 360));
        camera->centre[k] = record->resolution[k] / 2.0;
        if (!(record->sensor_size[0] > 0 && record->sensor_size[1] > 0)) continue;
        const double density = record->resolution[k] / record->sensor_size[k];
        camera->focal[k] =
            record->focal_pixels[k] != 0 ? record->focal_pixels[k] : density * record->focal[k];
        camera->centre[k] =
            record->principal_pixels[k] != 0 ? record->principal_pixels[k] : density * record->principal[k];
    }
}

tn_status tn_mjcf_read_camera(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    const char *name = tn_mjcf_get(node, "name");
    if (!tn_mjcf_marked(reader, "named camera", name)) return TN_OK;
    if (tn_mjcf_marked(reader, "camera", name))
        return tn_fail_at(reader->err, tn_mjcf_origin(node), "another camera already has the name '%s'",
                          name);
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    tn_mjcf_camera record = scope.defaults->camera;
    TN_TRY(read_record(reader, node, &record));
    tn_camera camera = {.body = scope.body};
    TN_TRY(tn_mjcf_pose_resolve(&record.pose, &reader->angles, node, &camera.frame, reader->err));
    camera.frame = tn_placement_leave(scope.frame, camera.frame);
    camera.frame = tn_placement_derived(camera.frame.pos, camera.frame.quat);
    set_optics(&camera, &record);
    known_camera *known = tn_arena_array(&reader->draft.arena, known_camera, 1);
    if (!known || !tn_list_push(&reader->draft.cameras, camera)) return tn_out_of_memory(reader->err);
    *known = (known_camera){record.mode == FIXED ? reader->draft.cameras.count - 1 : -1,
                            record.projection == FISHEYE};
    return tn_mjcf_mark(reader, "camera", name, known);
}

static const char *image_flaw(const known_camera *known, const tn_camera *camera) {
    if (known->is_fisheye) return "is a fisheye";
    if (camera->resolution[0] < 1 || camera->resolution[1] < 1) return "has no pixels; give a resolution";
    const bool focuses =
        camera->focal[0] != 0 && camera->focal[1] != 0 && isfinite(camera->focal[0] + camera->focal[1]);
    return focuses ? NULL : "has no focal length; give fovy, or focal with sensorsize";
}

tn_status tn_mjcf_find_camera(tn_mjcf_reader *reader, const xmlNode *sensor, const char *name, int *index) {
    const known_camera *known = tn_mjcf_marked(reader, "camera", name);
    if (!known) return tn_fail_at(reader->err, tn_mjcf_origin(sensor), "the model has no camera '%s'", name);
    *index = known->index;
    const bool takes_image = known->index >= 0 && tn_mjcf_get(sensor, "camera");
    const char *flaw = takes_image ? image_flaw(known, &reader->draft.cameras.items[known->index]) : NULL;
    if (!flaw) return TN_OK;
    return tn_fail_at(reader->err, tn_mjcf_origin(sensor), "<%s> cannot use camera '%s', which %s",
                      tn_mjcf_tag(sensor), name, flaw);
}
