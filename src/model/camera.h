/* What sensors need of cameras, and of the geoms that a rangefinder sees. */
#ifndef TN_MODEL_CAMERA_H
#define TN_MODEL_CAMERA_H

#include "model/common.h"

/* A camera that a sensor names. It looks along -z, with x to the right and y up. */
typedef struct {
    int body;
    int resolution[2]; /* Columns, then rows. */
    bool orthographic;
    double extent;      /* Of an orthographic image, in metres along each side. */
    double focal[2];    /* In pixels. */
    double centre[2];   /* The pixel coordinates of the axis, from the top left corner. */
    tn_placement frame; /* In the body. */
} tn_camera;

/* A geom that stops rays. */
typedef struct {
    int geom;
    int triangles;  /* Where a mesh's tn_triangle_tree starts in tn_model.hull_words. */
    double half[2]; /* Of the part of a plane that is drawn; 0 where it has no end. */
} tn_ray_target;

#endif
