#include "io/mesh_builtin.h"

#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/list.h"

/* A shape that adds no faces stands for the hull of its vertices. */
typedef struct {
    TN_LIST(tn_vec3) vertices;
    TN_LIST(int) corners;
    bool is_surface, failed;
} builder;

static int add_vertex(builder *b, tn_vec3 vertex) {
    b->failed |= !tn_list_push(&b->vertices, vertex);
    return b->vertices.count - 1;
}

static void add_triangle(builder *b, int p, int q, int r) {
    b->failed |=
        !tn_list_push(&b->corners, p) || !tn_list_push(&b->corners, q) || !tn_list_push(&b->corners, r);
}

/* Anticlockwise, and cut from p to r. */
static void add_quad(builder *b, int p, int q, int r, int s) {
    add_triangle(b, p, q, r);
    add_triangle(b, p, r, s);
}

/* The vertex between two others; `ends` has room for the two ends of each vertex from `first` on. */
static int midpoint(builder *b, int (*ends)[2], int first, int p, int q) {
    for (int v = b->vertices.count - 1; v >= first; v--)
        if (ends[v][0] == q && ends[v][1] == p) return v;
    const int v = add_vertex(b, tn_unit(tn_add(b->vertices.items[p], b->vertices.items[q])));
    ends[v][0] = p, ends[v][1] = q;
    return v;
}

static void subdivide(builder *b) {
    const int first = b->vertices.count, count = b->corners.count;
    int(*ends)[2] = calloc((size_t)first + (size_t)count, sizeof *ends);
    b->failed |= !ends;
    for (int i = 0; i < count && !b->failed; i += 3) {
        int corners[3], middles[3];
        memcpy(corners, b->corners.items + i, sizeof corners);
        for (int k = 0; k < 3; k++) middles[k] = midpoint(b, ends, first, corners[k], corners[(k + 1) % 3]);
        for (int k = 0; k < 3; k++) add_triangle(b, corners[k], middles[k], middles[(k + 2) % 3]);
        add_triangle(b, middles[0], middles[1], middles[2]);
    }
    free(ends);
    if (b->failed) return;
    b->corners.count -= count;
    memmove(b->corners.items, b->corners.items + count, (size_t)b->corners.count * sizeof(int));
}

/* An icosahedron is the corners of three golden rectangles. */
static void build_sphere(builder *b, const double *p) {
    static const int FACES[20][3] = {{0, 11, 5}, {0, 5, 1},  {0, 1, 7},   {0, 7, 10}, {0, 10, 11},
                                     {1, 5, 9},  {5, 11, 4}, {11, 10, 2}, {10, 7, 6}, {7, 1, 8},
                                     {3, 9, 4},  {3, 4, 2},  {3, 2, 6},   {3, 6, 8},  {3, 8, 9},
                                     {4, 9, 5},  {2, 4, 11}, {6, 2, 10},  {8, 6, 7},  {9, 8, 1}};
    for (int v = 0; v < 12; v++) {
        double xyz[3] = {0};
        xyz[v / 4] = v % 2 ? 1 : -1;
        xyz[(v / 4 + 1) % 3] = (v % 4 < 2 ? 1 : -1) * (1 + sqrt(5)) / 2;
        add_vertex(b, tn_unit(tn_vec3_load(xyz)));
    }
    for (int f = 0; f < 20; f++) add_triangle(b, FACES[f][0], FACES[f][1], FACES[f][2]);
    for (int level = 0; level < p[0] && !b->failed; level++) subdivide(b);
}

/* Ring k from the pole has 4 k vertices. */
static int on_ring(int ring, int place) {
    return ring == 0 ? 0 : 1 + 2 * ring * (ring - 1) + place % (4 * ring);
}

