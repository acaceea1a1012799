/* Two boxes. If their separating axis lies across two edges, those give one point. Otherwise it is the normal
 * of a reference face, and the points are the corners of the other box's incident face, clipped to that one.
 */
#include "collision/distance/separating_axis.h"

/* An axis across edges must beat the best so far by this part of its gap. */
static const double EDGE_HANDICAP = 1e-6;
/* Within this cosine of the best face's normal, it must beat that face by this part of the face's gap. */
static const double ALIGNED_COSINE = 0.99, ALIGNED_HANDICAP = 0.05;
/* Points count as one within this part of the reference face's half-diagonal. */
static const double SAME_POINT = 1e-7;
/* Lengths that differ by fewer metres than this are equal, so that rounding does not cut flush faces. */
static const double FLUSH = 1e-12;

/* A point of the clipped face, in the reference box's frame. It lies in three faces' planes. */
typedef struct {
    double pos[3];
    int8_t sides[2][3]; /* For each box and axis: -1 or 1 if it lies in that face's plane, and else 0. */
} corner;

/* Each of the four cuts adds at most one corner to a convex polygon. */
enum { MOST_CORNERS = 8 };

typedef struct {
    corner corners[MOST_CORNERS];
    int count;
} polygon;

static double cosine_of(const tn_box_axes *axes, const tn_pair *pair, int one, int other) {
    return fabs(tn_dot(tn_box_axis_direction(axes, pair, one), tn_box_axis_direction(axes, pair, other)));
}

static double face_area(const tn_pair *pair, int face) {
    const double *half = pair->shape[face / 3].half;
    return half[(face + 1) % 3] * half[(face + 2) % 3];
}

/* Parallel faces tie. The larger is then the reference, as it would be after the least tilt. */
static int best_face(const tn_box_axes *axes, const tn_pair *pair) {
    int best = 0;
    for (int face = 1; face < TN_FIRST_ACROSS; face++) {
        const double lead = axes->gap[face] - axes->gap[best];
        const bool parallel = fabs(lead) < FLUSH && cosine_of(axes, pair, face, best) > ALIGNED_COSINE;
        if (parallel ? face_area(pair, face) > face_area(pair, best) : lead > 0) best = face;
    }
    return best;
}

/* Flag the axes that tie with one. Around a face, those that are aligned with it change nothing. */
static void flag_ties(tn_pair *pair, const tn_box_axes *axes, int tied, int chosen) {
    for (int index = 0; index < TN_BOX_AXIS_COUNT; index++)
        if (index != tied && tn_is_marginal(axes->gap[index] - axes->gap[tied]))
            pair->on_kink |=
                chosen >= TN_FIRST_ACROSS || cosine_of(axes, pair, index, chosen) <= ALIGNED_COSINE;
}

/* -1 if the boxes are beyond the margin. */
static int choose_axis(tn_pair *pair, const tn_box_axes *axes) {
    const int face = best_face(axes, pair);
    int best = face;
    for (int index = TN_FIRST_ACROSS; index < TN_BOX_AXIS_COUNT; index++) {
        if (axes->gap[index] > pair->margin) return -1;
        if (axes->gap[index] - EDGE_HANDICAP * fabs(axes->gap[index]) > axes->gap[best]) best = index;
    }
    int chosen = best;
    if (best != face) {
        const double lead = axes->gap[best] - axes->gap[face] - ALIGNED_HANDICAP * fabs(axes->gap[face]);
        if (tn_passes(pair, cosine_of(axes, pair, best, face) - ALIGNED_COSINE) && !tn_passes(pair, lead))
            chosen = face;
        flag_ties(pair, axes, best, chosen);
    }
    if (chosen == face) flag_ties(pair, axes, face, face);
    pair->on_kink |= tn_is_marginal(axes->offset[chosen]);
    return chosen;
}

/* The face of the other box that looks most nearly against the reference face. */
static void find_incident_face(polygon *face, tn_pair *pair, int reference, tn_feature plane) {
    const tn_shape *own = &pair->shape[reference], *other = &pair->shape[!reference];
    const tn_mat3 *rot = &other->pose->rot;
    double facing[3];
    tn_vec3_store(facing, tn_apply_transposed(rot, tn_direction(own, plane)));
    int axis = 0;
    for (int k = 1; k < 3; k++)
        if (fabs(facing[k]) > fabs(facing[axis])) axis = k;
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    pair->on_kink |= tn_is_marginal(fabs(facing[axis]) - tn_max(fabs(facing[u]), fabs(facing[v])));
    face->count = 4;
    for (int i = 0; i < 4; i++) {
        corner *at = &face->corners[i];
        *at = (corner){0};
        int8_t *sides = at->sides[!reference];
        sides[axis] = (int8_t)-tn_sign_of(facing[axis]);
        sides[u] = i == 0 || i == 3 ? 1 : -1;
        sides[v] = i < 2 ? 1 : -1;
        const tn_vec3 local = tn_stretch(other, (tn_vec3){sides[0], sides[1], sides[2]});
        tn_vec3_store(at->pos, tn_to_local(own->pose, tn_to_world(other->pose, local)));
    }
}

/* The point at that part of the way between two neighbours lies in the two planes that they share. */
static corner between(const corner *from, const corner *to, double part) {
    corner cut;
    for (int k = 0; k < 3; k++) {
        cut.pos[k] = from->pos[k] + part * (to->pos[k] - from->pos[k]);
        for (int side = 0; side < 2; side++)
            cut.sides[side][k] =
                (int8_t)(from->sides[side][k] == to->sides[side][k] ? to->sides[side][k] : 0);
    }
    return cut;
}

