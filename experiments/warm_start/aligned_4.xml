<!-- Four boxes exactly above each other. -->
<mujoco model="aligned_4">
  <option timestep="0.002" cone="elliptic"/>
  <default><geom type="box" size="0.05 0.05 0.05" mass="1"/></default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <body pos="0 0 0.05"><freejoint/><geom/></body>
    <body pos="0 0 0.15"><freejoint/><geom/></body>
    <body pos="0 0 0.25"><freejoint/><geom/></body>
    <body pos="0 0 0.35"><freejoint/><geom/></body>
  </worldbody>
</mujoco>
