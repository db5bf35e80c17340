simtick_program(bench_lockstep main.c race.c timeline.c barrier.c)

# Without HELICS, its columns stay blank.
if(TARGET simtick-helics)
  target_sources(bench_lockstep PRIVATE helics.c)
  target_compile_definitions(bench_lockstep PRIVATE WITH_HELICS BRIDGE="$<TARGET_FILE:simtick-helics>")
  target_link_libraries(bench_lockstep PRIVATE HELICS::helics)
  add_dependencies(bench_lockstep simtick-helics)
endif()
