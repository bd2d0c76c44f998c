"""Pickles what travels between the processes of one run. Nothing that is stored or shared is ever pickled."""

import pickle
from collections.abc import Callable
from functools import _lru_cache_wrapper, lru_cache
from io import BytesIO
from typing import Any

from ray.cloudpickle import CloudPickler


class _Pickler(CloudPickler):  # type: ignore[misc]
    """Ray's pickler, which can also send an object that memoises its own methods."""

    def reducer_override(self, thing: Any) -> Any:
        # An object's own memo has no name to be found by, so it travels empty.
        if isinstance(thing, _lru_cache_wrapper) and (
            hasattr(thing.__wrapped__, "__self__") or "<" in thing.__qualname__
        ):
            return _memoised, (thing.__wrapped__, thing.cache_parameters()["maxsize"])
        return super().reducer_override(thing)


def _memoised(function: Callable[..., Any], size: int | None) -> Any:
    return lru_cache(size)(function)


def pickled(thing: object) -> bytes:
    """Pickles by hand, since arrays that Ray passes by itself arrive read-only, which worlds do not expect."""
    _Pickler(file := BytesIO()).dump(thing)
    return file.getvalue()


def unpickled(message: bytes) -> Any:
    return pickle.loads(message)
