#include "collision/distance/epa.h"

enum { MOST_CORNERS = 128, MOST_FACETS = 2 * MOST_CORNERS, MOST_HORIZON_EDGES = MOST_CORNERS };
/* Fractions of the pair's size: the depth is known well enough; a point lies in a facet's plane. */
static const double TOLERANCE = 1e-10, COPLANAR = 1e-13;
/* Facets with a smaller cosine between them are different ways out: on a curve, and on flat sides alone. */
static const double DISTINCT_CURVED_COSINE = 0.999, DISTINCT_FLAT_COSINE = 1 - 1e-10;

typedef struct {
    tn_vec3 normal;
    double depth; /* Of the origin, below its plane. */
    int corner[3];
} facet;

/* A convex polytope within the difference of the two cores. */
typedef struct {
    tn_difference corners[MOST_CORNERS];
    facet facets[MOST_FACETS];
    int corner_count, facet_count;
    double size, distinct_cosine;
} polytope;

typedef struct {
    int count, ends[MOST_HORIZON_EDGES][2];
} horizon;

static bool add_facet(polytope *inner, int a, int b, int c) {
    const tn_vec3 origin = inner->corners[a].pos;
    const tn_vec3 area =
        tn_cross(tn_sub(inner->corners[b].pos, origin), tn_sub(inner->corners[c].pos, origin));
    if (!(tn_dot(area, area) > 0) || inner->facet_count == MOST_FACETS) return false;
    const tn_vec3 normal = tn_unit(area);
    inner->facets[inner->facet_count++] = (facet){normal, tn_dot(normal, origin), {a, b, c}};
    return true;
}

/* A direction at right angles to one, two or three corners. */
static tn_vec3 across_corners(const polytope *inner) {
    if (inner->corner_count == 1) return (tn_vec3){0, 0, 1};
    const tn_vec3 origin = inner->corners[0].pos, edge = tn_sub(inner->corners[1].pos, origin);
    if (inner->corner_count == 3) return tn_unit(tn_cross(edge, tn_sub(inner->corners[2].pos, origin)));
    return tn_unit(tn_cross(edge, fabs(edge.x) < fabs(edge.y) ? (tn_vec3){1, 0, 0} : (tn_vec3){0, 1, 0}));
}

static bool start_tetrahedron(polytope *inner, const tn_simplex *start, const tn_shape shapes[2]) {
    tn_difference *corners = inner->corners;
    for (int i = 0; i < start->count; i++) corners[i] = start->corners[i];
    for (inner->corner_count = start->count; inner->corner_count < 4; inner->corner_count++) {
        const tn_vec3 way = across_corners(inner);
        const tn_difference ahead = tn_difference_along(shapes, way);
        const tn_difference behind = tn_difference_along(shapes, tn_scale(-1, way));
        const double lead = tn_dot(way, tn_add_scaled(tn_add(ahead.pos, behind.pos), -2, corners[0].pos));
        corners[inner->corner_count] = lead >= 0 ? ahead : behind;
    }
    const tn_vec3 base =
        tn_cross(tn_sub(corners[1].pos, corners[0].pos), tn_sub(corners[2].pos, corners[0].pos));
    const int b = tn_dot(base, tn_sub(corners[3].pos, corners[0].pos)) < 0 ? 1 : 2, c = 3 - b;
    inner->facet_count = 0;
    return add_facet(inner, 0, b, c) && add_facet(inner, b, 0, 3) && add_facet(inner, c, b, 3) &&
           add_facet(inner, 0, c, 3);
}

/* An edge between two facets that both go is no part of the horizon. */
static bool toggle_edge(horizon *rim, int from, int to) {
    for (int i = 0; i < rim->count; i++) {
        if (rim->ends[i][0] != to || rim->ends[i][1] != from) continue;
        rim->count--;
        for (int k = 0; k < 2; k++) rim->ends[i][k] = rim->ends[rim->count][k];
        return true;
    }
    if (rim->count == MOST_HORIZON_EDGES) return false;
    rim->ends[rim->count][0] = from;
    rim->ends[rim->count++][1] = to;
    return true;
}

