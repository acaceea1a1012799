/* The coulomb law's points on a height field: those of the solid on the plane of each triangle and side, and
 * on each ridge, weighed by collision/terrain/weight.h. A flat field has no ridges, and so acts as a plane.
 */
#include "collision/coulomb/coulomb.h"

#include "collision/coulomb/blend.h"
#include "collision/terrain/footprint.h"
#include "shapes/support.h"

/* One part, and the search for its points. */
typedef struct {
    tn_terrain_search *search;
    tn_terrain_part part;
    tn_pose pose;
    tn_pair found;
    tn_contact_point points[TN_MAX_MANIFOLD_POINTS];
} part_search;

static double weight_of(const part_search *at, const tn_contact_point *point) {
    const tn_terrain_search *search = at->search;
    const tn_footprint footprint =
        tn_footprint_of(search->pair->shape, search->travel, at->part.kind, &at->found.sweep, point);
    const double weight = tn_part_weight(&search->terrain, &at->part, &footprint);
    return at->part.kind != TN_PART_RIDGE ? weight * tn_tilt_weight(&at->found.shape[1], point) : weight;
}

/* Add a point of the solid over the part's plane, in place of the highest if there is no room. */
static void offer(part_search *at, tn_feature feature, tn_vec3 point, double share) {
    tn_pair *found = &at->found;
    const tn_vec3 up = at->pose.rot.axis[2];
    const double height = tn_dot(up, tn_sub(point, at->pose.pos));
    if (!(height <= found->margin)) return;
    const tn_contact_point offered = {.pos = tn_add_scaled(point, -height / 2, up),
                                      .normal = up,
                                      .distance = height,
                                      .gap = height,
                                      .share = share,
                                      .source = tn_vertex_source(TN_POINT_PLANE, 1, feature, tn_z_feature())};
    if (!(weight_of(at, &offered) > TN_LEAST_SHARE)) return;
    int place = found->count < TN_MAX_MANIFOLD_POINTS ? found->count++ : -1;
    for (int i = 0, full = place < 0; full && i < found->count; i++)
        if (found->points[i].gap > (place < 0 ? height : found->points[place].gap)) place = i;
    if (place >= 0) found->points[place] = offered;
}

static void list_cylinder(part_search *at) {
    const tn_shape *cylinder = &at->found.shape[1];
    const tn_vec3 down = tn_scale(-1, at->pose.rot.axis[2]);
    for (int end = -1; end <= 1; end += 2) {
        offer(at, tn_rim(end),
              tn_add(tn_anchor(cylinder, tn_rim(end)), tn_bulge(cylinder, tn_rim(end), down)), 1);
        for (int i = 0; i < TN_FEWEST_CAP_CORNERS; i++) {
            const tn_feature corner = tn_cap_corner(end, i, TN_FEWEST_CAP_CORNERS);
            offer(at, corner, tn_anchor(cylinder, corner), 4.0 / TN_FEWEST_CAP_CORNERS);
        }
    }
}

static void list_vertices(part_search *at) {
    const tn_shape *mesh = &at->found.shape[1];
    const tn_vec3 up = tn_apply_transposed(&mesh->pose->rot, at->pose.rot.axis[2]);
    const double ceiling =
        tn_dot(up, tn_to_local(mesh->pose, at->pose.pos)) + at->found.margin + TN_KINK_WIDTH;
    for (int v = 0; v < mesh->hull->vertex_count; v++) {
        const tn_vec3 vertex = tn_hull_vertices(mesh->hull)[v].pos;
        if (tn_dot(up, vertex) <= ceiling)
            offer(at, tn_hull_feature(TN_HULL_VERTEX, v, 0), tn_to_world(mesh->pose, vertex), 1);
    }
}

/* A blended manifold would let points far outside the triangle take the shares of those within it. */
static void find_points(part_search *at) {
    tn_pair *found = &at->found;
    const tn_shape *solid = &found->shape[1];
    if (at->part.kind == TN_PART_RIDGE || !(solid->hull || tn_has_rims(solid))) {
        tn_search_coulomb(found, (int[]){0, 0}, at->search->travel, &(tn_tiling){0});
        return;
    }
    if (tn_separation(found->shape, at->pose.rot.axis[2]) > found->margin) return;
    (solid->hull ? list_vertices : list_cylinder)(at);
    tn_sweep_over_plane(found, at->search->travel);
}

