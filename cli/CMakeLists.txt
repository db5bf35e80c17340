# The simtick command. It links the library statically, so it runs wherever it is installed.

set(command "${CMAKE_CURRENT_BINARY_DIR}/simtick")
simtick_cargo_target(simtick_command FOLDER "${CMAKE_CURRENT_SOURCE_DIR}"
  ARGS --bin simtick -- ${link_flags} BUILT simtick COPIES "${command}")

if(SIMTICK_INSTALL)
  install(PROGRAMS "${command}" TYPE BIN)
endif()
