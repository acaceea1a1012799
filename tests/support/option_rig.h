/* One scene with contacts of each condim, limits, dry friction, springs, dampers and servos, and the variants
 * of it that try MJCF's options. Its contacts follow from geometry alone, so MuJoCo finds the same. */
#ifndef TN_TESTS_OPTION_RIG_H
#define TN_TESTS_OPTION_RIG_H

#include <stdio.h>
#include <string.h>

/* Attributes of <option>, of <flag>, of the floor, of the box and of an explicit pair. Any may be NULL. */
typedef struct {
    const char *name, *options, *flags, *floor, *box, *pair;
} option_variant;

static const option_variant OPTION_VARIANTS[] = {
    {"rk4", .options = "integrator='RK4'"},
    {"implicitfast", .options = "integrator='implicitfast'"},
    {"implicit", .options = "integrator='implicit' density='200' viscosity='0.1'"},
    {"discrete", .options = "integrator='discrete' density='200' viscosity='0.1'",
     .pair = "solimp='0.9998 0.9998'"},
    {"discrete in cones", .options = "integrator='discrete' cone='elliptic' impratio='3'",
     .floor = "priority='1' solref='0.003 0.9'", .pair = "solreffriction='0.03 1'"},
    {"discrete with PGS and noslip", "integrator='discrete' solver='PGS' noslip_iterations='5'",
     .flags = "diagexact='enable'"},
    {"diagexact", "cone='elliptic'", .flags = "diagexact='enable'"},
    {"override", "o_margin='0.001' o_solref='0.03 0.7' o_solimp='0.8 0.95 0.01' o_friction='0.4 0.3'",
     "override='enable'", .floor = "margin='0.01'"},
    {"surfacevel", .floor = "surfacevel='0.1 -0.05 0.3 0.2 0.1 0.4'",
     .box = "surfacevel='0.02 0.01 0.1 0.3 0 -0.5'"},
    {"surfacevel in cones", "integrator='discrete' cone='elliptic'",
     .box = "surfacevel='0.02 0.01 0.1 0.3 0 -0.5'"},
    {"geometric", .options = "fricmix='geometric' solmix='series'", .floor = "solmix='4'"},
    {"smaller", .options = "fricmix='min' solmix='series' cone='elliptic'", .floor = "solref='-900 -40'"},
    {"noslip", .options = "noslip_iterations='3'"},
    {"noslip in cones", .options = "noslip_iterations='20' noslip_tolerance='1e-4' cone='elliptic'"},
    {"noslip as one island", "noslip_iterations='8' integrator='RK4'",
     .flags = "island='disable' midphase='disable'"},
    {"average", .floor = "solmix='4'"},
};

static inline const option_variant *option_variant_named(const char *name) {
    const option_variant *variant = OPTION_VARIANTS;
    while (strcmp(variant->name, name) != 0) variant++;
    return variant;
}

/* The text lasts until the next call. */
static inline const char *option_rig(const option_variant *variant) {
    static char text[4096];
    (void)snprintf(
        text, sizeof text,
        "<mujoco><option timestep='0.004' gravity='1.5 -1 -9' %s><flag %s/></option>"
        "<default><default class='floor'><geom solref='0.03 0.8'/></default></default><worldbody>"
        "<geom name='floor' class='floor' type='plane' size='0 0 1' friction='0.9 0.02 0.004' "
        "solimp='0.8 0.97 0.004' %s/>"
        "<body pos='0 0 0.0492' euler='0.2 0.3 20'><freejoint/>"
        "<geom name='box' type='box' size='0.1 0.08 0.05' friction='0.6 0.01 0.002' %s/>"
        "<geom size='0.03' pos='0.15 0 -0.02' friction='0.5 0.012 0.003' condim='4'/></body>"
        "<body pos='0.02 0.01 0.1385'><joint type='free' damping='0.002'/>"
        "<geom name='ball' size='0.04' pos='0.002 0 0' condim='6' friction='0.7 0.015 0.005' solref='0.015 "
        "1.1'/></body>"
        "<body pos='0 1 1'><joint type='free' damping='0.01'/><geom type='box' size='0.1 0.07 0.04' "
        "pos='0.02 0 0' contype='0' conaffinity='0'/></body>"
        "<body pos='0.5 0 0.0295'><joint name='x' type='slide' axis='1 0 0.01' stiffness='40' damping='1'/>"
        "<joint name='z' type='slide' frictionloss='0.2'/><joint name='roll' axis='0 1 0.1'/>"
        "<geom name='wheel' size='0.03' pos='0.001 0 0' contype='0' conaffinity='0'/>"
        "<body pos='0 0 0.1'><joint name='left' axis='1 0.2 0' range='1 40' frictionloss='0.001'/>"
        "<geom size='0.02' pos='0 0.05 0' contype='0' conaffinity='0'/></body>"
        "<body pos='0 0 0.1'><joint name='right' type='ball' stiffness='0.1' damping='0.001'/>"
        "<geom size='0.02' pos='0.01 -0.05 0' contype='0' conaffinity='0'/><site name='tip' pos='0 -0.1 0'/>"
        "</body></body><site name='hook' pos='0.6 -0.2 0.3'/></worldbody>"
        "<contact><pair geom1='floor' geom2='wheel' friction='0.8 0.5 0.01' solref='0.012 0.9' %s/></contact>"
        "<tendon><spatial name='cord' stiffness='5' damping='0.1' springlength='0.2'><site site='hook'/>"
        "<site site='tip'/></spatial><spatial frictionloss='0.01'><site site='hook'/><site "
        "site='tip'/></spatial><fixed name='belt' damping='0.002' frictionloss='0.002'>"
        "<joint joint='left' coef='1'/><joint joint='roll' coef='0.5'/></fixed></tendon>"
        "<actuator><position joint='roll' kp='0.02' kv='0.001'/><velocity tendon='belt' "
        "kv='0.003'/></actuator>"
        "<sensor><accelerometer site='tip'/><force site='tip'/></sensor></mujoco>",
        variant->options ? variant->options : "", variant->flags ? variant->flags : "",
        variant->floor ? variant->floor : "", variant->box ? variant->box : "",
        variant->pair ? variant->pair : "");
    return text;
}

#endif
