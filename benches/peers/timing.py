"""The one rule for timing, which the R and Rust contestants follow too."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def best_time(call: Callable[[], T], window: float) -> tuple[float, T]:
    """The least seconds of at least two runs that fill `window` seconds, and the result."""
    times: list[float] = []
    began = time.perf_counter()
    while len(times) < 2 or time.perf_counter() - began < window:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result
