# add_subdirectory, in a project that has Rust of its own: a workspace, vendored crates and another target.

embed
printf '[workspace]\nmembers = []\n' >consumer/Cargo.toml
mkdir consumer/.cargo
(cd consumer && cargo vendor --locked --manifest-path simtick/Cargo.toml >../vendor.toml)
mv vendor.toml consumer/.cargo/config.toml
export CARGO_HOME=$PWD/no-crates CARGO_NET_OFFLINE=true CARGO_BUILD_TARGET=wasm32-unknown-unknown

consume -DROUTE=subdirectory -G "Ninja Multi-Config"
test ! -e used/simtick/c_tests -a ! -e used/simtick/examples -a ! -e used/simtick/cli
cmake --install used --prefix "$PWD/nothing"
test ! -e nothing

prints "no work to do" cmake --build used --config Release
echo '#[unsafe(no_mangle)] extern "C" fn simtick_added() {}' >>consumer/simtick/src/ffi/time.rs
cmake --build used --config Release
grep -q simtick_added used/simtick/lib/libsimtick.so
grep -q simtick_added used/simtick/lib/libsimtick.a
