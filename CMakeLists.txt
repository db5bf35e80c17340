cmake_minimum_required(VERSION 3.21)
# No languages and no VERSION: either would leak into a parent project.
project(simtick DESCRIPTION "Exact ticks and real-time pacing for simulators" LANGUAGES NONE)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml)
file(STRINGS Cargo.toml version_line REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "([0-9]+)\\.[0-9]+\\.[0-9]+" simtick_VERSION "${version_line}")
set(simtick_ABI ${CMAKE_MATCH_1})

option(SIMTICK_INSTALL "Install simtick with this project" ${PROJECT_IS_TOP_LEVEL})
option(SIMTICK_TESTS "Build simtick's tests and examples" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  enable_language(C)
endif()

include(cmake/cargo.cmake)
set(simtick_INCLUDE_DIR "${PROJECT_SOURCE_DIR}/include")
set(simtick_SCOPE GLOBAL)
include(cmake/simtick-targets.cmake)
add_dependencies(simtick::simtick simtick_shared)
add_dependencies(simtick::static simtick_static)

if(SIMTICK_INSTALL)
  include(cmake/install.cmake)
endif()

if(SIMTICK_TESTS)
  include(cmake/programs.cmake)
  enable_testing()
  add_subdirectory(c_tests)
  add_subdirectory(examples)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_subdirectory(benches EXCLUDE_FROM_ALL)
  endif()
endif()
