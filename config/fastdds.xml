<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's stock shared-memory segment holds 512 KiB, less than one image, so frames are lost
     or resent. This adds a larger one. It names no network transport, so the stock ones and
     ROS_AUTOMATIC_DISCOVERY_RANGE still decide what leaves the machine. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>image_sized_memory</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="fer_ros" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>image_sized_memory</transport_id>
      </userTransports>
      <useBuiltinTransports>true</useBuiltinTransports>
      <!-- A node that is starting often misses its peers' answers, and then waits for their next
           announcement. The stock period is 3 s. -->
      <builtin>
        <discovery_config>
          <leaseAnnouncement>
            <sec>0</sec>
            <nanosec>400000000</nanosec>
          </leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
