set(no_exceptions -fno-exceptions -fno-rtti)

# Two builds of each test cover both standards and both ways of failing.
foreach(name times pacers timelines)
  simtick_program(test_cpp17_${name} ${name}.cpp)
  target_compile_options(test_cpp17_${name} PRIVATE ${no_exceptions})
  simtick_test(cpp17_${name} test_cpp17_${name})

  simtick_program(test_cpp20_${name} ${name}.cpp)
  set_property(TARGET test_cpp20_${name} PROPERTY CXX_STANDARD 20)
  simtick_test(cpp20_${name} test_cpp20_${name})
endforeach()

# Unoptimised code calls the header's functions by name, where optimised code would inline them.
function(simtick_unoptimised name type source)
  add_library(${name} ${type} ${source})
  target_link_libraries(${name} PRIVATE simtick::simtick)
  target_compile_options(${name} PRIVATE -O0 ${ARGN})
endfunction()

simtick_unoptimised(cpp_throwing OBJECT mixed.cpp)
simtick_unoptimised(cpp_reporting OBJECT mixed.cpp ${no_exceptions})
simtick_program(test_cpp_mixed $<TARGET_OBJECTS:cpp_throwing> $<TARGET_OBJECTS:cpp_reporting>)
simtick_test(cpp_mixed test_cpp_mixed)

simtick_unoptimised(cpp_mistakes OBJECT mistakes.cpp)
simtick_test(cpp_advice "${CMAKE_CXX_COMPILER}" -std=c++17 -fsyntax-only -DSHOW_ERRORS "-I${simtick_INCLUDE_DIR}"
  "${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp")
set(advice "rate.60000, 1001" "lose its fraction" "periodic.10ms. for ticks" "timeout, or wait_until" "timeout, or poll"
  "for a delay" "local.members. for threads")
list(JOIN advice ".*" advice)
set_property(TEST cpp_advice PROPERTY PASS_REGULAR_EXPRESSION "${advice}")

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  simtick_unoptimised(cpp_throwing_plugin MODULE linux_plugin.cpp)
  simtick_unoptimised(cpp_reporting_plugin MODULE linux_plugin.cpp ${no_exceptions})
  simtick_program(test_cpp_plugin_host linux_plugin_host.cpp LIBRARY "${CMAKE_DL_LIBS}")
  target_include_directories(test_cpp_plugin_host PRIVATE "${simtick_INCLUDE_DIR}")
  simtick_test(cpp_plugin test_cpp_plugin_host $<TARGET_FILE:cpp_throwing_plugin> $<TARGET_FILE:cpp_reporting_plugin>)
endif()
