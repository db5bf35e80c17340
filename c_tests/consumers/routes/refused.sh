# A build that cannot work stops at configure time, and says why.

printf 'set(CMAKE_SYSTEM_NAME Linux)\nset(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)\n' >toolchain.cmake
refused "needs SIMTICK_RUST_TARGET" --toolchain "$PWD/toolchain.cmake"
refused "cannot link Rust code for x86_64" -DCMAKE_C_COMPILER=i686-linux-gnu-gcc
refused "cannot link Rust code for x86_64-unknown-linux-gnu" -DCMAKE_C_COMPILER=musl-gcc
refused "no clock for FreeBSD" -DCMAKE_SYSTEM_NAME=FreeBSD
refused "needs 64-bit atomics" -DSIMTICK_RUST_TARGET=armv5te-unknown-linux-gnueabi
refused "target may not be installed" -DSIMTICK_RUST_TARGET=s390x-unknown-linux-gnu
sed -i 's/^rust-version = .*/rust-version = "1.999"/' "$source/Cargo.toml"
refused "needs Rust 1.999 or later"
