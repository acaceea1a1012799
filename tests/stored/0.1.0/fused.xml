<mujoco>
  <compiler fusestatic="true"/>
  <worldbody>
    <body name="table"><geom type="box" size="1 1 0.1"/></body>
    <body name="mallet" pos="0 0 0.2">
      <freejoint/>
      <geom type="capsule" size="0.02 0.1" euler="0 80 0"/>
      <body name="head" pos="0.1 0 0"><geom size="0.05"/></body>
    </body>
  </worldbody>
</mujoco>
