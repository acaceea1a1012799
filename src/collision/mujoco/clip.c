#include "collision/mujoco/clip.h"

#include "shapes/support.h"

/* A cylinder's cap is a regular polygon. */
enum { CAP_CORNERS = 16 };
/* A point that lies this many metres beyond a side is within it, so that rounding does not cut flush faces.
 */
static const double FLUSH = 1e-13;

static int corner_count(const tn_shape *shape, tn_feature face) {
    if (!shape->hull) return tn_has_rims(shape) ? CAP_CORNERS : 4;
    const int count = tn_hull_faces(shape->hull)[face.from].corners.count;
    return count < TN_MOST_CLIP_CORNERS ? count : TN_MOST_CLIP_CORNERS;
}

static bool is_edge(tn_feature part) {
    return part.form != TN_HULL_FACE && part.side[part.axis] == 0;
}

static tn_feature edge_end(tn_feature edge, int index) {
    if (edge.form == TN_HULL_EDGE) return tn_hull_feature(TN_HULL_VERTEX, index ? edge.to : edge.from, 0);
    tn_feature end = {.side = {edge.side[0], edge.side[1], edge.side[2]},
                      .form = edge.form == TN_WALL ? TN_RIM : TN_BOXED};
    end.side[edge.axis] = (int8_t)(index ? edge.sign : -edge.sign);
    return end;
}

/* Of a polytope's face. */
TN_KERNEL tn_feature face_corner(const tn_shape *shape, tn_feature face, int index) {
    static const uint8_t BOX_FACES[3][2][4] = {
        {{2, 6, 4, 0}, {7, 3, 1, 5}}, {{4, 5, 1, 0}, {2, 3, 7, 6}}, {{3, 2, 0, 1}, {6, 7, 5, 4}}};
    if (!shape->hull) return tn_box_corner(BOX_FACES[face.axis][face.sign > 0][index]);
    const tn_hull_run run = tn_hull_faces(shape->hull)[face.from].corners;
    if (run.count > TN_MOST_CLIP_CORNERS) index = (int)((long)index * run.count / TN_MOST_CLIP_CORNERS);
    return tn_hull_feature(TN_HULL_VERTEX, tn_hull_corners(shape->hull, run)[run.count - 1 - index].vertex,
                           0);
}

tn_feature tn_clip_corner(const tn_shape *shape, tn_feature part, int index) {
    if (is_edge(part)) return edge_end(part, index);
    if (!tn_has_rims(shape)) return face_corner(shape, part, index);
    return tn_cap_corner(part.sign, (CAP_CORNERS - part.sign * index) % CAP_CORNERS, CAP_CORNERS);
}

/* The places of all those corners. Returns their number. */
static int outline(tn_vec3 *corners, const tn_shape *shape, tn_feature face) {
    static const double COSINES[CAP_CORNERS / 4 + 1] = {1, 0.92387953251128674, M_SQRT1_2,
                                                        0.38268343236508977, 0};
    const int count = corner_count(shape, face);
    if (!tn_has_rims(shape)) {
        for (int i = 0; i < count; i++) corners[i] = tn_anchor(shape, face_corner(shape, face, i));
        return count;
    }
    const tn_vec3 centre = tn_anchor(shape, face), x = tn_scale(shape->half[0], shape->pose->rot.axis[0]),
                  y = tn_scale(-face.sign * shape->half[0], shape->pose->rot.axis[1]);
    for (int i = 0, quarter = CAP_CORNERS / 4; i < quarter; i++) {
        const tn_vec3 ahead = tn_add_scaled(tn_scale(COSINES[i], x), COSINES[quarter - i], y),
                      aside = tn_add_scaled(tn_scale(COSINES[i], y), -COSINES[quarter - i], x);
        corners[i] = tn_add(centre, ahead);
        corners[i + quarter] = tn_add(centre, aside);
        corners[i + 2 * quarter] = tn_sub(centre, ahead);
        corners[i + 3 * quarter] = tn_sub(centre, aside);
    }
    return count;
}

/* A wall meets a face along its lowest line. */
static void start(tn_clip *clip) {
    for (int i = 0; clip->part_is_edge && i < 2; i++) {
        const tn_feature end = edge_end(clip->part, i);
        clip->nodes[i] = tn_anchor(clip->subject, end);
        if (end.form == TN_RIM)
            clip->nodes[i] = tn_add(clip->nodes[i], tn_bulge(clip->subject, end, tn_scale(-1, clip->up)));
    }
    clip->count = clip->node_count = clip->corner_count =
        clip->part_is_edge ? 2 : outline(clip->nodes, clip->subject, clip->part);
    for (int i = 0; i < clip->count; i++) clip->outline[i] = (short)i;
}

