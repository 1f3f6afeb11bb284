"""The order in which Java's hashed collections give their keys.

Look-ups go to a dict. These tables only replay what was added and removed, once order is needed.
"""

from itertools import chain
from typing import Any

from ppl.runtime.java.objects import hash_code
from ppl.runtime.java.tree_bins import Item, TreeBin

_TREE_ABOVE = 8
_LIST_UP_TO = 6
_SMALLEST_WITH_TREES = 64


def _item(key: Any) -> Item:
    code = hash_code(key)
    return code ^ (code & 0xFFFFFFFF) >> 16, key


def _power_of_two(capacity: int) -> int:
    return 1 << max(capacity - 1, 0).bit_length()


class HashMapOrder:
    def __init__(self, capacity: int | None) -> None:
        # Java makes its table at the first key, and until then the capacity is only a wish.
        self.wish = None if capacity is None else _power_of_two(capacity)
        self.capacity = 0
        self.buckets: dict[int, list[Item]] = {}
        self.size = 0

    def keys(self) -> list[Any]:
        return [key for _, bucket in sorted(self.buckets.items()) for _, key in bucket]

    def expect(self, count: int) -> None:
        if not self.capacity:
            self.wish = max(self.wish or 0, _power_of_two(int(count / 0.75 + 1)))
        while self.capacity and count > self.capacity * 3 // 4:
            self._grow()

    def add(self, key: Any) -> None:
        self.capacity = self.capacity or self.wish or 16
        item = _item(key)
        bucket = self.buckets.setdefault(index := item[0] & self.capacity - 1, [])
        if isinstance(bucket, TreeBin):
            bucket.add(item)
        else:
            bucket.append(item)
            if len(bucket) > _TREE_ABOVE and self.capacity < _SMALLEST_WITH_TREES:
                self._grow()
            elif len(bucket) > _TREE_ABOVE:
                self.buckets[index] = TreeBin(bucket)
        self.size += 1
        if self.size > self.capacity * 3 // 4:
            self._grow()

    def remove(self, key: Any, iterating: bool) -> None:
        item = _item(key)
        bucket = self.buckets[index := item[0] & self.capacity - 1]
        if isinstance(bucket, TreeBin):
            self.buckets[index] = bucket.discard(item, not iterating)
        else:
            bucket.remove(item)
        self.size -= 1

    def clear(self) -> None:
        self.buckets, self.size = {}, 0

    def _grow(self) -> None:
        bit = self.capacity
        self.capacity *= 2
        for index, bucket in list(self.buckets.items()):
            high = [item for item in bucket if item[0] & bit]
            low = [item for item in bucket if not item[0] & bit]
            del self.buckets[index]
            for place, half in ((index, low), (index + bit, high)):
                if isinstance(bucket, TreeBin) and len(half) > _LIST_UP_TO:
                    self.buckets[place] = bucket if len(half) == len(bucket) else TreeBin(half)
                elif half:
                    self.buckets[place] = half


class HashtableOrder:
    def __init__(self, capacity: int | None) -> None:
        self.capacity = 11 if capacity is None else max(capacity, 1)
        # The newest key of each bucket is its last, and is given first.
        self.buckets: dict[int, list[Any]] = {}
        self.size = 0

    def keys(self) -> list[Any]:
        return list(chain(*(bucket for _, bucket in sorted(self.buckets.items()))))[::-1]

    def _bucket(self, key: Any) -> list[Any]:
        return self.buckets.setdefault((hash_code(key) & 0x7FFFFFFF) % self.capacity, [])

    def expect(self, count: int) -> None:
        """A Hashtable grows only as keys arrive."""

    def add(self, key: Any) -> None:
        keys = [key]
        if self.size >= self.capacity * 3 // 4:
            keys = self.keys() + keys
            self.buckets, self.capacity = {}, self.capacity * 2 + 1
        for moved in keys:
            self._bucket(moved).append(moved)
        self.size += 1

    def remove(self, key: Any, iterating: bool) -> None:
        self._bucket(key).remove(key)
        self.size -= 1

    def clear(self) -> None:
        self.buckets, self.size = {}, 0
