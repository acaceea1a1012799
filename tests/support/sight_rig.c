#include "support/sight_rig.h"

#include <stdio.h>

#include "support/check.h"

/* A pyramid with a dent in its base, which rays see and distances do not. */
#define DENTED                                                                                               \
    "<mesh name='m' inertia='exact' scale='0.2 0.17 0.15' vertex='1 0 -0.4  -0.5 0.9 -0.5  -0.6 -0.8 -0.6  " \
    "0.1 0 1  0 0.1 0.2' face='0 1 3  1 2 3  2 0 3  1 0 4  2 1 4  0 2 4'/>"
#define ALL_RAY "data='dist dir origin point normal depth'"

static void write_body(char text[512], const char *name, int shape, double reach, gsl_rng *rng) {
    static const char *const SHAPES[] = {"'sphere'",   "'capsule'", "'ellipsoid'",
                                         "'cylinder'", "'box'",     "'mesh' mesh='m'"};
    const tn_vec3 pos = random_vec3(rng, reach), size = random_vec3(rng, 0.04),
                  angles = random_vec3(rng, 180);
    char form[128];
    (void)snprintf(form, sizeof form, "type=%s size='%.4f %.4f %.4f'", SHAPES[shape], size.x + 0.12,
                   size.y + 0.12, size.z + 0.12);
    (void)snprintf(
        text, 512,
        "<body name='%s' pos='%.4f %.4f %.4f' euler='%.2f %.2f %.2f'><freejoint/><geom name='%s' %s/>"
        "<site name='%s' pos='0.01 0.02 0' %s/></body>",
        name, pos.x, pos.y, pos.z + 0.4, angles.x, angles.y, angles.z, name, form, name, form);
}

const char *sight_rig(int number, gsl_rng *rng) {
    static char text[4096];
    char bodies[2][512];
    write_body(bodies[0], "a", number % SIGHT_SHAPES, 0.05, rng);
    write_body(bodies[1], "b", number / SIGHT_SHAPES % SIGHT_SHAPES, 0.3, rng);
    (void)snprintf(
        text, sizeof text,
        "<mujoco><default><geom contype='0' conaffinity='0'/></default><asset>" DENTED
        "<material name='glass' rgba='1 1 1 0'/></asset><worldbody><geom name='floor' type='plane' size='0.2 "
        "0.15 1'/>"
        "<geom size='0.1' pos='0 0 0.8' material='glass'/><geom size='0.1' pos='0 0 0.7' rgba='1 1 1 0'/>%s%s"
        "<body pos='0.01 0.02 1'><joint axis='1 2 0.3'/><geom size='0.03'/><camera name='eye' resolution='3 "
        "2' fovy='17' "
        "euler='1 2 3'/><camera name='flat' resolution='2 1' projection='orthographic' fovy='0.2'/>"
        "<camera name='lens' sensorsize='0.01 0.01' focal='0.05 0.06' principal='0.004 0.005' resolution='1 "
        "2'/></body>"
        "</worldbody><sensor><distance geom1='a' geom2='b' cutoff='1'/><normal geom1='a' geom2='b' "
        "cutoff='1'/>"
        "<fromto site1='a' body2='b' cutoff='0.1'/><distance body1='b' geom2='floor' cutoff='0.2'/>"
        "<insidesite site='a' objtype='xbody' objname='b'/><rangefinder camera='eye' data='dist point normal "
        "depth'/>"
        "<rangefinder camera='flat' " ALL_RAY "/><rangefinder camera='lens'/><rangefinder site='b' " ALL_RAY
        "/>"
        "<camprojection site='b' camera='lens'/></sensor></mujoco>",
        bodies[0], bodies[1]);
    return text;
}
