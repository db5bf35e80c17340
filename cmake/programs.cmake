# How the project's own tests, examples and benchmarks are built: optimised, and with warnings as errors.

enable_language(C CXX)
if(MSVC)
  message(FATAL_ERROR "simtick's tests need POSIX threads and GCC's options, which MSVC lacks. Turn SIMTICK_TESTS off.")
endif()
find_package(Threads REQUIRED)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
# Warnings in simtick's own headers count too.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)

function(simtick_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LIBRARY" "")
  if(NOT arg_LIBRARY)
    set(arg_LIBRARY simtick::simtick)
  endif()
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_compile_options(${name} PRIVATE -O2 -g -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARY} Threads::Threads m)
  if(WIN32)
    # Windows looks for a DLL beside the program.
    set_property(TARGET ${name} PROPERTY RUNTIME_OUTPUT_DIRECTORY "${simtick_SHARED_DIR}")
    target_link_options(${name} PRIVATE -static)
  endif()
endfunction()

# A test that hangs has failed. The limit leaves room for emulators and a busy machine.
function(simtick_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "")
  add_test(NAME ${name} COMMAND ${arg_UNPARSED_ARGUMENTS})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()
