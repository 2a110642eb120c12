"""Engines: each turns a method and rows into scores, or into the reason why there are none."""

from mekatwin.engines.base import Engine, Task
from mekatwin.engines.java import JavaEngine, JavaOptions
from mekatwin.engines.python import NativeEngine, PythonEngine
from mekatwin.engines.replies import OK, Answer, Kind, Reply, Status

__all__ = [
    "OK",
    "Answer",
    "Engine",
    "JavaEngine",
    "JavaOptions",
    "Kind",
    "NativeEngine",
    "PythonEngine",
    "Reply",
    "Status",
    "Task",
]
