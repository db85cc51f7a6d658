"""One page of a list that may be long."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from flask import request

PAGE_SIZE = 25

T = TypeVar("T")


@dataclass
class Paged(Generic[T]):
    rows: list[T]
    number: int
    has_more: bool


def paged(items: Iterable[T]) -> Paged[T]:
    """The page that the request asks for. It takes no more from `items` than it needs."""
    number = min(max(request.args.get("page", 1, type=int), 1), 10**6)
    rows = list(islice(items, (number - 1) * PAGE_SIZE, number * PAGE_SIZE + 1))
    return Paged(rows[:PAGE_SIZE], number, len(rows) > PAGE_SIZE)
