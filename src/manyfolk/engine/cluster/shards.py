"""Shards as Ray tasks. They keep nothing between steps, so Ray simply runs a lost one again."""

from collections.abc import Callable, Sequence
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from manyfolk.core.errors import RunStopped
from manyfolk.core.shards import Result, Shards
from manyfolk.engine.cluster.pickling import pickled, unpickled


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
        first = work(shares[0])
        try:
            return [first, *map(unpickled, ray.get(others))]
        except RayTaskError as error:
            raise error.cause from error
        except RayError as error:
            raise RunStopped(f"Shards keep dying ({str(error).strip().splitlines()[0]}).") from None
