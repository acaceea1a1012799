#include "support/random_tree.h"

#include <stdio.h>

#include "support/check.h"
#include "support/random.h"

enum { MOST_JOINTS = 64 };
enum { HINGE, SLIDE, BALL, FREE };

/* Body n is "bn" and carries the site "sn"; the world is body 0. Joint n is "jn", and tendon n is "tn". */
typedef struct {
    FILE *out;
    gsl_rng *rng;
    bool constraints;
    int body_count, joint_count, tendon_count;
    int joint_types[MOST_JOINTS];
} writer;

#define SAY(...) (void)fprintf(w->out, __VA_ARGS__)

static int below(const writer *w, int count) {
    return (int)gsl_rng_uniform_int(w->rng, (unsigned long)count);
}

static bool chance(const writer *w, double probability) {
    return gsl_rng_uniform(w->rng) < probability;
}

/* An attribute of `count` numbers, each between its own two bounds. */
static void say_numbers(const writer *w, const char *name, int count, const double bounds[][2]) {
    SAY(" %s='", name);
    for (int k = 0; k < count; k++) SAY("%.6g ", gsl_ran_flat(w->rng, bounds[k][0], bounds[k][1]));
    SAY("'");
}

#define DRAW(name, ...)                                                                                      \
    say_numbers(w, name, (int)(sizeof((double[][2]){__VA_ARGS__}) / sizeof(double[2])),                      \
                (const double[][2]){__VA_ARGS__})
#define MAYBE(probability, ...) (chance(w, probability) ? DRAW(__VA_ARGS__) : (void)0)

static void say_vector(const writer *w, const char *name, double size) {
    DRAW(name, {-size, size}, {-size, size}, {-size, size});
}

static void say_frame(const writer *w, double size) {
    say_vector(w, "pos", size);
    say_vector(w, "euler", 1.5);
}

static void say_softness(const writer *w, const char *solref, const char *solimp) {
    MAYBE(0.5, solref, {0.01, 0.05}, {0.7, 1.3});
    MAYBE(0.5, solimp, {0.7, 0.9}, {0.92, 0.98}, {0.001, 0.01}, {0.3, 0.7}, {1.2, 3});
}

static void say_limit_and_friction(const writer *w, bool can_limit, const double range[2][2]) {
    if (!w->constraints) return;
    if (can_limit && chance(w, 0.5)) {
        say_numbers(w, "range", 2, range);
        MAYBE(0.3, "margin", {0.001, 0.01});
        say_softness(w, "solreflimit", "solimplimit");
    }
    if (chance(w, 0.7)) return;
    DRAW("frictionloss", {0.01, 0.3});
    say_softness(w, "solreffriction", "solimpfriction");
}

static void write_joint(writer *w, int type, bool bare) {
    static const char *const TYPES[] = {"hinge", "slide", "ball", "free"};
    static const double RANGES[][2][2] = {
        {{-0.3, -0.02}, {0.02, 0.3}}, {{-0.05, -0.005}, {0.005, 0.05}}, {{0, 0}, {0.05, 0.4}}};
    SAY("<joint name='j%d' type='%s'", w->joint_count, TYPES[type]);
    w->joint_types[w->joint_count++] = type;
    if (!bare) DRAW("armature", {0.002, 0.02});
    MAYBE(0.6, "damping", {0.005, 0.1});
    MAYBE(0.4, "stiffness", {0.1, 3});
    if (type != FREE) say_vector(w, "pos", 0.04);
    if (type <= SLIDE) {
        say_vector(w, "axis", 1);
        MAYBE(0.3, "ref", {-0.004, 0.004});
        MAYBE(0.5, "springref", {-0.1, 0.1});
        MAYBE(0.3, "actuatorfrcrange", {-0.6, -0.1}, {0.1, 0.6});
        if (chance(w, 0.3)) SAY(" actuatorgravcomp='true'");
    }
    say_limit_and_friction(w, type != FREE, RANGES[type % FREE]);
    SAY("/>");
}

/* The floor and spheres meet spheres, capsules and boxes, and capsules meet each other. */
static void write_geom(const writer *w) {
    static const char *const SHAPES[] = {
        "sphere' contype='1' conaffinity='7", "capsule' contype='2' conaffinity='2",
        "box' contype='4' conaffinity='0", "cylinder' contype='0' conaffinity='0",
        "ellipsoid' contype='0' conaffinity='0"};
    static const int CONDIMS[] = {1, 3, 4, 6};
    SAY("<geom type='%s'", SHAPES[below(w, 8) % 5]);
    DRAW("size", {0.03, 0.06}, {0.03, 0.08}, {0.03, 0.06});
    DRAW("density", {500, 2000});
    say_frame(w, 0.03);
    SAY(" condim='%d'", CONDIMS[below(w, 4)]);
    DRAW("friction", {0.2, 1.2}, {0.002, 0.02}, {0.001, 0.003});
    MAYBE(0.3, "margin", {0.0005, 0.003});
    say_softness(w, "solref", "solimp");
    SAY("/>");
}

