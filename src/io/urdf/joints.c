/* <joint>, with its limits, dynamics, mimicry and motor. */
#include "io/urdf/robot.h"
#include "model/orientation.h"

/* Stands for the open end of a limit that has only one. */
static const double FAR = 1e9;

static bool has_one_axis(const tn_urdf_link *link) {
    return link->type >= TN_URDF_REVOLUTE;
}

static const char *name_of(const tn_urdf_link *link) {
    return tn_mjcf_get(link->joint, "name");
}

static tn_status write_dynamics(tn_urdf_robot *robot, const tn_urdf_link *link, xmlNode *joint) {
    const xmlNode *dynamics = tn_urdf_child(link->joint, "dynamics");
    double damping = 0, friction = 0;
    TN_TRY(tn_urdf_numbers(dynamics, "damping", &damping, 1, robot->err));
    TN_TRY(tn_urdf_numbers(dynamics, "friction", &friction, 1, robot->err));
    if (damping != 0) tn_mjcf_set_numbers(robot->editor, joint, "damping", &damping, 1);
    if (friction != 0) tn_mjcf_set_numbers(robot->editor, joint, "frictionloss", &friction, 1);
    return TN_OK;
}

/* Exporters write a range of no width, or a reversed one, for a joint without limits. */
static tn_status write_limits(tn_urdf_robot *robot, const tn_urdf_link *link, xmlNode *joint) {
    const xmlNode *limit = tn_urdf_child(link->joint, "limit");
    double lower = 0, upper = 0;
    TN_TRY(tn_urdf_bound(limit, "lower", &lower, robot->err));
    TN_TRY(tn_urdf_bound(limit, "upper", &upper, robot->err));
    if (!(lower < upper))
        tn_urdf_notice(robot, link->joint, "its lower limit is not below its upper one, so it has no limits");
    else if (isfinite(lower) || isfinite(upper))
        tn_assembly_set_range(robot->editor, joint, "range", tn_max(lower, -FAR), tn_min(upper, FAR));
    return TN_OK;
}

static tn_status write_motor(tn_urdf_robot *robot, const tn_urdf_link *link, const char *name) {
    if (!robot->options.motors) return TN_OK;
    double effort = 0;
    TN_TRY(tn_urdf_bound(tn_urdf_child(link->joint, "limit"), "effort", &effort, robot->err));
    xmlNode *motor = tn_assembly_add_actuator(robot->editor, "motor", name, tn_urdf_line(link->joint));
    if (effort > 0 && isfinite(effort))
        tn_assembly_set_range(robot->editor, motor, "ctrlrange", -effort, effort);
    return TN_OK;
}

/* position = offset + multiplier * the leader's position */
static tn_status write_mimic(tn_urdf_robot *robot, const tn_urdf_link *link, const xmlNode *mimic) {
    tn_mjcf_editor *editor = robot->editor;
    const char *name;
    double polynomial[5] = {0, 1};
    TN_TRY(tn_urdf_need_text(mimic, "joint", &name, robot->err));
    TN_TRY(tn_urdf_numbers(mimic, "offset", &polynomial[0], 1, robot->err));
    TN_TRY(tn_urdf_numbers(mimic, "multiplier", &polynomial[1], 1, robot->err));
    const tn_urdf_link *leader = xmlHashLookup(robot->joints, BAD_CAST name);
    if (!leader || leader == link || !has_one_axis(leader))
        return tn_fail_at(robot->err, tn_mjcf_origin(mimic),
                          "<mimic> names '%s', which is not another revolute, continuous or prismatic joint",
                          name);
    xmlNode *equality = tn_assembly_add(editor, tn_assembly_section(editor, "equality"), "joint",
                                        name_of(link), tn_urdf_line(mimic));
    tn_mjcf_set(editor, equality, "joint1", name_of(link));
    tn_mjcf_set(editor, equality, "joint2", name);
    tn_mjcf_set_numbers(editor, equality, "polycoef", polynomial, 5);
    return TN_OK;
}

