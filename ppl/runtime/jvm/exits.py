"""Turns `System.exit` and `Runtime.halt` into an exception, even when a jar's code calls them.

Both begin by calling one native method, which is bound here to a function that throws. A security
manager would do the same, but Java 17 warns about it and Java 24 has none.
"""

import ctypes
import threading
from ctypes import CFUNCTYPE, c_char_p, c_int, c_void_p

from ppl.runtime.jvm.native import JNI, call, find_class, interface

# Positions in JNI's function table.
_THROW_NEW, _REGISTER_NATIVES = 14, 215

REASON = "the script called System.exit"
# The threads that tried, because a script can catch the exception.
attempts: set[int] = set()


class _NativeMethod(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("signature", c_char_p), ("function", c_void_p))


def _throw(address: int, _class: int) -> None:
    attempts.add(threading.get_ident())
    env = c_void_p(address)
    exception = find_class(env, b"java/lang/SecurityException")
    call(env, _THROW_NEW, c_int, exception, c_char_p(REASON.encode()))


_native_throw = CFUNCTYPE(None, c_void_p, c_void_p)(_throw)


def forbid(library: str) -> None:
    """Call this on the thread that started the machine in `library`."""
    env = interface(library, JNI)
    method = _NativeMethod(b"beforeHalt", b"()V", ctypes.cast(_native_throw, c_void_p))
    shutdown = find_class(env, b"java/lang/Shutdown")
    call(env, _REGISTER_NATIVES, c_int, shutdown, ctypes.pointer(method), c_int(1))
