#include "adjoint/dynamics/wrap_chain.h"

#include "adjoint/dynamics/belt.h"
#include "adjoint/dynamics/wrap.h"

/* In the chain's frame. */
typedef struct {
    tn_tendon_line_bar lines[TN_MOST_BELT_NODES];
    tn_vec3_bar centres[TN_MOST_BELT_NODES];
    tn_pose_bar frame;
} chain_bar;

static void lane_vjp(const tn_model_bar *model_bar, chain_bar *local, tn_bar length_bar, const tn_belt *belt,
                     const tn_tendon_term *term, int lane) {
    const tn_model *model = model_bar->model;
    tn_belt_bar belt_bar;
    belt_bar.length = TN_BAR_LANE(length_bar, lane);
    for (int k = 0; k <= term->wrap_count; k++) {
        belt_bar.points[k] = tn_vec3_bar_lane(&local->lines[k].point, lane);
        belt_bar.directions[k] = tn_vec3_bar_lane(&local->lines[k].direction, lane);
    }
    tn_belt_vjp(&belt_bar, belt);
    for (int k = 0; k < belt->node_count; k++)
        tn_bar_accumulate_lane(&local->centres[k], belt_bar.centres[k], lane);
    for (int k = 0; k < term->wrap_count; k++) {
        const tn_geom *geom = &model->geoms[model->tendon_wraps[term->first_wrap + k].geom];
        TN_BAR_LANE(*tn_field_bar(model_bar, geom->size), lane) += belt_bar.radii[k + 1];
    }
    tn_bar_accumulate_lane(&local->frame.pos, belt_bar.frame.pos, lane);
    tn_bar_accumulate_lane(&local->frame.turn, belt_bar.frame.turn, lane);
}

/* Any of these can take the anchor into the drum, and its depth there adds to the length. */
static void flag_anchor(const tn_model_bar *model_bar, tn_bar length_bar, const tn_tendon_term *term) {
    const tn_model *model = model_bar->model;
    const tn_geom *drum = &model->geoms[model->tendon_wraps[term->first_wrap].geom];
    tn_flag_tie(model_bar, drum->size, length_bar);
    for (int k = 0; k < 3; k++) {
        tn_flag_tie(model_bar, &drum->frame.pos.x + k, length_bar);
        tn_flag_tie(model_bar, &model->sites[term->sites[0]].frame.pos.x + k, length_bar);
    }
}

void tn_wrap_chain_vjp(const tn_kinematics_bar *bar, tn_vec3_bar ends_bar[2],
                       const tn_tendon_route_bar *route_bar, const tn_tendon_term *term) {
    const tn_model *model = bar->kinematics->model;
    const tn_tendon_wrap *wraps = model->tendon_wraps + term->first_wrap;
    tn_wrap_chain chain;
    tn_wrap_chain_place(&chain, bar->kinematics, term);
    const tn_mat3 *axes = &chain.frame.rot;
    chain_bar local = {0};
    for (int k = 0; k <= term->wrap_count; k++)
        local.lines[k] = (tn_tendon_line_bar){tn_bar_apply_transposed(axes, route_bar->lines[k].point),
                                              tn_bar_apply_transposed(axes, route_bar->lines[k].direction)};
    tn_lane_set grazing = 0, anchored = 0;
    TN_FOR_LANES(lane, TN_ALL_LANES) {
        tn_belt belt;
        tn_wrap_chain_solve(&belt, &chain, model, term, lane);
        lane_vjp(bar->model_bar, &local, route_bar->length, &belt, term, lane);
        grazing |= (tn_lane_set)belt.grazes << lane;
        anchored |= (tn_lane_set)belt.anchored_on_surface << lane;
    }
    if (grazing) tn_flag_wrap_kink(bar->model_bar, route_bar, term->wrap_count, tn_mask_of(grazing));
    if (anchored) flag_anchor(bar->model_bar, tn_bar_where(tn_mask_of(anchored), route_bar->length), term);
    tn_bar_accumulate(&bar->geoms[wraps->geom].pos, tn_bar_apply(axes, local.frame.pos));
    tn_bar_accumulate(&bar->geoms[wraps->geom].turn, tn_bar_apply(axes, local.frame.turn));
    for (int k = 0; k < term->wrap_count + 2; k++)
        tn_bar_accumulate(k == 0 || k > term->wrap_count ? &ends_bar[k > 0]
                                                         : &bar->geoms[wraps[k - 1].geom].pos,
                          tn_bar_apply(axes, local.centres[k]));
}
