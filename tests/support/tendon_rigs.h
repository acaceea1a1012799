/* Mechanisms for tendons and passive forces. Each takes its integrator's name as for printf. */
#ifndef TN_TESTS_TENDON_RIGS_H
#define TN_TESTS_TENDON_RIGS_H

#include "support/scene_corners.h"

/* Two sites and an obstacle, each on a body of its own, with side sites above, below and within the obstacle.
 * The chord cuts the obstacle, and that from `a` to `high` passes above it. */
#define OBSTACLE(shape)                                                                                      \
    "<body pos='-0.3 0 0'><joint type='ball' damping='0.05'/>" LUMP "<site name='a' pos='0.02 0.05 0.04'/>"  \
    "<body pos='0.3 0 0'><joint axis='0.2 1 0.1' pos='0 0 0.1' damping='0.05' stiffness='9'/>"               \
    "<geom name='g' " shape " pos='0.01 0 0' euler='80 5 0'/>"                                               \
    "<site name='above' pos='0 0 0.2'/><site name='below' pos='0 0 -0.2'/><site "                            \
    "name='within'/></body></body>"                                                                          \
    "<body pos='0.35 0 0'><joint type='free' stiffness='900' damping='0.1'/>" LUMP                           \
    "<site name='b' pos='0.01 -0.08 0.03'/><site name='high' pos='0 -0.05 0.4'/></body>"
#define PAST(side, end)                                                                                      \
    "<spatial stiffness='20' damping='1' springlength='0.4'><site site='a'/><geom geom='g' " side            \
    "/><site site='" end "'/></spatial>"
#define EVERY_WAY                                                                                            \
    "<tendon>" PAST("", "b") PAST("", "high") PAST("sidesite='above'", "b") PAST("sidesite='below'", "b")    \
        PAST("sidesite='below'", "high") PAST("sidesite='within'", "b")                                      \
            PAST("sidesite='within'", "high") "</tendon>"

static const char *const WRAP_RIGS[] = {
    CORNER("gravity='0 0 -1'", OBSTACLE("size='0.1'"), EVERY_WAY),
    CORNER("gravity='0 0 -1'", OBSTACLE("type='cylinder' size='0.1 0.05'"), EVERY_WAY),
    /* A driven tendon in two branches, around a fixed drum and a moving ball. */
    CORNER(
        "",
        "<geom name='drum' type='cylinder' size='0.06 0.1' euler='90 0 0'/><site name='top' pos='0 0 0.1'/>"
        "<site name='origin' pos='-0.2 0.03 0.01'/>"
        "<body><joint axis='0 1 0' damping='0.1' stiffness='9'/>" LUMP
        "<site name='middle' pos='0.15 0 0.02'/>"
        "<geom name='ball' size='0.04' pos='0.3 0 0'/><site name='over' pos='0.3 0 0.1'/>"
        "<body pos='0.3 0 0'><joint axis='0 1 0.2' damping='0.1' stiffness='2'/>" LUMP
        "<site name='tip' pos='0.15 0.01 0.01'/></body></body>",
        "<tendon><spatial name='t'><site site='origin'/><geom geom='drum' sidesite='top'/><site "
        "site='middle'/>"
        "<pulley divisor='2'/><site site='middle'/><geom geom='ball' sidesite='over'/><site "
        "site='tip'/></spatial>"
        "</tendon><actuator><position tendon='t' kp='20' kv='2'/></actuator>"),
};

/* clang-format off */
#define IDLER(name, pos, radius, side)                                                                       \
    "<geom name='" name "' type='cylinder' size='" radius " 0.02' pos='" pos "'/><site name='" name "' pos='" side "'/>"
#define OVER(name) "<geom geom='" name "' sidesite='" name "'/>"
#define BELT(from, middle, to)                                                                               \
    "<spatial stiffness='30' damping='1' springlength='0.5'><site site='" from "'/>" middle "<site site='" to "'/></spatial>"

