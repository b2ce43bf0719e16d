<?xml version="1.0"?>
<!-- The environment that carries large images without loss. The other launch files include this;
     include it before your own camera driver too. The user's own values are kept. -->
<launch>
  <let name="user_profile" value="$(env FASTRTPS_DEFAULT_PROFILES_FILE '')$(env FASTDDS_DEFAULT_PROFILES_FILE '')"/>
  <set_env name="FASTRTPS_DEFAULT_PROFILES_FILE" value="$(find-pkg-share fer_ros)/config/fastdds.xml"
           if="$(equals _$(var user_profile) _)"/>
  <set_env name="FASTDDS_DEFAULT_PROFILES_FILE" value="$(find-pkg-share fer_ros)/config/fastdds.xml"
           if="$(equals _$(var user_profile) _)"/>

  <!-- Lets glibc reuse image-sized buffers instead of mapping new pages for every frame. -->
  <set_env name="MALLOC_MMAP_THRESHOLD_" value="$(env MALLOC_MMAP_THRESHOLD_ 33554432)"/>
  <set_env name="MALLOC_TRIM_THRESHOLD_" value="$(env MALLOC_TRIM_THRESHOLD_ 268435456)"/>
</launch>
