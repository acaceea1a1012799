#include "collision/distance/distance.h"

#include "collision/distance/capsules.h"
#include "collision/distance/separating_axis.h"
#include "shapes/support.h"

/* Boxes whose separating axis has a smaller gap than this many metres touch. */
static const double TOUCHING = 1e-9;

static void place(tn_deepest *deepest, const tn_shape shapes[2], tn_point_source source) {
    deepest->source = source;
    deepest->stands_alone = deepest->overhangs = false;
    tn_witness_find(&deepest->witness, shapes, &deepest->source);
}

void tn_lowest_over_face(tn_deepest *lowest, const tn_shape shapes[2], int side, tn_feature face) {
    const tn_vec3 down = tn_scale(-1, tn_direction(&shapes[side], face));
    const tn_feature vertex = tn_support_feature(&shapes[!side], down);
    place(lowest, shapes, tn_vertex_source(TN_POINT_PLANE, !side, vertex, face));
    lowest->source.on_kink = tn_is_marginal(tn_cone_room(&shapes[!side], vertex, down));
}

/* How far the point lies beyond its face or its edges. */
static double overhang(const tn_deepest *deepest, const tn_shape shapes[2]) {
    const tn_feature *feature = deepest->source.feature;
    if (deepest->source.pairing == TN_POINT_PLANE) {
        const int side = tn_wider_side(&deepest->source);
        return tn_beyond_face(&shapes[side], feature[side], deepest->witness.point[side]);
    }
    return tn_max(fabs(deepest->witness.along[0]) - tn_half_length(&shapes[0], feature[0]),
                  fabs(deepest->witness.along[1]) - tn_half_length(&shapes[1], feature[1]));
}

/* Boxes that are apart may be nearest at a corner and an edge, which no separating axis finds. */
static bool find_between_boxes(tn_deepest *deepest, tn_pair *pair) {
    tn_separating_axis axis;
    if (!tn_separating_axis_find(&axis, pair)) return false;
    const int side = axis.view.feature[1].sign != 0;
    if (axis.view.type == TN_VIEW_FACES)
        tn_lowest_over_face(deepest, pair->shape, side, axis.view.feature[side]);
    else
        place(deepest, pair->shape, tn_edges_along(pair->shape, &axis.view, axis.direction));
    if (axis.gap > TOUCHING)
        return overhang(deepest, pair->shape) < -TN_KINK_WIDTH || tn_deepest_find(deepest, pair);
    deepest->overhangs = true;
    deepest->stands_alone = axis.stands_alone;
    deepest->source.on_kink |= axis.tie_cosine <= 1;
    return true;
}

bool tn_deepest_settle(tn_deepest *deepest, tn_pair *pair) {
    if (!deepest->overhangs) return true;
    if (deepest->source.on_kink || !(overhang(deepest, pair->shape) < -TN_KINK_WIDTH))
        return tn_deepest_find(deepest, pair);
    deepest->stands_alone = deepest->overhangs = false;
    return true;
}

/* False if there is no closed form. */
static bool nearest_to_centre(tn_point_source *source, const tn_pair *pair, int side) {
    const tn_feature centre = tn_axis_point(0);
    switch (pair->shape[!side].type) {
    case TN_SPHERE: *source = tn_vertex_source(TN_POINT_POINT, side, centre, centre); return true;
    case TN_CAPSULE: *source = tn_nearest_on_segment(pair, side, centre).source; return true;
    case TN_BOX: *source = tn_nearest_on_box(pair, side, centre).source; return true;
    default: return false;
    }
}

static bool find(tn_deepest *deepest, tn_pair *pair) {
    const tn_shape_type first = pair->shape[0].type, second = pair->shape[1].type;
    if (first == TN_PLANE) {
        tn_lowest_over_face(deepest, pair->shape, 0, tn_z_feature());
        return true;
    }
    if (first == TN_BOX && second == TN_BOX) return find_between_boxes(deepest, pair);
    tn_point_source source;
    if (first == TN_CAPSULE && second == TN_CAPSULE) {
        if (!tn_nearest_of_capsules(&source, pair)) return false;
    } else if ((first != TN_SPHERE && second != TN_SPHERE) ||
               !nearest_to_centre(&source, pair, first != TN_SPHERE)) {
        return tn_deepest_find(deepest, pair);
    }
    place(deepest, pair->shape, source);
    return true;
}

bool tn_distance_find(tn_deepest *deepest, tn_pair *pair) {
    return find(deepest, pair) && tn_witness_distance(&deepest->witness) <= pair->margin;
}
