# Builds the two libraries with cargo, always optimised, and says where they are.

set(rust_flags "$ENV{RUSTFLAGS}")
set(cargo_env "RUSTC=${SIMTICK_RUSTC}")
if(APPLE)
  list(APPEND cargo_env MACOSX_DEPLOYMENT_TARGET=${macos_version})
  if(CMAKE_OSX_SYSROOT)
    list(APPEND cargo_env "SDKROOT=${CMAKE_OSX_SYSROOT}")
  endif()
elseif(rust_target MATCHES "-musl")
  # By default Rust brings its own musl, and then cannot make a shared library.
  string(APPEND rust_flags " -Ctarget-feature=-crt-static")
  list(APPEND cargo_env "RUSTFLAGS=${rust_flags}")
endif()

# For another system, Rust links as the project does. With MSVC it needs link.exe, which it finds itself.
set(link_flags "")
if(language AND NOT MSVC AND (SIMTICK_RUST_TARGET OR CMAKE_CROSSCOMPILING OR CMAKE_SYSROOT))
  separate_arguments(link_flags NATIVE_COMMAND
    "${CMAKE_${language}_COMPILER_ARG1} ${CMAKE_${language}_FLAGS} ${CMAKE_SHARED_LINKER_FLAGS}")
  set(settings CMAKE_SYSROOT CMAKE_${language}_COMPILER_TARGET CMAKE_${language}_COMPILER_EXTERNAL_TOOLCHAIN)
  set(options SYSROOT TARGET EXTERNAL_TOOLCHAIN)
  foreach(setting option IN ZIP_LISTS settings options)
    if(${setting} AND CMAKE_${language}_COMPILE_OPTIONS_${option})
      list(APPEND link_flags "${CMAKE_${language}_COMPILE_OPTIONS_${option}}${${setting}}")
    endif()
  endforeach()
  list(TRANSFORM link_flags PREPEND -Clink-arg=)
  list(APPEND link_flags "-Clinker=${CMAKE_${language}_COMPILER}")
endif()

# Adds a target that runs `cargo rustc` with ARGS on the crate in FOLDER, and copies what is BUILT to COPIES.
# Cargo runs only after a source has changed, so that `sudo make install` needs no Rust.
function(simtick_cargo_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER" "ARGS;BUILT;COPIES")
  set(cargo_target_dir "${CMAKE_CURRENT_BINARY_DIR}/cargo")
  set(sources "")
  foreach(crate "${PROJECT_SOURCE_DIR}" "${arg_FOLDER}")
    string(REGEX REPLACE "([][*?])" "[\\1]" literal "${crate}")
    file(GLOB_RECURSE modules CONFIGURE_DEPENDS "${literal}/src/*.rs")
    list(APPEND sources ${modules} "${crate}/Cargo.toml" "${crate}/Cargo.lock")
  endforeach()
  set(copy_commands "")
  foreach(built copy IN ZIP_LISTS arg_BUILT arg_COPIES)
    list(APPEND copy_commands
      COMMAND "${CMAKE_COMMAND}" -E copy "${cargo_target_dir}/${rust_target}/release/${built}" "${copy}")
  endforeach()
  # Cargo reads .cargo/config.toml from the folder that it runs in, and from those above.
  add_custom_command(OUTPUT ${arg_COPIES} DEPENDS ${sources} "${PROJECT_SOURCE_DIR}/build.rs"
    COMMAND "${CMAKE_COMMAND}" -E env ${cargo_env} "${SIMTICK_CARGO}" rustc --release --locked
            --target ${rust_target} --target-dir "${cargo_target_dir}" ${arg_ARGS}
    ${copy_commands} WORKING_DIRECTORY "${arg_FOLDER}" USES_TERMINAL VERBATIM)
  set(by_default "")
  if(SIMTICK_INSTALL)
    set(by_default ALL)
  endif()
  add_custom_target(${name} ${by_default} DEPENDS ${arg_COPIES})
endfunction()

set(simtick_STATIC_NAME libsimtick.a)
set(simtick_IMPORT_NAME "")
set(name_flag "")
if(WIN32)
  set(link_name simtick.dll)
  set(simtick_SHARED_NAME simtick.dll)
  set(simtick_IMPORT_NAME libsimtick.dll.a)
  if(rust_target MATCHES "-msvc$")
    set(simtick_STATIC_NAME simtick.lib)
    set(simtick_IMPORT_NAME simtick.dll.lib)
  endif()
elseif(APPLE)
  set(link_name libsimtick.dylib)
  set(simtick_SHARED_NAME libsimtick.${simtick_ABI}.dylib)
  set(name_flag -Clink-arg=-Wl,-install_name,@rpath/${simtick_SHARED_NAME})
else()
  set(link_name libsimtick.so)
  set(simtick_SHARED_NAME libsimtick.so.${simtick_ABI})
  set(name_flag -Clink-arg=-Wl,-soname,${simtick_SHARED_NAME})
endif()
set(simtick_LIBRARY_DIR "${PROJECT_BINARY_DIR}/lib")
set(simtick_SHARED_DIR "${simtick_LIBRARY_DIR}")
file(MAKE_DIRECTORY "${simtick_LIBRARY_DIR}")
if(NOT WIN32)
  file(CREATE_LINK ${simtick_SHARED_NAME} "${simtick_LIBRARY_DIR}/${link_name}" SYMBOLIC)
endif()

set(shared_files ${simtick_SHARED_NAME} ${simtick_IMPORT_NAME})
list(TRANSFORM shared_files PREPEND "${simtick_LIBRARY_DIR}/")
simtick_cargo_target(simtick_shared FOLDER "${PROJECT_SOURCE_DIR}"
  ARGS --lib --crate-type cdylib -- ${link_flags} ${name_flag}
  BUILT ${link_name} ${simtick_IMPORT_NAME} COPIES ${shared_files})
# With LTO the archive would define the standard library's symbols in a way that clashes with
# another Rust archive.
simtick_cargo_target(simtick_static FOLDER "${PROJECT_SOURCE_DIR}"
  ARGS --lib --crate-type staticlib --config profile.release.lto=false
  BUILT ${simtick_STATIC_NAME} COPIES "${simtick_LIBRARY_DIR}/${simtick_STATIC_NAME}")
