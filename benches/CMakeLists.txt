set(peer "${cargo_output}/examples/libpeer.so")
add_custom_target(peer_library
  COMMAND "${SIMTICK_CARGO}" build --example peer ${cargo_options} BYPRODUCTS "${peer}" USES_TERMINAL VERBATIM)
# Both builds write the shared library into cargo's folder, so they must not overlap.
add_dependencies(peer_library simtick_shared)

foreach(name ticks pacing reaction)
  simtick_program(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE "${peer}")
  add_dependencies(bench_${name} peer_library)
endforeach()

simtick_program(bench_scale scale.c)
simtick_program(bench_calls_shared calls.c)
simtick_program(bench_calls_static calls.c LIBRARY simtick::static)
simtick_program(bench_calls_cpp calls.cpp)

add_custom_target(benches)
add_dependencies(benches bench_ticks bench_pacing bench_reaction bench_scale
  bench_calls_shared bench_calls_static bench_calls_cpp)