static const char *const CHAIN_RIGS[] = {
    /* Idlers on a base that tilts: touched on either side, lifted off, and overlapping. */
    CORNER("gravity='0 0 -1'",
           "<site name='a' pos='-0.3 0 0.1'/><body><joint type='ball' stiffness='20'/>" LUMP
           IDLER("p", "0 0 0", "0.05", "0 0.1 0") IDLER("clear", "0.1 -0.2 0", "0.02", "0.1 0 0")
           "<body pos='0.2 0 0'><joint stiffness='3'/><joint type='slide' axis='1 1 1' stiffness='200'/>" LUMP
           IDLER("q", "0.02 0.01 0", "0.06", "0 -0.1 0") IDLER("wide", "-0.1 0 0", "0.08", "-0.1 -0.1 0")
           IDLER("r", "0.2 0.03 0.01", "0.03", "0.2 0.1 0") "</body></body>"
           "<body pos='0.6 -0.1 -0.2'><joint type='free' stiffness='900'/>" LUMP "<site name='b'/></body>",
           "<tendon>" BELT("a", OVER("p") OVER("clear") OVER("q") OVER("r"), "b")
           BELT("a", OVER("p") OVER("wide"), "b") "</tendon>"),
    /* Spools that are wound either way or paid out, with and without an idler, and anchored within the drum or not. */
    CORNER("gravity='0 0 -1'",
           "<body><joint type='ball' stiffness='20'/>" LUMP IDLER("p", "0.3 0.02 0", "0.05", "0.3 0.1 0")
           "<body><joint axis='0 0 -1' ref='30' damping='0.01'/>" LUMP
           "<geom name='drum' type='cylinder' size='0.04 0.05' pos='0.01 0 0'/>"
           "<site name='out' pos='0.02 0.05 0.01'/><site name='in' pos='0.03 -0.01 0'/></body></body>"
           "<body pos='0.6 -0.1 0.2'><joint type='free' stiffness='900'/>" LUMP "<site name='b'/></body>",
           "<tendon>" BELT("out", "<geom geom='drum' turns='2'/>", "b") BELT("in", "<geom geom='drum' turns='-1'/>", "b")
           BELT("in", "<geom geom='drum' turns='0'/>", "b") BELT("out", "<geom geom='drum' turns='-1'/>" OVER("p"), "b")
           BELT("in", "<geom geom='drum' turns='0'/>" OVER("p"), "b") "</tendon>"),
};
/* clang-format on */

#define CURVED "stiffness='3 -4 30' damping='0.05 0.02 0.01'"
/* A pendulum of two links and a free body, with a site on each and one above them. */
#define HANGING                                                                                              \
    "<site name='hook' pos='0.1 0 0.5'/><body><joint name='a' axis='0 1 0' stiffness='3'/>" LUMP             \
    "<body pos='0.2 0 0'><joint name='b' axis='0 1 1'/>" LUMP                                                \
    "<site name='tip' pos='0.1 0 0'/></body></body>"                                                         \
    "<body pos='0.3 0.1 -0.4'><freejoint/>" LUMP "<site name='eye' pos='0 0 0.05'/></body>"
#define CORD(attributes, from, to)                                                                           \
    "<spatial " attributes "><site site='" from "'/><site site='" to "'/></spatial>"

