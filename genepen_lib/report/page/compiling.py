"""A word to the user while numba compiles, which makes the first run after installing slow."""

from functools import cache

from numba.core.event import Event, Listener, register

from ...running import progress_stream


class _Notice(Listener):
    def __init__(self) -> None:
        self.given = False

    def on_start(self, event: Event) -> None:
        module = str(event.data["dispatcher"].py_func.__module__)
        if not self.given and module.startswith("genepen_lib"):
            self.given = True
            # Like a progress bar, a line that starts with a return is left out of the report.
            print(
                "\r  Compiling the solvers. Later runs reuse them.",
                file=progress_stream(),
                flush=True,
            )

    def on_end(self, event: Event) -> None:
        pass


@cache
def announce_compiling() -> None:
    """Say so the first time that this process compiles, instead of loading, one of our kernels."""
    register("numba:compile", _Notice())
