# As far as a build for macOS goes without Apple's SDK: the archive is built, and nothing is linked or run.

use_cross_rust
macos=(-DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_C_COMPILER=clang-19 -DCMAKE_C_COMPILER_TARGET=arm64-apple-macos
    -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DCMAKE_INSTALL_NAME_TOOL=llvm-install-name-tool-19 -DSIMTICK_TESTS=OFF)
refused "needs macOS 14.4 or later. Raise" "${macos[@]}" -DCMAKE_OSX_DEPLOYMENT_TARGET=14.3
refused "this system is older" "${macos[@]}" -DCMAKE_SYSTEM_VERSION=23.3.0
refused "one architecture at a time" "${macos[@]}" -DCMAKE_OSX_ARCHITECTURES="arm64;x86_64" -DCMAKE_OSX_SYSROOT=/ \
    -DCMAKE_C_COMPILER_FORCED=ON

cmake -S "$source" -B built -G Ninja "${macos[@]}" -DCMAKE_OSX_ARCHITECTURES=arm64
prints MACOSX_DEPLOYMENT_TARGET=14.4 ninja -C built -t commands simtick_shared
cmake built -DCMAKE_OSX_DEPLOYMENT_TARGET=15.1
cmake --build built --target simtick_static
llvm-objdump-19 --macho --private-headers built/lib/libsimtick.a >headers.txt
grep -q ARM64 headers.txt
grep -q "minos 15.1" headers.txt
