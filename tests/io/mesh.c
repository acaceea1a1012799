/* Meshes against the closed forms of boxes. */
#include "io/mesh.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/random.h"
#include "support/scratch.h"

TestSuite(io_mesh, IN_SCRATCH_FOLDER);

/* The cube from -1 to 1. Bit k of a vertex's index picks the high side along axis k. */
static const double CUBE[] = {-1, -1, -1, 1, -1, -1, -1, 1, -1, 1, 1, -1,
                              -1, -1, 1,  1, -1, 1,  -1, 1, 1,  1, 1, 1};
static const int FACES[] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                            2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};

static tn_mesh_source cube_source(tn_mesh_inertia inertia) {
    tn_mesh_source source = tn_mesh_source_default();
    source.vertices = CUBE;
    source.vertex_count = 8;
    source.faces = FACES;
    source.face_count = 12;
    source.inertia = inertia;
    return source;
}

static tn_mesh loaded(const tn_mesh_source *source) {
    tn_mesh mesh;
    assert_ok(tn_mesh_load(&mesh, source, &err));
    return mesh;
}

/* Half-widths 3, 2 and 1, about (-3, 0, 0). The least width has the largest moment, and so comes first. */
static void assert_is_the_brick(tn_mesh_source source) {
    source.scale = (tn_vec3){3, -2, 1};
    source.refpos = (tn_vec3){0, 1, 0};
    source.refquat = (tn_quat){2, {0, 0, 2}};
    source.collides = true;
    const tn_mesh mesh = loaded(&source);
    assert_near(mesh.volume, 48, 1e-12);
    assert_near(tn_norm(tn_sub(mesh.pos, (tn_vec3){-3, 0, 0})), 0, 1e-14);
    assert_near(tn_norm(tn_sub(mesh.gyration, (tn_vec3){13.0 / 3, 10.0 / 3, 5.0 / 3})), 0, 1e-13);
    assert_near(tn_norm(tn_sub(mesh.half, (tn_vec3){1, 2, 3})), 0, 1e-13);
    assert_near(fabs(tn_quat_matrix(mesh.quat).axis[0].z), 1, 1e-14);
    cr_assert(mesh.hull->vertex_count == 8 && mesh.hull->face_count == 6);
    for (const tn_hull_face *face = tn_hull_faces(mesh.hull); face < tn_hull_faces(mesh.hull) + 6; face++) {
        const tn_hull_corner *corners = tn_hull_corners(mesh.hull, face->corners);
        const tn_hull_vertex *at = tn_hull_vertices(mesh.hull);
        cr_assert_eq(face->corners.count, 4);
        /* Anticlockwise about an outward normal: each pyramid from the centre has a sixth of the volume. */
        const tn_vec3 a = at[corners[0].vertex].pos, b = at[corners[1].vertex].pos,
                      c = at[corners[2].vertex].pos;
        assert_near(tn_dot(tn_cross(tn_sub(b, a), tn_sub(c, b)), face->normal) * tn_dot(a, face->normal) / 3,
                    8, 1e-12);
    }
    free(mesh.hull);
}

Test(io_mesh, a_mirrored_brick_in_every_solid_mode) {
    for (int mode = TN_MESH_LEGACY; mode <= TN_MESH_EXACT; mode++) {
        tn_mesh_source source = cube_source((tn_mesh_inertia)mode);
        assert_is_the_brick(source);
        source.face_count = 0;
        assert_is_the_brick(source);
    }
}

Test(io_mesh, a_shell_weighs_its_area) {
    const tn_mesh_source source = cube_source(TN_MESH_SHELL);
    const tn_mesh mesh = loaded(&source);
    assert_near(mesh.volume, 24, 1e-13);
    assert_near(mesh.gyration.y, 10.0 / 9, 1e-14);
    cr_assert_null(mesh.hull);
}

