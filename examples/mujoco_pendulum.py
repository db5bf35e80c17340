"""A MuJoCo pendulum in real time: it swings, is pushed from outside, is paused and is halted.

Usage: python mujoco_pendulum.py [speed]
"""

import sys
import threading
import time

import mujoco

import simtick

PENDULUM = """
<mujoco>
  <option timestep="0.002"/>
  <worldbody>
    <body euler="0 30 0">
      <joint axis="0 1 0"/>
      <geom type="capsule" fromto="0 0 0 0 0 -0.5" size="0.02"/>
    </body>
  </worldbody>
</mujoco>
"""


def operate(control: simtick.Control) -> None:
    """Stands for a person at a console."""
    while control.snapshot().time < 0.4:
        time.sleep(0.005)
    control.inject(3)
    control.pause()
    while control.snapshot().events == 0:
        time.sleep(0.005)
    control.halt()


def main(speed: float) -> None:
    model = mujoco.MjModel.from_xml_string(PENDULUM)
    data = mujoco.MjData(model)
    with simtick.Pacer(model.opt.timestep) as pacer:
        control = pacer.control()
        control.set_speed(speed)
        threading.Thread(target=operate, args=[control]).start()
        began = time.monotonic()
        for step in pacer:
            if step.cause is simtick.Cause.TICK:
                mujoco.mj_step(model, data)
                assert abs(data.time - step.seconds) < 1e-6
            else:
                data.qvel[0] += step.token
                print(f"pushed at {step.seconds:.4f} s, {data.qpos[0]:.3f} rad from the start")
        print(f"halted while idle after {time.monotonic() - began:.6f} s")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 1.0)
