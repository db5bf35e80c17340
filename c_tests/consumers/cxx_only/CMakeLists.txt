# A project that has no C compiler.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)
set(CMAKE_CXX_STANDARD 17)

add_subdirectory(simtick)
foreach(library simtick static)
  add_executable(loop_${library} loop.cpp)
  target_link_libraries(loop_${library} simtick::${library})
endforeach()
