#include "shapes/triangle_tree.h"

#include <stdlib.h>

enum { LEAF_SIZE = 4, CELL_BITS = 10 };

typedef struct {
    float corners[3][3];
} triangle;

typedef struct {
    uint32_t cell; /* Its place along Morton's curve, on which near triangles are mostly neighbours. */
    int index;
} placed;

static triangle *triangles_of(const tn_triangle_tree *tree) {
    return (triangle *)(tree->nodes + tree->node_count);
}

size_t tn_triangle_tree_words(const tn_triangle_tree *tree) {
    const size_t bytes =
        sizeof *tree + tree->node_count * sizeof *tree->nodes + tree->triangle_count * sizeof(triangle);
    return (bytes + sizeof(double) - 1) / sizeof(double);
}

static int compare_places(const void *first, const void *second) {
    const placed *a = first, *b = second;
    return a->cell != b->cell ? (a->cell > b->cell) - (a->cell < b->cell) : a->index - b->index;
}

static void sort_by_place(placed *order, const tn_vec3 *vertices, const int *corners, int count) {
    double radius = 0;
    for (size_t i = 0; i < 3 * (size_t)count; i++) radius = tn_max(radius, tn_norm(vertices[corners[i]]));
    for (int t = 0; t < count; t++, corners += 3) {
        const tn_vec3 sum = tn_add(tn_add(vertices[corners[0]], vertices[corners[1]]), vertices[corners[2]]);
        order[t] = (placed){0, t};
        for (int k = 0; k < 3; k++) {
            const double share = tn_min(1, tn_max(tn_component(sum, k) / (6 * radius) + 0.5, 0));
            const uint32_t cell = (uint32_t)(share * ((1 << CELL_BITS) - 1));
            for (int bit = 0; bit < CELL_BITS; bit++) order[t].cell |= (cell >> bit & 1U) << (3 * bit + k);
        }
    }
    qsort(order, (size_t)count, sizeof *order, compare_places);
}

static void include(struct tn_triangle_bounds *bounds, const float point[3]) {
    for (int k = 0; k < 3; k++) {
        bounds->low[k] = fminf(bounds->low[k], point[k]);
        bounds->high[k] = fmaxf(bounds->high[k], point[k]);
    }
}

static void bound(tn_triangle_tree *tree, int node, int first, int count) {
    struct tn_triangle_bounds *bounds = &tree->nodes[node];
    *bounds = (struct tn_triangle_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    if (count <= LEAF_SIZE) {
        for (int i = 0; i < 3 * count; i++) include(bounds, triangles_of(tree)[first + i / 3].corners[i % 3]);
        return;
    }
    bound(tree, 2 * node + 1, first, count / 2);
    bound(tree, 2 * node + 2, first + count / 2, count - count / 2);
    for (int child = 2 * node + 1; child <= 2 * node + 2; child++) {
        include(bounds, tree->nodes[child].low);
        include(bounds, tree->nodes[child].high);
    }
}

tn_triangle_tree *tn_triangle_tree_build(const tn_vec3 *vertices, const int *corners, int count) {
    tn_triangle_tree head = {.triangle_count = count, .node_count = 1};
    for (int most = count; most > LEAF_SIZE; most -= most / 2) head.node_count = 2 * head.node_count + 1;
    placed *order = malloc(((size_t)count + 1) * sizeof *order);
    tn_triangle_tree *tree = order ? calloc(tn_triangle_tree_words(&head), sizeof(double)) : NULL;
    if (tree) {
        *tree = head;
        sort_by_place(order, vertices, corners, count);
        for (int t = 0; t < count; t++)
            for (int i = 0; i < 9; i++)
                triangles_of(tree)[t].corners[i / 3][i % 3] =
                    (float)tn_component(vertices[corners[3 * order[t].index + i / 3]], i % 3);
        bound(tree, 0, 0, count);
    }
    free(order);
    return tree;
}

static tn_vec3 widened(const float point[3]) {
    return (tn_vec3){point[0], point[1], point[2]};
}

static void descend(tn_ray_hit *hit, const tn_ray *ray, const tn_triangle_tree *tree, int node, int first,
                    int count) {
    if (!tn_ray_meets_box(ray, hit->distance, widened(tree->nodes[node].low),
                          widened(tree->nodes[node].high)))
        return;
    if (count > LEAF_SIZE) {
        descend(hit, ray, tree, 2 * node + 1, first, count / 2);
        descend(hit, ray, tree, 2 * node + 2, first + count / 2, count - count / 2);
        return;
    }
    for (int t = first; t < first + count; t++) {
        const triangle *own = &triangles_of(tree)[t];
        tn_ray_try_triangle(
            hit, ray,
            (tn_vec3[]){widened(own->corners[0]), widened(own->corners[1]), widened(own->corners[2])});
    }
}

void tn_triangle_tree_cast(tn_ray_hit *hit, const tn_ray *ray, const tn_triangle_tree *tree) {
    descend(hit, ray, tree, 0, 0, tree->triangle_count);
}
