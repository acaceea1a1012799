/* <worldbody>, <body>, <frame> and <inertial>. */
#include "io/mjcf/sensed.h"
#include "model/inertia.h"

typedef struct {
    tn_mjcf_pose pose;
    bool mocap, is_never_simple;
    double gravcomp, mass, diagonal[3];
    double full[6]; /* xx yy zz xy xz yz */
} placed_record;

#define RECORD placed_record
static const tn_attribute BODY_ROWS[] = {
    TN_POSE_ROWS,
    TN_FLAG("mocap", mocap, "false true"),
    TN_FLAG("simple", is_never_simple, "auto false"),
    TN_NUMBER("gravcomp", gravcomp),
    TN_ONLY("fuse", "false auto"),
};
TN_SCHEMA(BODY, BODY_ROWS, "name childclass user sleep");

static const tn_attribute FRAME_ROWS[] = {
    TN_POSE_ROWS,
};
TN_SCHEMA(FRAME, FRAME_ROWS, "name class childclass scale massscale scaling");

static const tn_attribute INERTIAL_ROWS[] = {
    TN_POSE_ROWS,
    TN_NUMBER("mass", mass),
    TN_NUMBERS("diaginertia", diagonal, 3, 3),
    TN_NUMBERS("fullinertia", full, 6, 6),
};
TN_SCHEMA(INERTIAL, INERTIAL_ROWS, "");
#undef RECORD

static tn_status read_placed(tn_mjcf_reader *reader, const xmlNode *node, const tn_schema *schema,
                             placed_record *record, tn_placement *placement) {
    *record = (placed_record){.pose.quat = tn_quat_identity()};
    TN_TRY(tn_mjcf_read_branch(reader, node, schema, record));
    TN_TRY(tn_mjcf_pose_complete(&record->pose, node, reader->err));
    return tn_mjcf_pose_resolve(&record->pose, &reader->angles, node, placement, reader->err);
}

static tn_status read_inertial(tn_mjcf_reader *reader, const xmlNode *node, tn_draft_body *draft) {
    const tn_origin origin = tn_mjcf_origin(node);
    if (draft->has_inertial) return tn_fail_at(reader->err, origin, "a body can have only one <inertial>");
    placed_record record;
    tn_body *body = &draft->body;
    TN_TRY(read_placed(reader, node, &INERTIAL, &record, &body->inertial));
    if (!tn_mjcf_get(node, "pos") || !tn_mjcf_get(node, "mass"))
        return tn_fail_at(reader->err, origin, "<inertial> needs both pos and mass");
    if (record.mass < 0)
        return tn_fail_at(reader->err, origin, "<inertial> mass is %g; give a number that is not negative",
                          record.mass);
    draft->has_inertial = true;
    body->mass = record.mass;
    memcpy(body->inertia, record.diagonal, sizeof body->inertia);
    if (!tn_mjcf_get(node, "fullinertia")) return TN_OK;
    if (tn_mjcf_get(node, "diaginertia") || tn_mjcf_get(node, "quat") || record.pose.form != TN_BY_QUAT)
        return tn_fail_at(reader->err, origin,
                          "<inertial> with fullinertia takes no diaginertia or orientation");
    const double *f = record.full;
    const tn_mat3 tensor = {{{f[0], f[3], f[4]}, {f[3], f[1], f[5]}, {f[4], f[5], f[2]}}};
    body->inertial.quat = tn_principal_axes(&tensor, body->inertia);
    return TN_OK;
}

/* A body reads its <inertial> ahead of its geoms, also if that lies in frames. */
static tn_status find_inertial(tn_mjcf_reader *reader, xmlNode *parent, tn_draft_body *draft) {
    TN_EACH_CHILD(child, parent) {
        if (tn_mjcf_is(child, "inertial")) TN_TRY(read_inertial(reader, child, draft));
        if (tn_mjcf_is(child, "frame")) TN_TRY(find_inertial(reader, child, draft));
    }
    return TN_OK;
}

static tn_status place_inertial(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    if (scope.body == 0)
        return tn_fail_at(reader->err, tn_mjcf_origin(node), "the world cannot have an <inertial>");
    tn_body *body = &reader->draft.bodies.items[scope.body].body;
    body->inertial = tn_placement_leave(scope.frame, body->inertial);
    return TN_OK;
}

static tn_mjcf_handler read_body, read_frame;

static const tn_mjcf_child BODY_CHILDREN[] = {
    {"geom", tn_mjcf_read_geom},
    {"body", read_body},
    {"joint", tn_mjcf_read_joint},
    {"freejoint", tn_mjcf_read_free_joint},
    {"inertial", place_inertial},
    {"frame", read_frame},
    {"site", tn_mjcf_read_site},
    {"camera", tn_mjcf_read_camera},
    {"light", NULL},
    {"replicate attach", NULL}, /* They have been written out by now. */
    {"composite flexcomp plugin", tn_mjcf_refuse},
    {0},
};

static tn_status add_body(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_draft_body draft = tn_draft_default_body();
    placed_record record;
    TN_TRY(tn_mjcf_describe(reader, node, scope, &draft.item));
    /* MuJoCo gives a body without mass an inertial frame with the same numbers as its own. */
    TN_TRY(read_placed(reader, node, &BODY, &record, &draft.body.inertial));
    draft.body.frame = tn_placement_leave(scope.frame, draft.body.inertial);
    draft.body.mocap = record.mocap;
    draft.body.is_never_simple = record.is_never_simple;
    draft.body.gravcomp = record.gravcomp;
    draft.body.parent = scope.body;
    TN_TRY(find_inertial(reader, node, &draft));
    return tn_list_push(&reader->draft.bodies, draft) ? TN_OK : tn_out_of_memory(reader->err);
}

static tn_status read_body(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(add_body(reader, node, scope));
    scope.body = reader->draft.bodies.count - 1;
    scope.frame = NULL;
    TN_TRY(tn_mjcf_select_class(reader, node, "childclass", &scope));
    return tn_mjcf_read_children(reader, node, BODY_CHILDREN, scope);
}

static tn_status read_frame(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_placement *frame = tn_arena_array(&reader->draft.arena, tn_placement, 1);
    if (reader->draft.arena.failed) return tn_out_of_memory(reader->err);
    placed_record record;
    TN_TRY(read_placed(reader, node, &FRAME, &record, frame));
    *frame = tn_placement_leave(scope.frame, *frame);
    *frame = tn_placement_derived(frame->pos, frame->quat);
    scope.frame = frame;
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    TN_TRY(tn_mjcf_select_class(reader, node, "childclass", &scope));
    return tn_mjcf_read_children(reader, node, BODY_CHILDREN, scope);
}

tn_status tn_mjcf_read_world(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(tn_mjcf_read_branch(reader, node, &(tn_schema){.passed_over = ""}, node));
    return tn_mjcf_read_children(reader, node, BODY_CHILDREN, scope);
}