static tn_status write_single_axis(tn_urdf_robot *robot, const tn_urdf_link *link, xmlNode *body,
                                   tn_vec3 axis) {
    const char *type = link->type == TN_URDF_PRISMATIC ? "slide" : "hinge";
    xmlNode *joint =
        tn_assembly_add_joint(robot->editor, body, type, name_of(link), axis, tn_urdf_line(link->joint));
    TN_TRY(write_dynamics(robot, link, joint));
    if (link->type != TN_URDF_CONTINUOUS) TN_TRY(write_limits(robot, link, joint));
    const xmlNode *mimic = tn_urdf_child(link->joint, "mimic");
    return mimic ? write_mimic(robot, link, mimic) : write_motor(robot, link, name_of(link));
}

/* Two slides across the axis, and a turn about it. */
static tn_status write_planar(tn_urdf_robot *robot, const tn_urdf_link *link, xmlNode *body, tn_vec3 normal) {
    static const char *const PARTS[] = {"x", "y", "rz"};
    const tn_mat3 axes = tn_quat_matrix(tn_quat_from_z_axis(tn_unit(normal)));
    for (int k = 0; k < 3; k++) {
        const char *name = tn_assembly_text(robot->editor, "%s.%s", name_of(link), PARTS[k]);
        xmlNode *joint = tn_assembly_add_joint(robot->editor, body, k < 2 ? "slide" : "hinge", name,
                                               axes.axis[k], tn_urdf_line(link->joint));
        TN_TRY(write_dynamics(robot, link, joint));
        TN_TRY(write_motor(robot, link, name));
    }
    return TN_OK;
}

/* MJCF has free joints only on children of the world. Elsewhere, three slides and a ball do the same. */
static tn_status write_floating(tn_urdf_robot *robot, const tn_urdf_link *link, xmlNode *body) {
    static const char *const PARTS[] = {"x", "y", "z", "ball"};
    tn_mjcf_editor *editor = robot->editor;
    const int line = tn_urdf_line(link->joint ? link->joint : link->node);
    if (!link->parent || tn_urdf_is_world(link->parent)) {
        const char *name = link->joint ? name_of(link) : tn_assembly_text(editor, "%s.free", link->name);
        xmlNode *joint = tn_assembly_add(editor, body, "joint", name, line);
        tn_mjcf_set(editor, joint, "type", "free");
        return write_dynamics(robot, link, joint);
    }
    const tn_mat3 axes = tn_mat3_identity();
    for (int k = 0; k < 4; k++) {
        const char *name = tn_assembly_text(editor, "%s.%s", name_of(link), PARTS[k]);
        TN_TRY(write_dynamics(robot, link,
                              tn_assembly_add_joint(editor, body, k < 3 ? "slide" : "ball", name,
                                                    axes.axis[k < 3 ? k : 2], line)));
    }
    return TN_OK;
}

tn_status tn_urdf_write_joint(tn_urdf_robot *robot, const tn_urdf_link *link, xmlNode *body) {
    if (link->type == TN_URDF_FIXED) return TN_OK;
    if (!has_one_axis(link) && tn_urdf_child(link->joint, "mimic"))
        return tn_fail_at(robot->err, tn_mjcf_origin(link->joint),
                          "a planar or floating joint cannot have a <mimic>");
    if (link->type == TN_URDF_FLOATING) return write_floating(robot, link, body);
    double xyz[3] = {1, 0, 0};
    const xmlNode *node = tn_urdf_child(link->joint, "axis");
    TN_TRY(tn_urdf_numbers(node, "xyz", xyz, 3, robot->err));
    const tn_vec3 axis = tn_vec3_load(xyz);
    if (!tn_can_normalise(tn_norm(axis)))
        return tn_fail_at(robot->err, tn_mjcf_origin(node), "<axis> has no direction");
    return (has_one_axis(link) ? write_single_axis : write_planar)(robot, link, body, axis);
}
