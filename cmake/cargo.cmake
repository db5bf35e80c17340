# Builds the two libraries with cargo, always optimised, and says where they are.

find_program(SIMTICK_CARGO cargo PATHS "$ENV{HOME}/.cargo/bin")
if(NOT SIMTICK_CARGO)
  message(FATAL_ERROR "Building simtick needs cargo. Install Rust from https://rustup.rs, "
                      "or use an installed simtick, which needs no Rust, with find_package(simtick).")
endif()
cmake_path(GET SIMTICK_CARGO PARENT_PATH rust_bin)
find_program(SIMTICK_RUSTC rustc HINTS "${rust_bin}" REQUIRED)
set(SIMTICK_RUST_TARGET "" CACHE STRING "The Rust target triple, when cross-compiling")

set(cargo_target_dir "${PROJECT_BINARY_DIR}/cargo")
cmake_path(APPEND cargo_target_dir ${SIMTICK_RUST_TARGET} release OUTPUT_VARIABLE cargo_output)
set(cargo_options --release --locked --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml"
                  --target-dir "${cargo_target_dir}")
set(rust_target "")
set(link_flags "")
if(SIMTICK_RUST_TARGET)
  set(rust_target --target ${SIMTICK_RUST_TARGET})
  set(link_flags "-Clinker=${CMAKE_C_COMPILER}")
endif()

set(simtick_STATIC_NAME libsimtick.a)
set(simtick_IMPORT_NAME "")
if(WIN32)
  set(link_name simtick.dll)
  set(simtick_SHARED_NAME simtick.dll)
  set(simtick_IMPORT_NAME libsimtick.dll.a)
  if(MSVC)
    set(simtick_STATIC_NAME simtick.lib)
    set(simtick_IMPORT_NAME simtick.dll.lib)
  endif()
elseif(APPLE)
  set(link_name libsimtick.dylib)
  set(simtick_SHARED_NAME libsimtick.${simtick_ABI}.dylib)
  list(APPEND link_flags -Clink-arg=-Wl,-install_name,@rpath/${simtick_SHARED_NAME})
else()
  set(link_name libsimtick.so)
  set(simtick_SHARED_NAME libsimtick.so.${simtick_ABI})
  list(APPEND link_flags -Clink-arg=-Wl,-soname,${simtick_SHARED_NAME})
endif()
set(simtick_LIBRARY_DIR "${PROJECT_BINARY_DIR}/lib")
set(simtick_SHARED_DIR "${simtick_LIBRARY_DIR}")
file(MAKE_DIRECTORY "${simtick_LIBRARY_DIR}")

# Each target runs on every build, since cargo knows best what is out of date.
function(simtick_cargo_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FLAGS;BUILT;COPIES")
  set(copy_commands "")
  list(TRANSFORM arg_COPIES PREPEND "${simtick_LIBRARY_DIR}/")
  foreach(built copy IN ZIP_LISTS arg_BUILT arg_COPIES)
    list(APPEND copy_commands COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${cargo_output}/${built}" "${copy}")
  endforeach()
  if(SIMTICK_INSTALL)
    set(by_default ALL)
  endif()
  add_custom_target(${name} ${by_default}
    COMMAND "${CMAKE_COMMAND}" -E env "RUSTC=${SIMTICK_RUSTC}"
            "${SIMTICK_CARGO}" rustc --lib ${cargo_options} ${rust_target} ${arg_FLAGS}
    ${copy_commands} BYPRODUCTS ${arg_COPIES} USES_TERMINAL VERBATIM)
endfunction()

simtick_cargo_target(simtick_shared FLAGS --crate-type cdylib -- ${link_flags}
  BUILT ${link_name} ${simtick_IMPORT_NAME} COPIES ${simtick_SHARED_NAME} ${simtick_IMPORT_NAME})
# With LTO the archive would define the standard library's symbols in a way that clashes with
# another Rust archive.
simtick_cargo_target(simtick_static FLAGS --crate-type staticlib --config profile.release.lto=false
  BUILT ${simtick_STATIC_NAME} COPIES ${simtick_STATIC_NAME})
if(NOT WIN32)
  file(CREATE_LINK ${simtick_SHARED_NAME} "${simtick_LIBRARY_DIR}/${link_name}" SYMBOLIC)
endif()

# What a program must link beside the archive, less what a C compiler adds by itself.
file(WRITE "${cargo_target_dir}/empty.rs" "")
execute_process(
  COMMAND "${SIMTICK_RUSTC}" ${rust_target} --crate-type staticlib --print native-static-libs empty.rs
  WORKING_DIRECTORY "${cargo_target_dir}" ERROR_VARIABLE rustc_notes)
string(REGEX MATCH "native-static-libs: ([^\r\n]*)" found "${rustc_notes}")
string(REPLACE " " ";" simtick_NATIVE_LIBS "${CMAKE_MATCH_1}")
list(FILTER simtick_NATIVE_LIBS EXCLUDE REGEX "^(-lgcc_s|-lc|/defaultlib:.*)$")
