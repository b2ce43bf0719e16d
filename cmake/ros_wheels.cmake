# The ROS wheels on PyPI export targets that name folders and libraries of the machine that built
# them. Once every package is found, drop the absolute paths that do not exist here.
function(fer_ros_prune_imported_paths)
  get_directory_property(imported IMPORTED_TARGETS)
  foreach(target IN LISTS imported)
    foreach(property INTERFACE_INCLUDE_DIRECTORIES INTERFACE_LINK_LIBRARIES)
      get_property(entries TARGET ${target} PROPERTY ${property})
      foreach(entry IN LISTS entries)
        if(entry MATCHES "^/" AND NOT EXISTS "${entry}")
          list(REMOVE_ITEM entries "${entry}")
          set_property(TARGET ${target} PROPERTY ${property} "${entries}")
        endif()
      endforeach()
    endforeach()
  endforeach()
endfunction()

# A robot's own ROS has no bootstrapper, and is left alone.
file(GLOB ros_wheels "${ament_cmake_DIR}/../../../lib/python3*/*-packages/ros_wheels_bootstrapper")
if(ros_wheels)
  cmake_language(DEFER CALL fer_ros_prune_imported_paths)
endif()
