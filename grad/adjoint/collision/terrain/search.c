#include "adjoint/collision/terrain/search.h"

#include "adjoint/shapes/terrain.h"

void tn_terrain_size_vjp(const tn_part_bar *bar, tn_bar size_bar, int entry) {
    const tn_terrain_bar *field = &bar->whole->terrain;
    if (field->size) field->size[entry * field->stride] += size_bar;
}

void tn_terrain_point_vjp(const tn_part_bar *bar, tn_vec3_bar point_bar, tn_node node) {
    tn_node_vjp(&bar->whole->terrain, point_bar, &bar->terrain, node);
}

void tn_facet_normal_vjp(const tn_part_bar *bar, tn_vec3_bar normal_bar, tn_facet facet) {
    tn_facet_vjp(&bar->whole->terrain, normal_bar, &bar->terrain, facet);
}

void tn_part_points_vjp(tn_part_bar *bar, tn_shape_bar *shape_bar, const tn_shape *shape) {
    tn_pair_bar *whole = bar->pair, pair = {{*shape, whole->shapes[1]}, {*shape_bar, whole->bars[1]}};
    tn_pair_points_vjp(&pair, &bar->own);
    *shape_bar = pair.bars[0];
    whole->bars[1] = pair.bars[1];
    tn_fixed_point_vjp(whole->bars[0].pose, shape_bar->pose->pos, whole->shapes[0].pose, shape->pose->pos);
    tn_bar_accumulate(&whole->bars[0].pose->turn, shape_bar->pose->turn);
    for (int side = 0; bar->part.manifold.sweep.used && side < 2; side++) {
        tn_travel_bar *sum = &bar->whole->travel_bar[side], *own = &bar->own.travel_bar[side];
        tn_bar_accumulate(&sum->pivot, own->pivot);
        tn_bar_accumulate(&sum->shift, own->shift);
        tn_bar_accumulate(&sum->turn, own->turn);
    }
}

void tn_terrain_manifold_vjp(tn_pair_bar *pair, tn_manifold_bar *bar, const tn_terrain *terrain) {
    tn_part_bar part;
    part.terrain = *terrain;
    part.pair = pair;
    part.whole = bar;
    bar->travel_bar[0] = bar->travel_bar[1] = (tn_travel_bar){0};
    bar->margin_bar = (tn_bar){0};
    while (bar->reached) {
        const int place = tn_part_place(&bar->points[__builtin_ctzll(bar->reached)]);
        tn_part_recall(&part.part, part.points, bar->sources + place);
        tn_manifold_bar_open(&part.own, &part.part.manifold, part.points, bar->sources);
        for (int side = 0; bar->manifold->sweep.used && side < 2; side++)
            part.own.travel[side] = bar->travel[side];
        (part.part.kind == TN_PART_PRISM ? tn_prism_part_vjp : tn_surface_part_vjp)(&part);
        for (int i = 0; i < bar->manifold->point_count; i++)
            if (tn_part_holds(&part, i)) bar->reached &= ~((uint64_t)1 << i);
    }
}
