<mujoco model="box that lands and slides">
  <option timestep="0.002" cone="elliptic"/>
  <worldbody>
    <geom name="floor" type="plane" size="2 2 0.1"/>
    <body name="box" pos="0 0 0.06">
      <freejoint/>
      <geom name="box" type="box" size="0.05 0.05 0.05" mass="1" priority="1"/>
    </body>
  </worldbody>
  <keyframe>
    <key name="thrown" qvel="3 0 0 0 0 0"/>
  </keyframe>
</mujoco>
