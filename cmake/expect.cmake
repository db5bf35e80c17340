# Runs COMMAND on the file INPUT. CTest by itself checks the exit code or the output, but not both.
execute_process(COMMAND ${COMMAND} INPUT_FILE "${INPUT}" OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE
  COMMAND_ERROR_IS_FATAL ANY)
if(NOT output MATCHES "${EXPECTED}")
  message(FATAL_ERROR "The output does not match: ${EXPECTED}")
endif()
