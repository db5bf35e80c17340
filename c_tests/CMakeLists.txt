set(tests ticker.c time.c bad_input.c steps.c overrun.c speed.c threads.c boost.c wrapper.cpp)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND tests linux_descriptor.c linux_process.c)

  simtick_program(test_linux_unload linux_unload.c LIBRARY "${CMAKE_DL_LIBS}")
  target_include_directories(test_linux_unload PRIVATE "${simtick_INCLUDE_DIR}")
  add_dependencies(test_linux_unload simtick_shared)
  simtick_test(linux_unload test_linux_unload $<TARGET_FILE:simtick::simtick> 2000)

  # Takes ten minutes, so it is run by hand.
  simtick_program(soak linux_soak.c)
endif()

foreach(source ${tests})
  cmake_path(GET source STEM name)
  simtick_program(test_${name} ${source})
  simtick_test(${name} test_${name})
endforeach()

simtick_program(test_wrapper_no_exceptions wrapper.cpp)
target_compile_options(test_wrapper_no_exceptions PRIVATE -fno-exceptions -fno-rtti)
simtick_test(wrapper_no_exceptions test_wrapper_no_exceptions)

configure_file(header.c header.cpp COPYONLY)
simtick_program(test_header_c99 header.c)
simtick_program(test_header_c11 header.c)
simtick_program(test_header_cpp17 "${CMAKE_CURRENT_BINARY_DIR}/header.cpp")
set_property(TARGET test_header_c99 PROPERTY C_STANDARD 99)
foreach(name header_c99 header_c11 header_cpp17)
  set_target_properties(test_${name} PROPERTIES C_EXTENSIONS OFF CXX_EXTENSIONS OFF)
  simtick_test(${name} test_${name})
endforeach()

if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/cpp")
  add_subdirectory(cpp)
endif()
