<!-- A box that slides and spins to rest. -->
<mujoco model="sliding">
  <option timestep="0.002" cone="elliptic"/>
  <default><geom type="box" size="0.05 0.05 0.05" mass="1" friction="0.3"/></default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <body pos="0 0 0.05"><freejoint/><geom/></body>
  </worldbody>
  <keyframe><key name="start" qvel="2 0.5 0 0 0 3"/></keyframe>
</mujoco>
