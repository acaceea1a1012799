/* Height fields from text, from files and from the builder; their saving, their limits and their surface. */
#include <png.h>
#include <stdlib.h>
#include <unistd.h>

#include "math/vec3.h"
#include "model/model.h"
#include "support/mjcf.h"
#include "support/random.h"
#include "support/scratch.h"

TestSuite(io_mjcf_height_fields, IN_SCRATCH_FOLDER);

#define SIZE " size='.3 .2 .05 .1'"

/* A ball over a field with these attributes, whose element is on line 2. The text lasts until the next call.
 */
static const char *with_field(const char *attributes) {
    static char text[1024];
    snprintf(text, sizeof text,
             "<mujoco><asset>\n<hfield %s/>\n</asset><worldbody><geom type='hfield' hfield='land'/>"
             "<body pos='.03 .02 .09'><freejoint/><geom size='.05'/></body></worldbody></mujoco>",
             attributes);
    return text;
}

static void write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static void write_png(const char *path, unsigned format, unsigned rows, unsigned columns,
                      const void *pixels) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = columns,
                       .height = rows,
                       .format = format,
                       .flags = PNG_IMAGE_FLAG_FAST};
    cr_assert(png_image_write_to_file(&image, path, 0, pixels, 0, NULL), "%s", image.message);
}

typedef struct {
    int32_t rows, columns;
    float values[6];
} binary_field;

static void assert_has_the_slope(const tn_model *model) {
    static const double SLOPE[] = {0, 0.125, 0.25, 0.5, 0.75, 1};
    for (int i = 0; i < 6; i++) {
        char name[64];
        snprintf(name, sizeof name, "hfield.land.elevation.%d", i);
        assert_near(parameter_of(model, name), SLOPE[i], 0);
    }
}

/* Text and pictures start at the highest y. Of a picture, the high byte of the first channel counts. */
Test(io_mjcf_height_fields, every_source_gives_the_same_elevations) {
    write_png("land.png", PNG_FORMAT_GRAY, 2, 3, (uint8_t[]){50, 70, 90, 10, 20, 30});
    write_png("colour.PNG", PNG_FORMAT_RGBA, 2, 3, (uint8_t[]){50, 1, 2, 255, 70, 200, 0, 0,   90, 0,  9, 7,
                                                               10, 5, 5, 5,   20, 0,   0, 255, 30, 99, 9, 1});
    write_png("deep", PNG_FORMAT_LINEAR_Y, 2, 3,
              (uint16_t[]){50 << 8, 70 << 8 | 255, 90 << 8, 10 << 8 | 9, 20 << 8, 30 << 8});
    write_bytes("land.bin", &(binary_field){2, 3, {-1, 0, 1, 3, 5, 7}}, sizeof(binary_field));
    const char *const sources[] = {"name='land' nrow='2' ncol='3' elevation='5 7 9 1 2 3'" SIZE,
                                   "file='land.png'" SIZE, "name='land' file='colour.PNG'" SIZE,
                                   "name='land' file='deep' content_type='image/png'" SIZE,
                                   "file='land.bin'" SIZE};
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        tn_model *model = model_from_mjcf(with_field(sources[i]));
        assert_has_the_slope(model);
        cr_assert_eq(tn_model_count(model, TN_FILE), i > 0);
        tn_model_free(model);
    }
}

Test(io_mjcf_height_fields, the_builder_gives_them_too) {
    tn_builder *builder;
    tn_model *model;
    const double size[4] = {0.3, 0.2, 0.05, 0.1};
    assert_ok(tn_builder_create(&builder, &err));
    tn_builder_height_field(builder, "land", "world", NULL, size, 2, 3, (double[]){1, 2, 3, 5, 7, 9});
    tn_builder_height_field(builder, "plain", "world", &(tn_frame){.pos = {1, 0, 0}}, size, 100, 100, NULL);
    assert_ok(tn_builder_finish(builder, &model, &err));
    assert_has_the_slope(model);
    assert_near(parameter_of(model, "geom.plain.pos.0"), 1, 0);
    assert_refused(tn_model_get(model, "hfield.plain.elevation.0", &(double){0}, &err), "elevation.0");
    tn_model_free(model);
    assert_ok(tn_builder_create(&builder, &err));
    tn_builder_height_field(builder, "land", "world", NULL, size, 1 << 20, 1 << 20, size);
    assert_refused(tn_builder_finish(builder, &model, &err), "hfield 'land': 1048576 rows");
}