/* The upper half of an octahedron, cut into triangles and pushed out to the sphere. */
static void build_hemisphere(builder *b, const double *p) {
    const int rings = (int)p[0] + 1;
    add_vertex(b, (tn_vec3){0, 0, 1});
    for (int ring = 1; ring <= rings; ring++)
        for (int place = 0; place < 4 * ring; place++) {
            const int quarter = place / ring, along = place % ring, above = quarter * (ring - 1) + along;
            tn_vec3 vertex = {ring - along, along, rings - ring};
            for (int turn = 0; turn < quarter; turn++) vertex = (tn_vec3){-vertex.y, vertex.x, vertex.z};
            add_vertex(b, tn_unit(vertex));
            add_triangle(b, on_ring(ring - 1, above), on_ring(ring, place), on_ring(ring, place + 1));
            if (along < ring - 1)
                add_triangle(b, on_ring(ring - 1, above), on_ring(ring, place + 1),
                             on_ring(ring - 1, above + 1));
        }
    const int centre = add_vertex(b, (tn_vec3){0, 0, 0});
    for (int place = 0; place < 4 * rings; place++)
        add_triangle(b, on_ring(rings, place), centre, on_ring(rings, place + 1));
}

static void build_cone(builder *b, const double *p) {
    const int sides = (int)p[0];
    for (int i = 0; i < (p[1] > 0 ? 2 * sides : sides); i++) {
        const double angle = 2 * M_PI * (i % sides) / sides, radius = i < sides ? 1 : p[1];
        add_vertex(b, (tn_vec3){radius * cos(angle), radius * sin(angle), i < sides ? -1 : 1});
    }
    if (p[1] == 0) add_vertex(b, (tn_vec3){0, 0, 1});
}

static double signed_power(double base, double exponent) {
    return copysign(pow(fabs(base), exponent), base);
}

/* A point at this radius and height on a superellipse. */
static tn_vec3 around(double angle, double exponent, double radius, double height) {
    return (tn_vec3){radius * signed_power(cos(angle), exponent), radius * signed_power(sin(angle), exponent),
                     height};
}

static void build_supersphere(builder *b, const double *p) {
    const int n = (int)p[0], top = 1 + n * (n - 1);
    add_vertex(b, (tn_vec3){0, 0, -1});
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j++) {
            const double latitude = -M_PI / 2 + i * M_PI / n;
            const int here = add_vertex(b, around(-M_PI + j * 2 * M_PI / n, p[1],
                                                  signed_power(cos(latitude), p[2]),
                                                  signed_power(sin(latitude), p[2]))),
                      next = here - j + (j + 1) % n;
            if (i == 1) add_triangle(b, 0, next, here);
            if (i < n - 1)
                add_quad(b, next, next + n, here + n, here);
            else
                add_triangle(b, here, next, top);
        }
    add_vertex(b, (tn_vec3){0, 0, 1});
}

static void build_supertorus(builder *b, const double *p) {
    const int n = (int)p[0];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            const tn_vec3 section = around(2 * M_PI * j / n, p[2], p[1], 0);
            const int next_i = (i + 1) % n, next_j = (j + 1) % n;
            add_vertex(b, around(2 * M_PI * i / n, p[3], 1 + section.x, section.y));
            add_quad(b, next_i * n + j, next_i * n + next_j, i * n + next_j, i * n + j);
        }
}

/* The middle of bin i of n between -1 and 1, whose edges t are moved to gamma t^5 + (1 - gamma) t. */
static double bin_middle(int i, double n, double gamma) {
    const double low = 2 * i / n - 1, high = 2 * (i + 1) / n - 1;
    return (gamma * (pow(low, 5) + pow(high, 5)) + (1 - gamma) * (low + high)) / 2;
}

static void build_wedge(builder *b, const double *p) {
    for (int i = 0; i < p[0]; i++)
        for (int j = 0; j < p[1]; j++) {
            const double azimuth = bin_middle(i, p[0], p[4]) * p[2] * M_PI / 180,
                         elevation = bin_middle(j, p[1], p[4]) * p[3] * M_PI / 180;
            add_vertex(
                b, (tn_vec3){cos(elevation) * sin(azimuth), sin(elevation), -cos(elevation) * cos(azimuth)});
        }
}

