#include "collision/broad.h"

#include "collision/shape.h"

/* Up to this many solids, trying every pair is cheaper than building a tree. */
enum { MOST_WITHOUT_TREE = 24 };
/* Deeper than this, a tree splits by count, which bounds the recursion. */
enum { MOST_SPATIAL_DEPTH = 40 };

/* A box along the world's axes around some geoms and their reach. */
struct tn_bounds {
    tn_vec3 low, high;
    int rank; /* The highest among them. A pair's first geom is the one of lower rank. */
};

/* Nodes lie in depth-first order. */
struct tn_bounds_node {
    tn_bounds bounds;
    int geom; /* -1 unless this is a leaf. */
    int after_subtree;
};

static tn_bounds bounds_of_geom(const tn_broad_phase *broad, int index) {
    const tn_geom *geom = &broad->model->geoms[index];
    const tn_pose *pose = &broad->poses[index];
    const tn_shape shape = tn_shape_of(broad->model, geom, pose);
    const tn_vec3 *axis = pose->rot.axis;
    const double pad = shape.radius + broad->reach[index];
    const tn_vec3 half = {pad + tn_core_extent(&shape, (tn_vec3){axis[0].x, axis[1].x, axis[2].x}),
                          pad + tn_core_extent(&shape, (tn_vec3){axis[0].y, axis[1].y, axis[2].y}),
                          pad + tn_core_extent(&shape, (tn_vec3){axis[0].z, axis[1].z, axis[2].z})};
    return (tn_bounds){tn_sub(pose->pos, half), tn_add(pose->pos, half),
                       (int)geom->type * broad->model->geom_count + index};
}

static tn_vec3 lowest(tn_vec3 a, tn_vec3 b) {
    return (tn_vec3){tn_min(a.x, b.x), tn_min(a.y, b.y), tn_min(a.z, b.z)};
}

static tn_vec3 highest(tn_vec3 a, tn_vec3 b) {
    return (tn_vec3){tn_max(a.x, b.x), tn_max(a.y, b.y), tn_max(a.z, b.z)};
}

static bool may_hold_partner(const tn_bounds *first, const tn_bounds *other) {
    return first->rank < other->rank && first->low.x <= other->high.x && other->low.x <= first->high.x &&
           first->low.y <= other->high.y && other->low.y <= first->high.y && first->low.z <= other->high.z &&
           other->low.z <= first->high.z;
}

/* Reorder the geoms about the middle of their centres' widest spread. Returns the size of the first part. */
static int split(const tn_pose *poses, int *geoms, int count) {
    tn_vec3 low = poses[geoms[0]].pos, high = low;
    for (int i = 1; i < count; i++) {
        low = lowest(low, poses[geoms[i]].pos);
        high = highest(high, poses[geoms[i]].pos);
    }
    const tn_vec3 spread = tn_sub(high, low);
    const int axis = spread.x >= tn_max(spread.y, spread.z) ? 0 : spread.y >= spread.z ? 1 : 2;
    const double middle = tn_component(tn_add(low, high), axis) / 2;
    int below = 0;
    for (int i = 0; i < count; i++) {
        const int geom = geoms[i];
        if (!(tn_component(poses[geom].pos, axis) < middle)) continue;
        geoms[i] = geoms[below];
        geoms[below++] = geom;
    }
    return below > 0 && below < count ? below : count / 2;
}

static const tn_bounds *build_subtree(tn_broad_phase *broad, int *geoms, int count, int depth) {
    tn_bounds_node *node = &broad->nodes[broad->node_count++];
    if (count == 1) {
        node->geom = geoms[0];
        node->bounds = broad->bounds[geoms[0]];
    } else {
        const int part =
            count > 2 && depth < MOST_SPATIAL_DEPTH ? split(broad->poses, geoms, count) : count / 2;
        const tn_bounds *a = build_subtree(broad, geoms, part, depth + 1);
        const tn_bounds *b = build_subtree(broad, geoms + part, count - part, depth + 1);
        node->geom = -1;
        node->bounds = (tn_bounds){lowest(a->low, b->low), highest(a->high, b->high),
                                   a->rank > b->rank ? a->rank : b->rank};
    }
    node->after_subtree = broad->node_count;
    return &node->bounds;
}

static bool takes_part(const tn_geom *geom) {
    return geom->contype || geom->conaffinity;
}

