# As far as a build with MSVC's options goes without Microsoft's SDK: the archive is built, and nothing is linked or run.

use_cross_rust
msvc=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_{C,CXX}_COMPILER=clang-cl-19 -DCMAKE_LINKER=lld-link-19 -DCMAKE_AR=/usr/bin/llvm-lib-19
    -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DSIMTICK_RUST_TARGET=x86_64-pc-windows-msvc)
refused "which MSVC lacks" "${msvc[@]}" -DSIMTICK_TESTS=ON

cmake -S "$source" -B built -G Ninja "${msvc[@]}"
prints "simtick.dll.lib" ninja -C built -t commands simtick_shared
test -z "$(ninja -C built -t commands | grep -e -Clink)"
cmake --build built --target simtick_static
grep -q simtick_pacer_wait built/lib/simtick.lib
prints "kernel32.lib" grep NATIVE_LIBS built/package/simtick-config.cmake
