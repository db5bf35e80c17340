# Finds Rust, chooses its target to match the project's compiler, and stops if the two cannot work together.

find_program(SIMTICK_CARGO cargo PATHS "$ENV{HOME}/.cargo/bin")
if(NOT SIMTICK_CARGO)
  message(FATAL_ERROR "Building simtick needs cargo. Install Rust from https://rustup.rs, "
                      "or use an installed simtick, which needs no Rust, with find_package(simtick).")
endif()
cmake_path(GET SIMTICK_CARGO PARENT_PATH rust_bin)
find_program(SIMTICK_RUSTC rustc HINTS "${rust_bin}" REQUIRED)
set(SIMTICK_RUST_TARGET "" CACHE STRING "The Rust target triple, when cross-compiling")

# Gives all that rustc prints. It runs where cargo will, since rustup chooses a toolchain by the folder.
function(simtick_rustc result)
  execute_process(COMMAND "${SIMTICK_RUSTC}" ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    OUTPUT_VARIABLE printed ERROR_VARIABLE printed RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "simtick cannot be built, because rustc says:\n${printed}")
  endif()
  set(${result} "${printed}" PARENT_SCOPE)
endfunction()

simtick_rustc(rust_version --version --verbose)
string(REGEX MATCH "host: ([^\r\n]+).*release: ([0-9.]+)" found "${rust_version}")
set(rust_target ${CMAKE_MATCH_1})
if(CMAKE_MATCH_2 VERSION_LESS oldest_rust)
  message(FATAL_ERROR "simtick needs Rust ${oldest_rust} or later, and ${SIMTICK_RUSTC} is ${CMAKE_MATCH_2}.")
endif()

if(NOT CMAKE_SYSTEM_NAME MATCHES "^(Linux|Darwin|Windows)$")
  message(FATAL_ERROR "simtick runs on Linux, macOS and Windows. It has no clock for ${CMAKE_SYSTEM_NAME}.")
endif()

if(APPLE)
  # The first release with os_sync_wait_on_address. Its kernel is Darwin 23.4.
  set(macos_version 14.4)
  if(CMAKE_OSX_DEPLOYMENT_TARGET)
    if(CMAKE_OSX_DEPLOYMENT_TARGET VERSION_LESS macos_version)
      message(FATAL_ERROR "simtick needs macOS ${macos_version} or later. "
                          "Raise CMAKE_OSX_DEPLOYMENT_TARGET from ${CMAKE_OSX_DEPLOYMENT_TARGET}.")
    endif()
    set(macos_version ${CMAKE_OSX_DEPLOYMENT_TARGET})
  elseif(CMAKE_SYSTEM_VERSION AND CMAKE_SYSTEM_VERSION VERSION_LESS 23.4)
    message(FATAL_ERROR "simtick needs macOS ${macos_version} or later, and this system is older.")
  endif()
  if(CMAKE_OSX_ARCHITECTURES MATCHES ";")
    message(FATAL_ERROR "Rust builds for one architecture at a time. Build simtick once for each of "
                        "CMAKE_OSX_ARCHITECTURES, and join the libraries with lipo.")
  endif()
endif()

if(SIMTICK_RUST_TARGET)
  set(rust_target ${SIMTICK_RUST_TARGET})
elseif(APPLE AND CMAKE_OSX_ARCHITECTURES)
  string(REGEX REPLACE "^arm64$" aarch64 architecture ${CMAKE_OSX_ARCHITECTURES})
  set(rust_target ${architecture}-apple-darwin)
elseif(CMAKE_CROSSCOMPILING)
  set(rust_target $ENV{CARGO_BUILD_TARGET})
  if(NOT rust_target)
    message(FATAL_ERROR "This is a cross build, so simtick needs SIMTICK_RUST_TARGET, such as "
                        "aarch64-unknown-linux-gnu. `rustc --print target-list` has them all.")
  endif()
endif()

simtick_rustc(rust_cfg --print cfg --target ${rust_target})
if(NOT rust_cfg MATCHES "target_has_atomic=\"64\"")
  message(FATAL_ERROR "simtick needs 64-bit atomics, which ${rust_target} lacks.")
endif()

# A parent project may have either language, or neither.
get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
set(language "")
if("C" IN_LIST languages)
  set(language C)
  set(probe_source probe.c)
elseif("CXX" IN_LIST languages)
  set(language CXX)
  set(probe_source probe.cpp)
endif()

# An archive of one function shows what Rust's archives need, and whether the compiler can link them.
# Under build-std there is no standard library to make it with until cargo has run.
set(simtick_NATIVE_LIBS "")
if(DEFINED ENV{CARGO_UNSTABLE_BUILD_STD})
  return()
endif()
set(probe "${PROJECT_BINARY_DIR}/probe")
set(probe_archive "${probe}/probe${CMAKE_STATIC_LIBRARY_SUFFIX}")
file(MAKE_DIRECTORY "${probe}")
simtick_rustc(notes cmake/probe.rs -o "${probe_archive}" -O --edition 2024 --target ${rust_target}
  --crate-type staticlib -Ctarget-feature=-crt-static --print native-static-libs)
string(REGEX MATCH "native-static-libs: ([^\r\n]*)" found "${notes}")
string(REPLACE " " ";" simtick_NATIVE_LIBS "${CMAKE_MATCH_1}")
# A C compiler adds these by itself.
list(FILTER simtick_NATIVE_LIBS EXCLUDE REGEX "^(-lgcc_s|-lc|/defaultlib:.*)$")

if(language)
  file(WRITE "${probe}/${probe_source}"
    "#ifdef __cplusplus\nextern \"C\"\n#endif\nvoid probe(void);\nint main(void) { probe(); return 0; }\n")
  try_compile(simtick_PROBE_LINKS "${probe}" "${probe}/${probe_source}" LINK_LIBRARIES "${probe_archive}"
    OUTPUT_VARIABLE link_log)
  if(NOT simtick_PROBE_LINKS)
    message(FATAL_ERROR "${CMAKE_${language}_COMPILER} cannot link Rust code for ${rust_target}. "
                        "Set SIMTICK_RUST_TARGET to the compiler's target.\n${link_log}")
  endif()
endif()
file(REMOVE_RECURSE "${probe}")
