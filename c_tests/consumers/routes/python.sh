# The Python package by each kind of install, and on the oldest and the free-threaded Python.

export CARGO_TARGET_DIR=$PWD/target
python3 -m venv python && PATH=$PWD/python/bin:$PATH
tests=$source/bindings/python/tests

# A debug build is several times quicker to make. The wheel below is built as users get it.
for install in "git+$url#subdirectory=bindings/python" "--editable=$source/bindings/python"; do
    MATURIN_PEP517_ARGS="--profile dev" pip install -q "$install"
    prints "tick at 0.05 s" python "$examples/loop.py"
    pip uninstall -qy simtick
done

# This builds the sdist, and the wheel from that alone.
pip install -q build
python -m build --outdir dist "$source/bindings/python"
wheel=$(ls "$PWD"/dist/simtick-"$version"-cp310-abi3-manylinux_*.whl)
pip install -q "$wheel" mujoco
ls python/lib/*/site-packages/simtick-*.dist-info/licenses/LICENSE-{APACHE,MIT}
prints "simtick $version" simtick --version
runs_at_1x_and_10x "pushed at" python "$examples/mujoco_pendulum.py"

cmake -S "$source" -B built -G Ninja -DSIMTICK_TESTS=OFF -DSIMTICK_COMMAND=OFF \
    -DCMAKE_INSTALL_PREFIX="$scratch/prefix" -DCMAKE_INSTALL_LIBDIR=lib
cmake --build built --target install
export PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig LD_LIBRARY_PATH=$scratch/prefix/lib
prints "tick at 0.05 s" python "$examples/ctypes_loop.py" libsimtick.so

# The controller holds the pendulum, to the last digit the same at any speed.
for speed in 1 max; do
    "$examples/mujoco_rig/run.sh" $speed | tee rig.txt
    grep -E "leans 0\.(0999|1000)[0-9]* rad at 10\.000 s" rig.txt >"lean-$speed.txt"
done
cmp lean-1.txt lean-max.txt
grep -c controller trace.json

"$CI_TOOLS/oldest-python/bin/python" -m venv oldest
oldest/bin/pip install -q "${wheel}[test]"
oldest/bin/pytest -q "$tests"

# The stable ABI does not cover free-threaded Python, so that gets a build of its own.
"$CI_TOOLS/free-threaded-python/bin/python" -m venv free
MATURIN_PEP517_ARGS="--profile dev" free/bin/pip install -q "$source/bindings/python[test]"
free/bin/pytest -q "$tests"
