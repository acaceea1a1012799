/* MJCF's ways of placing one frame in another. */
#ifndef TN_IO_MJCF_POSE_H
#define TN_IO_MJCF_POSE_H

#include "io/mjcf/attributes.h"

typedef enum { TN_BY_QUAT, TN_BY_AXIS_ANGLE, TN_BY_XY_AXES, TN_BY_Z_AXIS, TN_BY_EULER } tn_orientation_form;
/* The attribute of each form. */
extern const char *const tn_orientation_attributes[TN_BY_EULER + 1];

typedef struct {
    tn_vec3 pos;
    tn_quat quat;
    tn_orientation_form form;
    double numbers[6];            /* Of any form but TN_BY_QUAT. */
    double fromto[6];             /* Only geoms and sites may have one. */
    const xmlNode *fromto_source; /* The element that gave it; NULL if none did. */
} tn_mjcf_pose;

#define TN_POSE_ATTRIBUTES "pos quat axisangle xyaxes zaxis euler"
#define TN_POSE_ROWS                                                                                         \
    TN_NUMBERS("pos", pose.pos, 3, 3), TN_NUMBERS("quat", pose.quat, 4, 4),                                  \
        TN_NUMBERS("axisangle", pose.numbers, 4, 4), TN_NUMBERS("xyaxes", pose.numbers, 6, 6),               \
        TN_NUMBERS("zaxis", pose.numbers, 3, 3), TN_NUMBERS("euler", pose.numbers, 3, 3)

/* How a document gives its angles. */
typedef struct {
    int in_degrees;
    const char *euler_sequence;
} tn_mjcf_angles;

static inline double tn_mjcf_angle_unit(const tn_mjcf_angles *angles) {
    return angles->in_degrees ? M_PI / 180 : 1;
}

static inline double tn_mjcf_joint_unit(const tn_mjcf_angles *angles, const tn_joint *joint) {
    return joint->type == TN_JOINT_SLIDE ? 1 : tn_mjcf_angle_unit(angles);
}

/* Note which forms an element uses, once its attributes are read. */
tn_status tn_mjcf_pose_complete(tn_mjcf_pose *pose, const xmlNode *node, tn_error *err);
tn_status tn_mjcf_pose_resolve(const tn_mjcf_pose *pose, const tn_mjcf_angles *angles, const xmlNode *node,
                               tn_placement *placement, tn_error *err);
/* The same for a geom or a site, whose fromto also sets part of its size. */
tn_status tn_mjcf_shape_resolve(const tn_mjcf_pose *pose, const tn_mjcf_angles *angles, const xmlNode *node,
                                tn_shape_type type, double size[3], tn_placement *placement, tn_error *err);

/* With its derived fields. */
tn_placement tn_placement_derived(tn_vec3 pos, tn_quat quat);
/* Out of a <frame> into its body, and back. A NULL frame changes no bit. */
tn_placement tn_placement_leave(const tn_placement *frame, tn_placement inner);
tn_placement tn_placement_enter(const tn_placement *frame, tn_placement outer);

#endif
