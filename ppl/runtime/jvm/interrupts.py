"""Lets Ctrl-C stop a script that never returns.

Python runs a signal's handler only between two steps of its main thread, and a call into Java is
one step. So another thread hears of the signal, and ends that call if it does not end by itself.
"""

import contextlib
import os
import signal
import sys
import threading
import time
from types import FrameType
from typing import Any

lazy from jpype import JClass

_PATIENCE = 1.0


def watch() -> None:
    if threading.current_thread() is not threading.main_thread():
        return
    heard, told = os.pipe()
    os.set_blocking(told, False)
    if (earlier := signal.set_wakeup_fd(told, warn_on_full_buffer=False)) != -1:
        signal.set_wakeup_fd(earlier)  # an event loop is listening already
        return
    java_thread = JClass("java.lang.Thread").currentThread()
    threading.Thread(target=_listen, args=(heard, java_thread), daemon=True).start()


def _listen(heard: int, java_thread: Any) -> None:
    while number := os.read(heard, 1):
        if signal.getsignal(number[0]) is signal.default_int_handler and (call := _script_call()):
            time.sleep(_PATIENCE)
            if _script_call() is call:
                with contextlib.suppress(Exception):  # Java 20 took this away
                    java_thread.stop()


def _script_call() -> FrameType | None:
    frame = sys._current_frames()[threading.main_thread().ident or 0]
    return frame if frame.f_globals.get("__package__") == __package__ else None
