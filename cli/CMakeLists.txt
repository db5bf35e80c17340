# The simtick command. It links the library statically, so it runs wherever it is installed.

# Cargo links the library's shared form on the way, which flags for the last crate alone would not reach.
if(link_flags)
  separate_arguments(flags NATIVE_COMMAND "${rust_flags}")
  string(ASCII 31 separator)
  string(JOIN ${separator} flags ${flags} ${link_flags})
  list(APPEND cargo_env "CARGO_ENCODED_RUSTFLAGS=${flags}")
endif()

set(command "${CMAKE_CURRENT_BINARY_DIR}/simtick")
simtick_cargo_target(simtick_command FOLDER "${CMAKE_CURRENT_SOURCE_DIR}"
  ARGS --bin simtick BUILT simtick COPIES "${command}")

if(SIMTICK_INSTALL)
  install(PROGRAMS "${command}" TYPE BIN)
endif()
