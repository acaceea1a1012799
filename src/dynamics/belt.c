#include "dynamics/belt.h"

#include "dynamics/wrap.h"

/* The nodes that the way touches so far, and on which side: 1 with the centre on the left, -1, or 0 if it
 * does not. */
typedef struct {
    tn_belt *belt;
    int last;
    tn_planar centres[TN_MOST_BELT_NODES], corners[TN_MOST_BELT_NODES]; /* The latter are the polyline's. */
    int senses[TN_MOST_BELT_NODES];
} search;

static double distance(const search *s, int i, int j) {
    const tn_planar offset = tn_planar_sub(s->centres[j], s->centres[i]);
    return hypot(offset.x, offset.y);
}

static int touched_after(const search *s, int node, int step) {
    do node += step;
    while (s->senses[node] == 0);
    return node;
}

static tn_belt_leg leg_between(const search *s, int from, int to) {
    const tn_belt_node *nodes = s->belt->nodes;
    tn_belt_leg leg = {
        from, to, .radii = {s->senses[from] * nodes[from].radius, s->senses[to] * nodes[to].radius}, .x = 1};
    const tn_planar offset = tn_planar_sub(s->centres[to], s->centres[from]);
    const double growth = leg.radii[1] - leg.radii[0], square = tn_planar_dot(offset, offset);
    if (square < TN_SHORTEST_SPAN * TN_SHORTEST_SPAN) return leg;
    leg.length = sqrt(fmax(0, square - growth * growth));
    const tn_planar direction =
        tn_tangent_direction(offset, leg.length > 0 ? growth : copysign(sqrt(square), growth), leg.length);
    leg.x = direction.x;
    leg.y = direction.y;
    return leg;
}

/* The angle that the polyline sweeps about a node, between two others. */
static double winding_about(const search *s, int from, int node, int to) {
    const tn_planar centre = s->centres[node];
    double winding = 0;
    if (s->belt->spool && node == 1) {
        winding = s->belt->winding +
                  tn_planar_angle(tn_planar_sub(s->centres[2], centre), tn_planar_sub(s->corners[2], centre));
        from = 2;
    }
    for (int k = from; k < to; k++)
        winding +=
            tn_planar_angle(tn_planar_sub(s->corners[k], centre), tn_planar_sub(s->corners[k + 1], centre));
    return winding;
}

/* The arc on a touched node: the polyline's winding, less what lies beyond the points of contact. It is
 * negative where the tendon would lift off. */
static double arc_on(const search *s, int node) {
    const int ends[2] = {touched_after(s, node, -1), touched_after(s, node, 1)}, sense = s->senses[node];
    double turn = winding_about(s, ends[0], node, ends[1]);
    for (int k = 0; k < 2; k++) {
        const tn_belt_leg leg = k ? leg_between(s, node, ends[1]) : leg_between(s, ends[0], node);
        const double beyond = tn_planar_angle(tn_planar_sub(s->corners[ends[k]], s->centres[node]),
                                              (tn_planar){sense * leg.y, -sense * leg.x});
        turn += k ? beyond : -beyond;
    }
    return sense * turn;
}

/* A cylinder that holds a site, or lies within another, is passed over. While a drum is wound, its anchor is
 * no concern of the idlers, and the last site none of the drum's unless the tendon runs straight there. */
static bool is_passed_over(const search *s, int node) {
    const tn_belt_node *nodes = s->belt->nodes;
    const bool spool = s->belt->spool, holds_last = distance(s, node, s->last) < nodes[node].radius;
    if (spool && node == 1) return holds_last && touched_after(s, 1, 1) == s->last;
    if (holds_last || (distance(s, 0, node) < nodes[node].radius && !(spool && s->senses[1]))) return true;
    for (int other = 1; other < s->last; other++) {
        const double room = nodes[other].radius - nodes[node].radius - distance(s, node, other);
        if (room > 0 || (room == 0 && other < node)) return true;
    }
    return false;
}

/* Lift the tendon off the node that holds it least, or else lay it on the one that it cuts most. False if it
 * is taut. */