/* Sutherland and Hodgman's step: keep what lies within one side of the reference box. */
static void clip(polygon *face, tn_pair *pair, int reference, int axis, int sign) {
    double beyond[MOST_CORNERS], most = -INFINITY;
    for (int i = 0; i < face->count; i++) {
        beyond[i] = sign * face->corners[i].pos[axis] - pair->shape[reference].half[axis];
        pair->on_kink |= tn_is_marginal(beyond[i]);
        if (fabs(beyond[i]) < FLUSH) beyond[i] = 0;
        most = tn_max(most, beyond[i]);
    }
    if (most <= 0) return;
    const polygon whole = *face;
    face->count = 0;
    for (int i = 0; i < whole.count && face->count < MOST_CORNERS; i++) {
        const int next = (i + 1) % whole.count;
        if (beyond[i] <= 0) face->corners[face->count++] = whole.corners[i];
        if (!(beyond[i] * beyond[next] < 0) || face->count == MOST_CORNERS) continue;
        corner *cut = &face->corners[face->count++];
        *cut = between(&whole.corners[i], &whole.corners[next], beyond[i] / (beyond[i] - beyond[next]));
        cut->sides[reference][axis] = (int8_t)sign;
    }
}

static bool is_new(const tn_pair *pair, tn_vec3 pos, double squared_reach) {
    for (int i = 0; i < pair->count; i++) {
        const tn_vec3 offset = tn_sub(pair->points[i].pos, pos);
        if (tn_dot(offset, offset) < squared_reach) return false;
    }
    return true;
}

static void add_corner(tn_pair *pair, int reference, tn_feature plane, const corner *at) {
    const tn_shape *box = &pair->shape[reference];
    const double height = plane.sign * at->pos[plane.axis] - box->half[plane.axis],
                 u = box->half[(plane.axis + 1) % 3], v = box->half[(plane.axis + 2) % 3];
    if (!(height <= pair->margin)) return;
    const tn_vec3 up = tn_direction(box, plane), point = tn_to_world(box->pose, tn_vec3_load(at->pos));
    if (!is_new(pair, tn_add_scaled(point, -height / 2, up), SAME_POINT * SAME_POINT * (u * u + v * v)))
        return;
    const int8_t *own = at->sides[!reference], *cuts = at->sides[reference];
    const tn_feature feature = {.side = {own[0], own[1], own[2]}};
    tn_point_source *source = tn_pair_add_over_face(pair, !reference, feature, point, plane, up, height);
    if (own[0] && own[1] && own[2]) return;
    source->pairing = TN_CLIPPED_BOX;
    for (int k = 0; k < 3; k++)
        if (k != plane.axis) source->feature[reference].side[k] = cuts[k];
}

static void search_face(tn_pair *pair, const tn_box_axes *axes, int chosen) {
    const int reference = chosen / 3;
    const tn_feature plane = tn_box_axis_view(axes, chosen).feature[reference];
    polygon face;
    find_incident_face(&face, pair, reference, plane);
    for (int k = 1; k < 3; k++)
        for (int sign = 1; sign >= -1; sign -= 2) clip(&face, pair, reference, (plane.axis + k) % 3, sign);
    for (int i = 0; i < face.count; i++) add_corner(pair, reference, plane, &face.corners[i]);
    /* Which of two parallel faces is the reference matters only where neither holds the other. */
    bool is_tied = false;
    for (int k = 0; k < 3; k++) is_tied |= tn_is_marginal(axes->gap[3 * !reference + k] - axes->gap[chosen]);
    for (int i = 0; is_tied && i < pair->count; i++)
        pair->points[i].source.on_kink |= pair->points[i].source.pairing == TN_CLIPPED_BOX;
}

/* The end of an edge that a place along it has passed, or else the edge. */
static tn_feature held_within(tn_pair *pair, int side, tn_feature edge, double *along) {
    const double half = pair->shape[side].half[edge.axis];
    if (!tn_passes(pair, fabs(*along) - half)) return edge;
    *along = tn_towards(half, *along);
    edge.side[edge.axis] = (int8_t)(edge.sign * tn_sign_of(*along));
    edge.sign = 0;
    return edge;
}

/* The point lies midway between the edges' nearest points. Its normal is the axis even if those are ends. */
static void search_edges(tn_pair *pair, const tn_box_axes *axes, int chosen) {
    const tn_vec3 normal = tn_box_axis_direction(axes, pair, chosen);
    pair->view = tn_box_axis_view(axes, chosen);
    tn_point_source source = tn_edges_along(pair->shape, &pair->view, normal);
    tn_witness witness;
    tn_witness_find(&witness, pair->shape, &source);
    const tn_feature edges[2] = {source.feature[0], source.feature[1]};
    for (int pass = 0; pass < 3; pass++) {
        const int side = pass % 2;
        double along = tn_dot(witness.direction[side], tn_sub(witness.point[!side], witness.anchor[side]));
        source.feature[side] = held_within(pair, side, edges[side], &along);
        tn_witness_move_along(&witness, side, along);
    }
    if (!source.feature[0].sign || !source.feature[1].sign) source.pairing = TN_EDGE_ENDS;
    tn_pair_append(pair, &source, &witness, 1);
}

void tn_search_box_box(tn_pair *pair) {
    tn_box_axes axes;
    if (!tn_box_axes_measure(&axes, pair)) return;
    const int chosen = choose_axis(pair, &axes);
    if (chosen >= 0) (chosen < TN_FIRST_ACROSS ? search_face : search_edges)(pair, &axes, chosen);
}
