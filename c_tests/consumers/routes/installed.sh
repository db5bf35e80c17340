# An install and its packages, moved elsewhere and used without Rust.

cmake -S "$source" -B built -G "Unix Makefiles" -DSIMTICK_TESTS=OFF -DCMAKE_INSTALL_PREFIX=/opt/simtick \
    -DCMAKE_INSTALL_LIBDIR=lib/deeper
cmake --build built
test -z "$(git -C "$source" status --porcelain --ignored)"
test -z "$(find built -name '*cbindgen*')"

# As under sudo, which has neither the user's Rust nor the user's crates.
mkdir root
env -i PATH=/usr/bin:/bin HOME="$PWD/root" make -C built install DESTDIR="$PWD/staged"
test -z "$(ls -A root)"

prefix=$scratch/moved
lib=$prefix/lib/deeper
mv staged/opt/simtick "$prefix"
prints "^simtick $version$" "$prefix/bin/simtick" --version
prints "soname: \[libsimtick.so.$major\]" readelf -d "$lib/libsimtick.so"
test -z "$(nm -D --defined-only -j "$lib/libsimtick.so" | grep -v ^simtick_)"
strip -o stripped.so "$lib/libsimtick.so"
test "$(stat -c %s stripped.so)" -le $((640 * 1024))

(cd built && cpack)
prints "include/simtick.hpp" tar -tf built/simtick-"$version"-*.tar.gz
deb=(built/simtick_"$version"_*.deb)
prints "usr/lib/deeper/libsimtick.so.$major" dpkg-deb -c "${deb[@]}"
promised=$(dpkg-deb -f "${deb[@]}" Depends | grep -oP 'libc6 \(>= \K[0-9.]+')
dpkg --compare-versions "$promised" ge "$(glibc_needed_by "$lib/libsimtick.so")"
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
if command -v cargo; then exit 1; fi
refused "Install Rust"

export CMAKE_PREFIX_PATH=$lib/cmake
consume -DROUTE=installed -G "Ninja Multi-Config"
for unmet in "$major.999" "$((major + 1)).0" "$((major - 1)).1"; do
    fails_with "requested version" cmake -S consumer -B "unmet-$unmet" -DROUTE="other version" -DVERSION="$unmet"
done

export PKG_CONFIG_PATH=$lib/pkgconfig
test "$(pkg-config --modversion simtick)" = "$version"
read -ra shared <<<"$(pkg-config --cflags --libs simtick) -Wl,-rpath,$lib"
read -ra static <<<"$(pkg-config --cflags --libs --static simtick)"
cc "$examples/spring.c" "${shared[@]}" -o shared
cc "$examples/spring.c" "${static[@]}" -o archive
cc "$examples/spring.c" "${static[@]}" -static -o static
prints libsimtick ldd shared
test -z "$(ldd archive | grep libsimtick)"
for program in shared archive static; do
    prints "Finished after 500 ticks" "./$program" 0.5
done
prints "Halted after" timeout --preserve-status -s INT 2 ./shared 3600

gfortran -std=f2018 -Wall -Wextra -Werror "$examples/loop.f90" "${shared[@]}" -o fortran
prints "tick at 0.05 s" ./fortran
c++ -std=c++17 -Wall -Wextra -Werror "$examples/systemc_lamp.cpp" "${shared[@]}" -lsystemc -o lamp
runs_at_1x_and_10x "button at" ./lamp
