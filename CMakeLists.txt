cmake_minimum_required(VERSION 3.21)
project(fer_ros)

find_package(ament_cmake REQUIRED)
include(cmake/ros_wheels.cmake)
if(NOT ros_wheels AND "$ENV{ROS_DISTRO}" MATCHES "^(foxy|galactic|humble|iron)$")
  message(FATAL_ERROR "fer_ros needs ROS 2 Jazzy or newer, and $ENV{ROS_DISTRO} is sourced")
endif()
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs)

# rosidl installs a Python package of our name, so ours joins it: our __init__.py replaces its
# empty one in the build tree, and our subpackages go beside its msg.
configure_file(src/fer_ros/__init__.py rosidl_generator_py/${PROJECT_NAME}/__init__.py COPYONLY)
file(GLOB parts CONFIGURE_DEPENDS src/fer_ros/[a-z]*)
foreach(part IN LISTS parts)
  if(IS_DIRECTORY "${part}")
    install(DIRECTORY "${part}" DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}"
      PATTERN "*.pyc" EXCLUDE PATTERN "__pycache__" EXCLUDE)
  else()
    install(FILES "${part}" DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}")
  endif()
endforeach()

file(GLOB executables CONFIGURE_DEPENDS scripts/*)
install(PROGRAMS ${executables} DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(pytest test TIMEOUT 1500 WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
