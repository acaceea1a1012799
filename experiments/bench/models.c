#include "models.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_LAYERS = 12 };

typedef struct {
    double pos[3], degrees[3], mass;
} box;

static void begin(FILE *file, double friction) {
    (void)fprintf(file,
                  "<mujoco>\n<size memory='256M'/>\n<default><geom friction='%g'/></default>\n"
                  "<worldbody>\n<geom type='plane' size='0 0 1'/>\n",
                  friction);
}

static void end(FILE *file, const char *keyframe) {
    (void)fprintf(file, "</worldbody>\n%s</mujoco>\n", keyframe);
}

static void add_box(FILE *file, box b) {
    (void)fprintf(file,
                  "<body pos='%g %g %g' euler='%g %g %g'><freejoint/>"
                  "<geom type='box' size='0.05 0.05 0.05' mass='%g'/></body>\n",
                  b.pos[0], b.pos[1], b.pos[2], b.degrees[0], b.degrees[1], b.degrees[2], b.mass);
}

static double within(gsl_rng *random, double bound) {
    return gsl_ran_flat(random, -bound, bound);
}

static void add_crooked_box(FILE *file, double x, double y, int layer, gsl_rng *random) {
    box b = {.pos = {x, y, 0.05 + 0.1 * layer}, .mass = 1};
    for (int i = 0; i < 2; i++) b.pos[i] += within(random, 0.003);
    b.degrees[2] = within(random, 5);
    add_box(file, b);
}

void write_thrown_box(FILE *file, int count, gsl_rng *random) {
    (void)count, (void)random;
    begin(file, 0.5);
    add_box(file, (box){{0, 0, 0.15}, {25, 20, 10}, 1});
    end(file, "<keyframe><key name='home' qvel='2 0.5 0 4 12 3'/></keyframe>\n");
}

void write_stack(FILE *file, int count, gsl_rng *random) {
    begin(file, 1);
    for (int layer = 0; layer < count; layer++) add_crooked_box(file, 0, 0, layer, random);
    end(file, "");
}

/* Three columns, whose boxes start just clear of each other however they are turned. */
static void drop_boxes(FILE *file, int count, double friction, double mass_ratio, gsl_rng *random) {
    begin(file, friction);
    for (int k = 0; k < count; k++) {
        const double heading = 2 * M_PI * k / 3;
        box b = {.pos = {0.095 * cos(heading), 0.095 * sin(heading), 0.09 + 0.06 * k}};
        for (int i = 0; i < 3; i++) b.degrees[i] = within(random, 180);
        b.mass = pow(mass_ratio, within(random, 0.5));
        add_box(file, b);
    }
    end(file, "");
}

void write_heap(FILE *file, int count, gsl_rng *random) {
    drop_boxes(file, count, 0.7, 1, random);
}

void write_harsh_heap(FILE *file, int count, gsl_rng *random) {
    drop_boxes(file, count, 1.5, 100, random);
}

void write_separate_boxes(FILE *file, int count, gsl_rng *random) {
    const int side = (int)ceil(sqrt(count));
    begin(file, 1);
    for (int k = 0; k < count; k++) {
        const div_t place = div(k, side);
        add_crooked_box(file, 0.3 * place.rem, 0.3 * place.quot, 0, random);
    }
    end(file, "");
}

void write_pile(FILE *file, int count, gsl_rng *random) {
    const double pitch = 0.12;
    int base = 0;
    for (int room = 0; room < count; room += base * base) base++;
    begin(file, 1);
    for (int side = base; count > 0; side--) {
        const int layer = base - side;
        for (int k = 0; k < side * side && count > 0; k++, count--) {
            const div_t place = div(k, side);
            add_crooked_box(file, pitch * (place.rem + layer / 2.0), pitch * (place.quot + layer / 2.0),
                            layer, random);
        }
    }
    end(file, "");
}

void write_tumbling_pile(FILE *file, int count, gsl_rng *random) {
    const double pitch = 0.135, rise = 0.125;
    const int side = (int)ceil(sqrt((double)count / MOST_LAYERS));
    begin(file, 0.7);
    for (int k = 0; k < count; k++) {
        const div_t level = div(k, side * side), place = div(level.rem, side);
        box b = {.pos = {pitch * place.rem, pitch * place.quot, 0.07 + rise * level.quot}, .mass = 1};
        for (int i = 0; i < 2; i++) b.pos[i] += within(random, 0.005);
        for (int i = 0; i < 3; i++) b.degrees[i] = within(random, 7);
        add_box(file, b);
    }
    end(file, "");
}

void write_tower(FILE *file, int count, gsl_rng *random) {
    const double pitch = 0.12, shift = 0.035;
    const int side = (int)ceil(sqrt((double)count / MOST_LAYERS));
    begin(file, 1);
    for (int k = 0; k < count; k++) {
        const int layer = k / (side * side);
        const div_t place = div(k % (side * side), side);
        const double offset = layer % 2 * shift;
        add_crooked_box(file, pitch * place.rem + offset, pitch * place.quot + offset, layer, random);
    }
    end(file, "");
}

void write_chain(FILE *file, int count, gsl_rng *random) {
    begin(file, 1);
    for (int k = 0; k < count; k++)
        (void)fprintf(file,
                      "<body pos='%s' euler='0 0 %g'><joint axis='%s' damping='0.01' armature='0.001'/>"
                      "<geom type='capsule' size='0.015' fromto='0 0 0 0.1 0 0'/>\n",
                      k ? "0.1 0 0" : "0 0 0.1", within(random, 10), k % 2 ? "0 0 1" : "0 1 0");
    for (int k = 0; k < count; k++) (void)fputs("</body>", file);
    end(file, "");
}

void write_terrain(FILE *file, gsl_rng *random) {
    enum { SIDE = 200 };
    (void)fprintf(file, "<asset><hfield name='ground' nrow='%d' ncol='%d' size='5 5 0.02 0.1' elevation='",
                  SIDE, SIDE);
    for (int k = 0; k < SIDE * SIDE; k++) (void)fprintf(file, "%.3f ", gsl_rng_uniform(random));
    (void)fputs("'/></asset><worldbody><geom type='hfield' hfield='ground' pos='0 0 -0.03'/></worldbody>\n",
                file);
}
