"""Helpers for work that is done on demand."""

import functools
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

LEVELS_A_STACK = 30
MOST_LEVELS = 20_000

if TYPE_CHECKING:

    def lazy(compute: Callable[[Any], T]) -> T: ...

else:

    class lazy:
        """`functools.cached_property`, without the lock that triples its cost before 3.12."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self.compute = compute
            self.name = compute.__name__
            self.__doc__ = compute.__doc__

        def __get__(self, owner: Any, _: Any = None) -> Any:
            if owner is None:
                return self
            value = self.compute(owner)
            setattr(owner, self.name, value)
            return value


class _Depth(threading.local):
    levels = 0


_depth = _Depth()


def deep(function: Callable[P, T]) -> Callable[P, T]:
    """Let a function recurse through hundreds of models, by going on in a new thread's stack.

    Otherwise the recursion limit would make an answer depend on what was cached before.
    """

    def resumed(levels: int, call: Callable[[], T]) -> T:
        _depth.levels = levels
        return call()

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        levels = _depth.levels = _depth.levels + 1
        try:
            if levels % LEVELS_A_STACK:
                return function(*args, **kwargs)
            if levels > MOST_LEVELS:
                raise RecursionError
            with ThreadPoolExecutor(1) as thread:
                work = functools.partial(function, *args, **kwargs)
                return thread.submit(resumed, levels, work).result()
        finally:
            _depth.levels = levels - 1

    return call
