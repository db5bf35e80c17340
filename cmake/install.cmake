# An install that can be moved, with CMake and pkg-config packages, and CPack's archives.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(WIN32)
  set(shared_destination "${CMAKE_INSTALL_BINDIR}")
  set(linker_file ${simtick_IMPORT_NAME})
else()
  set(shared_destination "${CMAKE_INSTALL_LIBDIR}")
  set(linker_file ${link_name})
endif()
install(FILES "${simtick_SHARED_DIR}/${simtick_SHARED_NAME}" DESTINATION "${shared_destination}")
install(FILES "${simtick_LIBRARY_DIR}/${linker_file}" "${simtick_LIBRARY_DIR}/${simtick_STATIC_NAME}" TYPE LIB)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE-APACHE LICENSE-MIT CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/simtick")

set(package_destination "${CMAKE_INSTALL_LIBDIR}/cmake/simtick")
configure_package_config_file(cmake/simtick-config.cmake.in package/simtick-config.cmake
  INSTALL_DESTINATION "${package_destination}"
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_destination)
write_basic_package_version_file(package/simtick-config-version.cmake
  VERSION ${simtick_VERSION} COMPATIBILITY SameMajorVersion)
install(FILES cmake/simtick-targets.cmake "${PROJECT_BINARY_DIR}/package/simtick-config.cmake"
              "${PROJECT_BINARY_DIR}/package/simtick-config-version.cmake"
  DESTINATION "${package_destination}")

cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_LIBDIR BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE full_libdir)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY "${full_libdir}/pkgconfig"
  OUTPUT_VARIABLE pkgconfig_to_prefix)
foreach(dir LIBDIR INCLUDEDIR)
  set(pkgconfig_${dir} "\${prefix}")
  cmake_path(APPEND pkgconfig_${dir} "${CMAKE_INSTALL_${dir}}")
endforeach()
list(JOIN simtick_NATIVE_LIBS " " pkgconfig_private_libs)
if(APPLE)
  string(APPEND pkgconfig_private_libs " -Wl,-dead_strip_dylibs")
elseif(NOT WIN32)
  string(APPEND pkgconfig_private_libs " -Wl,--as-needed")
endif()
foreach(package simtick.pc simtick-shared.pc)
  configure_file(cmake/${package}.in package/${package} @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/package/${package}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    list(APPEND CPACK_GENERATOR DEB)
  endif()
  set(CPACK_PACKAGE_VERSION ${simtick_VERSION})
  set(CPACK_PACKAGE_CONTACT "The simtick maintainers")
  set(CPACK_PACKAGE_DESCRIPTION "Libraries, C and C++ headers, and CMake and pkg-config files.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
