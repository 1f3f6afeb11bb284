"""Taverna's values as the Java objects that a script sees, and back. Needs a running machine."""

from collections.abc import Callable
from typing import Any

from jpype import JArray, JByte, JChar, JClass, JException, JObject, JString

from ppl.runtime.activities.base import ActivityError, Port
from ppl.runtime.java.utf16 import well_formed
from ppl.runtime.jvm.catching import undecoded
from ppl.runtime.values import Error, Value

_ArrayList = JClass("java.util.ArrayList")
_Bytes = JArray(JByte)
_Collection = JClass("java.util.Collection")
_File = JClass("java.io.File")
_FileInputStream = JClass("java.io.FileInputStream")
_URL = JClass("java.net.URL")
_PRINTED = tuple(JClass(f"java.lang.{name}") for name in ("Number", "Boolean", "Character"))
_array_item = JClass("java.lang.reflect.Array").get
_as_list = JClass("java.util.Arrays").asList


def java_string(text: str) -> Any:
    try:
        return JString(text)
    except UnicodeEncodeError:  # JPype refuses lone surrogates
        units = memoryview(text.encode("utf-16-le", "surrogatepass")).cast("H")
        return JString(JArray(JChar)(units.tolist()))


def python_string(string: Any) -> str:
    try:
        return str(string)
    except UnicodeDecodeError:
        return str(memoryview(string.toCharArray()), "utf-16-le", "surrogatepass")


def to_java(value: Value) -> Any:
    if isinstance(value, str):
        return java_string(value)
    if isinstance(value, list):
        return _ArrayList(_as_list(JArray(JObject)([to_java(item) for item in value])))
    return _Bytes(value)


def fetch(getter: Callable[..., Any], *arguments: Any) -> Any:
    """A Java object, or an error in place of an exception that JPype cannot hand over."""
    try:
        return getter(*arguments)
    except UnicodeDecodeError as error:
        return Error(undecoded(error))


def from_java(value: Any, port: Port) -> Value:
    if value is None:
        return Error(f"No value produced for output variable {port.name}")
    return _convert(value, port.depth, port)


def _convert(value: Any, depth: int, port: Port) -> Value:
    if isinstance(value, JString):
        if not depth:
            return python_string(value)
    elif isinstance(value, Error):
        return value
    elif isinstance(value, JException):
        return Error(python_string(value.toString()))
    elif isinstance(value, _Collection | JArray) and not isinstance(value, _Bytes):
        if depth:
            return [_convert(item, depth - 1, port) for item in _items(value)]
    elif not depth or value is None:
        return _leaf(value, port)
    raise ActivityError(
        f"output {port.name} has depth {port.depth}, but its value is too "
        + ("shallow" if depth else "deep")
    )


def _items(container: Any) -> Any:
    if isinstance(container, _Collection):
        items = container.toArray()
        return [fetch(items.__getitem__, index) for index in range(len(items))]
    # Through reflection, primitive items come boxed and print as Java prints them.
    return [fetch(_array_item, container, index) for index in range(len(container))]


def _leaf(value: Any, port: Port) -> Value:
    if isinstance(value, _Bytes):
        return bytes(memoryview(value)) if len(value) else b""
    if isinstance(value, _PRINTED):
        return python_string(value.toString())
    is_web = isinstance(value, _URL) and value.getProtocol() in ("http", "https")
    if is_web or isinstance(value, _File):
        place = well_formed(python_string(value.toString()))
        try:
            with _URL(place).openStream() if is_web else _FileInputStream(place) as stream:
                return _leaf(stream.readAllBytes(), port)
        except JException as error:
            return Error(python_string(error.toString()))
    kind = "null" if value is None else f"a {value.getClass().getName()}"
    raise ActivityError(f"output {port.name} holds {kind}, which is no Taverna value")
