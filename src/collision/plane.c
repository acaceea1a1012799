/* A plane against each other shape. */
#include "collision/pair.h"
#include "shapes/support.h"

static tn_vec3 up_of(const tn_pair *pair) {
    return pair->shape[0].pose->rot.axis[2];
}

static double height_of(const tn_pair *pair, tn_vec3 point) {
    return tn_dot(up_of(pair), tn_sub(point, pair->shape[0].pose->pos));
}

/* Add a point of the solid's core. NULL if its surface is farther than `limit`. */
TN_KERNEL tn_point_source *add_within(tn_pair *pair, double limit, tn_feature feature, tn_vec3 point) {
    const double height = height_of(pair, point);
    if (!(height - pair->shape[1].radius <= limit)) return NULL;
    return tn_pair_add_over_face(pair, 1, feature, point, tn_z_feature(), up_of(pair), height);
}

void tn_search_plane_sphere(tn_pair *pair) {
    add_within(pair, pair->margin, tn_axis_point(0), pair->shape[1].pose->pos);
}

void tn_search_plane_capsule(tn_pair *pair) {
    const tn_shape *capsule = &pair->shape[1];
    for (int end = 1; end >= -1; end -= 2) {
        const tn_vec3 tip =
            tn_add_scaled(capsule->pose->pos, end * capsule->half[2], capsule->pose->rot.axis[2]);
        tn_point_source *added = add_within(pair, pair->margin, tn_axis_point(end), tip);
        /* The coulomb law's disc needs no alignment, which would be singular for an upright capsule. */
        if (added) added->tangent_follows_axis = !pair->speculative;
    }
}

/* MuJoCo takes the lower of each two opposite corners. The coulomb law takes all: a thin box can land on
 * both within one step. */
void tn_search_plane_box(tn_pair *pair) {
    const tn_shape *box = &pair->shape[1];
    const double limit = pair->margin + TN_KINK_WIDTH - height_of(pair, box->pose->pos);
    const tn_vec3 rise = tn_stretch(box, tn_apply_transposed(&box->pose->rot, up_of(pair)));
    const bool lower_only = !pair->speculative;
    unsigned corners = 0;
    for (int index = 0; index < 4; index++) {
        const double lift = tn_corner_height(rise, index);
        corners |= (unsigned)((lift <= limit) & !(lower_only & (lift > 0))) << index;
        corners |= (unsigned)((-lift <= limit) & !(lower_only & (lift <= 0))) << (7 - index);
    }
    for (; corners; corners &= corners - 1) {
        const int index = __builtin_ctz(corners);
        tn_point_source *added =
            add_within(pair, pair->margin, tn_box_corner(index), tn_anchor(box, tn_box_corner(index)));
        if (added) added->on_kink = lower_only && tn_is_marginal(tn_corner_height(rise, index));
    }
}

TN_KERNEL tn_point_source *add_rim(tn_pair *pair, int end, tn_vec3 radial, int thirds) {
    const tn_shape *cylinder = &pair->shape[1];
    const tn_vec3 centre =
        tn_add_scaled(cylinder->pose->pos, end * cylinder->half[2], cylinder->pose->rot.axis[2]);
    tn_feature rim = tn_rim(end);
    rim.from = thirds;
    return add_within(pair, pair->margin, rim, tn_add(centre, tn_rim_bulge(cylinder, radial, thirds)));
}

/* The lowest point of each rim. MuJoCo completes a triangle in the lower cap, which spins freely when the
 * cap is flat. */
void tn_search_plane_cylinder(tn_pair *pair) {
    const tn_vec3 down = tn_apply_transposed(&pair->shape[1].pose->rot, tn_scale(-1, up_of(pair))),
                  radial = tn_radial_of(down);
    const int low_end = tn_sign_of(down.z);
    if (!add_rim(pair, low_end, radial, 0)) return;
    pair->on_kink = tn_is_marginal(tn_radial_length(down));
    add_rim(pair, -low_end, radial, 0);
    for (int way = -1; way <= 1; way += 2) {
        tn_point_source *added = add_rim(pair, low_end, radial, way * low_end);
        if (added) added->on_kink = tn_is_marginal(down.z);
    }
}

/* The lowest point alone. */
void tn_search_plane_convex(tn_pair *pair) {
    const tn_shape *solid = &pair->shape[1];
    const tn_vec3 down = tn_scale(-1, up_of(pair));
    const tn_feature feature = tn_support_feature(solid, down);
    tn_vec3 lowest = tn_anchor(solid, feature);
    if (tn_is_curved(feature)) lowest = tn_add(lowest, tn_bulge(solid, feature, down));
    tn_point_source *added = add_within(pair, pair->margin, feature, lowest);
    if (added) added->on_kink = tn_is_marginal(tn_cone_room(solid, feature, down));
}