/* The cell that ends at the last vertex of a sheet with `ny` vertices in a row. */
static void add_cell(builder *b, int ny, bool rising) {
    const int last = b->vertices.count - 1;
    b->is_surface = true;
    if (rising)
        add_quad(b, last - ny - 1, last - 1, last, last - ny);
    else
        add_quad(b, last - 1, last, last - ny, last - ny - 1);
}

static void build_plate(builder *b, const double *p) {
    for (int i = 0; i < p[0]; i++)
        for (int j = 0; j < p[1]; j++) {
            add_vertex(b, (tn_vec3){bin_middle(i, p[0], 0), bin_middle(j, p[1], 0), -1});
            if (i > 0 && j > 0) add_cell(b, (int)p[1], false);
        }
}

/* The remaining shapes take three counts, three spacings and perhaps a dimension. */
enum { SPACING = 3, DIMENSION = 6, MOST_PARAMETERS = 7 };

static tn_vec3 lattice_point(const double *p, int i, int j, int k) {
    return (tn_vec3){p[SPACING] * (i - (p[0] - 1) / 2), p[SPACING + 1] * (j - (p[1] - 1) / 2),
                     p[SPACING + 2] * (k - (p[2] - 1) / 2)};
}

static tn_vec3 times_half_size(const double *p, tn_vec3 a) {
    const tn_vec3 half = tn_scale(-1, lattice_point(p, 0, 0, 0));
    return (tn_vec3){half.x * a.x, half.y * a.y, half.z * a.z};
}

/* Each square about the z axis becomes the circle inside it. */
static tn_vec3 round_about_z(tn_vec3 a) {
    const double radius = hypot(a.x, a.y), ratio = radius > 0 ? tn_max(fabs(a.x), fabs(a.y)) / radius : 0;
    return (tn_vec3){ratio * a.x, ratio * a.y, a.z};
}

static void build_grid(builder *b, const double *p) {
    for (int i = 0; i < p[0]; i++)
        for (int j = 0; j < p[1]; j++)
            for (int k = 0; k < p[2]; k++) {
                add_vertex(b, lattice_point(p, i, j, k));
                if (p[DIMENSION] == 2 && i > 0 && j > 0) add_cell(b, (int)p[1], true);
            }
}

static void build_disc(builder *b, const double *p) {
    const int nx = (int)p[0], ny = (int)p[1];
    for (int i = 0; i < nx; i++)
        for (int j = 0; j < ny; j++) {
            add_vertex(b, times_half_size(p, round_about_z(lattice_point(p, i, j, 0))));
            if (i > 0 && j > 0) add_cell(b, ny, (i <= nx / 2) == (j <= ny / 2));
        }
}

/* The points of a lattice that lie on a cube's faces, and the vertex that each has become, plus 1. */
typedef struct {
    builder *b;
    const double *p;
    tn_vec3 (*mould)(tn_vec3);
    int *vertices;
} cube;

static int cube_vertex(const cube *c, int i, int j, int k) {
    const double *p = c->p;
    int *vertex = &c->vertices[(i * (int)p[1] + j) * (int)p[2] + k];
    const tn_vec3 unit = {2 * i / (p[0] - 1) - 1, 2 * j / (p[1] - 1) - 1, 2 * k / (p[2] - 1) - 1};
    if (!*vertex) *vertex = 1 + add_vertex(c->b, times_half_size(p, c->mould ? c->mould(unit) : unit));
    return *vertex - 1;
}

