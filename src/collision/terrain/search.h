/* A solid against a height field. Each law takes the field apart into convex parts, lets the usual searches
 * find each part's points, and keeps those that the whole surface has. All of them form one manifold. */
#ifndef TN_COLLISION_TERRAIN_SEARCH_H
#define TN_COLLISION_TERRAIN_SEARCH_H

#include "collision/pair.h"
#include "shapes/terrain.h"

/* The mujoco law has only prisms, and the coulomb law the rest. */
typedef enum { TN_PART_PRISM, TN_PART_FACET, TN_PART_SIDE, TN_PART_RIDGE } tn_part_kind;

typedef struct {
    tn_part_kind kind;
    tn_node node;
    int index;            /* A half of the node's cell, a side of the field, or an edge from the node. */
    int place;            /* Among the contact set's sources; -1 until one of its points is kept. */
    double margin;        /* MuJoCo's margin and gap. */
    tn_manifold manifold; /* Of the part and the solid. */
} tn_terrain_part;

typedef struct {
    tn_terrain terrain;
    /* The field and the solid. Its points lie after those of the contact set, and may be any number. */
    tn_pair *pair;
    tn_contact_set *contacts;
    const tn_travel *const *travel; /* Of the two bodies, or NULL. */
    double margin;                  /* As in a part. The pair's own is a little wider. */
    double bounding_radius;         /* Of the solid. */
    tn_vec3 low, high;              /* The bounds of the solid and the pair's margin, in the field's frame. */
    tn_node_range cells;            /* Under those. */
} tn_terrain_search;

/* Set the bounds and the cells. False if the solid is beside the field or under it. */
bool tn_terrain_search_open(tn_terrain_search *search);
/* Whether the bounds reach down to any of some points. */
static inline bool tn_reaches_down_to(const tn_terrain_search *search, const tn_vec3 *points, int count) {
    bool reaches = false;
    for (int i = 0; i < count; i++) reaches |= points[i].z >= search->low.z;
    return reaches;
}
/* Make `found` the pair of a part's shape and the solid, with room for its points in `points`. */
void tn_part_pair_open(tn_pair *found, const tn_terrain_search *search, tn_shape shape,
                       tn_contact_point points[TN_MAX_MANIFOLD_POINTS]);
/* Make `kept` stand for a point of the part, and keep the part with all its points for the adjoint. */
void tn_part_adopt(tn_contact_point *kept, tn_terrain_search *search, tn_terrain_part *part,
                   const tn_pair *found, int index);
/* Add a point to the pair. If memory runs out, this marks the scratch arena as failed. */
void tn_terrain_add_point(tn_terrain_search *search, const tn_contact_point *point);

/* What a kept point stands for. */
static inline int tn_part_place(const tn_contact_point *kept) {
    return kept->source.solved.part.place;
}
static inline int tn_part_point(const tn_contact_point *kept) {
    return kept->source.solved.part.index;
}
void tn_part_recall(tn_terrain_part *part, tn_contact_point points[TN_MAX_MANIFOLD_POINTS],
                    const tn_timed_source *place);

void tn_search_prisms(tn_terrain_search *search);
void tn_search_surface(tn_terrain_search *search);

#endif
