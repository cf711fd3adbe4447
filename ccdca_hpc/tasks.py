"""How science hands out independent work without knowing who runs it."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")


class TaskMap(Protocol):
    """Gives task(0) … task(count − 1) in order. A pipeline passes its runner's `map`."""

    def __call__(self, name: str, count: int, task: Callable[[int], T], /) -> Iterable[T]: ...


def in_turn(name: str, count: int, task: Callable[[int], T], /) -> Iterable[T]:
    return [task(number) for number in range(count)]
