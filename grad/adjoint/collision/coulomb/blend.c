#include "adjoint/collision/coulomb/blend.h"

#include "adjoint/collision/coulomb/share.h"
#include "collision/coulomb/blend.h"

static double product_of(const tn_gauge *gauge, const tn_retraced *point,
                         double (*multiply)(tn_fades *fades)) {
    tn_fades fades = tn_fades_of(gauge, point->source, &point->witness);
    return multiply(&fades);
}

/* Of the fade of tn_depth_likeness. Returns the adjoint of the excess. */
static tn_bar depth_likeness_vjp(tn_gauge_bar *gauge_bar, tn_bar fade_bar, double excess) {
    const double width = gauge_bar->gauge.width;
    const tn_bar excess_bar =
        -4 / width * tn_fade_derivative(tn_depth_likeness(&gauge_bar->gauge, excess)) * fade_bar;
    gauge_bar->width -= excess / width * excess_bar;
    return excess_bar;
}

static void twin_radius_vjp(tn_gauge_bar *gauge_bar, tn_bar radius_bar) {
    const tn_shape *shapes = gauge_bar->gauge.shapes;
    const double part = tn_round_twin_part(shapes),
                 sizes[2] = {tn_shape_size(&shapes[0]), tn_shape_size(&shapes[1])};
    gauge_bar->width += 2 * radius_bar;
    for (int side = 0; part > 0 && side < 2; side++) {
        const double ratio = sizes[!side] / (sizes[0] + sizes[1]);
        tn_shape_size_vjp(&gauge_bar->pair->bars[side], part * ratio * ratio * radius_bar, &shapes[side]);
    }
}

/* taken = sum(share fade(nearness) fade(depth likeness)), over the points before this one */
static void twins_vjp(tn_gauge_bar *gauge_bar, tn_manifold_bar *bar, tn_bar taken_bar, int index) {
    const tn_gauge *gauge = &gauge_bar->gauge;
    const double radius = tn_twin_radius(gauge);
    const tn_contact_point *point = &bar->points[index];
    for (int k = 0; k < index; k++) {
        const tn_contact_point *twin = &bar->points[k];
        const tn_vec3 offset = tn_sub(twin->pos, point->pos);
        const double length = tn_norm(offset), nearness = tn_nearness(length, radius),
                     excess = twin->gap - point->gap;
        const double as_deep = tn_fade(tn_depth_likeness(gauge, excess));
        if (nearness <= 0 || as_deep == 0) continue;
        tn_contact_point_bar *twin_bar = tn_point_bar(bar, k), *point_bar = tn_point_bar(bar, index);
        twin_bar->share += tn_fade(nearness) * as_deep * taken_bar;
        const tn_bar excess_bar =
            depth_likeness_vjp(gauge_bar, twin->share * tn_fade(nearness) * taken_bar, excess);
        twin_bar->distance += excess_bar;
        point_bar->distance -= excess_bar;
        if (nearness >= 1) continue;
        const tn_bar length_bar = -twin->share * as_deep * tn_fade_derivative(nearness) / radius * taken_bar;
        tn_bar_accumulate(&twin_bar->pos, tn_bar_along(length_bar / length, offset));
        tn_bar_deduct(&point_bar->pos, tn_bar_along(length_bar / length, offset));
        twin_radius_vjp(gauge_bar, -length / radius * length_bar);
    }
}

/* gap = own gap + ramp(D - own gap);  share = own, or max(own, 1) - taken */
static void point_vjp(tn_gauge_bar *gauge_bar, tn_manifold_bar *bar, int index) {
    const tn_gauge *gauge = &gauge_bar->gauge;
    const tn_contact_point_bar *point_bar = &bar->points_bar[index];
    tn_retraced point;
    tn_retrace(&point, gauge_bar->pair, &bar->points[index].source);
    const double product = product_of(gauge, &point, tn_fade_point),
                 corner = tn_corner_share(gauge, point.source, &point.witness);
    const bool capped = point.source->share_rule == TN_SHARE_CAPPED;
    if (capped) twins_vjp(gauge_bar, bar, -point_bar->share, index);
    if (!capped || product * corner > 1) {
        tn_fades_vjp(gauge_bar, &point, corner * point_bar->share, product, tn_fade_point);
        tn_corner_share_vjp(gauge_bar, &point, product * point_bar->share);
    }
    const double raise_derivative = tn_ramp_derivative(gauge->distance - tn_witness_distance(&point.witness),
                                                       tn_gap_tolerance(gauge->shapes));
    gauge_bar->distance += raise_derivative * point_bar->distance;
    tn_witness_distance_vjp(gauge_bar->pair, &point, (1 - raise_derivative) * point_bar->distance);
    tn_witness_middle_vjp(gauge_bar->pair, &point, point_bar->pos);
    tn_retraced_vjp(gauge_bar->pair, &point);
}

