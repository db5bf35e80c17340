# Builds an example, and runs it as a test that must succeed and print `expected`.
function(simtick_example source expected)
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE "." "_" name ${name})
  simtick_program(${name} ${source})
  simtick_test(example_${name} "${CMAKE_COMMAND}" "-DEXPECTED=${expected}" "-DINPUT=${CMAKE_CURRENT_BINARY_DIR}/keys"
    "-DCOMMAND=${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:${name}>;${ARGN}" -P "${PROJECT_SOURCE_DIR}/cmake/expect.cmake")
endfunction()

file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/keys" "++-psq")

simtick_example(loop.c "tick at 0.05 s")
simtick_example(loop.cpp "tick at 0.05 s")
simtick_example(multi_rate.c "camera +ran +107892 times")
if(UNIX)
  simtick_example(spring.c "Finished after 1000 ticks" 1)
  simtick_example(terminal.c "halted +speed 2 ")
  simtick_example(udp_queue.c "job 5 is done")
  simtick_example(together.c "second: tick 3 at the start")
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  simtick_example(epoll_loop.c "tick at 0.10 s.*hung up")
  simtick_example(real_time_thread.c "us late")
endif()
