"""Java's maps, and the views that they give."""

from collections import abc
from collections.abc import Callable
from typing import Any, NamedTuple

from ppl.runtime.java.containers import Collection
from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.hash_order import HashMapOrder, HashtableOrder
from ppl.runtime.java.iterators import Iterator
from ppl.runtime.java.objects import to_string
from ppl.runtime.java.throwables import (
    ClassCastException,
    ConcurrentModificationException,
    IllegalArgumentException,
    IllegalStateException,
    NoSuchElementException,
    NullPointerException,
)


class Map:
    """Keeps its keys in the order in which they came."""

    def __init__(self, source: Map | int | None = None) -> None:
        """Takes a map to copy, or a capacity."""
        self.data: dict[Any, Any] = {}
        self.edits = 0
        if isinstance(source, Map):
            self.put_all(source)
        elif source is not None and source < 0:
            raise IllegalArgumentException(f"Illegal initial capacity: {source}")

    def keys(self) -> list[Any]:
        return list(self.data)

    def added(self, key: Any) -> None:
        self.edits += 1

    def removed(self, key: Any, iterating: bool) -> None:
        self.edits += 1

    def __len__(self) -> int:
        return len(self.data)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Map) and self.data == other.data

    def __hash__(self) -> int:
        return len(self.data)

    def __str__(self) -> str:
        def text(item: object) -> str:
            return "(this Map)" if item is self else to_string(item)

        return "{" + ", ".join(f"{text(key)}={text(self.data[key])}" for key in self.keys()) + "}"

    def has(self, key: Any) -> bool:
        return key in self.data

    def get(self, key: Any, default: Any = None) -> Any:
        return self.data.get(key, default)

    def put(self, key: Any, value: Any) -> Any:
        data = self.data
        old = data.get(key)
        if old is None and key not in data:
            self.added(key)
        data[key] = value
        return old

    def put_if_absent(self, key: Any, value: Any) -> Any:
        old = self.get(key)
        return self.put(key, value) if old is None else old

    def put_all(self, other: Map) -> None:
        for key in other.keys():  # noqa: SIM118
            self.put(key, other.data[key])

    def remove(self, key: Any, iterating: bool = False) -> Any:
        if not self.has(key):
            return None
        self.removed(key, iterating)
        return self.data.pop(key)

    def clear(self) -> None:
        self.data.clear()
        self.edits += 1


class LinkedHashMap(Map):
    pass


class _Removal(NamedTuple):
    key: Any
    iterating: bool


class HashMap(Map):
    order_class: type[HashMapOrder | HashtableOrder] = HashMapOrder

    def __init__(self, source: Map | int | None = None) -> None:
        self.order = self.order_class(source if isinstance(source, int) else None)
        # What `order` has yet to hear of.
        self.log: list[Any] = []
        super().__init__(source)

    def _replay(self) -> None:
        for entry in self.log:
            if type(entry) is _Removal:
                self.order.remove(*entry)
            else:
                self.order.add(entry)
        self.log.clear()

    def keys(self) -> list[Any]:
        self._replay()
        return self.order.keys()

    def added(self, key: Any) -> None:
        self.edits += 1
        self.log.append(key)

    def removed(self, key: Any, iterating: bool) -> None:
        self.edits += 1
        self.log.append(_Removal(key, iterating))
        if len(self.log) > 4 * len(self.data) + 1000:
            self._replay()

    def put_all(self, other: Map) -> None:
        if other.data:
            self._replay()
            self.order.expect(len(other))
        super().put_all(other)

    def clear(self) -> None:
        self._replay()
        self.order.clear()
        super().clear()


class _WithoutNull(Map):
    def has(self, key: Any) -> bool:
        if key is None:
            raise NullPointerException
        return key in self.data

    def get(self, key: Any, default: Any = None) -> Any:
        value = self.data.get(key, default)
        if value is default:
            self.has(key)
        return value

    def put(self, key: Any, value: Any) -> Any:
        self.has(key)
        return super().put(key, value)


