<?xml version="1.0"?>
<!-- Plays a bag or video through the nodes, then ends. Takes perception.launch.xml's arguments too. -->
<launch>
  <!-- The group keeps our arguments and our environment from a parent's other nodes. -->
  <group>
    <arg name="bag" description="A rosbag2, a RealSense recording or a video."/>
    <arg name="bag_topic" default="" description="The bag's image topic, where it has several."/>
    <arg name="record" default="" description="Record the results to this new bag."/>
    <arg name="lock_step" default="true" description="Skip no frame, so that every run gives the same results."/>
    <arg name="rate" default="1.0" description="Playing speed. 0 is as fast as possible."/>
    <arg name="loop" default="false" description="Start again at the end."/>
    <arg name="listeners" default="0" description="Your own subscribers to expression, to wait for before playing."/>
    <arg name="use_sim_time" default="true" description="Publish the bag's stamps on /clock, and follow it."/>
    <arg name="network" default="false" description="Let other machines subscribe, to the bag's images too."/>

    <let name="respawn" value="false"/>
    <include file="$(find-pkg-share fer_ros)/launch/arguments.launch.xml"/>
    <include file="$(find-pkg-share fer_ros)/launch/environment.launch.xml"/>
    <include file="$(find-pkg-share fer_ros)/launch/end_together.launch.py"/>
    <include file="$(find-pkg-share fer_ros)/launch/perception.launch.xml"/>
    <let name="our_listeners"
         value="1, $(if $(equals _$(var record) _) 0 1), $(if $(var view) 1 0), $(if $(var hri) 1 0)"/>

    <node pkg="fer_ros" exec="recorder_node" name="recorder" namespace="$(var namespace)" args="$(var reach)"
          output="screen" unless="$(equals _$(var record) _)">
      <param name="output" value="$(var record)" type="str"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
    </node>

    <node pkg="fer_ros" exec="camera_node" name="camera" namespace="$(var namespace)" args="$(var reach)"
          output="screen">
      <param from="$(var params_file)"/>
      <param name="source" value="$(var bag)" type="str"/>
      <param name="$(if $(equals _$(var bag_topic) _) unset bag_topic)" value="$(var bag_topic)" type="str"/>
      <param name="lock_step" value="$(var lock_step)"/>
      <param name="rate" value="$(var rate)"/>
      <param name="exit_at_end" value="true"/>
      <param name="loop" value="$(var loop)"/>
      <param name="listeners" value="$(eval 'sum([$(var listeners), $(var our_listeners)])')"/>
      <param name="publish_clock" value="$(var use_sim_time)"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <remap from="camera/camera/color/image_raw" to="$(var image_topic)"/>
      <remap from="camera/camera/aligned_depth_to_color/image_raw" to="$(var depth_topic)"/>
    </node>
  </group>
</launch>
