#include "render/layers.h"

#include "common/memory.h"
#include "plot/gnuplot.h"

enum { WHITE = 0xFFFFFF, SHADE = 0x14203C, DARK_SQUARE = 0xE7E6E1, SHADOW = 0xC9C9C8 };
enum { SHADES = 20, GHOST_STEP = 4 };   /* A GIF has 256 colours in all. */
enum { MOST_SQUARES = 40 };             /* From the middle to each edge of the floor. */
static const double SQUARES_ACROSS = 4; /* The least number in the picture's width. */
static const double GRAZING = 0.03;     /* The sine of the least elevation that shows the floor's squares. */
static const vec LIGHT = {-0.4, 0.62, 0.675}; /* Along the camera's axes. */

static unsigned blend(unsigned from, unsigned to, double share) {
    unsigned mixed = 0;
    for (int shift = 0; shift < 24; shift += 8)
        mixed |= (unsigned)lround((1 - share) * (from >> shift & 255) + share * (to >> shift & 255)) << shift;
    return mixed;
}

/* From 0 in full light to SHADES. */
static unsigned shaded(unsigned colour, int shade, bool ghost) {
    if (!ghost) return blend(colour, SHADE, 0.7 * shade / SHADES);
    return blend(colour, WHITE, 0.8 - 0.4 * (shade - shade % GHOST_STEP) / SHADES);
}

static unsigned lit(unsigned colour, vec normal, bool ghost) {
    return shaded(colour, (int)lround(SHADES * fmin(1, (1 - dot(normal, LIGHT)) / 1.4)), ghost);
}

static void draw_swatch(const draw_context *at, unsigned colour) {
    for (int k = 0; k < 3; k++)
        write_point(at->script, (vec){k == 1, (at->view->height - BAND) / 2.0 + (k == 2), 0}, colour);
    fputc('\n', at->script);
}

void draw_palette(const draw_context *at) {
    static const unsigned PLAIN[] = {FLOOR_COLOUR, DARK_SQUARE, SHADOW, FORCE_COLOUR};
    for (size_t i = 0; i < sizeof PLAIN / sizeof *PLAIN; i++) draw_swatch(at, PLAIN[i]);
    for (int i = 0; i < PAINT_COUNT; i++) {
        draw_swatch(at, PAINTS[i]);
        for (int shade = 0; shade <= SHADES; shade++)
            draw_swatch(at, shaded(PAINTS[i], shade, i >= FIRST_GHOST_PAINT));
    }
}

static void add_point(const draw_context *at, vec world) {
    list_add(&at->canvas->points, on_screen(at->view, at->frame, world));
}

/* The sine of the angle at which the viewer sees the floor; negative from below. */
static double floor_facing(const animation *shown, const camera *view) {
    return dot(floor_normal(shown), view->backward);
}

double floor_square(const animation *shown, const camera *view) {
    if (shown->floor == NO_GEOM || floor_facing(shown, view) < GRAZING) return 0;
    return round_down(view->width / view->scale / SQUARES_ACROSS);
}

/* Keep the part of the last polygon that lies above the floor, or with side -1 below. */
static void trim_at_floor(const draw_context *at, double side) {
    const vec normal = scaled(side, camera_axes(at->view, floor_normal(at->shown)));
    painter_trim(at->canvas, normal,
                 dot(normal, on_screen(at->view, at->frame, floor_pose(at->shown)->position)));
}

/* The whole width of the picture, between two heights. */
static void add_strip(const draw_context *at, double low, double high, unsigned colour) {
    const int first = at->canvas->points.count;
    for (int k = 0; k < 4; k++)
        list_add(&at->canvas->points,
                 (vec){k == 1 || k == 2 ? at->view->width : -at->view->width, k < 2 ? low : high, 0});
    painter_close_polygon(at->canvas, first, UPWARD, colour);
}

void draw_bands(const draw_context *at) {
    const double edge = at->view->height / 2.0;
    add_strip(at, -edge, BAND - edge, WHITE);
    add_strip(at, edge - BAND, edge, WHITE);
    paint_in_order(at->canvas, at->script);
}

/* `low` is its least corner, in the floor's frame. */
static void add_square(const draw_context *at, vec low, double side, unsigned colour) {
    const int first = at->canvas->points.count;
    for (int k = 0; k < 4; k++)
        add_point(at, placed(floor_pose(at->shown), along(low, side, (vec){k == 1 || k == 2, k >= 2, 0})));
    painter_close_polygon(at->canvas, first, UPWARD, colour);
}

/* Around the spot that the picture's middle shows. */
static void add_squares(const draw_context *at, double side) {
    const camera *view = at->view;
    const double facing = floor_facing(at->shown, view);
    const vec centre = view->centres[at->frame],
              sighted = along(scaled(centre.x, view->right), centre.y, view->up);
    const vec spot =
        seen_from(floor_pose(at->shown),
                  along(sighted, -height_over_floor(at->shown, sighted) / facing, view->backward));
    const double seen = hypot(view->width, view->height) / facing / view->scale;
    const int reach = 2 * (int)ceil(fmin(seen / side / 2 + 2, MOST_SQUARES) / 2);
    const vec low = {side * (2 * round(spot.x / side / 2) - reach),
                     side * (2 * round(spot.y / side / 2) - reach), 0};
    add_square(at, low, 2 * reach * side, FLOOR_COLOUR);
    for (int i = 0; i < 2 * reach; i++)
        for (int k = i % 2; k < 2 * reach; k += 2)
            add_square(at, along(low, side, (vec){i, k, 0}), side, DARK_SQUARE);
}

