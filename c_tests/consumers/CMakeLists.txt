# Runs each route as a test. They are slow, and need the tools that .ci/setup installs.
cmake_minimum_required(VERSION 3.21)
project(consumers NONE)
enable_testing()

file(GLOB routes routes/*.sh)
foreach(route ${routes})
  cmake_path(GET route STEM name)
  add_test(NAME ${name} COMMAND "${PROJECT_SOURCE_DIR}/run" ${name})
endforeach()
