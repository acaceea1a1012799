#include "support/sensor_rig.h"

#include <stdio.h>

#include "support/check.h"

static const char MECHANISM[] =
    "<default><site pos='0.01 -0.02 0.015' euler='10 20 -30'/><joint damping='0.02' "
    "armature='0.001'/></default>"
    "<worldbody><geom type='plane' size='0 0 1' friction='0.5 0.05' euler='0.1 0.2 0'/>"
    "<body name='post' pos='0.6 0 0.1'><geom size='0.1' mass='2' friction='0.6'/><site name='post' "
    "size='0.2'/>"
    "  <body pos='0.148 0.01 0.2'><joint name='lean' axis='0.1 1 0' range='1 50'/>"
    "    <geom pos='0 0 -0.19' size='0.05' mass='0.3' friction='0.7'/><site name='ball'/></body></body>"
    "<body name='sled' pos='0 0 0.049' euler='0 0 25'><freejoint/>"
    "  <inertial pos='0.01 0 0.01' euler='5 10 15' mass='2' diaginertia='0.02 0.017 0.01'/>"
    "  <geom name='sled' type='box' size='0.15 0.1 0.05' friction='0.4' condim='4'/><site name='sled'/>"
    "  <camera name='eye' pos='0.1 0 0.9' euler='5 10 0'/><site name='lamp' pos='0 0.3 0.3' zaxis='0.1 0.2 "
    "-1'/>"
    "  <site name='sole' type='box' pos='0.1 0 -0.04' size='0.1 0.2 0.04' euler='0 0 0'/>"
    "  <body name='arm' pos='0 0 0.2' euler='10 0 5'><joint name='shoulder' type='ball' range='0 3'/>"
    "    <inertial pos='0.1 0 0.01' euler='20 0 5' mass='0.5' diaginertia='0.004 0.003 0.002'/><site "
    "name='arm'/>"
    "    <body name='hand' pos='0.2 0 0'><joint name='elbow' axis='0 1 0.2' actuatorfrcrange='-0.4 0.4'/>"
    "      <joint name='reach' type='slide' axis='1 0 0.3' range='-0.1 -0.001'/>"
    "      <geom name='hand' type='capsule' size='0.02 0.04' pos='0.05 0 0' euler='0 70 10'/><site "
    "name='hand'/>"
    "</body></body></body>"
    "<body name='puck' pos='0.2 0.1 0.4'><freejoint/><geom type='box' size='0.02 0.03 0.01'/><site "
    "name='puck'/></body>"
    "<body name='tag' pos='0.2 0.1 0.5'><freejoint/><geom type='box' size='0.03 0.02 0.01'/><site "
    "name='tag'/></body>"
    "</worldbody>"
    "<tendon><spatial name='cord' range='0 0.27' stiffness='3 2 1' springlength='0.1' damping='0.2' "
    "armature='0.05' frictionloss='0.01'><site site='sled'/><site site='hand'/></spatial>"
    "  <spatial name='strap' stiffness='2' springlength='0.01'><site site='post'/><site "
    "site='arm'/></spatial><fixed name='belt'><joint joint='elbow' coef='0.3'/><joint joint='reach' "
    "coef='-2'/></fixed></tendon>"
    "<equality><connect body1='hand' body2='puck' anchor='0.02 0 0.1'/>"
    "  <weld body1='puck' body2='tag' anchor='0 0.01 -0.04' torquescale='0.3'/><tendon tendon1='belt' "
    "tendon2='strap' polycoef='0 0.1 0.5 0 0'/></equality>"
    "<actuator><position name='servo' joint='elbow' kp='2' kv='0.05' gear='1.5'/>"
    "  <general name='winch' tendon='cord' dyntype='filter' dynprm='0.05' gear='0.7' gainprm='3'/>"
    "  <motor name='twist' joint='shoulder' gear='0.1 0.2 -0.1'/><motor joint='elbow' "
    "gear='0.2'/></actuator>";

