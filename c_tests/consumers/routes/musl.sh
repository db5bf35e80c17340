# Both libraries and the command, for musl.

target=x86_64-unknown-linux-musl
"$checkout/.ci/add-target" $target
use_cross_rust
unwinder=$(rustc --print target-libdir --target $target)
CC=musl-gcc LDFLAGS=-L$unwinder cmake -S "$source" -B built -G Ninja -DSIMTICK_TESTS=OFF -DSIMTICK_RUST_TARGET=$target
cmake --build built
prints ld-musl readelf -l built/cli/simtick
prints "^simtick $version$" built/cli/simtick --version

compile=(musl-gcc "$examples/spring.c" -I"$source/include" -Lbuilt/lib -B"$unwinder" -lsimtick)
"${compile[@]}" -Wl,-rpath,"$PWD/built/lib" -o shared
"${compile[@]}" -static -o static
prints "libsimtick.so.$major" readelf -d shared
prints "Finished after 500 ticks" ./shared 0.5
prints "Finished after 500 ticks" ./static 0.5
