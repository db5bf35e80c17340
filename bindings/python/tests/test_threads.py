"""A wait beside other threads, and beside signals."""

import _thread
import math
import os
import resource
import signal
import socket
import sys
import sysconfig
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import simtick
from simtick import Pacer, WaitMode

HAS_GIL = not sysconfig.get_config_var("Py_GIL_DISABLED")

INTERRUPTS = {
    "to the process": lambda: os.kill(os.getpid(), signal.SIGINT),
    "to another thread": lambda: signal.raise_signal(signal.SIGINT),
    "simulated": _thread.interrupt_main,
}


def until_it_has_a_waiter(pacer):
    while True:
        try:
            pacer.finish()
        except simtick.BusyError:
            return
        time.sleep(0.001)


def test_other_threads_run_during_a_wait_and_may_end_it():
    pacer = Pacer(3600)
    threading.Timer(0.02, lambda: pacer.control().halt()).start()
    assert list(pacer) == []
    pacer.restart(0)
    threading.Timer(0.02, pacer.close).start()
    with pytest.raises(simtick.ClosedError):
        pacer.wait()


def test_other_threads_run_during_a_loop_that_never_blocks():
    pacer = Pacer(1)
    pacer.control().set_speed(math.inf)
    threading.Timer(0.02, pacer.control().halt).start()
    assert all(pacer)


def test_another_thread_may_change_a_waiting_pacer_but_not_wait_too():
    pacer = Pacer(3600)
    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(pacer.wait)
        until_it_has_a_waiter(pacer)
        with pytest.raises(simtick.BusyError, match="waiting"):
            pacer.wait()
        callers = pool.map(lambda _: [pacer.time_left() for _ in range(200)], range(3))
        assert all(0 < left <= 3600 for lefts in callers for left in lefts)
        pacer.set_ticker(0.001)
        assert waiter.result().time_ns == 1_000_000


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("interrupt", INTERRUPTS)
@pytest.mark.parametrize("delay", [0.002, 0.05])
@pytest.mark.parametrize(("ticks", "mode"), [(None, WaitMode.ADAPTIVE), (3600, WaitMode.SPIN)])
def test_ctrl_c_ends_a_wait_and_loses_nothing(interrupt, delay, ticks, mode):
    pacer = Pacer(ticks)
    pacer.set_wait_mode(mode)
    timer = threading.Timer(delay, INTERRUPTS[interrupt])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        pacer.wait()
    timer.join()
    pacer.control().inject(7)
    assert pacer.wait().token == 7
    assert signal.set_wakeup_fd(-1) == -1


@pytest.mark.usefixtures("ctrl_c")
def test_a_handler_may_use_the_pacer_and_the_wait_goes_on():
    pacer = Pacer(3600)
    signal.signal(signal.SIGINT, lambda *_: pacer.set_ticker(0.001))
    threading.Timer(0.03, INTERRUPTS["to the process"]).start()
    assert pacer.wait().time_ns == 1_000_000


@pytest.mark.usefixtures("ctrl_c")
def test_an_event_loops_wakeup_descriptor_still_hears_signals():
    inlet, outlet = socket.socketpair()
    with inlet, outlet:
        inlet.setblocking(False)
        signal.set_wakeup_fd(inlet.fileno())
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.05, INTERRUPTS["simulated"]).start()
            Pacer().wait()
        assert signal.set_wakeup_fd(-1) == inlet.fileno()
        assert outlet.recv(1) == bytes([signal.SIGINT])


@pytest.mark.skipif(sys.platform != "linux", reason="counts one thread's sleeps")
@pytest.mark.parametrize("ticks", [None, 3600])
def test_an_idle_wait_does_not_poll(ticks):
    before = resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw
    assert Pacer(ticks).wait(timeout=0.4) is None
    assert resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw - before < 15


@pytest.mark.skipif(not HAS_GIL, reason="there is no GIL to wait for")
def test_lag_includes_the_wait_for_the_gil():
    pacer, began, asked = Pacer(0.2), simtick.now(), threading.Event()
    pacer.start_at(began)

    def keep_the_gil():
        asked.wait()
        while simtick.now() < began + 0.25:
            pass

    interval = sys.getswitchinterval()
    sys.setswitchinterval(60)
    try:
        threading.Thread(target=keep_the_gil).start()
        asked.set()
        step = pacer.wait()
    finally:
        sys.setswitchinterval(interval)
    # A stalled machine makes this step later still, and an overrun.
    assert step.lag >= 0.049 or step.overrun
    assert pacer.control().snapshot().lateness_max == pytest.approx(float(step.lag))


@pytest.mark.skipif(HAS_GIL, reason="for free-threaded Python")
def test_the_package_does_not_turn_the_gil_on():
    assert not sys._is_gil_enabled()
