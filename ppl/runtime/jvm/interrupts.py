"""Lets Ctrl-C stop a script that never returns.

Python runs a signal's handler only between two steps of its main thread, and a call into Java is
one step. So another thread hears of the signal, and ends that call if it does not end by itself.
"""

import os
import signal
import sys
import threading
import time
from ctypes import c_char_p, c_int, c_uint32, c_void_p, pointer
from functools import partial
from types import FrameType

from jpype import JClass

from ppl.runtime.jvm.native import JNI, JVMTI, call, find_class, interface

# Positions in the function tables of JNI and of JVMTI.
_NEW_GLOBAL_REF, _ALLOC_OBJECT, _GET_STATIC_METHOD, _CALL_STATIC_METHOD = 21, 27, 113, 116
_STOP_THREAD, _ADD_CAPABILITIES = 6, 141
_CAN_SIGNAL_THREAD = 1 << 10

_PATIENCE, _PAUSE = 1.0, 0.25
# A script can catch what is thrown at it.
_ROUNDS = 4


def watch(library: str) -> None:
    """Call this on the thread that started the machine in `library`."""
    if threading.current_thread() is not threading.main_thread():
        return
    heard, told = os.pipe()
    os.set_blocking(told, False)
    if (earlier := signal.set_wakeup_fd(told, warn_on_full_buffer=False)) != -1:
        signal.set_wakeup_fd(earlier)  # an event loop is listening already
        return
    arguments = (heard, library, _java_thread(library))
    threading.Thread(target=_listen, args=arguments, daemon=True).start()


def kill_children() -> None:
    """Ends the programs that scripts started. The process's other children are not Java's."""
    awaited = JClass("java.lang.ProcessHandleImpl").class_.getDeclaredField("completions")
    awaited.setAccessible(True)
    for pid in awaited.get(None).keySet().toArray():
        for child in JClass("java.lang.ProcessHandle").of(pid).stream().toArray():
            for process in (child, *child.descendants().toArray()):
                process.destroyForcibly()


def _listen(heard: int, library: str, java_thread: c_void_p) -> None:
    while number := os.read(heard, 1)[0]:
        if signal.getsignal(number) is signal.default_int_handler and (stuck := _script_call()):
            _end(stuck, number, library, java_thread)


def _end(stuck: FrameType, number: int, library: str, java_thread: c_void_p) -> None:
    # A thread that waits in a system call is stopped only once that returns. Killing a child ends
    # a read from its pipe, and a signal ends one from a socket.
    wake = partial(signal.pthread_kill, _main_thread(), number)
    time.sleep(_PATIENCE)
    for measure in (partial(_stop, library, java_thread), kill_children, wake) * _ROUNDS:
        if _script_call() is not stuck:
            return
        measure()
        time.sleep(_PAUSE)
    if _script_call() is stuck:
        kill_children()
        os.write(2, b"ppl: interrupted, in a script that could not be stopped\n")
        os._exit(128 + signal.SIGINT)


def _main_thread() -> int:
    return threading.main_thread().ident or 0


def _script_call() -> FrameType | None:
    frame = sys._current_frames().get(_main_thread())
    return frame if frame and frame.f_globals.get("__package__") == __package__ else None


def _java_thread(library: str) -> c_void_p:
    env = interface(library, JNI)
    owner = find_class(env, b"java/lang/Thread")
    name, signature = c_char_p(b"currentThread"), c_char_p(b"()Ljava/lang/Thread;")
    method = c_void_p(call(env, _GET_STATIC_METHOD, c_void_p, owner, name, signature))
    thread = c_void_p(call(env, _CALL_STATIC_METHOD, c_void_p, owner, method, c_void_p()))
    return c_void_p(call(env, _NEW_GLOBAL_REF, c_void_p, thread))


def _stop(library: str, java_thread: c_void_p) -> None:
    """Throws an Error in that thread, as a debugger would. Java 20 took `Thread.stop` away."""
    JClass("java.lang.Thread").attachAsDaemon()
    if debugger := interface(library, JVMTI):
        env = interface(library, JNI)
        error = c_void_p(call(env, _ALLOC_OBJECT, c_void_p, find_class(env, b"java/lang/Error")))
        call(debugger, _ADD_CAPABILITIES, c_int, pointer((c_uint32 * 4)(_CAN_SIGNAL_THREAD)))
        call(debugger, _STOP_THREAD, c_int, java_thread, error)
