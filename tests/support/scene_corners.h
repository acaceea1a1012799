/* Small mechanisms for the corners of dynamics that random trees seldom reach. Each takes its integrator's
 * name as for printf. */
#ifndef TN_TESTS_SCENE_CORNERS_H
#define TN_TESTS_SCENE_CORNERS_H

#define CORNER(options, world, sections)                                                                     \
    "<mujoco><option integrator='%s' " options "><flag constraint='disable'/></option><worldbody>" world     \
    "</worldbody>" sections "</mujoco>"
#define LUMP "<geom type='box' size='0.1 0.07 0.04' pos='0.02 0.01 -0.03' euler='10 20 30'/>"
#define TWO_LINKS                                                                                            \
    "<body><joint name='a' axis='0 1 0'/>" LUMP "<body pos='0.2 0 0'><joint name='b'/>" LUMP "</body></"     \
    "body>"

static const char *const INTEGRATORS[] = {"Euler", "implicitfast", "RK4", "implicit", "discrete"};

static const char *const CORNER_SCENES[] = {
    /* Servos whose targets lie whole turns away. */
    CORNER("", "<site name='base'/><body><joint name='ball' type='ball'/>" LUMP "<site name='tip'/></body>",
           "<actuator><position joint='ball' gear='0.03 0.02 0.01' kp='30' kv='2'/>"
           "<intvelocity joint='ball' gear='0.0001 0.0002 0' kp='3000' actrange='-5 5'/>"
           "<position site='tip' refsite='base' gear='0 0 0 0.01 0.02 -0.03' kp='20'/></actuator>"),
    /* Free bodies: alone, with a welded child that has mass, and with a spring and a thruster. */
    CORNER("density='50' viscosity='0.1'",
           "<body><freejoint/>" LUMP "</body><body pos='1 0 0'><freejoint/>" LUMP "<body pos='0.1 0 0'>" LUMP
           "</body></body>"
           "<body pos='2 0 0' euler='30 0 10'><joint type='free' stiffness='4' damping='0.2'/>" LUMP
           "<site name='jet' pos='0.1 0 0'/></body>",
           "<actuator><velocity site='jet' gear='1 0.5 0 0 0.1 0' kv='3'/></actuator>"),
    /* A group of actuators that is switched off, and two that share a tendon's range. */
    CORNER("actuatorgroupdisable='2'", TWO_LINKS,
           "<tendon><fixed name='t' stiffness='3' actuatorfrclimited='true' actuatorfrcrange='-0.1 0.2'>"
           "<joint joint='a' coef='0.5'/><joint joint='b' coef='-0.7'/></fixed></tendon>"
           "<actuator><position joint='a' group='2' kp='5' kv='1' timeconst='0.1'/><motor tendon='t'/>"
           "<position tendon='t' kp='2' dampratio='0.7' forcerange='-0.15 0.1'/></actuator>"),
    /* A tendon with inertia from a mocap body, through two sites of one tree. */
    CORNER("",
           "<body mocap='true' pos='0 0.1 0.4' euler='0 30 0'><site name='hook' pos='0.1 0 0'/></body>"
           "<body><joint type='ball'/>" LUMP
           "<site name='eye' pos='0.1 0 0'/><body pos='0.2 0 0'><joint axis='0 1 1' springref='20'/>" LUMP
           "<site name='end' pos='0.1 0.1 0'/></body></body>",
           "<tendon><spatial stiffness='20' damping='2' armature='0.5'><site site='hook'/><site "
           "site='eye'/><site site='end'/></spatial></tendon>"),
};

#endif
