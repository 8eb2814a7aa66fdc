"""Ask a service again after a fault that may pass."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import requests
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

RETRIES = 5
LONGEST_PAUSE_SECONDS = 60
Result = TypeVar("Result")


class PassingFault(Exception):
    """One that another try may not meet. ``pause`` is the seconds that the server asked for."""

    def __init__(self, cause: str, pause: float = 0) -> None:
        super().__init__(cause)
        self.pause = pause


def check_passing(response: requests.Response) -> None:
    """Raise for a status that a busy server gives. NCBI's also answer 403 at times."""
    if response.status_code in (403, 429) or response.status_code >= 500:
        pause = 0.0
        with suppress(InvalidHeader):
            pause = Retry().get_retry_after(response.raw) or 0
        raise PassingFault(f"it answered {response.status_code} {response.reason}", pause)


def patiently(
    ask: Callable[[], Result], retries: int = RETRIES, backoff: float | None = None
) -> Result:
    """``ask()``, with pauses that double from ``backoff`` seconds. The last fault is raised.

    A session's own retries would miss a cut in the body, and errors that come with status 200.
    """
    first = float(os.environ.get("GENEPEN_BACKOFF", 0.5)) if backoff is None else backoff

    def pause(state: RetryCallState) -> float:
        asked = getattr(state.outcome and state.outcome.exception(), "pause", 0)
        return min(max(asked, first * 2 ** (state.attempt_number - 1)), LONGEST_PAUSE_SECONDS)

    passing = retry_if_exception_type((PassingFault, requests.RequestException))
    return Retrying(stop=stop_after_attempt(retries + 1), wait=pause, retry=passing, reraise=True)(
        ask
    )
