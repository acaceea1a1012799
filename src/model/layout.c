#include "model/layout.h"

/* A body follows its parent and the whole subtrees of its elder siblings. */
static void place_bodies(tn_model *model, tn_draft *draft, int *subtree_size, int *next_child) {
    tn_draft_body *bodies = draft->bodies.items;
    for (int b = model->body_count - 1; b > 0; b--) subtree_size[bodies[b].body.parent] += ++subtree_size[b];
    for (int b = 0; b < model->body_count; b++) {
        const int parent = bodies[b].body.parent, index = next_child[parent];
        next_child[parent] += b > 0 ? subtree_size[b] : 0;
        next_child[b] = index + 1;
        bodies[b].item.index = index;
        model->bodies[index] = bodies[b].body;
        model->bodies[index].parent = bodies[parent].item.index;
    }
}

/* Turn how many each body has into where each body's start. */
static void counts_to_starts(int *counts, int body_count) {
    for (int b = 0, start = 0; b < body_count; b++) {
        const int count = counts[b];
        counts[b] = start;
        start += count;
    }
}

static void place_joints(tn_model *model, tn_draft *draft, int *next) {
    const tn_draft_body *bodies = draft->bodies.items;
    for (int j = 0; j < model->joint_count; j++) next[bodies[draft->joints.items[j].joint.body].item.index]++;
    counts_to_starts(next, model->body_count);
    for (int b = 0; b < model->body_count; b++) model->bodies[b].first_joint = next[b];
    for (int j = 0; j < model->joint_count; j++) {
        tn_draft_joint *joint = &draft->joints.items[j];
        const int body = bodies[joint->joint.body].item.index, index = joint->item.index = next[body]++;
        model->joints[index] = joint->joint;
        model->joints[index].body = body;
        model->bodies[body].joint_count++;
    }
}

static void place_geoms(tn_model *model, tn_draft *draft, int *next) {
    const tn_draft_body *bodies = draft->bodies.items;
    for (int g = 0; g < model->geom_count; g++) next[bodies[draft->geoms.items[g].geom.body].item.index]++;
    counts_to_starts(next, model->body_count);
    for (int g = 0; g < model->geom_count; g++) {
        tn_draft_geom *geom = &draft->geoms.items[g];
        const int body = bodies[geom->geom.body].item.index, index = geom->item.index = next[body]++;
        model->geoms[index] = geom->geom;
        model->geoms[index].body = body;
    }
}

static void place_sites(tn_model *model, tn_draft *draft, int *next) {
    const tn_draft_body *bodies = draft->bodies.items;
    for (int s = 0; s < model->site_count; s++) next[bodies[draft->sites.items[s].site.body].item.index]++;
    counts_to_starts(next, model->body_count);
    for (int s = 0; s < model->site_count; s++) {
        tn_draft_site *site = &draft->sites.items[s];
        const int body = bodies[site->site.body].item.index, index = site->item.index = next[body]++;
        model->sites[index] = site->site;
        model->sites[index].body = body;
    }
}

static void append_dofs(tn_model *model, int index) {
    tn_joint *joint = &model->joints[index];
    tn_body *body = &model->bodies[joint->body];
    joint->first_qpos = model->nq;
    joint->first_dof = model->nv;
    model->nq += tn_joint_qpos_count(joint->type);
    for (int k = 0; k < tn_joint_dof_count(joint->type); k++) {
        const int depth = body->last_dof < 0 ? 0 : model->dofs[body->last_dof].depth + 1;
        model->dofs[model->nv] = (tn_dof){.joint = index,
                                          .body = joint->body,
                                          .tree = body->tree,
                                          .parent = body->last_dof,
                                          .depth = depth,
                                          .mass_row = model->mass_entries};
        if (depth < TN_MAX_TREE_DOFS && model->nv < TN_MAX_DOFS)
            model->mass_entries += depth + 1; /* Else it is refused. */
        model->trees[body->tree].dof_count++;
        body->last_dof = model->nv++;
    }
}

static void link_trees(tn_model *model) {
    model->bodies[0].last_dof = model->bodies[0].tree = -1;
    for (int b = 1; b < model->body_count; b++) {
        tn_body *body = &model->bodies[b];
        const tn_body *parent = &model->bodies[body->parent];
        if (body->mocap) body->mocap = ++model->mocap_count;
        body->weld = body->joint_count > 0 || body->mocap ? b : parent->weld;
        body->last_dof = parent->last_dof;
        body->tree = parent->tree;
        if (body->joint_count > 0 && body->tree < 0) {
            body->tree = model->tree_count++;
            model->trees[body->tree] = (tn_tree){.first_body = b, .first_dof = model->nv};
        }
        if (body->tree >= 0) model->trees[body->tree].body_count++;
        for (int j = 0; j < body->joint_count; j++) append_dofs(model, body->first_joint + j);
    }
}

/* Cut each unbranched run of dofs into panels. Until a dof gets its size, the field is -1 if a branch starts
 * just after it. */
static void form_panels(tn_model *model) {
    tn_dof *dofs = model->dofs;
    for (int i = 0; i < model->nv; i++)
        if (dofs[i].parent >= 0 && dofs[i].parent != i - 1) dofs[dofs[i].parent].panel_size = -1;
    for (int first = 0, size; first < model->nv; first += size) {
        size = 1;
        while (size < TN_ROOT_PANEL && first + size < model->nv &&
               dofs[first + size].parent == first + size - 1 && dofs[first + size - 1].panel_size == 0)
            size++;
        if (size > 3 && (size < TN_ROOT_PANEL || dofs[first].depth > 0)) size = 3;
        for (int k = 0; k < size; k++) dofs[first + k].panel_size = size;
    }
}

bool tn_lay_out(tn_model *model, tn_draft *draft, tn_arena *arena) {
    const int body_count = model->body_count = draft->bodies.count;
    model->joint_count = draft->joints.count;
    model->geom_count = draft->geoms.count;
    model->site_count = draft->sites.count;
    int dof_count = 0;
    for (int j = 0; j < model->joint_count; j++)
        dof_count += tn_joint_dof_count(draft->joints.items[j].joint.type);
    model->bodies = tn_arena_zeros(arena, tn_body, body_count);
    model->joints = tn_arena_zeros(arena, tn_joint, model->joint_count);
    model->geoms = tn_arena_zeros(arena, tn_geom, model->geom_count);
    model->sites = tn_arena_zeros(arena, tn_site, model->site_count);
    model->dofs = tn_arena_zeros(arena, tn_dof, dof_count);
    model->trees = tn_arena_zeros(arena, tn_tree, body_count);
    int *subtree_size = tn_arena_zeros(arena, int, body_count),
        *next_child = tn_arena_zeros(arena, int, body_count);
    int *next_joint = tn_arena_zeros(arena, int, body_count),
        *next_geom = tn_arena_zeros(arena, int, body_count);
    int *next_site = tn_arena_zeros(arena, int, body_count);
    if (arena->failed) return false;
    place_bodies(model, draft, subtree_size, next_child);
    place_joints(model, draft, next_joint);
    place_geoms(model, draft, next_geom);
    place_sites(model, draft, next_site);
    link_trees(model);
    form_panels(model);
    return true;
}
