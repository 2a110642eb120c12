"""What differs on Windows, by simulation, and what users' environments ask of a JVM."""

import _thread
import subprocess
import threading
import time

import pytest

import mekatwin_bridge as bridge
from mekatwin_bridge import clock, jvm
from mekatwin_bridge.options import jvm_options
from support.java import in_java

WINDOWS_TICK = 1 / 64


@pytest.fixture
def new_jvm():
    bridge.close()
    clock.java_clock.cache_clear()
    yield
    bridge.close()
    clock.java_clock.cache_clear()


def seconds_of_a_nap():
    from jpype import JClass

    read = JClass("mekatwin.Model").class_.getDeclaredMethod("seconds")
    read.setAccessible(True)
    start = read.invoke(None)
    JClass("java.lang.Thread").sleep(200)
    return float(read.invoke(None) - start)


@pytest.mark.parametrize(("tick", "name"), [(1e-6, "thread CPU time"), (WINDOWS_TICK, "wall time")])
def test_wall_time_stands_in_for_a_coarse_cpu_clock(new_jvm, monkeypatch, tick, name):
    readings = iter(range(1000))
    monkeypatch.setattr(time, "thread_time", lambda: next(readings) // 3 * tick)
    assert bridge.environment()["clock"] == name
    assert (in_java(seconds_of_a_nap) > 0.15) == (name == "wall time")


def test_on_windows_ctrl_c_reaches_the_parent_alone_and_ends_its_wait(new_jvm, monkeypatch, rows):
    popen, flags = subprocess.Popen, []

    def start(*arguments, creationflags=0, **options):
        flags.append(creationflags)
        return popen(*arguments, **options)

    monkeypatch.setattr(jvm, "WINDOWS", True)
    monkeypatch.setattr(subprocess, "Popen", start)
    X, Y, _ = rows
    assert bridge.BinaryRelevance().fit(X, Y).score(X, Y) > 0.5
    assert flags[-1] == getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200)

    endless = bridge.Mulan(learner="RAkEL(LabelPowerset, 16, 2)", time_limit=60)
    endless.check()
    # As on Windows, this interrupts no system call.
    threading.Timer(0.3, _thread.interrupt_main).start()
    with jvm.running_jvm(jvm.Setup.checked()) as running, pytest.raises(KeyboardInterrupt) as raised:
        endless.fit(X, Y)
    assert not running.alive and raised.traceback.filter(lambda entry: entry.name == "wait")


def heap_and_language():
    from jpype import JClass

    megabytes = JClass("java.lang.Runtime").getRuntime().maxMemory() / 2**20
    return megabytes, str(JClass("java.lang.System").getProperty("user.language"))


@pytest.mark.parametrize(("heap", "megabytes"), [(None, 60), ("40m", 40)])
def test_the_users_options_do_not_clash_with_ours(new_jvm, monkeypatch, heap, megabytes):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC -XX:MaxGCPauseMillis=50 -Xms48m")
    monkeypatch.setenv("_JAVA_OPTIONS", "-XX:+UseParallelGC -Xmx60m -Duser.language=fr")
    monkeypatch.setenv("JDK_JAVA_OPTIONS", "-XX:+UseZGC")
    assert in_java(heap_and_language, heap=heap) == (pytest.approx(megabytes, rel=0.1), "en")


@pytest.mark.parametrize(
    "flag",
    ["-Xmn8m", "-XX:MaxHeapSize=64m", "-XX:MaxRAMPercentage=1", "-XX:MaxRAM=200m", "-XX:MaxNewSize=8m"],
)
def test_a_size_of_the_users_replaces_our_first_heap_and_yields_to_the_heap_parameter(monkeypatch, flag):
    monkeypatch.delenv("_JAVA_OPTIONS", raising=False)
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", f'-Dnote="a -Xmx1g b" {flag}')
    assert jvm_options(None).startswith(f'-Dnote="a -Xmx1g b" {flag} -XX:+UseSerialGC')
    assert jvm_options("1g").startswith('-Dnote="a -Xmx1g b" -XX:+UseSerialGC')


def test_an_option_that_java_refuses_is_named(new_jvm, monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+NoSuchThing")
    with pytest.raises(bridge.JavaUnavailable, match=r"does not start\. Unrecognized .*NoSuchThing"):
        bridge.MajorityLabelset().check()
