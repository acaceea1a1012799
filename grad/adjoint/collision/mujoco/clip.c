#include "adjoint/collision/mujoco/clip.h"

#include <string.h>

#include "adjoint/collision/curved.h"
#include "collision/mujoco/clip.h"

typedef struct {
    tn_shape_bar *reference, *subject;
    tn_vec3_bar origin, up, normal;
    bool is_reached[TN_MOST_CLIP_NODES];
    tn_vec3_bar nodes[TN_MOST_CLIP_NODES]; /* Set only where they are reached. */
} clip_bar;

static void reach(clip_bar *bar, int node, tn_vec3_bar pos_bar) {
    bar->nodes[node] = bar->is_reached[node] ? tn_bar_add(bar->nodes[node], pos_bar) : pos_bar;
    bar->is_reached[node] = true;
}

/* With s = up . (p - origin) - r_reference and h = s - r_subject: d = h n . up, and pos = p - s up + n d / 2.
 */
static void point_vjp(clip_bar *bar, const tn_contact_point_bar *point_bar, const tn_clip *clip,
                      const tn_contact_point *point) {
    const int node = point->source.solved.clip.node;
    const double height = tn_clip_height(clip, node);
    const tn_bar distance_bar = point_bar->distance + tn_bar_dot(clip->normal, point_bar->pos) / 2,
                 height_bar = tn_dot(clip->normal, clip->up) * distance_bar,
                 rise_bar = height_bar - tn_bar_dot(clip->up, point_bar->pos);
    tn_bar_accumulate(&bar->normal,
                      tn_bar_scale(tn_outward(point->source.solved.clip.reference), point_bar->normal));
    tn_bar_accumulate(&bar->normal, tn_bar_add(tn_bar_scale(point->gap / 2, point_bar->pos),
                                               tn_bar_along(height * distance_bar, clip->up)));
    tn_bar_accumulate(&bar->up,
                      tn_bar_add(tn_bar_along(height * distance_bar, clip->normal),
                                 tn_bar_along(rise_bar, tn_sub(clip->nodes[node], clip->corners[0]))));
    tn_bar_deduct(&bar->up, tn_bar_scale(height + clip->subject->radius, point_bar->pos));
    tn_bar_deduct(&bar->origin, tn_bar_along(rise_bar, clip->up));
    bar->subject->radius -= height_bar;
    bar->reference->radius -= rise_bar;
    reach(bar, node, tn_bar_add(point_bar->pos, tn_bar_along(rise_bar, clip->up)));
}

/* The normal of a side's plane, by the vertices of a hull. It lies along up x (to - from). */
static void side_vjp(tn_vec3_bar *vertices_bar, tn_vec3_bar outward_bar, const tn_clip *clip, int side) {
    const tn_shape *hull = clip->reference;
    const int count = tn_outline_size(hull, clip->face);
    const tn_feature from = tn_clip_corner(hull, clip->face, side),
                     to = tn_clip_corner(hull, clip->face, (side + 1) % count);
    const tn_vec3 chord = tn_sub(tn_anchor(hull, to), tn_anchor(hull, from)),
                  outward = tn_cross(clip->up, chord);
    tn_vec3_bar up_bar = {0}, chord_bar = {0};
    tn_cross_vjp(&up_bar, &chord_bar, tn_unit_vjp(outward_bar, tn_unit(outward), tn_norm(outward)), clip->up,
                 chord);
    tn_hull_direction_vjp(vertices_bar, up_bar, hull, clip->face);
    tn_hull_anchor_vjp(vertices_bar, chord_bar, hull, to);
    tn_hull_anchor_vjp(vertices_bar, tn_bar_scale(-1, chord_bar), hull, from);
}

/* p = P + t e, with e = Q - P, stays in the plane o . (p - a) = 0. So with dq = (1 - t) dP + t dQ,
 * dp = dq + e (o . (da - dq) - (p - a) . do) / (o . e). The plane's normal is fixed in the reference. */