void draw_floor(const draw_context *at) {
    if (at->shown->floor == NO_GEOM) return;
    if (fabs(floor_facing(at->shown, at->view)) < GRAZING) {
        add_strip(at, -at->view->height, at->view->height, DARK_SQUARE);
        trim_at_floor(at, -1);
    }
    const double side = floor_square(at->shown, at->view);
    if (side > 0) add_squares(at, side);
    paint_in_order(at->canvas, at->script);
}

/* Square to the floor, so that a shadow tells where on it a body is, and how high. */
void draw_shadows(const draw_context *at) {
    const animation *shown = at->shown;
    if (floor_square(shown, at->view) == 0) return;
    const vec normal = floor_normal(shown);
    for (int geom = 0; geom < shown->geom_count; geom++) {
        const solid *part = &shown->solids[geom];
        const pose *where = pose_of(shown, 0, at->frame, geom);
        if (part->shape.kind == TN_SHAPE_PLANE || part->shape.kind == TN_SHAPE_HEIGHT_FIELD ||
            height_over_floor(shown, where->position) < 0)
            continue;
        const int first = at->canvas->points.count;
        for (int i = 0; i < part->vertices.count; i++) {
            const vec world = placed(where, part->vertices.items[i]);
            add_point(at, along(world, -height_over_floor(shown, world), normal));
        }
        painter_keep_outline(at->canvas, first);
        painter_close_polygon(at->canvas, first, UPWARD, SHADOW);
    }
    paint_in_order(at->canvas, at->script);
}

/* The faces that the viewer sees, lit or in the plain colour. */
static void add_faces(const draw_context *at, int track_index, int geom, bool plain) {
    const solid *part = &at->shown->solids[geom];
    const pose *where = pose_of(at->shown, track_index, at->frame, geom);
    const unsigned colour = animation_colour(at->shown, track_index, geom);
    for (int i = 0; i < part->faces.count; i++) {
        const face *side = &part->faces.items[i];
        const vec normal = camera_axes(at->view, turned(where, side->normal));
        if (normal.z <= 0) continue;
        const int first = at->canvas->points.count;
        for (int k = 0; k < side->count; k++) add_point(at, placed(where, face_corner(part, side, k)));
        if (plain) add_point(at, placed(where, face_corner(part, side, 0)));
        const int count = at->canvas->polygons.count;
        const bool wall = part->shape.kind == TN_SHAPE_PLANE; /* It is large, so it is kept light. */
        const vec facing = wall ? unit(along(normal, 1.5, LIGHT)) : normal;
        painter_close_polygon(at->canvas, first, normal,
                              plain ? colour : lit(colour, facing, track_index > 0));
        if (wall && at->shown->floor != NO_GEOM && at->canvas->polygons.count > count) trim_at_floor(at, 1);
    }
}

void draw_solids(const draw_context *at, int track_index) {
    for (int geom = 0; geom < at->shown->geom_count; geom++)
        if (geom != at->shown->floor && (track_index == 0 || at->shown->solids[geom].shape.moves))
            add_faces(at, track_index, geom, false);
    paint_by_depth(at->canvas, at->script);
}

void draw_outlines(const draw_context *at, int track_index) {
    painter *canvas = at->canvas;
    for (int geom = 0; geom < at->shown->geom_count; geom++) {
        const solid *part = &at->shown->solids[geom];
        if (!part->shape.moves || part->faces.count == 0) continue;
        if (part->shape.kind == TN_SHAPE_BOX) {
            add_faces(at, track_index, geom, true);
            continue;
        }
        const int first = canvas->points.count;
        for (int i = 0; i < part->vertices.count; i++)
            add_point(at, placed(pose_of(at->shown, track_index, at->frame, geom), part->vertices.items[i]));
        painter_keep_outline(canvas, first);
        list_add(&canvas->points, canvas->points.items[first]);
        painter_close_polygon(canvas, first, UPWARD, animation_colour(at->shown, track_index, geom));
    }
    paint_in_order(canvas, at->script);
}

/* The way that the trailed geom has come. */
void draw_trail(const draw_context *at, int track_index) {
    const unsigned colour = animation_colour(at->shown, track_index, NO_GEOM);
    for (int i = 0; i <= at->frame && at->shown->trailed != NO_GEOM; i++) {
        const vec point =
            on_screen(at->view, at->frame, pose_of(at->shown, track_index, i, at->shown->trailed)->position);
        if (fabs(point.x) < at->view->width && fabs(point.y) < at->view->height)
            write_point(at->script, point, colour);
        else
            fputc('\n', at->script);
    }
    fputc('\n', at->script);
}
