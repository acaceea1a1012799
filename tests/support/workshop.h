/* One MJCF document with every kind of element, and many ways for a value to come from a class. */
#ifndef TN_TESTS_WORKSHOP_H
#define TN_TESTS_WORKSHOP_H

/* clang-format off */
#define WORKSHOP_DEFAULTS \
    "<default><mesh scale='0.1 0.2 0.3'/><equality solref='0.03 0.9'/><pair friction='0.6 0.6'/>" \
    "<tendon damping='0.1'/><site type='box' size='0.01 0.02 0.03'/>" \
    "<default class='servo'><position kp='7' dampratio='0.8' inheritrange='0.9'/></default>" \
    "<default class='wedge'><geom mesh='wedge' contype='0' conaffinity='0'/></default>" \
    "<default class='tuned'><joint springdamper='0.2 0.7'/></default></default>" \
    "<asset><mesh name='wedge' vertex='0 0 0 1 0 0 0 1 0 0 0 1 1 1 0.2' refpos='0.1 0 0'/></asset>"

#define WORKSHOP_WORLD \
    "<worldbody><geom name='floor' type='plane' size='1 1 1'/><site name='hook' pos='0 0 3'/>" \
    "<body name='handle' mocap='true' pos='1 0 2'><site name='grip' euler='0 20 0'/></body>" \
    "<body name='arm' pos='0 0 2' gravcomp='0.5'>" \
    "<joint name='hinge' axis='0 1 0' range='-40 50' margin='0.01' ref='5' springref='10' stiffness='2'" \
    " frictionloss='0.1' actuatorfrcrange='-9 8' actuatorgravcomp='true' solimplimit='0.8 0.9 0.01'/>" \
    "<geom name='arm' type='cylinder' size='0.03' fromto='0 0 0 0.3 0 0'/>" \
    "<frame pos='0.1 0 0' euler='10 0 0'><site name='elbow' type='capsule' fromto='0 0 0 0 0.1 0.1'/></frame>" \
    "<body name='hand' pos='0.4 0 0'><joint name='slide' class='tuned' type='slide' range='-0.1 0.2'/>" \
    "<joint name='ball' type='ball' range='0 60'/><site name='tip' pos='0.1 0 0'/>" \
    "<geom name='palm' type='ellipsoid' size='0.03 0.04 0.05'/>" \
    "<geom name='fitted' class='wedge' type='capsule' contype='1' fitscale='1.2' pos='0 0.1 0'/>" \
    "<geom class='wedge' type='mesh' euler='0 0 30'/></body></body>" \
    "<body name='load' pos='1 0 1.5'><freejoint name='free'/><site name='lug' pos='0 0 0.1'/>" \
    "<geom name='load' type='mesh' mesh='wedge' euler='5 15 0'/></body></worldbody>" \
    "<contact><pair name='late' geom1='load' geom2='floor' solreffriction='0.05 1' margin='0.01'/>" \
    "<pair name='early' geom1='palm' geom2='floor' condim='4'/><exclude body1='load' body2='arm'/></contact>"

#define WORKSHOP_TIES \
    "<tendon><fixed name='sum' range='-1 1' springlength='0.01 0.2' stiffness='3' armature='0.01'" \
    " actuatorfrclimited='true' actuatorfrcrange='-4 5'>" \
    "<joint joint='hinge' coef='0.5'/><joint joint='slide' coef='-2'/></fixed>" \
    "<spatial name='rope' stiffness='1' frictionloss='0.02' actuatorfrcrange='-1 1'>" \
    "<site site='hook'/><site site='elbow'/>" \
    "<site site='tip'/><pulley divisor='2'/><site site='hook'/><site site='lug'/></spatial></tendon>" \
    "<equality><connect name='pin' body1='hand' anchor='0.1 0 0.1' active='false'/>" \
    "<connect site1='grip' site2='lug' active='false'/>" \
    "<weld name='hold' body1='load' body2='handle' anchor='0 0.1 0' torquescale='0.5'/>" \
    "<weld name='given' body1='hand' body2='load' relpose='0.1 0.2 0.3 1 0 1 0' active='false'/>" \
    "<joint name='gear' joint1='slide' joint2='hinge' polycoef='0 0.1 0.02'/>" \
    "<tendon tendon1='rope' active='false'/></equality>"

#define WORKSHOP_DRIVES \
    "<actuator><motor name='motor' jointinparent='ball' gear='0.1 0.2 0.3' ctrlrange='-1 1' group='2'/>" \
    "<position name='servo' class='servo' joint='hinge'/>" \
    "<position name='lagging' joint='slide' kp='4' kv='0.5' timeconst='0.1' forcerange='-2 3'/>" \
    "<velocity name='speed' tendon='sum' kv='0.3'/>" \
    "<intvelocity name='creep' tendon='sum' kp='7' kv='0.2' inheritrange='0.9'/>" \
    "<damper name='brake' joint='hinge' kv='0.4' ctrlrange='0 1'/>" \
    "<cylinder name='ram' tendon='rope' diameter='0.5' timeconst='0.2' bias='0.1 -0.2 -0.3'/>" \
    "<general name='ratio' joint='hinge' gainprm='3' biastype='affine' biasprm='0.1 -3 0.5'/>" \
    "<general name='reach' site='tip' refsite='hook' gear='1 0 0.5 0 0.2 0' dyntype='filter' dynprm='0.3'" \
    " actrange='-1 2' actearly='true' gaintype='affine' gainprm='1 0.1 -0.1'/></actuator>" \
    "<sensor><gyro name='gyro' site='tip' cutoff='3'/><jointpos joint='hinge'/><tendonvel tendon='rope'/>" \
    "<framequat name='turn' objtype='xbody' objname='hand' reftype='site' refname='grip'/>" \
    "<clock name='watch'/><subtreecom body='arm'/></sensor>"

#define WORKSHOP(compiler) \
    "<mujoco>" compiler "<option density='1.2' viscosity='0.001' wind='1 0 0' integrator='implicitfast'" \
    " actuatorgroupdisable='2'><flag refsafe='disable'/></option>" \
    WORKSHOP_DEFAULTS WORKSHOP_WORLD WORKSHOP_TIES WORKSHOP_DRIVES "</mujoco>"
/* clang-format on */

#endif
