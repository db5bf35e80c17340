# run.py builds calls.rs in the same folder, so the peers' crates are compiled once.
set(cargo_folder "${CMAKE_CURRENT_BINARY_DIR}/cargo")
set(peer "${cargo_folder}/release/examples/libpeer.so")
add_custom_target(peer_library
  COMMAND "${SIMTICK_CARGO}" build --example peer --release --locked --target-dir "${cargo_folder}"
  BYPRODUCTS "${peer}" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" USES_TERMINAL VERBATIM)

foreach(name ticks pacing reaction)
  simtick_program(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE "${peer}")
  add_dependencies(bench_${name} peer_library)
endforeach()

simtick_program(bench_scale scale.c)
simtick_program(bench_calls_shared calls.c)
simtick_program(bench_calls_static calls.c LIBRARY simtick::static)
simtick_program(bench_calls_cpp calls.cpp)
add_subdirectory(lockstep)

add_custom_target(benches)
add_dependencies(benches bench_lockstep bench_ticks bench_pacing bench_reaction bench_scale
  bench_calls_shared bench_calls_static bench_calls_cpp)
