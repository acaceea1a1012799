<!-- Four boxes, offset by up to 3 mm and turned by up to 5 degrees. -->
<mujoco model="crooked_4">
  <option timestep="0.002" cone="elliptic"/>
  <default><geom type="box" size="0.05 0.05 0.05" mass="1"/></default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <body pos="0 0 0.05" euler="0 0 0"><freejoint/><geom/></body>
    <body pos="0.003 -0.001 0.15" euler="0 0 5"><freejoint/><geom/></body>
    <body pos="-0.002 0.002 0.25" euler="0 0 -3"><freejoint/><geom/></body>
    <body pos="0.001 -0.0025 0.35" euler="0 0 2"><freejoint/><geom/></body>
  </worldbody>
</mujoco>
