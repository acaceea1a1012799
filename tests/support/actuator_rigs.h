/* Mechanisms that between them have every kind of actuator and of transmission. Each takes its integrator's
 * name, as for printf. */
#ifndef TN_TESTS_ACTUATOR_RIGS_H
#define TN_TESTS_ACTUATOR_RIGS_H

#include <stdio.h>

#include "support/scene.h"

/* An arm of two hinges, with a fixed tendon `belt` and a spatial one `cord`; and a body on a ball joint. */
#define ACTUATED_ARM(options, rest)                                                                          \
    "<mujoco><option integrator='%s'/><compiler angle='radian'/>" options                                    \
    "<default><geom contype='0'/></default><worldbody><site name='hook' pos='0.1 0.05 0.3' euler='0.3 0.2 "  \
    "0.1'/>"                                                                                                 \
    "<body><joint name='j' axis='0 1 0' range='-1 2' actuatorfrcrange='-12 12'/><geom size='0.1' pos='0.1 "  \
    "0.01 0'/>"                                                                                              \
    "<body pos='0.3 0 0'><joint name='k' axis='0 1 0.2' range='-1 1'/><geom size='0.1' pos='0.1 0 0.02'/>"   \
    "<site name='tip' pos='0.3 0.1 0' euler='0.5 0.1 0.7'/></body></body>"                                   \
    "<body euler='0.1 0.5 0.2'><joint name='ball' type='ball'/><geom type='box' size='0.1 0.2 0.3' "         \
    "pos='0.01 0.02 0'/>"                                                                                    \
    "<site name='eye' euler='0.4 0.3 0.7'/></body></worldbody>"                                              \
    "<tendon><fixed name='belt' actuatorfrclimited='true' actuatorfrcrange='-2 2'><joint joint='j' "         \
    "coef='1'/>"                                                                                             \
    "<joint joint='k' coef='2'/></fixed><spatial name='cord'><site site='hook'/><site "                      \
    "site='tip'/></spatial></tendon>" rest "</mujoco>"
#define ARM_DRIVEN_BY(actuators) ACTUATED_ARM("", "<actuator>" actuators "</actuator>")
#define WINDING "resistance='2' motorconst='0.5' "

enum {
    RIG_SERVOS,
    RIG_MUSCLES,
    RIG_GEARED,
    RIG_PIDS,
    RIG_DC_MOTORS,
    RIG_ORIENTATIONS,
    RIG_ADHESION,
    ACTUATOR_RIG_COUNT
};

