"""The threads of one rank, and the tasks that wait for them."""

import heapq
import itertools
import threading
from collections.abc import Callable
from enum import IntEnum


class Turn(IntEnum):
    """The order in which stages get cores. Short ones go first, since other stages wait for them."""

    SHORT = 0
    LONG = 1
    FILLER = 2


class Workers:
    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._lock = threading.Lock()
        self._given, self._ended = threading.Condition(self._lock), threading.Condition(self._lock)
        self._waiting: list[tuple[Turn, int, Callable[[], None]]] = []
        self._serial, self._last_turn, self._closed = itertools.count(), Turn.FILLER, False
        self._started = self._running = 0
        self._outcomes: list[BaseException | None] = []

    def give(self, turn: Turn, task: Callable[[], None]) -> None:
        with self._lock:
            heapq.heappush(self._waiting, (turn, next(self._serial), task))
            if self._started < min(self.threads, self._running + len(self._waiting)):
                self._started += 1
                threading.Thread(target=self._work).start()
            self._given.notify()

    def allow(self, last_turn: Turn) -> None:
        """Tasks of a later turn are held back, so that a thread which ends one is free for an earlier."""
        with self._lock:
            if last_turn > self._last_turn:
                self._given.notify_all()
            self._last_turn = last_turn

    def collect(self, timeout: float) -> tuple[list[BaseException | None], int]:
        """How each task ended since the last call, and how many are running or may start."""
        with self._lock:
            self._ended.wait_for(lambda: self._outcomes or not self._held(), timeout)
            outcomes, self._outcomes = self._outcomes, []
            return outcomes, self._held()

    def close(self) -> None:
        """Running tasks are left to end by themselves."""
        with self._lock:
            self._closed = True
            self._given.notify_all()

    def _held(self) -> int:
        return self._running + sum(turn <= self._last_turn for turn, _, _ in self._waiting)

    def _can_start(self) -> bool:
        return self._running < self.threads and bool(self._waiting) and self._waiting[0][0] <= self._last_turn

    def _work(self) -> None:
        while task := self._next():
            outcome = None
            try:
                task()
            except BaseException as error:
                outcome = error
            del task  # it may hold large arrays
            with self._lock:
                self._running -= 1
                self._outcomes.append(outcome)
                self._ended.notify()

    def _next(self) -> Callable[[], None] | None:
        with self._lock:
            self._given.wait_for(lambda: self._closed or self._can_start())
            if self._closed:
                return None
            self._running += 1
            return heapq.heappop(self._waiting)[2]
