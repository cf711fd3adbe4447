"""Parts of a pipeline that need not wait for each other.

One strand runs at a time, until it waits for tasks. Which goes next depends only on what all ranks know, so they
stay in step.
"""

import contextvars
from collections import ChainMap
from collections.abc import Callable
from typing import Generic, TypeVar

from greenlet import getcurrent, greenlet

T = TypeVar("T")


class Past:
    """The stages that a strand can depend on: its own, its starter's until then, and those of strands it awaited."""

    def __init__(self, starter: "Past | None" = None) -> None:
        self.keys: ChainMap[str, bytes] = ChainMap({}, dict(starter.keys) if starter else {})
        self.latest: set[int] = set(starter.latest) if starter else set()
        """The numbers of the stages that its next one follows."""

    def add(self, other: "Past") -> None:
        self.keys.update(other.keys.maps[0])
        self.latest |= other.latest


class Strands:
    def __init__(self, advance: Callable[[], None]) -> None:
        """`advance` is called while all strands wait."""
        self.past, self._advance, self._main = Past(), advance, getcurrent()
        self._waiting: dict[greenlet, Callable[[], bool]] = {}

    @property
    def in_main(self) -> bool:
        return getcurrent() is self._main

    def start(self, steps: Callable[[], None], past: Past) -> None:
        def begin() -> None:
            self.past = past
            steps()

        strand = greenlet(begin, self._main)
        strand.gr_context = contextvars.copy_context()
        self._waiting[strand] = lambda: True

    def wait(self, ready: Callable[[], bool]) -> None:
        """Let the others run meanwhile. An error in any of them is raised in the main one."""
        past = self.past
        while not ready():
            if not self.in_main:
                self._waiting[getcurrent()] = ready
                self._main.switch()
            elif able := [strand for strand, can_go_on in self._waiting.items() if can_go_on()]:
                del self._waiting[able[0]]
                able[0].switch()
            else:
                self._advance()
        self.past = past

    def close(self) -> None:
        """Unwind the unfinished ones, whose frames would never be freed."""
        while self._waiting:
            self._waiting.popitem()[0].throw()


class Strand(Generic[T]):
    """Made by `Runner.start`."""

    def __init__(self, strands: Strands, steps: Callable[[], T]) -> None:
        self._strands, self._past = strands, Past(strands.past)
        self._result: list[T] = []
        strands.start(lambda: self._result.append(steps()), self._past)

    def has_ended(self) -> bool:
        return bool(self._result)

    def result(self) -> T:
        self._strands.wait(self.has_ended)
        self._strands.past.add(self._past)
        return self._result[0]
