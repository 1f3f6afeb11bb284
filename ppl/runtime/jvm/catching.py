"""Calls Java methods so that what they throw is caught in Java. Needs a running machine.

JPype ends the process if an exception that reaches Python has half of a surrogate pair in its
message. For the same exception as a method's result, it only raises UnicodeDecodeError.
"""

from typing import Any

from jpype import JClass

_Handles = JClass("java.lang.invoke.MethodHandles")
_Object = JClass("java.lang.Object")
_Throwable = JClass("java.lang.Throwable")
_method_type = JClass("java.lang.invoke.MethodType").methodType


def _bound(receiver: Any, name: str, *parameters: Any) -> Any:
    method = receiver.getClass().getMethod(name, *parameters)
    method.setAccessible(True)
    return _Handles.publicLookup().unreflect(method).bindTo(receiver)


class Catching:
    """One method of one object. It gives a boolean, or is asked if its result is a `wanted`."""

    def __init__(self, receiver: Any, name: str, *parameters: Any, wanted: Any = None) -> None:
        self._thrown = JClass("java.util.concurrent.atomic.AtomicReference")()
        handle = _bound(receiver, name, *parameters)
        if wanted:
            handle = _Handles.filterReturnValue(
                handle, _bound(wanted.class_, "isInstance", _Object)
            )
        keep = _bound(self._thrown, "set", _Object).asType(_method_type(_Object, _Throwable))
        handle = handle.asType(handle.type().changeReturnType(_Object))
        self._invoke = _Handles.catchException(handle, _Throwable, keep).invokeWithArguments

    def __call__(self, *arguments: Any) -> bool | None:
        """None if the method threw."""
        answer = self._invoke(*arguments)
        return None if answer is None else bool(answer.booleanValue())

    def thrown(self) -> Any:
        return self._thrown.get()


def undecoded(error: UnicodeDecodeError) -> str:
    """The message of the exception that JPype could not hand over."""
    return error.object.decode("utf-8", "replace")