static const char *const ACTUATOR_RIGS[ACTUATOR_RIG_COUNT] = {
    [RIG_SERVOS] = ARM_DRIVEN_BY(
        "<position joint='j' kp='30' dampratio='0.3'/><position tendon='belt' kp='3' kv='0.2'/>"
        "<position site='tip' refsite='hook' gear='0.1 0.2 0.3 0.4 0.5 0.6' dampratio='1'/>"
        "<general joint='k' gaintype='affine' gainprm='1 2 -0.3' ctrlrange='0.1 0.5' input='pos'/>"),
    [RIG_MUSCLES] = ARM_DRIVEN_BY(
        "<muscle tendon='cord' lengthrange='0.3 0.6' scale='50'/>"
        "<muscle joint='k' force='2' tausmooth='2' range='0.6 1.3' lengthrange='-0.5 0.4' fvmax='1.9'/>"
        "<general tendon='cord' lengthrange='0.2 0.5' dyntype='muscle' gaintype='muscle' biastype='muscle' "
        "dynprm='0.01 0.05' gainprm='0.7 1.1 5 1 0.4 1.5 3 1 1.4' biasprm='0.8 1.2 4 1 0.5 1.7 3 2 1.4' "
        "actearly='true'/>"),
    [RIG_GEARED] =
        ARM_DRIVEN_BY("<motor joint='j' gear='2' damping='0.3 0.2 0.1' armature='0.02'/>"
                      "<position tendon='cord' gear='-3' damping='0.5' armature='0.1' dampratio='1'/>"
                      "<motor joint='ball' gear='2 3 4' damping='0.1' armature='0.1'/>"
                      "<position cranksite='tip' slidersite='hook' cranklength='0.9' gear='2' kp='3' kv='1'/>"
                      "<motor cranksite='hook' slidersite='tip' cranklength='0.001'/>"),
    [RIG_PIDS] =
        ARM_DRIVEN_BY("<pid joint='j' kp='10' kv='1' ki='2' imax='0.09' slewmax='400' input='pos vel ff' "
                      "posrange='-0.5 0.5' "
                      "velrange='-0.2 0.3' ffrange='-0.1 0.2' forcerange='-6 6'/>"
                      "<pid joint='k' input='vel ff' kv='0.2' velrange='0 0.3'/>"
                      "<pid joint='ball' gear='0.02 0.01 0' kp='10' ki='1' slewmax='2' dampratio='0.1'/>"
                      "<general tendon='cord' gaintype='pid' biastype='affine' dyntype='pid' gainprm='7' "
                      "biasprm='1 -10 -3' "
                      "dynprm='0 2' actearly='true' actrange='-1 1'/>"),
    [RIG_DC_MOTORS] = ARM_DRIVEN_BY(
        "<dcmotor joint='j' " WINDING "inductance='0.03' saturation='0 3 150' thermal='3 0.2 0 0.019 23 29' "
        "cogging='0.3 7 0.4' lugre='2 0.07 0.5 0.8 1.2' controller='6 0.7 0.3 400 0.09 9' input='pos vel ff "
        "voltage' "
        "ctrlrange='-0.9 0.9'/>"
        "<dcmotor tendon='belt' " WINDING
        "thermal='13 0.17 0 0.019 23 29' controller='3 0 0.2 5 0 3' input='vel ff'/>"
        "<dcmotor joint='k' " WINDING "input='none' lugre='1 0.1 0.2 0.3 0.4'/>"
        "<dcmotor joint='k' nominal='12 3 100' inductance='0 0.004' damping='0.001' gear='3'/>"),
    [RIG_ORIENTATIONS] = ACTUATED_ARM(
        "", "<actuator><orientation name='o' joint='ball' kp='10' dampratio='0.5' ctrlrange='-0.2 0.8'/>"
            "<orientation site='eye' refsite='tip' input='quat' kp='3' kv='0.2' forcerange='0 4'/><motor "
            "joint='j'/>"
            "<general joint='ball' gaintype='so3' biastype='so3' gainprm='10' dyntype='integrator' "
            "biasprm='0.3 -10 -3' "
            "actearly='true'/></actuator><sensor><actuatorfrc actuator='o'/><actuatorpos "
            "actuator='o'/></sensor>"),
    /* A box and two balls hover within their gaps. */
    [RIG_ADHESION] =
        "<mujoco><option integrator='%s'/><worldbody>" FLOOR
        "<body name='box' pos='0 0 0.07' euler='3 5 0'><freejoint/>"
        "<geom type='box' size='0.1 0.08 0.05' gap='0.04' margin='0.001'/></body>"
        "<body name='top' pos='0.02 0 0.19'><freejoint/><geom size='0.05'/></body>"
        "<body name='far' pos='1 0 0.07'><freejoint/><geom name='far' size='0.05'/></body></worldbody>"
        "<contact><pair geom1='floor' geom2='far' gap='0.04'/></contact><actuator>"
        "<adhesion body='box' gain='50' ctrlrange='0 1'/><adhesion name='far' body='far' gain='20' "
        "ctrlrange='0 1'/>"
        "<general body='top' biastype='affine' biasprm='1 0 0'/></actuator>"
        "<sensor><actuatorvel actuator='far'/></sensor></mujoco>",
};

/* The text lasts until the next call. */
static inline const char *actuator_rig(int rig, const char *integrator) {
    static char text[4096];
    (void)snprintf(text, sizeof text, ACTUATOR_RIGS[rig], integrator);
    return text;
}
/* How far its start may be moved without leaving what it is to show. */
static inline double actuator_rig_play(int rig) {
    return rig == RIG_ADHESION ? 0.003 : 0.3;
}

#endif
