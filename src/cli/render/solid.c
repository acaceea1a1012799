#include "render/solid.h"

#include "common/memory.h"
#include "common/message.h"

/* A circle about z, of which a solid of revolution has several. */
typedef struct {
    double radius, z;
} ring;

/* End the face whose corners start at `first`. */
static void close_face(solid *made, int first) {
    face added = {.first = first, .count = made->corners.count - first};
    const vec origin = face_corner(made, &added, 0);
    for (int i = 2; i < added.count; i++)
        added.normal = along(added.normal, 1,
                             cross(minus(face_corner(made, &added, i - 1), origin),
                                   minus(face_corner(made, &added, i), origin)));
    added.normal = unit(added.normal);
    if (length(added.normal) > 0) list_add(&made->faces, added);
}

static void add_cap(solid *made, int first_vertex, int sides, bool upward) {
    const int first = made->corners.count;
    for (int i = 0; i < sides; i++) list_add(&made->corners, first_vertex + (upward ? i : sides - 1 - i));
    close_face(made, first);
}

/* Join rings from the bottom up, cap the two ends, and stretch the whole. With four sides, the corners lie on
 * the diagonals. */
static void revolve(solid *made, const ring *rings, int count, int sides, vec stretch) {
    for (int level = 0; level < count; level++) {
        for (int i = 0; i < sides; i++) {
            const double angle = 2 * M_PI * (i + 0.5) / sides, radius = rings[level].radius;
            list_add(&made->vertices, (vec){stretch.x * radius * cos(angle), stretch.y * radius * sin(angle),
                                            stretch.z * rings[level].z});
        }
    }
    for (int below = 0; below < (count - 1) * sides; below += sides) {
        for (int i = 0; i < sides; i++) {
            const int first = made->corners.count, next = (i + 1) % sides;
            const int corners[] = {i, next, sides + next, sides + i};
            for (int k = 0; k < 4; k++) list_add(&made->corners, below + corners[k]);
            close_face(made, first);
        }
    }
    if (count > 1) add_cap(made, 0, sides, false);
    add_cap(made, (count - 1) * sides, sides, true);
}

/* The unit sphere, with its halves pulled `shaft` up and down. */
static void revolve_round(solid *made, double shaft, int sides, vec stretch) {
    const int quarter = sides / 4;
    ring *rings = new_array(ring, 2 * (quarter + 1));
    int count = 0;
    for (int level = -quarter; level <= quarter; level++) {
        const double latitude = M_PI / 2 * level / (quarter + 0.3); /* The poles are small caps. */
        if (level <= 0) rings[count++] = (ring){cos(latitude), sin(latitude) - shaft};
        if (level > 0 || (level == 0 && shaft > 0))
            rings[count++] = (ring){cos(latitude), sin(latitude) + shaft};
    }
    revolve(made, rings, count, sides, stretch);
}

solid primitive_solid(const tn_geom_shape *shape, int sides, double plane_extent) {
    solid made = {.shape = *shape};
    const vec size = vec_of(shape->dimensions), radii = {size.x, size.x, size.x};
    switch (shape->kind) {
    case TN_SHAPE_PLANE:
        revolve(&made, &(ring){M_SQRT2, 0}, 1, 4, (vec){plane_extent, plane_extent, 0});
        break;
    case TN_SHAPE_SPHERE: revolve_round(&made, 0, sides, radii); break;
    case TN_SHAPE_CAPSULE: revolve_round(&made, size.y / size.x, sides, radii); break;
    case TN_SHAPE_ELLIPSOID: revolve_round(&made, 0, sides, size); break;
    case TN_SHAPE_CYLINDER:
        revolve(&made, (ring[]){{1, -1}, {1, 1}}, 2, sides, (vec){size.x, size.x, size.y});
        break;
    case TN_SHAPE_BOX: revolve(&made, (ring[]){{M_SQRT2, -1}, {M_SQRT2, 1}}, 2, 4, size); break;
    case TN_SHAPE_MESH:
    case TN_SHAPE_HEIGHT_FIELD: break;
    }
    return made;
}

tn_status geom_solid(const tn_model *model, int geom, int sides, double plane_extent, solid *made,
                     tn_error *err) {
    tn_geom_shape shape = {.size = sizeof shape};
    TRY(tn_geom_describe(model, geom, &shape, err));
    *made = primitive_solid(&shape, sides, plane_extent);
    double *vertices = new_array(double, 3 * shape.vertex_count);
    int *triangles = new_array(int, 3 * shape.triangle_count);
    TRY(tn_geom_hull(model, geom, vertices, triangles, err));
    for (int i = 0; i < shape.vertex_count; i++, vertices += 3) list_add(&made->vertices, vec_of(vertices));
    for (int i = 0; i < 3 * shape.triangle_count; i++) {
        list_add(&made->corners, triangles[i]);
        if (i % 3 == 2) close_face(made, i - 2);
    }
    return TN_OK;
}

solid arrow_solid(void) {
    solid made = {.shape.kind = TN_SHAPE_MESH};
    revolve(&made, (ring[]){{1, 0}, {1, 0.8}, {2.5, 0.8}, {0.1, 1}}, 4, 12, (vec){1, 1, 1});
    return made;
}