static bool improve(search *s) {
    int chosen[2] = {0, 0}, chosen_sense = 0; /* To lift off, and to lay on. */
    double arcs[2] = {INFINITY, 0};
    s->belt->grazes = false;
    for (int node = 1; node < s->last; node++) {
        const int held = s->senses[node];
        if (!held)
            s->senses[node] =
                winding_about(s, touched_after(s, node, -1), node, touched_after(s, node, 1)) >= 0 ? 1 : -1;
        const double arc = is_passed_over(s, node) ? -M_PI : arc_on(s, node);
        s->belt->grazes |= fabs(arc) <= TN_WRAP_KINK;
        if (held ? arc < arcs[0] : arc > arcs[1]) {
            arcs[!held] = arc;
            chosen[!held] = node;
            if (!held) chosen_sense = s->senses[node];
        }
        s->senses[node] = held;
    }
    if (arcs[0] <= 0)
        s->senses[chosen[0]] = 0;
    else if (chosen[1])
        s->senses[chosen[1]] = chosen_sense;
    return arcs[0] <= 0 || chosen[1];
}

static void begin(search *s, tn_belt *belt) {
    *s = (search){.belt = belt, .last = belt->node_count - 1};
    for (int k = 0; k <= s->last; k++) {
        const tn_belt_node *node = &belt->nodes[k];
        const tn_planar centre = s->centres[k] = s->corners[k] = tn_planar_of(node->centre),
                        out = tn_planar_sub(tn_planar_of(node->side), centre);
        if (k == 0 || k == s->last || (belt->spool && k == 1)) continue;
        const double scale = node->radius / fmax(hypot(out.x, out.y), TN_SHORTEST_SPAN);
        s->corners[k] = (tn_planar){centre.x + scale * out.x, centre.y + scale * out.y};
    }
    s->senses[0] = s->senses[s->last] = 1;
    if (!belt->spool) return;
    const double angle = tn_planar_angle(tn_planar_sub(s->centres[0], s->centres[1]),
                                         tn_planar_sub(s->centres[2], s->centres[1]));
    belt->winding = angle + 2 * M_PI * round((belt->winding - angle) / (2 * M_PI));
}

/* A leg starts where it leaves its first circle. A pinch divides the line of centres as the radii do. */
static void place_leg(tn_belt_leg *leg, const search *s) {
    const tn_belt *belt = s->belt;
    const tn_planar centre = s->centres[leg->from];
    const double growth = fabs(leg->radii[1] - leg->radii[0]),
                 radius = leg->radii[0] *
                          (leg->length > 0 || growth == 0 ? 1 : distance(s, leg->from, leg->to) / growth);
    const bool climbs = belt->level >= TN_SHORTEST_SPAN, runs = belt->length >= TN_SHORTEST_SPAN;
    const double flat = runs ? belt->level / belt->length : 1;
    leg->point = (tn_vec3){centre.x + radius * leg->y, centre.y - radius * leg->x,
                           belt->nodes[0].centre.z + (climbs ? belt->rise * leg->start / belt->level : 0)};
    leg->direction = (tn_vec3){flat * leg->x, flat * leg->y, runs ? belt->rise / belt->length : 0};
}

void tn_belt_solve(tn_belt *belt) {
    search s;
    begin(&s, belt);
    for (int rounds = 4 * belt->node_count; rounds > 0 && improve(&s);) rounds--;
    const double radius = belt->nodes[1].radius,
                 depth = belt->spool && s.senses[1] ? radius - distance(&s, 0, 1) : -radius;
    belt->anchored_on_surface = fabs(depth) <= TN_WRAP_KINK * radius;
    belt->level = belt->depth = depth > 0 && !belt->anchored_on_surface ? depth : 0;
    belt->leg_count = 0;
    for (int node = 0; node < s.last; node = touched_after(&s, node, 1)) {
        tn_belt_leg *leg = &belt->legs[belt->leg_count++];
        *leg = leg_between(&s, node, touched_after(&s, node, 1));
        if (node > 0) leg->turn = s.senses[node] * arc_on(&s, node);
        leg->start = belt->level + leg->radii[0] * leg->turn;
        belt->level = leg->start + leg->length;
    }
    belt->rise = belt->nodes[s.last].centre.z - belt->nodes[0].centre.z;
    belt->length = hypot(belt->level, belt->rise);
    for (int k = 0; k < belt->leg_count; k++) place_leg(&belt->legs[k], &s);
}
