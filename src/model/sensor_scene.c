#include "model/sensor_scene.h"

bool tn_sensor_scene_list(tn_model *model, const tn_draft *draft, tn_arena *arena) {
    model->camera_count = draft->cameras.count;
    model->cameras = tn_arena_array(arena, tn_camera, model->camera_count);
    model->ray_targets = tn_arena_array(arena, tn_ray_target, draft->geoms.count);
    if (arena->failed) return false;
    for (int c = 0; c < model->camera_count; c++) {
        model->cameras[c] = draft->cameras.items[c];
        model->cameras[c].body = draft->bodies.items[draft->cameras.items[c].body].item.index;
    }
    for (int g = 0; g < draft->geoms.count; g++) {
        const tn_draft_geom *given = &draft->geoms.items[g];
        if (given->stops_rays)
            model->ray_targets[model->ray_target_count++] = (tn_ray_target){
                given->item.index, given->triangles, {given->geom.size[0], given->geom.size[1]}};
    }
    return true;
}
