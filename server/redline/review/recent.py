"""A map that keeps only what was put in it last, so that memory stays flat."""

from collections import OrderedDict
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")

# Kept whatever their size, since the largest files gain the most from it.
ALWAYS_KEPT = 4


class Recent(Generic[K, V]):
    def __init__(self, most: int, most_bytes: int = 0) -> None:
        self._most, self._most_bytes = most, most_bytes
        self._items: OrderedDict[K, tuple[V, int]] = OrderedDict()
        self._bytes = 0

    def get(self, key: K) -> V | None:
        return self._items.get(key, (None, 0))[0]

    def put(self, key: K, value: V, size: int = 0) -> None:
        items = self._items
        self._bytes += size - items.pop(key, (None, 0))[1]
        items[key] = value, size
        while len(items) > (self._most if self._bytes <= self._most_bytes else ALWAYS_KEPT):
            self._bytes -= items.popitem(last=False)[1][1]
