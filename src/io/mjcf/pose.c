#include "io/mjcf/pose.h"

#include "model/orientation.h"
#include "model/parameters.h"

const char *const tn_orientation_attributes[] = {"quat", "axisangle", "xyaxes", "zaxis", "euler"};

tn_status tn_mjcf_pose_complete(tn_mjcf_pose *pose, const xmlNode *node, tn_error *err) {
    if (tn_mjcf_get(node, "fromto")) pose->fromto_source = node;
    const char *given = NULL;
    for (tn_orientation_form form = TN_BY_QUAT; form <= TN_BY_EULER; form++) {
        const char *name = tn_orientation_attributes[form];
        if (!tn_mjcf_get(node, name)) continue;
        if (given)
            return tn_fail_at(err, tn_mjcf_origin(node), "<%s> has both %s and %s; give one orientation",
                              tn_mjcf_tag(node), given, name);
        given = name;
        pose->form = form;
    }
    return TN_OK;
}

/* NaN for a vector without a direction, so that the rotation made from it is refused. */
static tn_vec3 direction(tn_vec3 a) {
    return tn_can_normalise(tn_norm(a)) ? tn_unit(a) : (tn_vec3){NAN, NAN, NAN};
}

static tn_quat from_xy_axes(tn_vec3 x_given, tn_vec3 y_given) {
    const tn_vec3 x = direction(x_given), y = direction(tn_add_scaled(y_given, -tn_dot(x, y_given), x));
    return tn_quat_from_matrix(&(tn_mat3){{x, y, tn_cross(x, y)}});
}

static tn_quat rotation_of(const tn_mjcf_pose *pose, const tn_mjcf_angles *angles) {
    const tn_vec3 first = tn_vec3_load(pose->numbers);
    const double unit = tn_mjcf_angle_unit(angles);
    switch (pose->form) {
    case TN_BY_AXIS_ANGLE: return tn_quat_about(direction(first), unit * pose->numbers[3]);
    case TN_BY_XY_AXES: return from_xy_axes(first, tn_vec3_load(pose->numbers + 3));
    case TN_BY_Z_AXIS: return tn_quat_from_z_axis(direction(first));
    case TN_BY_EULER: return tn_quat_from_euler(angles->euler_sequence, tn_scale(unit, first));
    default: return pose->quat;
    }
}

tn_status tn_mjcf_pose_resolve(const tn_mjcf_pose *pose, const tn_mjcf_angles *angles, const xmlNode *node,
                               tn_placement *placement, tn_error *err) {
    *placement = (tn_placement){.pos = pose->pos, .quat = rotation_of(pose, angles)};
    if (tn_can_normalise(tn_quat_norm(placement->quat))) return TN_OK;
    return tn_fail_at(err, tn_mjcf_origin(node), "<%s> %s describes no rotation", tn_mjcf_tag(node),
                      tn_orientation_attributes[pose->form]);
}

/* The shape's z axis points from the second point to the first. */
tn_status tn_mjcf_shape_resolve(const tn_mjcf_pose *pose, const tn_mjcf_angles *angles, const xmlNode *node,
                                tn_shape_type type, double size[3], tn_placement *placement, tn_error *err) {
    if (!pose->fromto_source) return tn_mjcf_pose_resolve(pose, angles, node, placement, err);
    const tn_vec3 from = tn_vec3_load(pose->fromto), to = tn_vec3_load(pose->fromto + 3),
                  span = tn_sub(from, to);
    const int size_count = tn_shape_size_count(type);
    const char *flaw = NULL;
    if (size_count < 2) flaw = "needs a capsule, a cylinder, an ellipsoid or a box";
    if (tn_norm(pose->pos) > 0) flaw = "cannot be combined with pos";
    if (!tn_can_normalise(tn_norm(span))) flaw = "needs two different points";
    if (flaw) return tn_fail_at(err, tn_mjcf_origin(node), "<%s> fromto %s", tn_mjcf_tag(node), flaw);
    size[1] = size[0];
    size[size_count - 1] = tn_norm(span) / 2;
    *placement =
        (tn_placement){.pos = tn_scale(0.5, tn_add(from, to)), .quat = tn_quat_from_z_axis(tn_unit(span))};
    return TN_OK;
}

tn_placement tn_placement_derived(tn_vec3 pos, tn_quat quat) {
    const tn_quat unit = tn_quat_unit(quat);
    return (tn_placement){pos, quat, unit, tn_quat_matrix(unit)};
}

tn_placement tn_placement_leave(const tn_placement *frame, tn_placement inner) {
    if (!frame) return inner;
    return (tn_placement){.pos = tn_add(frame->pos, tn_apply(&frame->rot, inner.pos)),
                          .quat = tn_quat_product(frame->unit_quat, inner.quat)};
}

tn_placement tn_placement_enter(const tn_placement *frame, tn_placement outer) {
    if (!frame) return outer;
    return (tn_placement){.pos = tn_apply_transposed(&frame->rot, tn_sub(outer.pos, frame->pos)),
                          .quat = tn_quat_product(tn_quat_conjugate(frame->unit_quat), outer.quat)};
}