Test(io_mjcf_height_fields, saved_copies_and_sources_move_alike) {
    enum { SIDE = 70 };
    uint8_t pixels[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) pixels[i] = (uint8_t)(i * i % 251);
    for (int side = 5; side <= SIDE; side += SIDE - 5) {
        write_png("land.png", PNG_FORMAT_GRAY, side, side, pixels);
        tn_model *model = model_from_mjcf(with_field("file='land.png'" SIZE)), *copy;
        char *text;
        assert_ok(tn_model_source(model, &text, &err));
        cr_assert_null(strstr(text, "land.png"));
        copy = model_from_mjcf(text);
        assert_same_rollout(model, copy, 60);
        tn_model_free(copy);
        free(text);

        assert_ok(tn_model_set(model, "hfield.land.size.2", 0.06, &err));
        if (side < SIDE) assert_ok(tn_model_set(model, "hfield.land.elevation.12", 1.1, &err));
        assert_ok(tn_model_save(model, "saved.xml", &err));
        assert_contains(file_text("saved.xml"), "size=\"0.3 0.2 0.06 0.1\"");
        assert_ok(tn_model_load("saved.xml", &copy, &err));
        assert_same_rollout(model, copy, 60);
        tn_model_free(copy);
        tn_model_free(model);
    }
}

/* The header of an image of two rows, and the data of one of a thousand. */
static void write_png_with_surplus(const char *path) {
    enum { SIDE = 1000, HEADER_BYTES = 33 };
    gsl_rng *rng = seeded_rng(0);
    uint8_t *pixels = malloc(SIDE * SIDE), header[HEADER_BYTES];
    for (int i = 0; i < SIDE * SIDE; i++) pixels[i] = (uint8_t)gsl_rng_get(rng);
    write_png(path, PNG_FORMAT_GRAY, 2, SIDE, pixels);
    FILE *file = fopen(path, "rb");
    cr_assert_eq(fread(header, sizeof header, 1, file), 1);
    fclose(file);
    write_png(path, PNG_FORMAT_GRAY, SIDE, SIDE, pixels);
    file = fopen(path, "r+b");
    cr_assert_eq(fwrite(header, sizeof header, 1, file), 1);
    fclose(file);
    free(pixels);
    gsl_rng_free(rng);
}

Test(io_mjcf_height_fields, only_so_many_elevations_are_parameters) {
    char text[4096] = "<mujoco>", *end = text + strlen(text);
    for (int i = 0; i < 17; i++)
        end += sprintf(end,
                       "<asset><hfield name='h%d' nrow='64' ncol='64'" SIZE
                       "/></asset><worldbody><geom type='hfield' hfield='h%d'/></worldbody>",
                       i, i);
    sprintf(end, "</mujoco>");
    tn_model *model = model_from_mjcf(text);
    cr_assert_eq(model->height_fields[15].adjustable, 64 * 64);
    cr_assert_eq(model->height_fields[16].adjustable, 0);
    cr_assert_eq(model->elevation_count, 16 * 64 * 64);
    tn_model_free(model);
}