class Hashtable(_WithoutNull, HashMap):
    order_class = HashtableOrder

    def __init__(self, source: Map | int | None = None) -> None:
        super().__init__(max(2 * len(source), 11) if isinstance(source, Map) else source)
        if isinstance(source, Map):
            self.put_all(source)

    def put(self, key: Any, value: Any) -> Any:
        if value is None:
            raise NullPointerException
        return super().put(key, value)

    def has_value(self, value: object) -> bool:
        if value is None:
            raise NullPointerException
        return value in self.data.values()

    def key_enumeration(self) -> Iterator:
        return _Enumeration(self, lambda key: key)

    def value_enumeration(self) -> Iterator:
        return _Enumeration(self, self.data.get)


class TreeMap(_WithoutNull):
    def has(self, key: Any) -> bool:
        if key is not None and type(next(iter(self.data), key)) is not type(key):
            raise ClassCastException
        return super().has(key)

    def keys(self) -> list[Any]:
        return sorted(self.data)

    def first_key(self) -> Any:
        return self._end(min)

    def last_key(self) -> Any:
        return self._end(max)

    def _end(self, pick: Callable[[dict[Any, Any]], Any]) -> Any:
        if not self.data:
            raise NoSuchElementException
        return pick(self.data)


class Entry:
    def __init__(self, owner: Map, key: Any) -> None:
        self.owner, self.key, self.known = owner, key, owner.data[key]

    def value(self) -> Any:
        return self.owner.data.get(self.key, self.known)

    def set_value(self, value: Any) -> Any:
        old, self.known = self.value(), value
        if self.key in self.owner.data:
            self.owner.put(self.key, value)
        return old

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entry) and (self.key, self.value()) == (other.key, other.value())

    def __hash__(self) -> int:
        return hash(self.key)

    def __str__(self) -> str:
        return f"{to_string(self.key)}={to_string(self.value())}"


class MapIterator(Iterator):
    def __init__(self, owner: Map, item: Callable[[Any], Any]) -> None:
        self.owner, self.item = owner, item
        self.keys = owner.keys()
        self.cursor = 0
        self.removable = False
        self.edits = owner.edits

    def has_next(self) -> bool:
        return self.cursor < len(self.keys)

    def check(self) -> None:
        if self.owner.edits != self.edits:
            raise ConcurrentModificationException

    def next(self) -> Any:
        self.check()
        if self.cursor >= len(self.keys):
            raise NoSuchElementException
        self.cursor += 1
        self.removable = True
        return self.item(self.keys[self.cursor - 1])

    def remove(self) -> None:
        if not self.removable:
            raise IllegalStateException
        self.check()
        self.owner.remove(self.keys[self.cursor - 1], iterating=True)
        self.edits, self.removable = self.owner.edits, False


class _Enumeration(MapIterator):
    """Walks a Hashtable without minding changes. Removals spare the keys that it has passed."""

    def has_next(self) -> bool:
        self.check()
        return super().has_next()

    def check(self) -> None:
        if self.owner.edits != self.edits:
            if (
                self.owner.data.keys() - self.keys
                or self.keys[self.cursor :] - self.owner.data.keys()
            ):
                raise Unsupported("changing a Hashtable ahead of its enumeration")
            self.edits = self.owner.edits


class View(Collection):
    """A map's values. Its other views are sets."""

    def __init__(self, owner: Map) -> None:
        self.owner = owner

    def item(self, key: Any) -> Any:
        return self.owner.data[key]

    def __len__(self) -> int:
        return len(self.owner.data)

    def __iter__(self) -> abc.Iterator[Any]:
        return map(self.item, self.owner.keys())

    def __contains__(self, item: object) -> bool:
        return self.contains(item)

    def contains(self, item: object) -> bool:
        return item in map(self.item, self.owner.data)

    def iterator(self) -> MapIterator:
        return MapIterator(self.owner, self.item)

    def remove_every(self) -> None:
        self.owner.clear()