static const char *const SPRING_RIGS[] = {
    /* Polynomials on every type of joint. The last is too stiff for an explicit step under coulomb. */
    CORNER(
        "gravity='0 0 -1'",
        "<body><joint type='free' " CURVED "/>" LUMP "<body pos='0.2 0 0'><joint type='ball' " CURVED
        "/>" LUMP "<body pos='0.2 0 0'><joint axis='0 1 0' springref='20' " CURVED "/>" LUMP
        "<body pos='0.2 0 0'><joint type='slide' springref='0.02' stiffness='10 0 1e7' damping='0 3'/>" LUMP
        "</body></body></body></body>",
        ""),
    /* And on tendons, with and without a slack range. */
    CORNER("", HANGING,
           "<tendon><fixed " CURVED
           "><joint joint='a' coef='0.5'/><joint joint='b' coef='-0.7'/></fixed>" CORD(
               "stiffness='50 100 4e5' damping='1 2 3' springlength='0.3 0.45'", "hook", "tip")
               CORD("stiffness='500 -90 2e5' damping='1 2' springlength='0.25'", "tip", "eye") "</tendon>"),
    /* Cables: taut, stiff and between two trees, and slack. */
    CORNER("", HANGING,
           "<tendon>" CORD("stiffness='200' damping='30' springlength='0 0.47'", "hook", "tip")
               CORD("stiffness='9000' damping='200' springlength='0 0.3'", "tip", "eye")
                   CORD("stiffness='50' damping='30' springlength='0 1'", "hook", "eye") "</tendon>"),
    CORNER("", HANGING,
           "<tendon>" CORD("stiffness='200 50 900' damping='9 5 2' springlength='0 0.47'", "hook", "tip")
               CORD("stiffness='50 -900' damping='30' springlength='0 0.7'", "hook", "eye") "</tendon>"),
    /* Inertia between two branches of one tree, and a range of force that is not switched on by name. */
    CORNER(
        "",
        "<body><joint name='trunk' axis='0 1 0'/>" LUMP
        "<body pos='0.2 0 0'><joint name='left' axis='1 0 0'/>" LUMP
        "<site name='l' pos='0 0.1 0.1'/></body><body pos='-0.2 0 0'><joint name='right'/>" LUMP
        "<site name='r' pos='0.1 0.1 0'/></body></body>",
        "<tendon>" CORD(
            "name='t' armature='0.5' actuatorfrcrange='-0.2 0.3'", "l",
            "r") "<fixed armature='0.01'><joint joint='trunk' coef='0.4'/><joint joint='left' coef='1'/>"
                 "<joint joint='right' coef='-2'/></fixed></tendon><actuator><motor tendon='t'/></actuator>"),
};

#define WATER "density='900' viscosity='0.3' wind='0.2 -0.1 0.3'"
#define FIN(shape) "<geom fluidshape='ellipsoid' " shape "/>"
#define ASKEW "pos='0.03 0.02 -0.01' euler='20 -30 10' "

/* clang-format off */
static const char *const FLUID_RIGS[] = {
    /* A chain with every shape, in which one link keeps its box. */
    CORNER(WATER,
           "<body><freejoint/>" FIN(ASKEW "type='ellipsoid' size='0.1 0.04 0.07' fluidcoef='0.6 0.2 1.4 0.9 1.1'")
           FIN("size='0.03' pos='0 0.1 0'") "<body pos='0.2 0 0'><joint type='ball'/>" LUMP
           "<body pos='0.2 0 0'><joint axis='0 1 1'/>" FIN(ASKEW "type='capsule' size='0.03 0.08'")
           FIN("type='cylinder' size='0.08 0.01'") FIN("type='box' size='0.02 0.1 0.004' mass='0'")
           "</body></body></body>", ""),
    /* A lone free body. */
    CORNER(WATER, "<body><freejoint/>" LUMP FIN(ASKEW "type='ellipsoid' size='0.01 0.2 0.1'") "</body>", ""),
};

/* Bodies whose mass matrix is diagonal, and one without mass. MuJoCo's step jumps when either ceases to be so. */
static const char *const SPECIAL_FLUID_RIG = CORNER(
    WATER,
    "<body><joint type='ball'/>" FIN("name='fin.a' type='ellipsoid' size='0.1 0.04 0.07'") "</body>"
    "<body><joint type='slide'/><joint type='slide' axis='1 0 0'/>"
    "<inertial pos='0 0 0' mass='1' diaginertia='1 1 1'/>"
    FIN("name='fin.b' " ASKEW "type='box' size='0.1 0.04 0.07'") "</body>"
    "<body><freejoint/>" FIN("type='box' size='0.1 0.04 0.07'") "</body>"
    "<body><freejoint/>" LUMP "<body>" FIN("name='fin.c' size='0.2' mass='0'") "</body></body>", "");
/* clang-format on */

#endif
