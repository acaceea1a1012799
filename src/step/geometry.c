/* The public view of the geoms' shapes and poses, and of the joints' kinds. */
#include <tenon/geometry.h>

#include "base/error.h"
#include "dynamics/kinematics.h"
#include "model/geom_shape.h"
#include "model/inputs.h"
#include "model/state.h"

static const tn_joint_kind JOINT_KINDS[] = {[TN_JOINT_FREE] = TN_FREE_JOINT,
                                            [TN_JOINT_BALL] = TN_BALL_JOINT,
                                            [TN_JOINT_SLIDE] = TN_SLIDE_JOINT,
                                            [TN_JOINT_HINGE] = TN_HINGE_JOINT};

tn_status tn_joint_describe(const tn_model *model, int joint, tn_joint_shape *shape, tn_error *err) {
    if (!model) return tn_fail(err, TN_BAD_INPUT, "the model is NULL");
    if (joint < 0 || joint >= model->joint_count)
        return tn_fail(err, TN_BAD_INPUT, "there is no joint %d; the model has %d", joint,
                       model->joint_count);
    TN_TRY(tn_check_struct(shape, "shape", err));
    const tn_joint *described = &model->joints[joint];
    *shape = (tn_joint_shape){sizeof *shape, JOINT_KINDS[described->type], described->body};
    return TN_OK;
}

static tn_status check_geom(const tn_model *model, int geom, tn_error *err) {
    if (!model) return tn_fail(err, TN_BAD_INPUT, "the model is NULL");
    if (geom < 0 || geom >= model->geom_count)
        return tn_fail(err, TN_BAD_INPUT, "there is no geom %d; the model has %d", geom, model->geom_count);
    return TN_OK;
}

static bool is_moved_by_inputs(const tn_model *model, int body) {
    const int weld = model->bodies[body].weld;
    return model->bodies[weld].mocap && tn_takes_any(tn_pose_inputs(model, weld), TN_POSE_SIZE);
}

tn_status tn_geom_describe(const tn_model *model, int geom, tn_geom_shape *shape, tn_error *err) {
    TN_TRY(check_geom(model, geom, err));
    TN_TRY(tn_check_struct(shape, "shape", err));
    const tn_geom *described = &model->geoms[geom];
    const tn_hull *hull = tn_hull_of(model, &model->geoms[geom]);
    *shape = (tn_geom_shape){.size = sizeof *shape,
                             .kind = tn_shape_descriptors[described->type]->kind,
                             .body = described->body,
                             .moves = model->bodies[described->body].tree >= 0 ||
                                      is_moved_by_inputs(model, described->body),
                             .dimensions = {described->size[0], described->size[1], described->size[2]},
                             .vertex_count = hull ? hull->vertex_count : 0};
    for (int face = 0; hull && face < hull->face_count; face++)
        shape->triangle_count += tn_hull_faces(hull)[face].corners.count - 2;
    if (described->type != TN_HEIGHT_FIELD) return TN_OK;
    const tn_terrain terrain = tn_terrain_of(model, described->height_field);
    for (int k = 0; k < 3; k++) shape->dimensions[k] = terrain.size[k];
    shape->vertex_count = tn_terrain_vertex_count(&terrain);
    shape->triangle_count = tn_terrain_triangle_count(&terrain);
    return TN_OK;
}

tn_status tn_geom_hull(const tn_model *model, int geom, double *vertices, int *triangles, tn_error *err) {
    TN_TRY(check_geom(model, geom, err));
    const tn_hull *hull = tn_hull_of(model, &model->geoms[geom]);
    if (!hull && model->geoms[geom].type != TN_HEIGHT_FIELD) return TN_OK;
    if (!vertices || !triangles)
        return tn_fail(err, TN_BAD_INPUT, "the place for the vertices or the triangles is NULL");
    if (!hull) {
        const tn_terrain terrain = tn_terrain_of(model, model->geoms[geom].height_field);
        tn_terrain_surface(&terrain, vertices, triangles);
        return TN_OK;
    }
    for (int i = 0; i < hull->vertex_count; i++, vertices += 3)
        tn_vec3_store(vertices, tn_hull_vertices(hull)[i].pos);
    for (int face = 0; face < hull->face_count; face++) {
        const tn_hull_run run = tn_hull_faces(hull)[face].corners;
        const tn_hull_corner *corners = tn_hull_corners(hull, run);
        for (int i = 2; i < run.count; i++) {
            *triangles++ = corners[0].vertex;
            *triangles++ = corners[i - 1].vertex;
            *triangles++ = corners[i].vertex;
        }
    }
    return TN_OK;
}

tn_status tn_geom_poses(const tn_model *model, const double *state, double *poses, tn_error *err) {
    return tn_geom_poses_under(model, state, NULL, poses, err);
}

tn_status tn_geom_poses_under(const tn_model *model, const double *state, const double *ctrl, double *poses,
                              tn_error *err) {
    if (!model || !poses) return tn_fail(err, TN_BAD_INPUT, "the model or the place for the poses is NULL");
    TN_TRY(tn_state_check(model, state, ctrl, err));
    tn_arena arena = {0};
    tn_kinematics kinematics;
    const bool computed = tn_kinematics_under(&kinematics, model, state, ctrl, &arena);
    tn_status status = computed ? TN_OK : tn_out_of_memory(err);
    for (int i = 0; status == TN_OK && i < model->geom_count; i++, poses += 7) {
        const tn_geom *geom = &model->geoms[i];
        tn_vec3_store(poses, tn_geom_pose(&kinematics, i).pos);
        tn_quat_store(poses + 3, tn_quat_product(kinematics.orientations[geom->body], geom->frame.unit_quat));
        for (int k = 0; k < 7; k++)
            if (!isfinite(poses[k]))
                status = tn_fail(err, TN_NOT_FINITE, "the pose of geom '%s' overflowed",
                                 tn_model_name(model, TN_GEOM, i));
    }
    tn_arena_free(&arena);
    return status;
}