static void cut_vjp(clip_bar *bar, const tn_clip *clip, int index) {
    const tn_clip_cut *node = &clip->cuts[index];
    const tn_feature corner = tn_clip_corner(clip->reference, clip->face, node->side);
    const tn_vec3 anchor = clip->corners[node->side], outward = tn_clip_outward(clip, node->side),
                  start = clip->nodes[node->from], chord = tn_sub(clip->nodes[node->to], start);
    const double rise = tn_dot(outward, chord),
                 part = tn_dot(outward, tn_sub(clip->nodes[index], start)) / rise;
    const tn_bar slide_bar = tn_bar_dot(chord, bar->nodes[index]) / rise;
    const tn_vec3_bar push_bar = tn_bar_along(slide_bar, outward),
                      carried_bar = tn_bar_sub(bar->nodes[index], push_bar);
    tn_anchor_vjp(bar->reference, push_bar, clip->reference, corner, anchor);
    const tn_vec3_bar outward_bar = tn_bar_along(slide_bar, tn_sub(anchor, clip->nodes[index]));
    tn_fixed_direction_vjp(bar->reference->pose, outward_bar, outward);
    if (bar->reference->vertices) side_vjp(bar->reference->vertices, outward_bar, clip, node->side);
    reach(bar, node->from, tn_bar_scale(1 - part, carried_bar));
    reach(bar, node->to, tn_bar_scale(part, carried_bar));
}

static void corner_vjp(clip_bar *bar, const tn_clip *clip, int index) {
    const tn_feature corner = tn_clip_corner(clip->subject, clip->part, index);
    tn_vec3 anchor = clip->nodes[index];
    if (corner.form == TN_RIM) {
        anchor = tn_anchor(clip->subject, corner);
        tn_bar_deduct(&bar->up, tn_bulge_vjp(bar->subject, bar->nodes[index], clip->subject, corner,
                                             tn_scale(-1, clip->up), tn_sub(clip->nodes[index], anchor)));
    }
    tn_anchor_vjp(bar->subject, bar->nodes[index], clip->subject, corner, anchor);
}

static bool has_same_clip(const tn_point_source *a, const tn_point_source *b) {
    return a->pairing == b->pairing && memcmp(a->feature, b->feature, sizeof a->feature) == 0;
}

int tn_clip_vjp(tn_pair_bar *pair, const tn_manifold_bar *manifold_bar, int first) {
    const tn_contact_point *points = manifold_bar->points;
    const tn_point_source *source = &points[first].source;
    tn_clip clip;
    tn_clip_run(&clip, pair->shapes, source);
    clip_bar bar;
    bar.reference = &pair->bars[source->solved.clip.reference];
    bar.subject = &pair->bars[!source->solved.clip.reference];
    bar.origin = bar.up = bar.normal = (tn_vec3_bar){0};
    memset(bar.is_reached, 0, (size_t)clip.node_count * sizeof *bar.is_reached);

    int next = first;
    for (; next < manifold_bar->manifold->point_count && has_same_clip(&points[next].source, source); next++)
        if (tn_point_is_reached(manifold_bar, next))
            point_vjp(&bar, &manifold_bar->points_bar[next], &clip, &points[next]);
    for (int node = clip.node_count - 1; node >= 0; node--)
        if (bar.is_reached[node]) (node < clip.corner_count ? corner_vjp : cut_vjp)(&bar, &clip, node);
    if (clip.part_is_edge)
        tn_bar_accumulate(&bar.up, bar.normal);
    else
        tn_direction_vjp(bar.subject, tn_bar_scale(-1, bar.normal), clip.subject, clip.part,
                         tn_scale(-1, clip.normal));
    tn_direction_vjp(bar.reference, bar.up, clip.reference, clip.face, clip.up);
    tn_anchor_vjp(bar.reference, bar.origin, clip.reference, tn_clip_corner(clip.reference, clip.face, 0),
                  clip.corners[0]);
    return next - 1;
}
