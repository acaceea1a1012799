/* A plane against each other shape. */
#include "collision/pair.h"

static tn_point_source on_plane(tn_feature vertex) {
    return tn_vertex_source(TN_POINT_PLANE, 1, vertex, tn_z_feature());
}

void tn_search_plane_sphere(tn_pair *pair) {
    const tn_point_source source = on_plane(tn_axis_point(0));
    tn_pair_add(pair, &source);
}

void tn_search_plane_capsule(tn_pair *pair) {
    for (int end = 1; end >= -1; end -= 2) {
        tn_point_source source = on_plane(tn_axis_point(end));
        /* The coulomb law's disc needs no alignment, which would be singular for an upright capsule. */
        source.tangent_follows_axis = pair->law == TN_LAW_MUJOCO;
        tn_pair_add(pair, &source);
    }
}

/* MuJoCo takes the lower of each two opposite corners. The coulomb law takes all: a thin box can land on
 * both within one step. */
void tn_search_plane_box(tn_pair *pair) {
    const tn_pose *plane = pair->shape[0].pose;
    const tn_shape *box = &pair->shape[1];
    const double height = tn_dot(plane->rot.axis[2], tn_sub(box->pose->pos, plane->pos));
    const tn_vec3 up = tn_apply_transposed(&box->pose->rot, plane->rot.axis[2]);
    const tn_vec3 rise = {up.x * box->half[0], up.y * box->half[1], up.z * box->half[2]};
    const bool lower_only = pair->law == TN_LAW_MUJOCO;
    for (int index = 0; index < 8; index++) {
        const tn_feature corner = tn_box_corner(index);
        const double lift = corner.side[0] * rise.x + corner.side[1] * rise.y + corner.side[2] * rise.z;
        const bool upper = lift > 0 || (lift == 0 && index >= 4);
        if ((lower_only && upper) || height + lift > pair->reach + TN_KINK_WIDTH) continue;
        tn_point_source source = on_plane(corner);
        source.on_kink = lower_only && tn_is_marginal(lift);
        tn_pair_add(pair, &source);
    }
}
