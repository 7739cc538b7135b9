"""Progress bars, and work spread over threads."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar('T')
R = TypeVar('R')


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == 'linux' else os.cpu_count() or 1


def compute_threads() -> int:
    """Every core, unless OMP_NUM_THREADS says fewer, as it does for torch."""
    limit = os.environ.get('OMP_NUM_THREADS', '')
    return min(cores(), int(limit) or 1) if limit.isdecimal() else cores()


def progress(items: Iterable[Any] | None, title: str, **options: Any) -> Any:
    """A bar that appears only for slow work, and redraws rarely when the output is a log file."""
    pause = 0.2 if sys.stderr.isatty() else 20
    first_process = os.environ.get('RANK', '0') == '0'
    options = dict(mininterval=pause, maxinterval=60, delay=max(pause, 1), leave=False) | options
    return tqdm(items, title, disable=not first_process, **options)


def threaded(function: Callable[[T], R], items: Iterable[T], ahead: int = 16) -> Iterator[R]:
    """``map`` on threads, holding at most ``ahead`` results that have not been taken."""
    with ThreadPoolExecutor(min(cores(), ahead)) as pool:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
