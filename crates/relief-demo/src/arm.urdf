<?xml version="1.0"?>
<robot name="arm">
  <link name="table">
    <collision><origin xyz="0.22 0 -0.01"/><geometry><box size="0.72 0.8 0.02"/></geometry></collision>
  </link>
  <link name="fence">
    <collision><origin xyz="0 0 0.12"/><geometry><box size="0.24 0.03 0.24"/></geometry></collision>
  </link>
  <link name="base">
    <collision><origin xyz="0 0 0.01"/><geometry><cylinder radius="0.08" length="0.02"/></geometry></collision>
    <collision><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.055" length="0.06"/></geometry></collision>
  </link>
  <link name="turret">
    <collision><origin xyz="0 0 0.012"/><geometry><cylinder radius="0.05" length="0.02"/></geometry></collision>
    <collision><origin xyz="0 0.032 0.055"/><geometry><box size="0.06 0.012 0.09"/></geometry></collision>
    <collision><origin xyz="0 -0.032 0.055"/><geometry><box size="0.06 0.012 0.09"/></geometry></collision>
  </link>
  <link name="upper_arm">
    <collision><origin xyz="0 0 0" rpy="1.570796326795 0 0"/><geometry><cylinder radius="0.032" length="0.046"/></geometry></collision>
    <collision><origin xyz="0 0 0.14"/><geometry><box size="0.044 0.04 0.28"/></geometry></collision>
    <collision><origin xyz="0 0 0.28" rpy="1.570796326795 0 0"/><geometry><cylinder radius="0.03" length="0.046"/></geometry></collision>
  </link>
  <link name="forearm">
    <collision><origin xyz="0 0.031 0.115"/><geometry><box size="0.036 0.01 0.26"/></geometry></collision>
    <collision><origin xyz="0 -0.031 0.115"/><geometry><box size="0.036 0.01 0.26"/></geometry></collision>
    <collision><origin xyz="0 0 0.12"/><geometry><box size="0.03 0.06 0.12"/></geometry></collision>
  </link>
  <link name="hand">
    <collision><origin xyz="0 0 0" rpy="1.570796326795 0 0"/><geometry><cylinder radius="0.022" length="0.046"/></geometry></collision>
    <collision><origin xyz="0 0 0.025"/><geometry><cylinder radius="0.015" length="0.05"/></geometry></collision>
    <collision><origin xyz="0 0 0.055"/><geometry><box size="0.03 0.09 0.016"/></geometry></collision>
  </link>
  <link name="left_finger">
    <collision><origin xyz="0 0.011 0.031"/><geometry><box size="0.02 0.01 0.06"/></geometry></collision>
  </link>
  <link name="right_finger">
    <collision><origin xyz="0 -0.011 0.031"/><geometry><box size="0.02 0.01 0.06"/></geometry></collision>
  </link>
  <joint name="fence_mount" type="fixed">
    <parent link="table"/><child link="fence"/><origin xyz="0.42 0 0"/>
  </joint>
  <joint name="base_mount" type="fixed">
    <parent link="table"/><child link="base"/><origin xyz="0 0 0"/>
  </joint>
  <joint name="waist" type="revolute">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.07"/><axis xyz="0 0 1"/>
    <limit lower="-2.6" upper="2.6" effort="10" velocity="2"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.07"/><axis xyz="0 1 0"/>
    <limit lower="-1" upper="1.4" effort="10" velocity="2"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 0 0.28"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="2.4" effort="10" velocity="2"/>
  </joint>
  <joint name="wrist" type="revolute">
    <parent link="forearm"/><child link="hand"/><origin xyz="0 0 0.23"/><axis xyz="0 1 0"/>
    <limit lower="-1.9" upper="1.9" effort="10" velocity="2"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="hand"/><child link="left_finger"/><origin xyz="0 0 0.063"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.028" effort="10" velocity="2"/>
  </joint>
  <joint name="grip_follower" type="prismatic">
    <parent link="hand"/><child link="right_finger"/><origin xyz="0 0 0.063"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.028" effort="10" velocity="2"/><mimic joint="grip"/>
  </joint>
</robot>
