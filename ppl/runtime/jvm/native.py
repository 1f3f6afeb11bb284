"""Calls the machine's C interfaces, JNI and JVMTI, for what Java code cannot do."""

import ctypes
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_void_p
from typing import Any

JNI, JVMTI = 0x00010008, 0x30010200
# Positions in the function tables of the machine and of JNI.
_GET_ENV, _FIND_CLASS = 6, 6


def call(receiver: c_void_p, position: int, result: Any, *arguments: Any) -> Any:
    table = ctypes.cast(receiver, POINTER(POINTER(c_void_p)))[0]
    signature = CFUNCTYPE(result, c_void_p, *map(type, arguments))
    return signature(table[position])(receiver, *arguments)


def interface(library: str, version: int) -> c_void_p:
    """For this thread, which must have called Java before. Null if the machine lacks it."""
    machine, found = c_void_p(), c_void_p()
    ctypes.CDLL(library).JNI_GetCreatedJavaVMs(byref(machine), 1, byref(c_int()))
    call(machine, _GET_ENV, c_int, ctypes.pointer(found), c_int(version))
    return found


def find_class(env: c_void_p, name: bytes) -> c_void_p:
    return c_void_p(call(env, _FIND_CLASS, c_void_p, c_char_p(name)))
