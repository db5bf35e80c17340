#!/usr/bin/env bash
# Adopts simtick by one route, outside the checkout, and runs a simulator. Usage: routes.sh ROUTE
set -euxo pipefail

checkout=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/with space/simtick" && cd "$scratch/with space"

# A repository of the checkout as it is now, committed or not.
source=$PWD/simtick
git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar -C "$checkout" -c --null -T - --ignore-failed-read | tar -x -C "$source"
git -C "$source" init -q -b main
git -C "$source" add -A
git -C "$source" -c user.name=test -c user.email=test@localhost commit -qm "Snapshot"
url=file://${source// /%20}
examples=$source/examples
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$source/Cargo.toml")
major=${version%%.*}

cp -r "$source/c_tests/consumers/cmake" consumer
cp "$examples"/{spring.c,try.h,loop.cpp} consumer

prints() {
    local output
    output=$("${@:2}" 2>&1)
    grep -- "$1" <<<"$output"
}

fails_with() {
    local output
    if output=$("${@:2}" 2>&1); then return 1; fi
    grep -- "$1" <<<"$output"
}

consume() {
    rm -rf used
    cmake -S consumer -B used "$@"
    cmake --build used --config Release
    prints "out of 3" ctest --test-dir used -C Release --output-on-failure
}

# A simulator's run of at least 0.4 simulated seconds cannot be quicker than its speed allows.
runs_at_1x_and_10x() {
    for speed in 1 10; do
        "${@:2}" $speed >run.txt
        grep "$1" run.txt
        awk "/halted while idle/ { paced = \$5 >= 0.4 / $speed } END { exit !paced }" run.txt
    done
}

install_and_move() {
    cmake -S "$source" -B built -G "Unix Makefiles" -DSIMTICK_TESTS=OFF -DCMAKE_INSTALL_PREFIX=/opt/simtick \
        -DCMAKE_INSTALL_LIBDIR=lib/deeper
    cmake --build built
    DESTDIR=$PWD/staged cmake --install built
    prefix=$scratch/moved
    lib=$prefix/lib/deeper
    mv staged/opt/simtick "$prefix"
    export PKG_CONFIG_PATH=$lib/pkgconfig
}

route_installed() {
    install_and_move
    prints "soname: \[libsimtick.so.$major\]" readelf -d "$lib/libsimtick.so"
    test -z "$(nm -D --defined-only -j "$lib/libsimtick.so" | grep -v ^simtick_)"
    strip -o stripped.so "$lib/libsimtick.so"
    test "$(stat -c %s stripped.so)" -le $((400 * 1024))

    (cd built && cpack)
    prints "include/simtick.hpp" tar -tf built/simtick-"$version"-*.tar.gz
    prints "usr/lib/deeper/libsimtick.so.$major" dpkg-deb -c built/simtick_"$version"_*.deb

    test -z "$(git -C "$source" status --porcelain --ignored)"
    sed -i 's/the event inbox is full/a changed message/' "$source/src/error.rs"
    cmake --build built
    grep -q "a changed message" built/lib/libsimtick.so
    grep -q "a changed message" built/lib/libsimtick.a
    rm -r built

    echo '#[unsafe(no_mangle)] pub extern "C" fn other() { println!("{:?}", vec![1]) }' >other.rs
    rustc -O --crate-type staticlib other.rs
    for archives in "libother.a $lib/libsimtick.a" "$lib/libsimtick.a libother.a"; do
        # shellcheck disable=SC2086
        cc "$examples/loop.c" -I"$prefix/include" -Wl,-u,other $archives -lm -o beside
        prints "tick at 0.05 s" ./beside
    done

    # From here on there is no Rust.
    PATH=$(dirname "$(command -v cmake)"):/usr/bin:/bin HOME=$scratch
    if command -v cargo; then return 1; fi
    export CMAKE_PREFIX_PATH=$lib/cmake
    consume -DROUTE=installed -G "Ninja Multi-Config"
    for unmet in "$major.999" "$((major + 1)).0" "$((major - 1)).1"; do
        fails_with "requested version" cmake -S consumer -B "unmet-$unmet" -DROUTE="other version" -DVERSION="$unmet"
    done
    fails_with "Install Rust" cmake -S "$source" -B rustless

    test "$(pkg-config --modversion simtick)" = "$version"
    read -ra shared <<<"$(pkg-config --cflags --libs simtick)"
    read -ra static <<<"$(pkg-config --cflags --libs --static simtick)"
    cc "$examples/spring.c" "${shared[@]}" -Wl,-rpath,"$lib" -o shared
    cc "$examples/spring.c" -static "${static[@]}" -o static
    prints "Finished after 500 ticks" ./shared 0.5
    prints "Finished after 500 ticks" ./static 0.5
    prints "Halted after" timeout --preserve-status -s INT 2 ./shared 3600
}

route_engines() {
    install_and_move
    read -ra flags <<<"-Wall -Wextra -Werror $(pkg-config --cflags --libs simtick) -Wl,-rpath,$lib"
    gfortran -std=f2018 "$examples/loop.f90" "${flags[@]}" -o fortran
    prints "tick at 0.05 s" ./fortran
    c++ -std=c++17 "$examples/systemc_lamp.cpp" "${flags[@]}" -lsystemc -o lamp
    runs_at_1x_and_10x "button at" ./lamp
}

route_subdirectory() {
    cp -r "$source" consumer
    consume -DROUTE=subdirectory -G "Ninja Multi-Config"
    test ! -e used/simtick/c_tests -a ! -e used/simtick/examples
    cmake --install used --prefix "$PWD/nothing"
    test ! -e nothing
}

route_fetched() {
    consume -DROUTE=fetched -DSIMTICK_URL="$url" -G "Unix Makefiles"
}

route_rust() {
    cargo package --locked --manifest-path "$source/Cargo.toml"
    cargo new --vcs none user && cd user
    cargo add simtick --git "$url"
    cp "$examples/loop.rs" src/main.rs
    prints "tick at 0.05 s" cargo run
}

route_python() {
    python3 -m venv python && PATH=$PWD/python/bin:$PATH
    pip install -q "git+$url#subdirectory=bindings/python"
    prints "tick at 0.05 s" python "$examples/loop.py"
    pip uninstall -qy simtick

    pip wheel -q "$source/bindings/python"
    pip install -q --no-index simtick-"$version"-py3-none-*.whl
    pip install -q pytest mujoco
    ls python/lib/*/site-packages/simtick/py.typed
    pytest -q "$source/bindings/python/tests"
    runs_at_1x_and_10x "pushed at" python "$examples/mujoco_pendulum.py"
}

"route_$1"
