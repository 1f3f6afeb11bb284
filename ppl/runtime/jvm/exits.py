"""Turns `System.exit` and `Runtime.halt` into an exception, even when a jar's code calls them.

Both begin by calling one native method, which is bound here to a function that throws. A security
manager would do the same, but Java 17 warns about it and Java 24 has none.
"""

import ctypes
import threading
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_void_p
from typing import Any

# Positions in JNI's function tables.
_GET_ENV, _FIND_CLASS, _THROW_NEW, _REGISTER_NATIVES = 6, 6, 14, 215
_JNI_VERSION = 0x00010008

REASON = "the script called System.exit"
# The threads that tried, because a script can catch the exception.
attempts: set[int] = set()


class _NativeMethod(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("signature", c_char_p), ("function", c_void_p))


def _call(receiver: c_void_p, position: int, result: Any, *arguments: Any) -> Any:
    table = ctypes.cast(receiver, POINTER(POINTER(c_void_p)))[0]
    signature = CFUNCTYPE(result, c_void_p, *map(type, arguments))
    return signature(table[position])(receiver, *arguments)


def _find_class(env: c_void_p, name: bytes) -> c_void_p:
    return c_void_p(_call(env, _FIND_CLASS, c_void_p, c_char_p(name)))


def _throw(address: int, _class: int) -> None:
    attempts.add(threading.get_ident())
    env = c_void_p(address)
    exception = _find_class(env, b"java/lang/SecurityException")
    _call(env, _THROW_NEW, c_int, exception, c_char_p(REASON.encode()))


_native_throw = CFUNCTYPE(None, c_void_p, c_void_p)(_throw)


def forbid(library: str) -> None:
    """Call this on the thread that started the machine in `library`."""
    machine, env = c_void_p(), c_void_p()
    ctypes.CDLL(library).JNI_GetCreatedJavaVMs(byref(machine), 1, byref(c_int()))
    _call(machine, _GET_ENV, c_int, ctypes.pointer(env), c_int(_JNI_VERSION))
    method = _NativeMethod(b"beforeHalt", b"()V", ctypes.cast(_native_throw, c_void_p))
    shutdown = _find_class(env, b"java/lang/Shutdown")
    _call(env, _REGISTER_NATIVES, c_int, shutdown, ctypes.pointer(method), c_int(1))
