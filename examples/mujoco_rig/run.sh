#!/usr/bin/env bash
# Runs plant.py and controller.c in lockstep, and steers and traces them with the command. It needs
# `pip install mujoco`, the Python package, and the C library where pkg-config finds it.
# Usage: run.sh [speed]. It writes into the current folder.
set -euo pipefail
here=$(dirname "$0") rig=pendulum-$$
trap 'jobs -pr | xargs -r kill' EXIT

read -ra flags <<<"$(pkg-config --cflags --libs simtick)"
cc "$here/controller.c" "${flags[@]}" -o controller
rm -f wires

# Time waits for both members, so a pause before the second makes the run start paused.
./controller $rig wires &
controller=$!
until simtick pause $rig 2>/dev/null; do
    kill -0 $controller
    sleep 0.05
done
python "$here/plant.py" $rig wires &
plant=$!

simtick speed $rig "${1:-1}"
simtick run-until $rig 1s --timeout 2min
simtick status $rig
simtick trace $rig -o trace.json
simtick speed $rig max
simtick run-until $rig 10s --timeout 2min
simtick halt $rig
wait $controller
wait $plant
