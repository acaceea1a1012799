#include "collision/mujoco/clip.h"

#include <string.h>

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

tn_feature tn_clip_corner(const tn_shape *shape, tn_feature part, int index) {
    static const int8_t BOX_FACES[3][2][4] = {
        {{2, 6, 4, 0}, {7, 3, 1, 5}}, {{4, 5, 1, 0}, {2, 3, 7, 6}}, {{3, 2, 0, 1}, {6, 7, 5, 4}}};
    if (part.form == TN_HULL_EDGE) return tn_hull_feature(TN_HULL_VERTEX, index ? part.to : part.from, 0);
    if (part.form == TN_HULL_FACE) {
        const tn_hull_run run = tn_hull_faces(shape->hull)[part.from].corners;
        if (run.count > TN_MOST_CLIP_CORNERS) index = (int)((long)index * run.count / TN_MOST_CLIP_CORNERS);
        return tn_hull_feature(TN_HULL_VERTEX,
                               tn_hull_corners(shape->hull, run)[run.count - 1 - index].vertex, 0);
    }
    if (is_edge(part)) {
        tn_feature end = {.side = {part.side[0], part.side[1], part.side[2]},
                          .form = part.form == TN_WALL ? TN_RIM : TN_BOXED};
        end.side[part.axis] = (int8_t)(index ? part.sign : -part.sign);
        return end;
    }
    if (!tn_has_rims(shape)) return tn_box_corner(BOX_FACES[part.axis][part.sign > 0][index]);
    return tn_cap_corner(part.sign, (CAP_CORNERS - part.sign * index) % CAP_CORNERS, CAP_CORNERS);
}

/* A wall meets a face along its lowest line. */
static void start(tn_clip *clip) {
    clip->count = clip->node_count = clip->corner_count =
        clip->part_is_edge ? 2 : corner_count(clip->subject, clip->part);
    for (int i = 0; i < clip->count; i++) {
        const tn_feature corner = tn_clip_corner(clip->subject, clip->part, i);
        clip->outline[i] = (short)i;
        clip->nodes[i].pos = tn_anchor(clip->subject, corner);
        if (corner.form == TN_RIM)
            clip->nodes[i].pos =
                tn_add(clip->nodes[i].pos, tn_bulge(clip->subject, corner, tn_scale(-1, clip->up)));
    }
}

/* `beyond` says how far two nodes lie beyond the side. */
static short cut_between(tn_clip *clip, short from, short to, double from_beyond, double to_beyond,
                         int side) {
    const tn_vec3 start = clip->nodes[from].pos, chord = tn_sub(clip->nodes[to].pos, start);
    const double part = tn_clamp(from_beyond / (from_beyond - to_beyond), 0, 1);
    clip->nodes[clip->node_count] = (tn_clip_node){tn_add_scaled(start, part, chord), from, to, (short)side};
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
    short before[TN_MOST_CLIP_NODES];
    const int count = clip->count;
    memcpy(before, clip->outline, (size_t)count * sizeof *before);
    clip->count = 0;
    for (int from = 0; from < count; from++) {
        const int to = from + 1 < count ? from + 1 : 0;
        if ((beyond[from] > FLUSH) != (beyond[to] > FLUSH) && clip->node_count < TN_MOST_CLIP_NODES)
            clip->outline[clip->count++] =
                cut_between(clip, before[from], before[to], beyond[from], beyond[to], side);
        if (beyond[to] <= FLUSH) clip->outline[clip->count++] = before[to];
    }
}

static void cut(tn_clip *clip, tn_vec3 from, tn_vec3 to, int side) {
    const tn_vec3 outward = tn_clip_outward(clip, from, to);
    double beyond[TN_MOST_CLIP_NODES], nearest = INFINITY;
    for (int i = 0; i < clip->count; i++) {
        beyond[i] = tn_dot(outward, tn_sub(clip->nodes[clip->outline[i]].pos, from));
        nearest = tn_min(nearest, fabs(beyond[i]));
    }
    clip->on_kink |= nearest < TN_KINK_WIDTH;
    (clip->part_is_edge ? cut_edge : cut_polygon)(clip, beyond, side);
}

void tn_clip_run(tn_clip *clip, const tn_shape shapes[2], const tn_point_source *source) {
    const int reference = source->solved.clip.reference;
    clip->reference = &shapes[reference];
    clip->subject = &shapes[!reference];
    clip->face = source->feature[reference];
    clip->part = source->feature[!reference];
    clip->part_is_edge = is_edge(clip->part);
    clip->on_kink = false;
    clip->origin = tn_anchor(clip->reference, tn_clip_corner(clip->reference, clip->face, 0));
    clip->up = tn_direction(clip->reference, clip->face);
    clip->normal = clip->part_is_edge ? clip->up : tn_scale(-1, tn_direction(clip->subject, clip->part));
    clip->side_count = corner_count(clip->reference, clip->face);
    start(clip);
    tn_vec3 from = clip->origin;
    for (int side = 0; side < clip->side_count && clip->count > 0; side++) {
        const tn_vec3 to =
            side + 1 < clip->side_count
                ? tn_anchor(clip->reference, tn_clip_corner(clip->reference, clip->face, side + 1))
                : clip->origin;
        cut(clip, from, to, side);
        from = to;
    }
}