/* share = bounds most fade(1 - TN_DEEPEST_YIELD as_deep), where as_deep sums over the points before it */
static void deepest_share_vjp(tn_gauge_bar *gauge_bar, tn_manifold_bar *bar, tn_retraced *deepest,
                              int index) {
    const tn_gauge *gauge = &gauge_bar->gauge;
    const tn_bar share_bar = bar->points_bar[index].share;
    double as_deep = 0;
    for (int k = 0; k < index; k++)
        as_deep +=
            bar->points[k].share * tn_fade(tn_depth_likeness(gauge, bar->points[k].gap - gauge->distance));
    const bool curved = tn_is_curved_pair(gauge->shapes),
               on_face = deepest->source->pairing == TN_POINT_PLANE;
    const double left = 1 - TN_DEEPEST_YIELD * as_deep, most = curved ? 1 : gauge->apart;
    const double bounds = on_face ? product_of(gauge, deepest, tn_fade_bounds) : 1;
    if (on_face) tn_fades_vjp(gauge_bar, deepest, most * tn_fade(left) * share_bar, bounds, tn_fade_bounds);
    if (!curved) gauge_bar->apart += bounds * tn_fade(left) * share_bar;
    const tn_bar as_deep_bar = -TN_DEEPEST_YIELD * bounds * most * tn_fade_derivative(left) * share_bar;
    for (int k = 0; k < index; k++) {
        const double excess = bar->points[k].gap - gauge->distance,
                     likeness = tn_fade(tn_depth_likeness(gauge, excess));
        if (likeness == 0) continue;
        const tn_bar excess_bar = depth_likeness_vjp(gauge_bar, bar->points[k].share * as_deep_bar, excess);
        tn_point_bar(bar, k)->share += likeness * as_deep_bar;
        tn_point_bar(bar, k)->distance += excess_bar;
        gauge_bar->distance -= excess_bar;
    }
}

/* n = unit((1 - apart) V + u n_d), with V = sum(w m), W = sum(w) and u = apart + (1 - apart) fade(1 - W) */
static void votes_vjp(tn_gauge_bar *gauge_bar, const tn_manifold_bar *bar, tn_retraced *deepest) {
    const tn_gauge *gauge = &gauge_bar->gauge;
    const tn_blend_record *blend = &bar->manifold->blend;
    const tn_timed_source *voters = bar->sources + blend->first_voter;
    tn_retraced voter;
    tn_vec3 vote_sum = {0, 0, 0};
    double votes = 0;
    for (int i = 0; i < blend->voter_count; i++) {
        voter.source = &voters[i].source;
        tn_witness_find(&voter.witness, gauge->shapes, voter.source);
        const double weight = product_of(gauge, &voter, tn_fade_vote);
        votes += weight;
        vote_sum = tn_add_scaled(vote_sum, weight, voter.witness.normal);
    }
    const double together = 1 - gauge->apart, own_vote = tn_deepest_vote(gauge, votes);
    const tn_vec3 sum = tn_add_scaled(tn_scale(together, vote_sum), own_vote, deepest->witness.normal);
    const tn_vec3_bar sum_bar = tn_unit_vjp(gauge_bar->normal, gauge->normal, tn_norm(sum));
    const tn_bar own_vote_bar = tn_bar_dot(deepest->witness.normal, sum_bar),
                 votes_bar = -together * tn_fade_derivative(1 - votes) * own_vote_bar;
    tn_bar_accumulate(&deepest->bar.normal, tn_bar_scale(own_vote, sum_bar));
    gauge_bar->apart += (1 - tn_fade(1 - votes)) * own_vote_bar - tn_bar_dot(vote_sum, sum_bar);
    for (int i = 0; i < blend->voter_count; i++) {
        tn_retrace(&voter, gauge_bar->pair, &voters[i].source);
        const double weight = product_of(gauge, &voter, tn_fade_vote);
        voter.bar.normal = tn_bar_scale(together * weight, sum_bar);
        tn_fades_vjp(gauge_bar, &voter, votes_bar + together * tn_bar_dot(voter.witness.normal, sum_bar),
                     weight, tn_fade_vote);
        tn_retraced_vjp(gauge_bar->pair, &voter);
    }
}