/* The body and `descendants` more below it. */
static void write_body(writer *w, int descendants, int root) { // NOLINT(misc-no-recursion)
    const int index = ++w->body_count;
    SAY("<body name='b%d'", index);
    if (root >= 0)
        DRAW("pos", {0.17 * root, 0.17 * root + 0.02}, {-0.02, 0.02}, {0.05, 0.12});
    else
        DRAW("pos", {-0.12, 0.12}, {-0.12, 0.12}, {-0.02, 0.12});
    say_vector(w, "euler", root >= 0 ? 0.4 : 1);
    MAYBE(0.25, "gravcomp", {0.2, 1.1});
    SAY(">");
    if (root >= 0 && chance(w, 0.6)) {
        write_joint(w, FREE, chance(w, 0.5));
    } else if (root >= 0 || chance(w, 0.85)) {
        const int last = below(w, 4) % FREE;
        if (chance(w, 0.3)) write_joint(w, last == BALL ? SLIDE : below(w, 2), false);
        write_joint(w, last, false);
    }
    for (int count = 1 + chance(w, 0.3); count > 0; count--) write_geom(w);
    SAY("<site name='s%d'", index);
    say_frame(w, 0.06);
    SAY("/>");
    for (int size; descendants > 0; descendants -= size) {
        size = 1 + below(w, descendants);
        write_body(w, size - 1, -1);
    }
    SAY("</body>");
}

/* The first hinge or slide from `first` on, or -1. */
static int scalar_joint(const writer *w, int first) {
    for (int j = first; j < w->joint_count; j++)
        if (w->joint_types[j] <= SLIDE) return j;
    return -1;
}

/* Two bodies in different trees, or the world and a body. Some joint lies between them. */
static void far_bodies(const writer *w, int last_root, int bodies[2]) {
    bodies[0] = below(w, last_root);
    bodies[1] = last_root + below(w, w->body_count + 1 - last_root);
}

static void write_tendon(writer *w, int last_root) {
    const int first_joint = chance(w, 0.5) ? scalar_joint(w, below(w, 3)) : -1;
    const bool fixed = first_joint >= 0;
    SAY("<%s name='t%d'", fixed ? "fixed" : "spatial", w->tendon_count++);
    MAYBE(0.6, "stiffness", {0.5, 5});
    MAYBE(0.4, "springlength", {0, 0.05}, {0.06, 0.2});
    MAYBE(0.6, "damping", {0.02, 0.5});
    MAYBE(0.4, "armature", {0.001, 0.01});
    DRAW("actuatorfrcrange", {-0.6, -0.1}, {0.1, 0.6});
    SAY(" actuatorfrclimited='%s'", chance(w, 0.5) ? "true" : "false");
    say_limit_and_friction(w, true,
                           (const double[2][2]){{-0.1, -0.01}, {fixed ? 0.01 : 0.25, fixed ? 0.1 : 0.5}});
    SAY(">");
    for (int j = first_joint, count = 0; j >= 0 && count < 3; j = scalar_joint(w, j + 1), count++) {
        SAY("<joint joint='j%d'", j);
        DRAW("coef", {-1, 1});
        SAY("/>");
    }
    for (int branch = 0, count = fixed ? 0 : 1 + chance(w, 0.3); branch < count; branch++) {
        int ends[2];
        far_bodies(w, last_root, ends);
        SAY("%s<site site='s%d'/><site site='s%d'/>", branch ? "<pulley divisor='2'/>" : "", ends[0],
            ends[1]);
    }
    SAY("</%s>", fixed ? "fixed" : "spatial");
}

static void write_equality(const writer *w, int last_root) {
    int bodies[2];
    far_bodies(w, last_root, bodies);
    const int kind = below(w, 4), joint = scalar_joint(w, 0), other = scalar_joint(w, joint + 1);
    if (kind == 0 && other >= 0) {
        SAY("<joint joint1='j%d' joint2='j%d'", joint, other);
        DRAW("polycoef", {-0.01, 0.01}, {-1, 1}, {-1, 1}, {-1, 1}, {-1, 1});
    } else if (kind == 1 && w->tendon_count > 0) {
        SAY("<tendon tendon1='t0'%s", w->tendon_count > 1 ? " tendon2='t1'" : "");
    } else {
        SAY("<%s body1='b%d'", kind == 2 ? "weld" : "connect", bodies[1]);
        if (bodies[0] > 0) SAY(" body2='b%d'", bodies[0]);
        say_vector(w, "anchor", 0.05);
    }
    say_softness(w, "solref", "solimp");
    SAY("/>");
}

static void say_transmission(const writer *w, int last_root) {
    const int kind = below(w, 5);
    int bodies[2];
    far_bodies(w, last_root, bodies);
    if (kind == 0 && w->tendon_count > 0)
        SAY(" tendon='t%d'", below(w, w->tendon_count));
    else if (kind == 1)
        SAY(" site='s%d'", bodies[1]);
    else if (kind == 2)
        SAY(" site='s%d' refsite='s%d'", bodies[1], bodies[0]);
    else
        SAY(" %s='j%d'", chance(w, 0.3) ? "jointinparent" : "joint", below(w, w->joint_count));
    DRAW("gear", {0.3, 1}, {-1, 1}, {-1, 1}, {-0.2, 0.2}, {-0.2, 0.2}, {-0.2, 0.2});
}

