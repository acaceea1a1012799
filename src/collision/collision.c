#include "collision/collision.h"

#include <stdlib.h>

#include "base/limits.h"
#include "collision/coulomb/coulomb.h"
#include "collision/tangent.h"
#include "collision/terrain/search.h"
#include "model/geom_shape.h"
#include "model/law.h"

/* The mujoco law's, by the types of the first geom and the second. The rest, but for two planes, take the
 * general searches. */
static void (*const SEARCHES[TN_SHAPE_COUNT][TN_SHAPE_COUNT])(tn_pair *pair) = {
    [TN_PLANE][TN_SPHERE] = tn_search_plane_sphere,     [TN_PLANE][TN_CAPSULE] = tn_search_plane_capsule,
    [TN_PLANE][TN_CYLINDER] = tn_search_plane_cylinder, [TN_PLANE][TN_BOX] = tn_search_plane_box,
    [TN_SPHERE][TN_SPHERE] = tn_search_sphere_sphere,   [TN_SPHERE][TN_CAPSULE] = tn_search_sphere_capsule,
    [TN_SPHERE][TN_BOX] = tn_search_sphere_box,         [TN_CAPSULE][TN_CAPSULE] = tn_search_capsule_capsule,
    [TN_CAPSULE][TN_BOX] = tn_search_capsule_box,       [TN_BOX][TN_BOX] = tn_search_box_box,
    [TN_PLANE][TN_MESH] = tn_search_plane_mesh,         [TN_SPHERE][TN_CYLINDER] = tn_search_sphere_cylinder,
};

/* What all pairs of one search have in common. */
typedef struct {
    const tn_model *model;
    const tn_pose *poses;
    const tn_travel *travels;
    tn_tiling tiling;
    tn_arena *scratch;
} scene;

static void sort_in_newest(tn_contact_set *contacts) {
    tn_manifold *manifolds = contacts->manifolds.items;
    for (int m = contacts->manifolds.count - 1; m > 0; m--) {
        const int *earlier = manifolds[m - 1].geom, *later = manifolds[m].geom;
        if (earlier[0] != later[0] ? earlier[0] < later[0] : earlier[1] <= later[1]) return;
        const tn_manifold newest = manifolds[m];
        manifolds[m] = manifolds[m - 1];
        manifolds[m - 1] = newest;
    }
}

/* A search writes its points straight after those that were kept. */
static bool make_room(tn_contact_set *contacts, tn_pair *pair) {
    if (!tn_list_reserve(&contacts->points, (size_t)contacts->points.count + TN_MAX_MANIFOLD_POINTS))
        return false;
    pair->points = contacts->points.items + contacts->points.count;
    return true;
}

static bool keep_manifold(tn_contact_set *contacts, tn_pair *pair, const int geoms[2], int explicit_pair) {
    if (!tn_list_reserve(&contacts->manifolds, (size_t)contacts->manifolds.count + 1)) return false;
    bool on_kink = tn_tangents_choose(pair->points, pair->count, pair->shape[1].pose) || pair->on_kink;
    for (int i = 0; i < pair->count; i++) on_kink |= pair->points[i].source.on_kink;
    tn_manifold *manifold = &contacts->manifolds.items[contacts->manifolds.count++];
    tn_pair_describe(manifold, pair);
    for (int side = 0; side < 2; side++) manifold->geom[side] = geoms[side];
    manifold->pair = explicit_pair;
    manifold->first_point = contacts->points.count;
    manifold->on_kink = on_kink;
    if (explicit_pair >= 0) sort_in_newest(contacts);
    contacts->points.count += pair->count;
    return contacts->points.count <= TN_MAX_CONTACTS && make_room(contacts, pair);
}

/* MuJoCo's margin and gap of two geoms. */
static double detection_margin(const tn_model *model, const int geoms[2], int explicit_pair) {
    if (explicit_pair >= 0) return tn_pair_detection_margin(model, &model->pairs[explicit_pair]);
    return tn_detection_margin(model, &model->geoms[geoms[0]]) +
           tn_detection_margin(model, &model->geoms[geoms[1]]);
}

static bool collide_under_mujoco(tn_contact_set *contacts, tn_pair *pair, const int geoms[2],
                                 int explicit_pair) {
    void (*const search)(tn_pair *) = SEARCHES[pair->shape[0].type][pair->shape[1].type];
    (search ? search : pair->shape[0].type == TN_PLANE ? tn_search_plane_convex : tn_search_convex)(pair);
    if (pair->count > 0) tn_pair_keep_nearest(pair);
    return pair->count == 0 || keep_manifold(contacts, pair, geoms, explicit_pair);
}

static bool collide_under_coulomb(tn_contact_set *contacts, tn_pair *pair, const scene *all,
                                  const int geoms[2], int explicit_pair) {
    const tn_model *model = all->model;
    const tn_travel *travel[2] = {NULL, NULL};
    for (int side = 0; all->travels && side < 2; side++)
        travel[side] = &all->travels[model->geoms[geoms[side]].body];
    const tn_arena_mark mark = all->scratch->top;
    pair->sources = &contacts->sources;
    pair->scratch = all->scratch;
    tn_search_coulomb(pair, geoms, all->travels ? travel : NULL, &all->tiling);
    bool ok = pair->count == 0 || keep_manifold(contacts, pair, geoms, explicit_pair);
    if (ok && all->travels && tn_search_inner_sphere(pair, geoms, travel))
        ok = keep_manifold(contacts, pair, geoms, explicit_pair);
    tn_arena_release(all->scratch, mark);
    return ok && !all->scratch->failed;
}