/* From the shrunk shapes back to the whole ones, and to the shrinkage. */
static void shrunk_vjp(tn_gauge_bar *gauge_bar, const tn_pair_bar *shrunk) {
    const tn_gauge *gauge = &gauge_bar->gauge;
    const double shrinkage = tn_shrinkage(gauge);
    tn_bar shrinkage_bar = {0};
    for (int side = 0; side < 2; side++) {
        const tn_shape *whole = &gauge->shapes[side];
        gauge_bar->pair->bars[side].radius += shrunk->bars[side].radius;
        for (int k = 0; k < 3; k++) {
            const bool shrinks = tn_has_rims(whole),
                       least = shrinks && shrunk->shapes[side].half[k] > whole->half[k] - shrinkage;
            gauge_bar->pair->bars[side].half[k] +=
                (least ? TN_LEAST_SHRUNK_PART : 1) * shrunk->bars[side].half[k];
            if (shrinks && !least) shrinkage_bar -= shrunk->bars[side].half[k];
        }
    }
    gauge_bar->width += TN_SHRINKING_WIDTHS * (1 - gauge->apart) * shrinkage_bar;
    gauge_bar->apart -= TN_SHRINKING_WIDTHS * gauge->width * shrinkage_bar;
}

/* The deepest point, and the shapes that it lies on. */
typedef struct {
    tn_pair_bar *pair;
    tn_retraced point;
} located;

static void points_vjp(tn_gauge_bar *gauge_bar, tn_manifold_bar *bar, located *deepest, located *guide) {
    /* A point's share reads only those before it. */
    for (int i = bar->manifold->point_count - 1; i >= 0; i--) {
        if (!tn_point_is_reached(bar, i)) continue;
        const tn_share_rule rule = bar->points[i].source.share_rule;
        tn_bar_accumulate(&gauge_bar->normal, bar->points_bar[i].normal);
        if (rule == TN_SHARE_OWN || rule == TN_SHARE_CAPPED) {
            point_vjp(gauge_bar, bar, i);
            continue;
        }
        located *own = rule == TN_SHARE_DEEPEST ? guide : deepest;
        if (rule == TN_SHARE_DEEPEST) {
            own->point.source = &bar->points[i].source;
            deepest_share_vjp(gauge_bar, bar, &own->point, i);
        }
        gauge_bar->distance += bar->points_bar[i].distance;
        tn_witness_middle_vjp(own->pair, &own->point, bar->points_bar[i].pos);
    }
}

void tn_blend_manifold_vjp(tn_pair_bar *pair, tn_manifold_bar *bar) {
    const tn_manifold *manifold = bar->manifold;
    located deepest, shrunk, *guide = &deepest;
    deepest.pair = pair;
    tn_retrace(&deepest.point, pair, &manifold->deepest);
    tn_gauge_bar gauge_bar = {.gauge = tn_gauge_of(pair->shapes, tn_witness_distance(&deepest.point.witness)),
                              .pair = pair};
    gauge_bar.gauge.normal = bar->points->normal;
    tn_pair_bar shrunk_pair;
    if (manifold->blend.guide >= 0) {
        for (int side = 0; side < 2; side++) {
            shrunk_pair.shapes[side] = tn_shrunk(pair->shapes[side], tn_shrinkage(&gauge_bar.gauge));
            shrunk_pair.bars[side] = (tn_shape_bar){.pose = pair->bars[side].pose};
        }
        guide = &shrunk;
        shrunk.pair = &shrunk_pair;
        tn_retrace(&shrunk.point, &shrunk_pair, &bar->sources[manifold->blend.guide].source);
    }
    points_vjp(&gauge_bar, bar, &deepest, guide);
    if (manifold->view.type == TN_VIEW_FACES)
        tn_view_vector_vjp(pair->bars, gauge_bar.normal, pair->shapes, &manifold->view);
    else
        votes_vjp(&gauge_bar, bar, &guide->point);
    if (guide == &shrunk) {
        tn_retraced_vjp(&shrunk_pair, &shrunk.point);
        shrunk_vjp(&gauge_bar, &shrunk_pair);
    }
    tn_witness_distance_vjp(pair, &deepest.point, tn_gauge_of_vjp(&gauge_bar));
    tn_retraced_vjp(pair, &deepest.point);
}