bool tn_broad_phase_build(tn_broad_phase *broad, const tn_model *model, const tn_pose *geom_poses,
                          const double *reach, tn_arena *scratch) {
    const int count = model->geom_count;
    *broad = (tn_broad_phase){.model = model, .poses = geom_poses, .reach = reach};
    broad->bounds = tn_arena_array(scratch, tn_bounds, count);
    broad->partners = tn_arena_array(scratch, int, count);
    broad->solids = tn_arena_array(scratch, int, count);
    if (scratch->failed) return false;

    for (int geom = 0; geom < count; geom++) {
        if (model->geoms[geom].type == TN_PLANE || !takes_part(&model->geoms[geom])) continue;
        broad->bounds[geom] = bounds_of_geom(broad, geom);
        broad->partners[broad->solid_count] = geom;
        broad->solids[broad->solid_count++] = geom;
    }
    if (broad->solid_count <= MOST_WITHOUT_TREE) return true;
    broad->nodes = tn_arena_array(scratch, tn_bounds_node, 2 * broad->solid_count);
    if (scratch->failed) return false;
    build_subtree(broad, broad->partners, broad->solid_count, 0);
    return true;
}

/* MuJoCo's filters. Bodies without joints count as part of the body they are welded to. */
static bool may_collide(const tn_model *model, int first, int second) {
    const tn_geom *a = &model->geoms[first], *b = &model->geoms[second];
    if (!(a->contype & b->conaffinity) && !(b->contype & a->conaffinity)) return false;
    const tn_body *bodies = model->bodies;
    const int weld_a = bodies[a->body].weld, weld_b = bodies[b->body].weld;
    if (weld_a == weld_b || (bodies[a->body].tree < 0 && bodies[b->body].tree < 0)) return false;
    if (weld_a != 0 && weld_b != 0 && !model->disabled.filter_parent &&
        (bodies[bodies[weld_a].parent].weld == weld_b || bodies[bodies[weld_b].parent].weld == weld_a))
        return false;
    if (model->exclusion_count > 0 && tn_bodies_excluded(model, a->body, b->body)) return false;
    return model->pair_count == 0 || tn_geom_pair_find(model, first, second) < 0;
}

static bool is_near_plane(const tn_broad_phase *broad, int plane, int geom) {
    const tn_bounds *bounds = &broad->bounds[geom];
    const tn_vec3 up = broad->poses[plane].rot.axis[2];
    const tn_vec3 corner = {up.x < 0 ? bounds->high.x : bounds->low.x,
                            up.y < 0 ? bounds->high.y : bounds->low.y,
                            up.z < 0 ? bounds->high.z : bounds->low.z};
    return !(tn_dot(up, tn_sub(corner, broad->poses[plane].pos)) > broad->reach[plane]);
}

static int query_every_geom(const tn_broad_phase *broad, int first) {
    const tn_model *model = broad->model;
    const bool is_plane = model->geoms[first].type == TN_PLANE;
    int count = 0;
    for (int i = 0; i < broad->solid_count; i++) {
        const int geom = broad->solids[i];
        const bool near = is_plane ? is_near_plane(broad, first, geom)
                                   : may_hold_partner(&broad->bounds[first], &broad->bounds[geom]);
        if (near && may_collide(model, first, geom)) broad->partners[count++] = geom;
    }
    return count;
}

/* Shell's method: the C library's qsort may allocate. */
static void sort_rising(int *values, int count) {
    int stride = 1;
    while (stride < count / 3) stride = 3 * stride + 1;
    for (; stride > 0; stride /= 3) {
        for (int i = stride; i < count; i++) {
            const int value = values[i];
            int at = i;
            for (; at >= stride && values[at - stride] > value; at -= stride)
                values[at] = values[at - stride];
            values[at] = value;
        }
    }
}

int tn_broad_phase_query(const tn_broad_phase *broad, int first) {
    if (!takes_part(&broad->model->geoms[first])) return 0;
    if (!broad->nodes || broad->model->geoms[first].type == TN_PLANE) return query_every_geom(broad, first);
    int count = 0;
    for (int at = 0; at < broad->node_count;) {
        const tn_bounds_node *node = &broad->nodes[at];
        if (!may_hold_partner(&broad->bounds[first], &node->bounds)) {
            at = node->after_subtree;
            continue;
        }
        if (node->geom >= 0 && may_collide(broad->model, first, node->geom))
            broad->partners[count++] = node->geom;
        at++;
    }
    sort_rising(broad->partners, count);
    return count;
}