/* Its points may fill several manifolds. */
static bool collide_with_terrain(tn_contact_set *contacts, tn_pair *pair, const scene *all,
                                 const int geoms[2], int explicit_pair) {
    const tn_model *model = all->model;
    const tn_geom *field = &model->geoms[geoms[0]], *solid = &model->geoms[geoms[1]];
    const tn_travel *travel[2] = {all->travels ? &all->travels[field->body] : NULL,
                                  all->travels ? &all->travels[solid->body] : NULL};
    tn_terrain_search search = {.terrain = tn_terrain_of(model, field->height_field),
                                .pair = pair,
                                .contacts = contacts,
                                .travel = all->travels ? travel : NULL,
                                .margin = detection_margin(model, geoms, explicit_pair),
                                .bounding_radius = solid->bounding_radius};
    if (!tn_terrain_search_open(&search)) return true;
    pair->scratch = all->scratch;
    pair->deepest = (tn_point_source){0};
    (pair->speculative ? tn_search_surface : tn_search_prisms)(&search);
    for (int left = pair->count; left > 0; left -= pair->count) {
        pair->count = left < TN_MAX_MANIFOLD_POINTS ? left : TN_MAX_MANIFOLD_POINTS;
        if (!keep_manifold(contacts, pair, geoms, explicit_pair)) return false;
    }
    return !all->scratch->failed;
}

static bool collide_pair(tn_contact_set *contacts, tn_pair *pair, const scene *all, tn_candidate candidate,
                         int explicit_pair) {
    const tn_model *model = all->model;
    const int geoms[2] = {candidate.first, candidate.second};
    if (model->geoms[geoms[1]].type <= TN_HEIGHT_FIELD) return true;
    tn_pair_clear(pair);
    for (int side = 0; side < 2; side++)
        pair->shape[side] = tn_shape_of(model, &model->geoms[geoms[side]], &all->poses[geoms[side]]);
    pair->margin = candidate.margin;
    if (explicit_pair >= 0 && !pair->speculative)
        pair->margin += detection_margin(model, geoms, explicit_pair) - detection_margin(model, geoms, -1);
    if (pair->shape[0].type == TN_HEIGHT_FIELD)
        return collide_with_terrain(contacts, pair, all, geoms, explicit_pair);
    return pair->speculative ? collide_under_coulomb(contacts, pair, all, geoms, explicit_pair)
                             : collide_under_mujoco(contacts, pair, geoms, explicit_pair);
}

static tn_candidate candidate_of(const tn_geom_pair *pair, const double *margins) {
    return (tn_candidate){pair->geoms[0], pair->geoms[1], margins[pair->geoms[0]] + margins[pair->geoms[1]]};
}

bool tn_collide_candidates(tn_contact_set *contacts, const tn_model *model, const tn_pose *geom_poses,
                           const double *margins, const tn_travel *travels, tn_arena *scratch) {
    contacts->manifolds.count = contacts->points.count = contacts->sources.count = 0;
    const int count = contacts->candidates.count + (model->disabled.contact ? 0 : model->pair_count);
    if (count == 0) return true;
    scene all = {.model = model, .poses = geom_poses, .travels = travels, .scratch = scratch};
    tn_pair pair;
    pair.speculative = tn_law_of(model)->speculative;
    pair.one_point = model->disabled.multiccd;
    bool ok =
        make_room(contacts, &pair) &&
        (!pair.speculative || tn_tiling_find(&all.tiling, model, geom_poses, &contacts->candidates, scratch));
    for (int c = 0; ok && c < count; c++) {
        const int explicit_pair = c - contacts->candidates.count;
        const tn_candidate candidate = explicit_pair < 0
                                           ? contacts->candidates.items[c]
                                           : candidate_of(&model->pairs[explicit_pair], margins);
        ok = collide_pair(contacts, &pair, &all, candidate, explicit_pair < 0 ? -1 : explicit_pair);
    }
    /* Sources come and go while a scene gets no busier, and should not make a step allocate. */
    return ok && (!pair.speculative || tn_list_reserve(&contacts->sources, contacts->manifolds.capacity));
}

bool tn_collide(tn_contact_set *contacts, const tn_model *model, const tn_pose *geom_poses,
                const double *margins, tn_arena *scratch) {
    return tn_find_candidates(&(tn_candidates *){&contacts->candidates}, TN_ALL_LANES, model, geom_poses,
                              margins, scratch) &&
           tn_collide_candidates(contacts, model, geom_poses, margins, NULL, scratch);
}

tn_status tn_collision_failure(const tn_contact_set *contacts, tn_error *err) {
    if (contacts->candidates.count > TN_MAX_CONTACTS)
        return tn_past_limit(err, TN_MAX_CONTACTS, "pairs of geoms are near contact in one step");
    if (contacts->points.count > TN_MAX_CONTACTS)
        return tn_past_limit(err, TN_MAX_CONTACTS, "contacts in one step");
    return tn_out_of_memory(err);
}

void tn_contact_set_free(tn_contact_set *contacts) {
    free(contacts->manifolds.items);
    free(contacts->points.items);
    free(contacts->sources.items);
    free(contacts->candidates.items);
    *contacts = (tn_contact_set){0};
}