/* Two cubes 6 apart. From the middle, legacy pyramids add twice the inner faces' 8 / 3 to each. */
Test(io_mesh, the_modes_differ_on_a_hollow_mesh) {
    double vertices[48];
    int faces[72];
    for (int i = 0; i < 48; i++) vertices[i] = CUBE[i % 24] + (i >= 24 && i % 3 == 0 ? 6 : 0);
    for (int i = 0; i < 72; i++) faces[i] = FACES[i % 36] + 8 * (i / 36);
    const double volumes[] = {16 + 32.0 / 3, 32, 16, 48};
    for (int mode = TN_MESH_LEGACY; mode <= TN_MESH_SHELL; mode++) {
        tn_mesh_source source = cube_source((tn_mesh_inertia)mode);
        source.vertices = vertices;
        source.faces = faces;
        source.vertex_count = 16;
        source.face_count = 24;
        assert_near(loaded(&source).volume, volumes[mode], 1e-12);
    }
}

Test(io_mesh, stl_and_obj_files) {
    FILE *stl = fopen("cube.STL", "w"), *obj = fopen("cube.obj", "w");
    cr_assert(stl && obj);
    fputs("solid cube\n", stl);
    fputs("mtllib absent.mtl\n", obj);
    for (const double *at = CUBE; at < CUBE + 24; at += 3) fprintf(obj, "v %g %g %g\n", at[0], at[1], at[2]);
    for (const int *face = FACES; face < FACES + 36; face += 6)
        fprintf(obj, "f %d %d %d %d\n", face[0] + 1, face[1] + 1, face[2] + 1, face[5] + 1);
    for (int i = 0; i < 36; i++) {
        const double *at = CUBE + 3 * (size_t)FACES[i];
        fprintf(stl, "%svertex %g %g %g\n%s", i % 3 == 0 ? "facet normal 0 0 0\nouter loop\n" : "", at[0],
                at[1], at[2], i % 3 == 2 ? "endloop\nendfacet\n" : "");
    }
    fputs("endsolid cube\n", stl);
    fclose(stl);
    fclose(obj);
    tn_mesh_source source = tn_mesh_source_default();
    source.path = "cube.STL";
    assert_is_the_brick(source);
    source.path = "cube.obj";
    assert_is_the_brick(source);
}

/* A pyramid on a folded quadrilateral. Across the short diagonal it is two tetrahedra of volume 2 and 1. */
#define FOLDED                                                                                               \
    "v -2 0 0\nv 0 1 0\nv 1 0 -1\nv 0 -1 0\nv 0 0 3\nf 1 2 3 4\nf 2 1 5\nf 3 2 5\nf 4 3 5\nf 1 4 5\n"

Test(io_mesh, an_obj_weighs_its_first_object_with_quadrilaterals_cut_the_short_way) {
    tn_mesh_source source = tn_mesh_source_default();
    source.path = "parts.obj";
    source.inertia = TN_MESH_EXACT;
    write_file(source.path, "o first\n" FOLDED "o second\nv 0 0 9\nf 1 2 6\nv 0 0 50\n");
    const tn_mesh mesh = loaded(&source);
    assert_near(mesh.volume, 3, 1e-13);
    cr_assert_gt(tn_norm(mesh.half), 49);
}

/* A prism of height 1 on a U of area 7 and perimeter 16. A fan of triangles would cover the notch too. */
Test(io_mesh, a_concave_face_keeps_its_area_from_any_first_corner) {
    static const int U[8][2] = {{0, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}};
    tn_mesh_source source = tn_mesh_source_default();
    source.path = "u.obj";
    for (int first = 0; first < 8; first++) {
        FILE *obj = fopen(source.path, "w");
        cr_assert(obj);
        for (int i = 0; i < 16; i++) fprintf(obj, "v %d %d %d\n", U[i % 8][0], U[i % 8][1], i / 8);
        for (int i = 0; i < 16; i++)
            fprintf(obj, "%s %d", i % 8 ? "" : "\nf", i < 8 ? 8 - (first + i) % 8 : 9 + (first + i) % 8);
        for (int i = 0; i < 8; i++)
            fprintf(obj, "\nf %d %d %d %d", 1 + i, 1 + (i + 1) % 8, 9 + (i + 1) % 8, 9 + i);
        fclose(obj);
        source.inertia = TN_MESH_SHELL;
        assert_near(loaded(&source).volume, 2 * 7 + 16, 1e-12);
        source.inertia = TN_MESH_EXACT;
        assert_near(loaded(&source).volume, 7, 1e-12);
    }
}