static void meet_part(tn_terrain_search *search, tn_part_kind kind, tn_node node, int index) {
    part_search at;
    at.search = search;
    at.part = (tn_terrain_part){kind, node, index, .place = -1};
    tn_part_pair_open(&at.found, search,
                      tn_stand_in(&at.pose, &search->terrain, search->pair->shape[0].pose, &at.part),
                      at.points);
    const tn_arena_mark mark = at.found.scratch->top;
    const int source_count = at.found.sources->count;
    find_points(&at);
    tn_arena_release(at.found.scratch, mark);
    for (int i = 0; i < at.found.count; i++) {
        tn_contact_point point = at.points[i];
        point.share *= weight_of(&at, &point);
        if (!(point.share > TN_LEAST_SHARE)) continue;
        tn_part_adopt(&point, search, &at.part, &at.found, i);
        tn_terrain_add_point(search, &point);
    }
    if (at.part.place < 0) at.found.sources->count = source_count;
    search->pair->sweep.used |= at.part.place >= 0 && search->travel;
}

/* Whether the edge is a ridge that could have a weight, and is high enough to be touched. */
static bool is_ridge(const tn_terrain_search *search, tn_node node, int direction) {
    const tn_terrain *terrain = &search->terrain;
    const tn_node far = tn_neighbour(node, direction);
    if (!tn_terrain_has(terrain, far) ||
        tn_max(tn_terrain_height(terrain, node), tn_terrain_height(terrain, far)) < search->low.z)
        return false;
    const tn_ridge ridge = tn_ridge_of(terrain, node, direction);
    const tn_vec3 fall = tn_add(ridge.flanks[0], ridge.flanks[1]);
    return fall.z < 0 &&
           tn_shape_size(&search->pair->shape[1]) * tn_norm(fall) > TN_LEAST_FALL * TN_SEAM_WIDTH;
}

/* The sides and edges that the solid's bounds reach. A thin base would push a solid that has sunk through it
 * downwards, so the bottom acts only on one whose centre is under it, and the top only on any other. */
static void meet_base(tn_terrain_search *search, bool is_under) {
    const double *size = search->terrain.size;
    const bool reaches[TN_SIDES] = {-search->low.y > size[TN_HALF_Y], search->high.x > size[TN_HALF_X],
                                    search->high.y > size[TN_HALF_Y], -search->low.x > size[TN_HALF_X],
                                    is_under};
    for (int side = 0; side < TN_SIDES; side++) {
        if (!reaches[side]) continue;
        const tn_node corner = tn_field_corner(&search->terrain, side);
        meet_part(search, TN_PART_SIDE, corner, side);
        if (side == TN_BOTTOM_SIDE) continue;
        if (reaches[(side + 3) % 4]) meet_part(search, TN_PART_RIDGE, corner, TN_UPRIGHT_EDGE);
        if (-search->low.z > size[TN_BASE_DEPTH]) meet_part(search, TN_PART_RIDGE, corner, TN_BOTTOM_EDGE);
    }
}

void tn_search_surface(tn_terrain_search *search) {
    const double *size = search->terrain.size;
    const tn_shape *shapes = search->pair->shape;
    const bool is_under = tn_to_local(shapes[0].pose, shapes[1].pose->pos).z < -size[TN_BASE_DEPTH];
    const tn_vec3 pad = {TN_SEAM_WIDTH, TN_SEAM_WIDTH, 0};
    tn_node_range nodes =
        tn_terrain_cells(&search->terrain, tn_sub(search->low, pad), tn_add(search->high, pad));
    TN_EACH_NODE(cell, nodes)
        for (int half = 0; half < 2 && !is_under; half++) {
            tn_vec3 corners[3];
            tn_facet_corners(corners, &search->terrain, (tn_facet){cell, half});
            if (tn_reaches_down_to(search, corners, 3)) meet_part(search, TN_PART_FACET, cell, half);
        }
    nodes.high = tn_neighbour(nodes.high, 1);
    TN_EACH_NODE(node, nodes)
        for (int direction = 0; direction < TN_OWN_EDGES; direction++)
            if (is_ridge(search, node, direction)) meet_part(search, TN_PART_RIDGE, node, direction);
    meet_base(search, is_under);
}
