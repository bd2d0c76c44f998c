"""Shards as Ray tasks. They keep nothing between steps, so Ray simply runs a lost one again."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from manyfolk.core.errors import RunStopped
from manyfolk.core.shards import Result, Shards
from manyfolk.engine.cluster.pickling import pickled, unpickled

_SECONDS_TO_START = 300
_MOST_SLOWDOWN = 10
"""How many times as long as this process's share another may take."""


def _work_on(work: bytes, share: bytes) -> bytes:
    return pickled(unpickled(work)(unpickled(share)))


_shard = ray.remote(num_cpus=1, max_retries=5)(_work_on)


class RayShards(Shards):
    """Shards that run as Ray tasks."""

    def map(self, work: Callable[[Any], Result], shares: Sequence[Any]) -> list[Result]:
        """This process does the first share, as it would otherwise only wait."""
        if len(shares) == 1:
            return [work(shares[0])]
        sent = ray.put(pickled(work))
        others = [_shard.remote(sent, pickled(share)) for share in shares[1:]]
        started = time.monotonic()
        first = work(shares[0])
        patience = _SECONDS_TO_START + _MOST_SLOWDOWN * (time.monotonic() - started)
        try:
            return [first, *map(unpickled, ray.get(others, timeout=patience))]
        except GetTimeoutError:
            raise RunStopped(f"Ray has not finished a shard in {patience:,.0f} s. Is the cluster busy?") from None
        except RayTaskError as error:
            raise error.cause from error
        except RayError as error:
            raise RunStopped(f"Shards keep dying ({str(error).strip().splitlines()[0]}).") from None