Test(io_mesh, a_binary_stl_file) {
    tn_mesh_source source = tn_mesh_source_default();
    source.path = "cube.stl";
    FILE *stl = fopen(source.path, "wb");
    cr_assert(stl);
    fprintf(stl, "%-80s%c%c%c%c", "solid, as some exporters begin the title", 12, 0, 0, 0);
    for (const int *face = FACES; face < FACES + 36; face += 3) {
        float facet[13] = {0}; /* A normal, three vertices, and two spare bytes. */
        for (int i = 0; i < 9; i++) facet[3 + i] = (float)CUBE[3 * face[i / 3] + i % 3];
        fwrite(facet, 1, 50, stl);
    }
    fclose(stl);
    assert_is_the_brick(source);
}

Test(io_mesh, listed_vertices_are_rounded_to_single_precision) {
    tn_mesh_source source = tn_mesh_source_default();
    source.vertices = (double[]){0, 0, 0, 0.1, 0, 0, 0, 0.1, 0, 0, 0, 0.1};
    source.vertex_count = 4;
    assert_near(loaded(&source).volume, pow(0.1F, 3) / 6, 1e-18);
}

Test(io_mesh, a_sheet_has_a_front_and_a_back) {
    tn_mesh_source source = cube_source(TN_MESH_SHELL);
    source.scale.z = 1e-9;
    source.collides = true;
    const tn_mesh mesh = loaded(&source);
    int fronts = 0, backs = 0;
    for (int f = 0; f < mesh.hull->face_count; f++) {
        const tn_hull_face *face = &tn_hull_faces(mesh.hull)[f];
        fronts += face->corners.count == 4 && face->normal.x > 0.99;
        backs += face->corners.count == 4 && face->normal.x < -0.99;
    }
    cr_assert(fronts == 1 && backs == 1);
    free(mesh.hull);
}

Test(io_mesh, a_hull_keeps_to_its_limit) {
    double vertices[300];
    gsl_rng *rng = seeded_rng(0);
    for (double *at = vertices; at < vertices + 300; at += 3) gsl_ran_dir_nd(rng, 3, at);
    gsl_rng_free(rng);
    for (int limit = -1; limit < 30; limit += 5) {
        tn_mesh_source source = tn_mesh_source_default();
        source.vertices = vertices;
        source.vertex_count = 100;
        source.most_hull_vertices = limit;
        source.collides = true;
        const tn_mesh mesh = loaded(&source);
        cr_assert_eq(mesh.hull->vertex_count, limit < 0 ? 100 : limit);
        cr_assert_eq(mesh.hull->face_count, 2 * mesh.hull->vertex_count - 4);
        free(mesh.hull);
    }
}

Test(io_mesh, bad_meshes_are_refused) {
    tn_mesh mesh;
    tn_mesh_source source = cube_source(TN_MESH_EXACT);
    source.vertex_count = 7;
    assert_refused(tn_mesh_load(&mesh, &source, &err), "face 2 names vertex 7");
    source.face_count = 0;
    source.vertex_count = 4;
    assert_refused(tn_mesh_load(&mesh, &source, &err), "one plane");
    source.vertex_count = 3;
    assert_refused(tn_mesh_load(&mesh, &source, &err), "it needs 4");
    source.vertices = (double[9]){NAN};
    assert_refused(tn_mesh_load(&mesh, &source, &err), "not a finite");

    source = cube_source(TN_MESH_EXACT);
    int inverted[36];
    for (int i = 0; i < 36; i++) inverted[i] = FACES[35 - i];
    source.faces = inverted;
    assert_refused(tn_mesh_load(&mesh, &source, &err), "point inwards");
    source.scale.z = 0;
    assert_refused(tn_mesh_load(&mesh, &source, &err), "flat");
    source.most_hull_vertices = 3;
    assert_refused(tn_mesh_load(&mesh, &source, &err), "maxhullvert");

    source = tn_mesh_source_default();
    source.path = "part.dae";
    assert_refused(tn_mesh_load(&mesh, &source, &err), "only STL, OBJ and MSH");
    source.path = "broken.stl";
    write_file(source.path, "not a mesh");
    assert_refused(tn_mesh_load(&mesh, &source, &err), "broken.stl:1: this is not a valid STL");
}
