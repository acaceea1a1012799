<mujoco>
  <asset>
    <hfield name="bumps" nrow="3" ncol="3" size="1 1 0.2 0.1" elevation="0 1 0 2 5 1 0 3 0"/>
    <hfield name="flat" nrow="70" ncol="70" size="2 2 1 0.01"/>
  </asset>
  <custom>
    <text name="tenon:law" data="coulomb"/>
    <numeric name="tenon:hfield.bumps.elevation.4" data="0.9"/>
  </custom>
  <worldbody>
    <geom type="hfield" hfield="bumps"/>
    <geom type="hfield" hfield="flat" pos="0 0 0.1" euler="0 5 0"/>
    <body pos="0.1 0 0.25">
      <freejoint/>
      <geom type="cylinder" size="0.2 0.1"/>
      <site name="eye" zaxis="0 1 -1"/>
    </body>
  </worldbody>
  <sensor><rangefinder site="eye"/></sensor>
</mujoco>