/* The faces of one column of a wall, from the foot (i, j) to the next one anticlockwise. */
static void add_wall(const cube *c, int i, int j, int next_i, int next_j) {
    for (int k = 0; k + 1 < c->p[2]; k++)
        add_quad(c->b, cube_vertex(c, i, j, k), cube_vertex(c, next_i, next_j, k),
                 cube_vertex(c, next_i, next_j, k + 1), cube_vertex(c, i, j, k + 1));
}

static void add_floor_and_walls(const cube *c, int x, int y) {
    c->b->is_surface = true;
    for (int i = 0; i < x; i++)
        for (int j = 0; j < y; j++)
            add_quad(c->b, cube_vertex(c, i, j, 0), cube_vertex(c, i, j + 1, 0),
                     cube_vertex(c, i + 1, j + 1, 0), cube_vertex(c, i + 1, j, 0));
    for (int i = 0; i < x; i++) add_wall(c, i, 0, i + 1, 0), add_wall(c, i + 1, y, i, y);
    for (int j = 0; j < y; j++) add_wall(c, 0, j + 1, 0, j), add_wall(c, x, j, x, j + 1);
}

/* A solid one has its centre as a vertex, and a surface has no lid. */
static void build_cube(builder *b, const double *p, tn_vec3 (*mould)(tn_vec3)) {
    const int x = (int)p[0] - 1, y = (int)p[1] - 1, z = (int)p[2] - 1;
    const bool is_solid = p[DIMENSION] == 3;
    const cube c = {b, p, mould, calloc((size_t)(p[0] * p[1] * p[2]), sizeof(int))};
    b->failed |= !c.vertices;
    if (!c.vertices) return;
    if (is_solid) add_vertex(b, (tn_vec3){0, 0, 0});
    for (int k = 0; k <= (is_solid ? z : 0); k += z)
        for (int n = 0; n < (x + 1) * (y + 1); n++) cube_vertex(&c, n / (y + 1), n % (y + 1), k);
    for (int j = 0; j <= y; j += y)
        for (int n = 0; n < (x + 1) * (z + 1); n++) cube_vertex(&c, n / (z + 1), j, n % (z + 1));
    for (int i = 0; i <= x; i += x)
        for (int n = 0; n < (y + 1) * (z + 1); n++) cube_vertex(&c, i, n / (z + 1), n % (z + 1));
    if (!is_solid) add_floor_and_walls(&c, x, y);
    free(c.vertices);
}

static tn_vec3 round_about_centre(tn_vec3 a) {
    return tn_unit(a);
}
static void build_box(builder *b, const double *p) {
    build_cube(b, p, NULL);
}
static void build_cylinder(builder *b, const double *p) {
    build_cube(b, p, round_about_z);
}
static void build_ellipsoid(builder *b, const double *p) {
    build_cube(b, p, round_about_centre);
}

typedef struct {
    const char *name;
    double least, most;
    int power; /* For a count, its power in the number of points; 0 for any other number. */
} parameter;

#define ANY INFINITY
#define LATTICE(least, most_z)                                                                               \
    {"a count", least, ANY, 1}, {"a count", least, ANY, 1}, {"a count", least, most_z, 1},                   \
        {"a spacing", -ANY, ANY, 0}, {"a spacing", -ANY, ANY, 0}, {                                          \
        "a spacing", -ANY, ANY, 0                                                                            \
    }
#define WITH_DIMENSION(least)                                                                                \
    LATTICE(least, ANY), {                                                                                   \
        "the dimension", 2, 3, 0                                                                             \
    }

