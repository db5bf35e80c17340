# simtick-helics, the bridge between machines. The parent has found HELICS.

enable_language(CXX)
find_package(Threads REQUIRED)

set(sources main.cpp federate.cpp member.cpp options.cpp)
if(SIMTICK_TESTS)
  simtick_program(simtick-helics ${sources})
  add_subdirectory(tests)
else()
  add_executable(simtick-helics ${sources})
endif()
target_compile_features(simtick-helics PRIVATE cxx_std_17)
target_link_libraries(simtick-helics PRIVATE simtick::simtick HELICS::helics Threads::Threads)

if(SIMTICK_INSTALL)
  # It finds libsimtick in its own install, wherever that is moved, and HELICS where it is now.
  file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  cmake_path(GET HELICS_C_SHARED_LIBRARY PARENT_PATH helics_libraries)
  set_property(TARGET simtick-helics PROPERTY INSTALL_RPATH "$ORIGIN/${to_libraries}" "${helics_libraries}")
  install(TARGETS simtick-helics)
endif()
