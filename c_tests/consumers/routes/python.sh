# The Python package, installed with pip.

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