/* In the order of TN_BUILTIN_MESHES. */
static const struct {
    void (*build)(builder *b, const double *parameters);
    parameter parameters[MOST_PARAMETERS];
} SHAPES[] = {
    {0},
    {build_sphere, {{"the subdivision", 0, 4, 1}}},
    {build_hemisphere, {{"the resolution", 0, 10, 1}}},
    {build_cone, {{"the number of sides", 3, TN_MAX_FACE_SIDES, 1}, {"the radius", 0, 1, 0}}},
    {build_supersphere,
     {{"the resolution", 3, ANY, 2}, {"an exponent", 0, ANY, 0}, {"an exponent", 0, ANY, 0}}},
    {build_supertorus,
     {{"the resolution", 3, ANY, 2},
      {"the radius", 0, 1, 0},
      {"an exponent", 0, ANY, 0},
      {"an exponent", 0, ANY, 0}}},
    {build_wedge,
     {{"a resolution", 1, ANY, 1},
      {"a resolution", 1, ANY, 1},
      {"the horizontal angle", 0, 180, 0},
      {"the vertical angle", 0, 90, 0},
      {"gamma", 0, 1, 0}}},
    {build_plate, {{"a resolution", 1, ANY, 1}, {"a resolution", 1, ANY, 1}}},
    {build_grid, {WITH_DIMENSION(1)}},
    {build_box, {WITH_DIMENSION(2)}},
    {build_cylinder, {WITH_DIMENSION(2)}},
    {build_ellipsoid, {WITH_DIMENSION(2)}},
    {build_grid, {LATTICE(1, 1)}},
    {build_disc, {LATTICE(1, 1)}},
};

static tn_status take_parameters(const parameter *rules, const double *given, int count, double *p,
                                 tn_error *err) {
    int wanted = 0;
    while (wanted < MOST_PARAMETERS && rules[wanted].name) wanted++;
    if (count != wanted && !(wanted == MOST_PARAMETERS && count == DIMENSION))
        return tn_fail(err, TN_BAD_INPUT, "its params are %d numbers; give %s%d", count,
                       wanted == MOST_PARAMETERS ? "6 or " : "", wanted);
    p[DIMENSION] = wanted == MOST_PARAMETERS ? 3 : 2;
    double points = 1;
    for (int i = 0; i < count; i++) {
        p[i] = rules[i].power > 0 || i == DIMENSION ? trunc(given[i]) : given[i];
        if (p[i] < rules[i].least || p[i] > rules[i].most)
            return tn_fail(err, TN_BAD_INPUT, "%s in its params is %g; give a number from %g to %g",
                           rules[i].name, given[i], rules[i].least, rules[i].most);
        points *= pow(p[i], rules[i].power);
    }
    return points <= TN_MAX_BUILTIN_POINTS
               ? TN_OK
               : tn_past_limit(err, TN_MAX_BUILTIN_POINTS, "points in a builtin mesh");
}

tn_status tn_mesh_build(tn_mesh_source *source, int builtin, const double *parameters, int count,
                        tn_arena *arena, tn_error *err) {
    double p[MOST_PARAMETERS] = {0};
    TN_TRY(take_parameters(SHAPES[builtin].parameters, parameters, count, p, err));
    if (SHAPES[builtin].build == build_grid && p[DIMENSION] == 2 && p[2] != 1)
        return tn_fail(err, TN_BAD_INPUT, "the third count of a flat grid is %g; give 1", p[2]);
    builder b = {0};
    SHAPES[builtin].build(&b, p);
    double *vertices = tn_arena_array(arena, double, 3 * (size_t)b.vertices.count);
    int *faces = tn_arena_array(arena, int, b.corners.count);
    b.failed |= arena->failed;
    for (int v = 0; !b.failed && v < b.vertices.count; v++)
        tn_vec3_store(vertices + 3 * (size_t)v, b.vertices.items[v]);
    for (int i = 0; !b.failed && i < b.corners.count; i++) faces[i] = b.corners.items[i];
    source->vertices = vertices, source->vertex_count = b.vertices.count;
    source->faces = faces, source->face_count = b.corners.count / 3;
    if (b.is_surface && source->inertia == TN_MESH_LEGACY) source->inertia = TN_MESH_SHELL;
    free(b.vertices.items);
    free(b.corners.items);
    return b.failed ? tn_out_of_memory(err) : TN_OK;
}
