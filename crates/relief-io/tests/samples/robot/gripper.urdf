<?xml version="1.0"?>
<!-- Every kind of joint and shape, as ROS reads them: with a prefix that is never declared, and children first. -->
<robot name="gripper" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <link name="left">
    <visual><origin xyz="0 0 0.05"/><geometry><mesh filename="package://robot/meshes/finger.dae" scale="1 1 2"/></geometry></visual>
  </link>
  <link name="right">
    <visual><origin xyz="0 0 0.05"/><geometry><mesh filename="package://robot/meshes/finger.dae" scale="1 1 2"/></geometry></visual>
  </link>
  <link name="world"/>
  <link name="palm">
    <collision><geometry><box size="0.1 0.04 0.02"/></geometry></collision>
    <collision><origin xyz="0 0 -0.03"/><geometry><cylinder radius="0.02" length="0.05"/></geometry></collision>
    <collision><geometry><box size="0 0 0"/></geometry></collision>
    <visual><geometry><mesh filename="absent.stl"/></geometry></visual>
  </link>
  <link name="lens"><collision><geometry><sphere radius="0.005"/></geometry></collision></link>
  <link name="cable"><collision><geometry><capsule radius="0.002" length="0.03"/></geometry></collision></link>
  <joint name="follow" type="prismatic">
    <parent link="palm"/><child link="right"/><origin xyz="-0.02 0 0"/>
    <mimic joint="grip" multiplier="-1"/><limit lower="-0.03" upper="0"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="palm"/><child link="left"/><origin xyz="0.02 0 0"/><limit lower="0" upper="0.03"/>
  </joint>
  <joint name="roll" type="continuous"><parent link="world"/><child link="palm"/><axis xyz="0 0 2"/></joint>
  <joint name="tilt" type="revolute">
    <parent link="palm"/><child link="lens"/><origin xyz="0 0.03 0" rpy="0 0 1.5707963267948966"/><limit lower="-1" upper="1"/>
  </joint>
  <joint name="clip" type="fixed"><parent link="lens"/><child link="cable"/><origin xyz="0.01 0 0"/></joint>
  <gazebo reference="lens"><sensor:camera name="eye"/></gazebo>
</robot>
