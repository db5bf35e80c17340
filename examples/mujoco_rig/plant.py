"""An inverted pendulum in MuJoCo, which falls over unless controller.c holds it up.

Usage: python plant.py TIMELINE WIRES_FILE
"""

import mmap
import sys
from ctypes import Structure, c_double, sizeof

import mujoco

import simtick

PENDULUM = """
<mujoco>
  <option timestep="0.001"/>
  <worldbody>
    <body>
      <joint name="hinge" axis="0 1 0"/>
      <geom type="capsule" fromto="0 0 0 0 0 0.5" size="0.02"/>
    </body>
  </worldbody>
  <actuator><motor joint="hinge"/></actuator>
</mujoco>
"""


class Wires(Structure):
    """As in controller.c. The two take turns, so they need no lock."""

    _fields_ = (("angle", c_double), ("velocity", c_double), ("torque", c_double))


def main(name: str, path: str) -> None:
    with open(path, "a+b") as file:
        file.truncate(sizeof(Wires))
        wires = Wires.from_buffer(mmap.mmap(file.fileno(), sizeof(Wires)))
    model = mujoco.MjModel.from_xml_string(PENDULUM)
    data = mujoco.MjData(model)
    data.qpos[0] = 0.3

    with simtick.Timeline.open(name, members=2).join(model.opt.timestep, name="plant") as pacer:
        for _ in pacer.ticks():
            data.ctrl[0] = wires.torque
            mujoco.mj_step(model, data)
            wires.angle, wires.velocity = data.qpos[0], data.qvel[0]
    print(f"the pendulum leans {wires.angle!r} rad at {data.time:.3f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
