"""A map that keeps only what was put in it last, so that memory stays flat."""

import threading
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
        self._lock = threading.Lock()

    def get(self, key: K) -> V | None:
        return self._items.get(key, (None, 0))[0]

    def values(self) -> list[V]:
        with self._lock:
            return [value for value, _ in self._items.values()]

    def put(self, key: K, value: V, size: int = 0) -> list[V]:
        """Returns what had to go."""
        items, dropped = self._items, []
        with self._lock:
            self._bytes += size - items.pop(key, (None, 0))[1]
            items[key] = value, size
            while len(items) > (self._most if self._bytes <= self._most_bytes else ALWAYS_KEPT):
                _, (oldest, freed) = items.popitem(last=False)
                self._bytes -= freed
                dropped.append(oldest)
        return dropped

    def discard(self, key: K) -> None:
        with self._lock:
            self._bytes -= self._items.pop(key, (None, 0))[1]