static const char SENSORS[] =
    "<jointpos joint='elbow'/><jointvel joint='reach'/><ballquat joint='shoulder'/><ballangvel "
    "joint='shoulder'/>"
    "<tendonpos tendon='cord'/><tendonvel tendon='cord'/><tendonpos tendon='belt'/><tendonvel tendon='belt'/>"
    "<jointactuatorfrc joint='elbow'/><tendonactuatorfrc tendon='cord'/>"
    "<tendonlimitpos tendon='cord'/><tendonlimitvel tendon='cord'/><tendonlimitfrc tendon='cord'/>"
    "<touch site='sole'/><touch site='post'/><force site='post'/><torque site='post'/>"
    "<force site='puck'/><torque name='welded' site='puck'/><accelerometer site='post'/>"
    "<gyro site='hand' cutoff='0.5'/><touch site='sole' cutoff='3'/>"
    "<magnetometer site='hand'/><e_potential/><e_kinetic/><insidesite site='post' objtype='site' "
    "objname='ball'/>"
    "<insidesite site='post' objtype='body' objname='post'/><rangefinder site='lamp'/><camprojection "
    "site='hand' camera='eye'/>"
    "<framepos objtype='camera' objname='eye'/><framelinacc objtype='camera' objname='eye'/>"
    "<distance geom1='hand' body2='post' cutoff='2'/><normal geom1='hand' body2='post' cutoff='2'/>"
    "<fromto site1='ball' body2='puck' cutoff='2'/>"
    "<contact geom1='sled' num='2' data='found force torque dist pos normal tangent linvel angvel'/>"
    "<contact subtree2='post' reduce='mindist' data='force tangent linvel'/><contact site='sole' "
    "reduce='maxforce' data='force'/>"
    "<contact body1='world' subtree2='sled' reduce='netforce' data='found force torque pos normal'/>";

typedef struct {
    char text[1 << 14];
    size_t length;
} page;

#define add(to, ...)                                                                                         \
    do {                                                                                                     \
        (to)->length +=                                                                                      \
            (size_t)snprintf((to)->text + (to)->length, sizeof(to)->text - (to)->length, __VA_ARGS__);       \
        cr_assert_lt((to)->length, sizeof(to)->text);                                                        \
    } while (0)

/* Each sensor on each object; both lists end with NULL. */
static void add_each(page *rig, const char *const *sensors, const char *attribute,
                     const char *const *objects) {
    for (; *sensors; sensors++)
        for (const char *const *object = objects; *object; object++)
            add(rig, "<%s %s=%s/>", *sensors, attribute, *object);
}

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

const char *sensor_rig(const char *cone, const char *integrator) {
    static page rig;
    rig.length = 0;
    add(&rig, "<mujoco><option cone='%s' integrator='%s'/>%s<sensor>%s", cone, integrator, MECHANISM,
        SENSORS);
    add_each(&rig, LIST("jointlimitpos", "jointlimitvel", "jointlimitfrc"), "joint",
             LIST("'lean'", "'reach'", "'shoulder'"));
    add_each(&rig, LIST("actuatorpos", "actuatorvel", "actuatorfrc"), "actuator",
             LIST("'servo'", "'winch'", "'twist'"));
    add_each(&rig, LIST("gyro", "velocimeter", "accelerometer"), "site", LIST("'sled'", "'hand'"));
    add_each(&rig, LIST("force", "torque"), "site", LIST("'arm'", "'hand'", "'ball'"));
    add_each(&rig, LIST("subtreecom", "subtreelinvel", "subtreeangmom"), "body",
             LIST("'world'", "'post'", "'arm'"));
    add_each(&rig, LIST("framelinacc", "frameangacc"), "objtype",
             LIST("'body' objname='arm'", "'geom' objname='hand'"));
    add_each(
        &rig,
        LIST("framepos", "framequat", "framexaxis", "frameyaxis", "framezaxis", "framelinvel", "frameangvel"),
        "objtype",
        LIST("'xbody' objname='hand'", "'body' objname='arm' reftype='site' refname='puck'",
             "'geom' objname='hand' reftype='body' refname='sled'",
             "'site' objname='post' reftype='xbody' refname='arm'"));
    add(&rig, "</sensor></mujoco>");
    return rig.text;
}
