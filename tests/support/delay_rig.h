/* An arm over a floor whose actuators and sensors have every kind of delay. It takes its integrator's name as
 * for printf.
 */
#ifndef TN_TESTS_DELAY_RIG_H
#define TN_TESTS_DELAY_RIG_H

#define DELAY_RIG_WITH(sensors)                                                                              \
    "<mujoco><option timestep='0.004' integrator='%s'/>"                                                     \
    "<default><general nsample='4' interp='linear'/></default><worldbody><geom type='plane' size='0 0 1'/>"  \
    "<body pos='0 0 0.049'><joint name='a' axis='0 1 0' damping='0.1'/>"                                     \
    "<inertial pos='0.1 0 0' mass='1' diaginertia='0.01 0.011 0.012'/><body pos='0.2 0 0'>"                  \
    "<joint name='b' axis='0 0.3 1'/><geom name='a' pos='0.1 0 0' size='0.05' friction='0.1'/>"              \
    "<site name='s' pos='0.1 0 0' size='0.06'/></body></body></worldbody><actuator>"                         \
    "<motor name='linear' joint='a' delay='0.0093' ctrlrange='-0.6 0.7'/>"                                   \
    "<position name='cubic' joint='b' kp='2' kv='0.1' delay='0.0069' interp='cubic' timeconst='0.02'/>"      \
    "<motor name='held' joint='b' delay='0.0105' interp='zoh' gear='0.3'/>"                                  \
    "<general name='late' joint='a' gaintype='affine' gainprm='1 0 -2' delay='0.0151'/>"                     \
    "<motor name='prompt' joint='a' nsample='0'/></actuator><sensor>" sensors "</sensor></mujoco>"
#define DELAY_RIG                                                                                            \
    DELAY_RIG_WITH(                                                                                          \
        "<actuatorfrc actuator='linear'/><touch site='s'/><magnetometer site='s'/><jointpos name='late' "    \
        "joint='b' nsample='3' "                                                                             \
        "delay='0.0053' interp='cubic'/>"                                                                    \
        "<accelerometer site='s' nsample='2' delay='0.0061' interp='linear' cutoff='30'/><gyro site='s' "    \
        "nsample='1' interval='0.009713'/>"                                                                  \
        "<touch site='s' nsample='3' interval='0.006131 -0.002' delay='0.0113' interp='cubic'/><contact "    \
        "data='force' nsample='1' delay='0.001'/>")

#endif