/* `beyond` says how far two nodes lie beyond the side. */
static short cut_between(tn_clip *clip, short from, short to, double from_beyond, double to_beyond,
                         int side) {
    const tn_vec3 start = clip->nodes[from], chord = tn_sub(clip->nodes[to], start);
    const double part = tn_clamp(from_beyond / (from_beyond - to_beyond), 0, 1);
    clip->nodes[clip->node_count] = tn_add_scaled(start, part, chord);
    clip->cuts[clip->node_count] = (tn_clip_cut){from, to, (short)side};
    return (short)clip->node_count++;
}

static void cut_edge(tn_clip *clip, const double beyond[2], int side) {
    const int outer = beyond[1] > FLUSH;
    if (beyond[!outer] > FLUSH)
        clip->count = 0;
    else if (beyond[outer] > FLUSH)
        clip->outline[outer] =
            cut_between(clip, clip->outline[0], clip->outline[1], beyond[0], beyond[1], side);
}

/* Each edge gives its cut and its end, so the outline starts one corner later even if nothing is cut. */
static void cut_polygon(tn_clip *clip, const double *beyond, int side) {
    const short *before = clip->outline;
    short *after = clip->outline = clip->lists[before == clip->lists[0]];
    int count = 0;
    for (int from = 0, last = clip->count - 1; from <= last; from++) {
        const int to = from < last ? from + 1 : 0;
        if ((beyond[from] > FLUSH) != (beyond[to] > FLUSH) && clip->node_count < TN_MOST_CLIP_NODES)
            after[count++] = cut_between(clip, before[from], before[to], beyond[from], beyond[to], side);
        if (beyond[to] <= FLUSH) after[count++] = before[to];
    }
    clip->count = count;
}

static void cut(tn_clip *clip, int side) {
    const tn_vec3 outward = tn_clip_outward(clip, side);
    const double offset = tn_dot(outward, clip->corners[side]);
    double beyond[TN_MOST_CLIP_NODES];
    bool on_kink = false;
    for (int i = 0; i < clip->count; i++) {
        beyond[i] = tn_dot(outward, clip->nodes[clip->outline[i]]) - offset;
        on_kink |= fabs(beyond[i]) < TN_KINK_WIDTH;
    }
    clip->on_kink |= on_kink;
    if (clip->count == 2 && clip->part_is_edge)
        cut_edge(clip, beyond, side);
    else
        cut_polygon(clip, beyond, side);
}

void tn_clip_run(tn_clip *clip, const tn_shape shapes[2], const tn_point_source *source) {
    const int reference = source->solved.clip.reference;
    clip->reference = &shapes[reference];
    clip->subject = &shapes[!reference];
    clip->face = source->feature[reference];
    clip->part = source->feature[!reference];
    clip->part_is_edge = is_edge(clip->part);
    clip->on_kink = false;
    clip->up = tn_direction(clip->reference, clip->face);
    clip->normal = clip->part_is_edge ? clip->up : tn_scale(-1, tn_direction(clip->subject, clip->part));
    const int sides = outline(clip->corners, clip->reference, clip->face);
    clip->corners[sides] = clip->corners[0];
    clip->outline = clip->lists[0];
    start(clip);
    for (int side = 0; side < sides && clip->count > 0; side++) cut(clip, side);
}

/* Whether a cut lies over an end of the side that made it. */
static bool is_reference_corner(const tn_clip *clip, int node) {
    for (int end = 0; node >= clip->corner_count && end < 2; end++) {
        const tn_vec3 offset = tn_sub(clip->nodes[node], clip->corners[clip->cuts[node].side + end]),
                      aside = tn_cross(clip->up, offset);
        if (tn_dot(aside, aside) < TN_KINK_WIDTH * TN_KINK_WIDTH) return true;
    }
    return false;
}

bool tn_clip_is_one_face(const tn_clip *clip) {
    bool is_subject = true, is_reference = true;
    for (int i = 0; i < clip->count; i++) {
        is_subject &= clip->outline[i] < clip->corner_count;
        is_reference = is_reference && is_reference_corner(clip, clip->outline[i]);
    }
    return is_subject || is_reference;
}
