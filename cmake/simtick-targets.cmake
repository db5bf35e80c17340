# The public targets, for both a build tree and an install. The includer sets the simtick_* variables.

add_library(simtick::simtick SHARED IMPORTED ${simtick_SCOPE})
set_target_properties(simtick::simtick PROPERTIES
  IMPORTED_LOCATION "${simtick_SHARED_DIR}/${simtick_SHARED_NAME}"
  INTERFACE_INCLUDE_DIRECTORIES "${simtick_INCLUDE_DIR}")
if(WIN32)
  set_property(TARGET simtick::simtick PROPERTY IMPORTED_IMPLIB "${simtick_LIBRARY_DIR}/${simtick_IMPORT_NAME}")
elseif(APPLE)
  set_property(TARGET simtick::simtick PROPERTY IMPORTED_SONAME "@rpath/${simtick_SHARED_NAME}")
else()
  set_property(TARGET simtick::simtick PROPERTY IMPORTED_SONAME "${simtick_SHARED_NAME}")
endif()

add_library(simtick::static STATIC IMPORTED ${simtick_SCOPE})
set_target_properties(simtick::static PROPERTIES
  IMPORTED_LOCATION "${simtick_LIBRARY_DIR}/${simtick_STATIC_NAME}"
  INTERFACE_INCLUDE_DIRECTORIES "${simtick_INCLUDE_DIR}"
  INTERFACE_LINK_LIBRARIES "${simtick_NATIVE_LIBS}")
