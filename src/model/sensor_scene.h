/* Compiling what only sensors look at: cameras, and the geoms that stop rays. */
#ifndef TN_MODEL_SENSOR_SCENE_H
#define TN_MODEL_SENSOR_SCENE_H

#include "model/draft.h"

/* For a model whose bodies and geoms have been laid out. False if memory runs out. */
bool tn_sensor_scene_list(tn_model *model, const tn_draft *draft, tn_arena *arena);

#endif