/* Replace the facets that a new corner sees by a cone from it. */
static bool expand(polytope *inner, const tn_difference *corner) {
    if (inner->corner_count == MOST_CORNERS) return false;
    horizon rim;
    rim.count = 0;
    for (int f = inner->facet_count - 1; f >= 0; f--) {
        facet *seen = &inner->facets[f];
        if (tn_dot(seen->normal, corner->pos) - seen->depth <= COPLANAR * inner->size) continue;
        for (int i = 0; i < 3; i++)
            if (!toggle_edge(&rim, seen->corner[i], seen->corner[(i + 1) % 3])) return false;
        *seen = inner->facets[--inner->facet_count];
    }
    inner->corners[inner->corner_count++] = *corner;
    for (int i = 0; i < rim.count; i++)
        if (!add_facet(inner, rim.ends[i][0], rim.ends[i][1], inner->corner_count - 1)) return false;
    return rim.count > 0;
}

static const facet *shallowest(const polytope *inner) {
    const facet *best = inner->facets;
    for (const facet *other = best + 1; other < inner->facets + inner->facet_count; other++)
        if (other->depth < best->depth) best = other;
    return best;
}

static tn_vec3 weigh_facet(tn_simplex *simplex, const polytope *inner, const facet *chosen) {
    simplex->count = 3;
    for (int i = 0; i < 3; i++) simplex->corners[i] = inner->corners[chosen->corner[i]];
    return tn_simplex_reduce(simplex);
}

/* Of facets in one plane, only one lies over the origin. */
static void choose_among_ties(tn_rough_contact *contact, const polytope *inner, const facet *best) {
    double least = INFINITY;
    for (const facet *other = inner->facets; other < inner->facets + inner->facet_count; other++) {
        if (other->depth > best->depth + TN_KINK_WIDTH) continue;
        if (tn_dot(other->normal, best->normal) < inner->distinct_cosine) {
            contact->tie_cosine = tn_min(contact->tie_cosine, tn_dot(other->normal, best->normal));
            continue;
        }
        tn_simplex simplex;
        const double distance = tn_norm(weigh_facet(&simplex, inner, other));
        if (distance < least || least == INFINITY) contact->simplex = simplex;
        least = tn_min(least, distance);
    }
}

/* Until a facet has given the normal, the support along it stands in. */
static void weigh_lead(tn_rough_contact *contact, const polytope *inner, const facet *lead,
                       const tn_shape shapes[2]) {
    if (lead->corner[0] >= 0)
        weigh_facet(&contact->simplex, inner, lead);
    else
        contact->simplex = (tn_simplex){1, {tn_difference_along(shapes, contact->normal)}, {1}};
}

void tn_expand_polytope(tn_rough_contact *contact, const tn_simplex *start, const tn_shape shapes[2]) {
    polytope inner;
    inner.size = tn_pair_size(shapes);
    const bool curved = tn_has_curves(&shapes[0]) || tn_has_curves(&shapes[1]);
    inner.distinct_cosine = curved ? DISTINCT_CURVED_COSINE : DISTINCT_FLAT_COSINE;
    bool sound = start_tetrahedron(&inner, start, shapes);
    facet lead = {.corner = {-1}}; /* The one that gave the normal. */
    while (sound) {
        const facet *best = shallowest(&inner);
        const tn_difference next = tn_difference_along(shapes, best->normal);
        const double gap = -tn_dot(best->normal, next.pos);
        const bool done = -gap - best->depth <= TOLERANCE * inner.size;
        if (done || gap > contact->gap) {
            contact->normal = best->normal;
            contact->gap = gap;
            lead = *best;
        }
        if (done) {
            choose_among_ties(contact, &inner, best);
            return;
        }
        const double error = -contact->gap - best->depth;
        if (error < contact->next_offer) weigh_lead(contact, &inner, &lead, shapes);
        if (tn_rough_contact_offer(contact, error)) return;
        sound = expand(&inner, &next);
    }
    weigh_lead(contact, &inner, &lead, shapes);
}
