# Builds and runs one test. Its name is its path, with underscores.
function(simtick_c_test source)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SUFFIX" "")
  string(REGEX REPLACE "[.].*" "${arg_SUFFIX}" name ${source})
  string(REPLACE "/" "_" name ${name})
  simtick_program(test_${name} ${source})
  simtick_test(${name} test_${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

set(tests ticker.c time.c bad_input.c steps.c overrun.c speed.c threads.c boost.c wrapper.cpp
  backlog.c between_steps.c callbacks.c inbox.c now.c pause_at.c queries.c ranges.c statistics.c trace.c
  timeline/bad_input.c timeline/joining.c timeline/listing.c timeline/order.c timeline/steering.c timeline/threads.c)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND tests linux_clocks.c linux_descriptor.c linux_process.c
    timeline/linux_clock.c timeline/linux_descriptor.c timeline/linux_loss.c timeline/linux_names.c
    timeline/linux_processes.c timeline/linux_trace.c)

  # These run a second time, with the default clock as their fake.
  foreach(name backlog between_steps now pause_at queries statistics trace)
    simtick_c_test(${name}.c SUFFIX _default_clock)
    target_compile_definitions(test_${name}_default_clock PRIVATE ON_DEFAULT_CLOCK)
  endforeach()

  # These report a skip where they cannot run: without the privilege to make namespaces, or under qemu.
  simtick_c_test(timeline/linux_fork.c)
  simtick_c_test(timeline/linux_isolation.c)
  # A 32-bit time_t cannot hold its readings.
  if(CMAKE_SIZEOF_VOID_P EQUAL 8)
    simtick_c_test(linux_uptime.c)
  endif()

  simtick_program(test_linux_unload linux_unload.c LIBRARY "${CMAKE_DL_LIBS}")
  target_include_directories(test_linux_unload PRIVATE "${simtick_INCLUDE_DIR}")
  add_dependencies(test_linux_unload simtick_shared)
  simtick_test(linux_unload test_linux_unload $<TARGET_FILE:simtick::simtick> 2000)

  # Run by hand with no argument, these take minutes.
  simtick_program(crash timeline/linux_crash.c)
  simtick_test(crash crash 10)
  simtick_program(soak linux_soak.c)
  simtick_test(soak soak 1)

  if(NOT CMAKE_CROSSCOMPILING)
    find_library(SIMTICK_LIBUV uv)
    find_file(SIMTICK_LIBFAKETIME libfaketime.so.1 PATHS "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/faketime")
  endif()
  if(SIMTICK_LIBUV)
    simtick_c_test(linux_libuv.c)
    target_link_libraries(test_linux_libuv PRIVATE "${SIMTICK_LIBUV}")
  endif()
  # A sanitizer must be the first library to load.
  if(SIMTICK_LIBFAKETIME AND NOT CMAKE_C_FLAGS MATCHES "sanitize")
    simtick_program(faketime linux_faketime.c)
    simtick_test(faketime faketime)
    set_tests_properties(faketime PROPERTIES ENVIRONMENT "LD_PRELOAD=${SIMTICK_LIBFAKETIME};FAKETIME=+0")
  endif()
endif()

foreach(source ${tests})
  simtick_c_test(${source})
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

add_subdirectory(cpp)
