import time
from collections.abc import Awaitable, Callable, Iterable

Figures = dict[str, float]


def percentile(samples: Iterable[float], share: float) -> float:
    ordered = sorted(samples)
    return ordered[min(int(len(ordered) * share), len(ordered) - 1)]


async def milliseconds(call: Callable[[], Awaitable[object]], times: int) -> list[float]:
    """Times each call, after one untimed call to warm up."""
    samples = []
    for _ in range(times + 1):
        started = time.perf_counter()
        await call()
        samples.append((time.perf_counter() - started) * 1000)
    return samples[1:]