Test(io_mjcf_height_fields, a_broken_one_names_its_line_and_the_cause) {
    write_bytes("short.bin", &(binary_field){2, 4, {0}}, sizeof(binary_field));
    write_bytes("vast.bin", &(binary_field){1 << 30, 1 << 30, {0}}, sizeof(binary_field));
    write_bytes("nan.bin", &(binary_field){2, 3, {0, NAN}}, sizeof(binary_field));
    write_file("empty.bin", "");
    write_file("text.png", "This is not a picture.");
    write_png("cut.png", PNG_FORMAT_GRAY, 2, 3, (uint8_t[6]){0});
    cr_assert_eq(truncate("cut.png", 60), 0);
    uint8_t *zeros = calloc(2300, 2300);
    write_png("vast.png", PNG_FORMAT_GRAY, 2300, 2300, zeros);
    free(zeros);
    write_png_with_surplus("surplus.png");
    static const char *const CASES[][2] = {
        {"nrow='2' ncol='2'", "size"},
        {SIZE, "give a file, or nrow and ncol"},
        {"nrow='1' ncol='9'" SIZE, "at least 2 of each"},
        {"nrow='-4' ncol='-4'" SIZE, "at least 2 of each"},
        {"nrow='100000' ncol='100000'" SIZE, "more than 5000000 samples"},
        {"nrow='2' ncol='2' elevation='1 2 3'" SIZE, "elevation has 3 numbers"},
        {"nrow='2' ncol='2' elevation='1 2 3 1e50'" SIZE, "single precision"},
        {"nrow='2' ncol='2' size='1 1 1 0'", "size.3 is 0"},
        {"file='absent.png'" SIZE, "cannot find"},
        {"file='.'" SIZE, "not a regular file"},
        {"file='short.bin'" SIZE, "short.bin: it has 32 bytes, and 2 rows of 4 columns take 40"},
        {"file='empty.bin'" SIZE, "empty.bin: it has 0 bytes"},
        {"file='vast.bin'" SIZE, "more than 5000000 samples"},
        {"file='nan.bin'" SIZE, "an elevation is nan"},
        {"file='text.png'" SIZE, "text.png: it is no valid PNG image"},
        {"file='cut.png'" SIZE, "cut short"},
        {"file='vast.png'" SIZE, "vast.png: 2300 rows of 2300 columns make more than"},
        {"file='surplus.png'" SIZE, "Too much image data"},
        {"file='cut.png' content_type='image/gif'" SIZE, "content_type"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char attributes[256];
        tn_model *model;
        snprintf(attributes, sizeof attributes, "name='land' %s", CASES[i][0]);
        write_file("model.xml", with_field(attributes));
        assert_refused(tn_model_load("model.xml", &model, &err), CASES[i][1]);
        assert_refused(tn_model_load("model.xml", &model, &err), "model.xml:2: ");
    }
}

Test(io_mjcf_height_fields, what_cannot_use_one_is_refused) {
#define ASSET "<asset><hfield name='land' nrow='2' ncol='2'" SIZE "/></asset>"
    tn_model *model;
    assert_refused(
        tn_model_parse(MJCF(ASSET "<worldbody><geom size='1' hfield='land'/></worldbody>"), &model, &err),
        "needs both");
    assert_refused(tn_model_parse(MJCF(ASSET "<worldbody><geom type='hfield' hfield='lamd'/></worldbody>"),
                                  &model, &err),
                   "'land'");
    assert_refused(
        tn_model_parse(
            MJCF(
                ASSET
                "<worldbody><geom name='a' type='hfield' hfield='land'/><geom name='b' size='1'/></worldbody>"
                "<sensor><distance geom1='a' geom2='b'/></sensor>"),
            &model, &err),
        "height field is not supported");
    model = model_from_mjcf(with_field("name='land' nrow='2' ncol='2'" SIZE));
    assert_refused(tn_model_set(model, "hfield.land.elevation.1", -3, &err), "bottom of the base");
    tn_model_free(model);
}

/* The divergence theorem holds only if the triangles close up, and all face outward. */
Test(io_mjcf_height_fields, the_surface_encloses_the_solid) {
    tn_model *model =
        model_from_mjcf(with_field("name='land' nrow='2' ncol='3' elevation='0 1 0 0 1 0'" SIZE));
    tn_geom_shape shape = {.size = sizeof shape};
    assert_ok(tn_geom_describe(model, 0, &shape, &err));
    cr_assert(shape.kind == TN_SHAPE_HEIGHT_FIELD && shape.vertex_count == 12 && shape.triangle_count == 18);
    double vertices[12][3], volume = 0;
    int triangles[18][3];
    assert_ok(tn_geom_hull(model, 0, vertices[0], triangles[0], &err));
    for (int t = 0; t < 18; t++) {
        tn_vec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = tn_add(tn_vec3_load(vertices[triangles[t][k]]), (tn_vec3){1, 2, 3});
        volume += tn_dot(corners[0], tn_cross(corners[1], corners[2])) / 6;
    }
    assert_near(volume, 0.6 * 0.4 * (0.1 + 0.05 / 2), 1e-13);
    tn_model_free(model);
}

/* A geom that only stops rays may lack its file, and one that collides may not. */
Test(io_mjcf_height_fields, a_missing_file_is_refused_after_a_geom_did_without_it) {
    tn_model *model = NULL;
    tn_error error;
    const char *text =
        "<mujoco><asset><hfield name='h' file='absent.png'" SIZE "/></asset><worldbody><site name='s'/>"
        "<geom type='hfield' hfield='h' contype='0' conaffinity='0'/><geom type='hfield' hfield='h'/>"
        "</worldbody><sensor><rangefinder site='s'/></sensor></mujoco>";
    cr_assert_neq(tn_model_parse(text, &model, &error), TN_OK);
    cr_assert(strstr(error.message, "absent.png"), "%s", error.message);
}
