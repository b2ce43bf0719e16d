<?xml version="1.0"?>
<!-- Perception and interaction on an existing camera topic. -->
<launch>
  <arg name="image_topic" default="camera/camera/color/image_raw" description="The colour images."/>
  <arg name="namespace" default="" description="A namespace for the nodes and their topics."/>
  <arg name="params_file" default="$(find-pkg-share fer_ros)/config/fer_ros.yaml" description="Parameters for the nodes."/>
  <arg name="model" default="" description="A model file, in place of the one in params_file."/>
  <arg name="rules" default="" description="A rule table, in place of the one in params_file."/>
  <arg name="use_sim_time" default="false" description="Follow /clock."/>

  <include file="$(find-pkg-share fer_ros)/launch/environment.launch.xml"/>

  <!-- A param cannot have a condition, so an empty argument goes to the ignored name "unset".
       The underscores are there because `equals` cannot take an empty literal. -->
  <node pkg="fer_ros" exec="perception_node" name="perception" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param from="$(var params_file)"/>
    <param name="$(if $(equals _$(var model) _) unset model)" value="$(var model)" type="str"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>
    <remap from="camera/camera/color/image_raw" to="$(var image_topic)"/>
  </node>

  <node pkg="fer_ros" exec="interaction_node" name="interaction" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param from="$(var params_file)"/>
    <param name="$(if $(equals _$(var rules) _) unset rules)" value="$(var rules)" type="str"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>
  </node>
</launch>
