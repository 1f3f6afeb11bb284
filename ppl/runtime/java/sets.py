"""Java's sets. Each is the keys of a map."""

from collections.abc import Iterable
from typing import Any

from ppl.runtime.java.containers import Collection
from ppl.runtime.java.maps import Entry, HashMap, LinkedHashMap, Map, TreeMap, View


class _Set(View):
    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Set) and len(self) == len(other) and self.contains_all(other)

    def __hash__(self) -> int:
        return len(self)


class EntrySet(_Set):
    def item(self, key: Any) -> Entry:
        return Entry(self.owner, key)


class KeySet(_Set):
    def item(self, key: Any) -> Any:
        return key

    def contains(self, item: object) -> bool:
        return self.owner.has(item)

    def remove_item(self, item: object) -> bool:
        found = self.owner.has(item)
        self.owner.remove(item)
        return found

    def remove_all(self, other: Collection) -> bool:
        if len(self) <= len(other):
            return super().remove_all(other)
        return sum(map(self.remove_item, list(other))) > 0


class _OwnSet(KeySet):
    map_class: type[Map]

    def __init__(self, source: Collection | int | None = None) -> None:
        """Takes the first items, or a capacity."""
        if isinstance(source, Collection):
            super().__init__(self.map_class(max(int(len(source) / 0.75) + 1, 16)))
            self.add_all(source)
        else:
            super().__init__(self.map_class(source))

    def add(self, item: Any) -> bool:
        return self.owner.put(item, True) is None

    def add_all(self, items: Iterable[Any]) -> bool:
        return sum(map(self.add, list(items))) > 0


class HashSet(_OwnSet):
    map_class = HashMap


class LinkedHashSet(_OwnSet):
    map_class = LinkedHashMap


class TreeSet(_OwnSet):
    map_class = TreeMap