static void say_general(const writer *w) {
    static const char *const DYNAMICS[] = {"none", "integrator", "filter", "filterexact"};
    const int dynamics = below(w, 4);
    SAY(" gaintype='affine' biastype='affine' dyntype='%s'", DYNAMICS[dynamics]);
    DRAW("gainprm", {0.3, 1}, {-0.5, 0.5}, {-0.05, 0.05});
    DRAW("biasprm", {-0.2, 0.2}, {-2, 0}, {-0.1, 0});
    if (dynamics == 0) return;
    DRAW("dynprm", {0.01, 0.1});
    MAYBE(0.5, "actrange", {-0.1, -0.002}, {0.002, 0.1});
    if (chance(w, 0.5)) SAY(" actearly='true'");
}

static void write_actuator(const writer *w, int last_root) {
    enum { MOTOR, POSITION, INTVELOCITY, VELOCITY, DAMPER, GENERAL };
    static const char *const KINDS[] = {"motor", "position", "intvelocity", "velocity", "damper", "general"};
    const int kind = (int)fmin(below(w, 7), GENERAL);
    SAY("<%s", KINDS[kind]);
    say_transmission(w, last_root);
    if (kind == POSITION || kind == INTVELOCITY) {
        DRAW("kp", {0.5, 3});
        if (chance(w, 0.5))
            DRAW("kv", {0.01, 0.1});
        else if (kind == POSITION)
            DRAW("dampratio", {0.002, 0.02});
    }
    if (kind == POSITION) MAYBE(0.3, "timeconst", {0.01, 0.1});
    if (kind == INTVELOCITY) DRAW("actrange", {-0.5, -0.01}, {0.01, 0.5});
    if (kind == VELOCITY || kind == DAMPER) DRAW("kv", {0.02, 0.2});
    if (kind == GENERAL) say_general(w);
    if (kind == DAMPER)
        DRAW("ctrlrange", {0.05, 0.1}, {0.5, 1});
    else
        MAYBE(0.5, "ctrlrange", {-1, -0.3}, {0.3, 1});
    MAYBE(0.4, "forcerange", {-0.5, -0.05}, {0.05, 0.5});
    SAY("/>");
}

static void write_options(const writer *w, const tree_recipe *recipe) {
    static const char *const INTEGRATORS[] = {"Euler", "implicitfast", "RK4"};
    SAY("<compiler angle='radian'/><option integrator='%s' cone='%s'", INTEGRATORS[recipe->seed % 3],
        recipe->seed % 2 ? "elliptic" : "pyramidal");
    DRAW("timestep", {0.001, 0.004});
    MAYBE(0.5, "impratio", {0.5, 10});
    MAYBE(0.4, "density", {1, 500});
    MAYBE(0.4, "viscosity", {0.001, 0.5});
    say_vector(w, "wind", 1);
    SAY("><flag %s %s/></option>", recipe->constraints ? "" : "contact='disable'",
        recipe->flags ? recipe->flags : "");
}

/* Returns the first body of the last tree. */
static int write_world(writer *w, int most_bodies) {
    SAY("<worldbody><geom type='plane' size='0 0 1' contype='0' conaffinity='7' condim='1' friction='0.1 "
        "0.001 0.0001'/>"
        "<site name='s0' pos='0.1 0.05 0.3' euler='0.1 0.2 0.3'/>");
    int last_root = 1;
    for (int left = 2 + below(w, most_bodies - 1), root = 0, size; left > 0; left -= size, root++) {
        size = chance(w, 0.4) ? left : 1 + below(w, left);
        last_root = w->body_count + 1;
        write_body(w, size - 1, root);
    }
    SAY("</worldbody>");
    return last_root;
}

char *random_tree(tree_recipe recipe) {
    cr_assert_leq(2 * recipe.most_bodies, MOST_JOINTS);
    char *text = NULL;
    size_t size = 0;
    writer *w = &(writer){.out = open_memstream(&text, &size),
                          .rng = seeded_rng(recipe.seed),
                          .constraints = recipe.constraints};
    cr_assert_not_null(w->out);
    SAY("<mujoco>");
    write_options(w, &recipe);
    const int last_root = write_world(w, recipe.most_bodies);
    SAY("<tendon>");
    for (int count = below(w, 3); count > 0; count--) write_tendon(w, last_root);
    SAY("</tendon><equality>");
    if (recipe.constraints && chance(w, 0.3)) write_equality(w, last_root);
    SAY("</equality><actuator>");
    for (int count = 1 + below(w, 5); count > 0; count--) write_actuator(w, last_root);
    SAY("</actuator></mujoco>");
    cr_assert_eq(fclose(w->out), 0);
    gsl_rng_free(w->rng);
    return text;
}
