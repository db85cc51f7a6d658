"""Summaries of a stream in bounded memory. They are exact for a small one, and repeatable."""

from random import Random
from typing import Generic, TypeVar
from zlib import crc32

SIZE = 1024

T = TypeVar("T")


def digest(text: str) -> int:
    """32 bits. The multiplication spreads the checksums of similar texts over the high ones."""
    return crc32(text.encode(errors="replace")) * 0x9E3779B1 & 0xFFFFFFFF


class Sample(Generic[T]):
    """Every item has the same chance to be among `items`."""

    def __init__(self) -> None:
        self.items: list[T] = []
        self.count = 0
        self._random = Random(0).random

    def add(self, item: T) -> None:
        self.count += 1
        if self.count <= SIZE:
            self.items.append(item)
        elif (place := int(self._random() * self.count)) < SIZE:
            self.items[place] = item


class Distinct:
    """Keeps the digests under a ceiling, which halves whenever they are too many."""

    def __init__(self) -> None:
        self._digests: set[int] = set()
        self._ceiling = 2**32

    def add(self, digest: int) -> None:
        if digest < self._ceiling:
            self._digests.add(digest)
            if len(self._digests) > SIZE:
                self._ceiling //= 2
                self._digests = {kept for kept in self._digests if kept < self._ceiling}

    def __len__(self) -> int:
        return len(self._digests) * 2**32 // self._ceiling

    def shared_with(self, other: "Distinct") -> int:
        return len(self._digests & other._digests) * 2**32 // min(self._ceiling, other._ceiling)
