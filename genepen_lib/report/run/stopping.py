"""How a run ends early: by a failure, or by a signal taken when stopping is safe."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_STOPS = [it for it in signal.Signals if it.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class RunFailed(Exception):
    """A notebook or a run did not reach its end. The message gives the cause."""


class Interrupted(KeyboardInterrupt):
    """A signal asked the process to stop."""

    def __init__(self, number: int) -> None:
        super().__init__(f"Interrupted by {signal.Signals(number).name}.")
        self.exit_code = 128 + number


@contextmanager
def handling_stops(handler: Callable[[int], None]) -> Iterator[None]:
    """Call ``handler`` with the number of each signal that asks the process to stop."""
    previous = {}
    if threading.current_thread() is threading.main_thread():
        for stop in _STOPS:
            if stop.name != "SIGHUP" or signal.getsignal(stop) != signal.SIG_IGN:  # Honour nohup
                previous[stop] = signal.signal(stop, lambda number, _: handler(number))
    try:
        yield
    finally:
        for stop, earlier in previous.items():
            signal.signal(stop, earlier)


def stop_now(number: int) -> None:
    raise Interrupted(number)


@contextmanager
def deferring_stops(hurry: Callable[[], None] = lambda: None) -> Iterator[list[int]]:
    """Let the block end before a signal stops the process; ``hurry`` may make it end sooner."""
    received: list[int] = []

    def note(number: int) -> None:
        received.append(number)
        hurry()

    try:
        with handling_stops(note):
            yield received
    finally:
        if received:
            raise Interrupted(received[0])
