<!-- Four aligned boxes beside one that tumbles, whose contacts come and go ahead of theirs in the list. -->
<mujoco model="disturbed_4">
  <option timestep="0.002" cone="elliptic"/>
  <default><geom type="box" size="0.05 0.05 0.05" mass="1"/></default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <body pos="0.5 0 0.08" euler="20 30 0"><freejoint/><geom/></body>
    <body pos="0 0 0.05"><freejoint/><geom/></body>
    <body pos="0 0 0.15"><freejoint/><geom/></body>
    <body pos="0 0 0.25"><freejoint/><geom/></body>
    <body pos="0 0 0.35"><freejoint/><geom/></body>
  </worldbody>
  <keyframe><key name="start" qvel="4 0 0 3 30 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0"/></keyframe>
</mujoco>
