/* Two boxes. The separating axis picks a face of each, and the faces' overlap gives the points. */
#include <string.h>

#include "collision/nearest.h"
#include "collision/overlay.h"
#include "collision/separating_axis.h"
#include "collision/witness.h"

/* Faces within 0.01 rad of the axis lie flat on each other. */
static const double FLAT_COSINE = 0.99995;
/* Two measures of the distance between boxes agree within this fraction, plus this many metres. */
static const double AGREEING_FRACTION = 1e-3, AGREEING_LENGTH = 1e-6;

/* The face of the box on `side` that looks most directly at the other. Returns its cosine with the axis. */
static double find_facing(tn_face *face, tn_pair *pair, int side, tn_vec3 axis) {
    double local[3];
    tn_vec3_store(local, tn_apply_transposed(&pair->shape[side].pose->rot, axis));
    int normal = 0;
    for (int k = 1; k < 3; k++)
        if (fabs(local[k]) > fabs(local[normal])) normal = k;
    const short sign = tn_sign_of(local[normal]);
    const int sweep[2] = {(normal + 3 + sign) % 3,
                          (normal + 3 - sign) % 3}; /* Right-handed about the axis. */
    pair->on_kink |=
        tn_is_marginal(fabs(local[normal]) - tn_max(fabs(local[sweep[0]]), fabs(local[sweep[1]])));

    face->plane = tn_box_face(normal, side == 0 ? sign : -sign);
    face->count = 4;
    tn_feature corner = tn_box_corner(0);
    corner.side[normal] = face->plane.sign;
    for (int i = 0; i < 4; i++) {
        face->corner[i] = corner;
        face->edge[i] = tn_box_edge(corner, sweep[i % 2]);
        corner.side[sweep[i % 2]] = face->edge[i].sign;
    }
    return fabs(local[normal]);
}

static double allowance(double distance) {
    return AGREEING_FRACTION * distance + AGREEING_LENGTH;
}

/* Whether margin >= 0. The points jump where the answer changes. */
static bool passes(tn_pair *pair, double margin) {
    pair->on_kink |= tn_is_marginal(margin);
    return margin >= 0;
}

/* Whether some point spans the axis's gap, which is then the boxes' true distance. */
static bool spans_gap(tn_pair *pair, const tn_separating_axis *axis) {
    for (int i = 0; i < pair->count; i++) {
        const tn_contact_point *point = &pair->points[i];
        if (passes(pair, allowance(axis->gap) - fabs(point->distance - axis->gap)) &&
            passes(pair, tn_dot(point->normal, axis->direction) - (1 - AGREEING_FRACTION)))
            return true;
    }
    return false;
}

static void add_unless_present(tn_pair *pair, const tn_point_source *source) {
    for (int i = 0; i < pair->count; i++)
        if (memcmp(pair->points[i].source.feature, source->feature, sizeof source->feature) == 0) return;
    tn_pair_add(pair, source);
}

/* Add the corners that are nearest to the other box. Returns their distance. */
static double add_nearest_corners(tn_pair *pair) {
    tn_nearest corners[16];
    double distance = INFINITY;
    for (int i = 0; i < 16; i++) {
        corners[i] = tn_nearest_on_box(pair, i / 8, tn_box_corner(i % 8));
        distance = tn_min(distance, corners[i].outside);
    }
    for (int i = 0; i < 16; i++)
        if (passes(pair, distance + allowance(distance) - corners[i].outside))
            add_unless_present(pair, &corners[i].source);
    return distance;
}

/* Boxes that are apart may be nearest at a corner and an edge, which no separating axis finds. A point that
 * claims to be nearer still has its foot beyond the end of an edge or face, and is dropped. */
static void correct_for_distance(tn_pair *pair, const tn_separating_axis *axis) {
    const double distance = spans_gap(pair, axis) ? axis->gap : add_nearest_corners(pair);
    int kept = 0;
    for (int i = 0; i < pair->count; i++)
        if (passes(pair, pair->points[i].distance - (distance - allowance(distance))))
            pair->points[kept++] = pair->points[i];
    pair->count = kept;
}

void tn_search_box_box(tn_pair *pair) {
    tn_separating_axis axis;
    if (!tn_separating_axis_find(&axis, pair)) return;
    tn_face faces[2];
    const double first_cosine = find_facing(&faces[0], pair, 0, axis.direction);
    const double second_cosine = find_facing(&faces[1], pair, 1, axis.direction);
    const double cosine = tn_min(first_cosine, second_cosine);

    /* Between flat faces several axes all but tie. The faces' mean normal is the same whichever wins. */
    const bool flat = cosine > FLAT_COSINE;
    pair->view = flat ? (tn_view){TN_VIEW_FACES, {faces[0].plane, faces[1].plane}} : axis.view;
    pair->unit_view = flat ? tn_unit(tn_view_vector(pair->shape, &pair->view)) : axis.direction;
    tn_overlay_faces(pair, faces);

    /* A tie between like axes changes only the view, which only clipped edges read. */
    pair->on_kink |= axis.tie_cosine < FLAT_COSINE;
    if ((!flat && axis.tie_cosine <= 1) || fabs(cosine - FLAT_COSINE) < 0.01 * TN_KINK_WIDTH)
        for (int i = 0; i < pair->count; i++)
            pair->points[i].source.on_kink |= pair->points[i].source.pairing == TN_CLIPPED_EDGE;
    if (axis.gap > 0) correct_for_distance(pair, &axis);
}
