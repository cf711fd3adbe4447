"""Turns Ctrl-C, SIGTERM and SLURM's warning into a request to stop, which all ranks then honour together."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_received: list[int] = []


def note(number: int, _frame: object) -> None:
    _received.append(number)


def stop_requested() -> str | None:
    """The name of the signal, if one came."""
    return signal.Signals(_received[0]).name if _received else None


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    can_handle = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1) if can_handle else ()
    previous = {number: signal.signal(number, note) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
        _received.clear()
