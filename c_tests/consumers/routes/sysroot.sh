# A C++ project with a toolchain file, whose sysroot has the oldest glibc that simtick supports.

use_cross_rust
embed
cp "$source/c_tests/consumers/cxx_only/CMakeLists.txt" consumer
cat >toolchain.cmake <<END
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSROOT "$CI_TOOLS/cross-rust/x86_64-conda-linux-gnu/sysroot")
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_CXX_COMPILER_TARGET x86_64-conda-linux-gnu)
set(CMAKE_CXX_COMPILER_EXTERNAL_TOOLCHAIN "$CI_TOOLS/cross-rust")
set(CMAKE_EXE_LINKER_FLAGS_INIT -static-libstdc++)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -Wl,--no-undefined)
END
CARGO_BUILD_TARGET=x86_64-unknown-linux-gnu cmake -S consumer -B used -G Ninja --toolchain "$PWD/toolchain.cmake"
cmake --build used
dpkg --compare-versions "$(glibc_needed_by used/simtick/lib/libsimtick.so)" le 2.17
prints "tick at 0.05 s" used/loop_simtick
prints "tick at 0.05 s" used/loop_static
