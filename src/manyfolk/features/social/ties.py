"""Who knows whom. Every arm and replicate begins with the same ties."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats, Ints, slices
from manyfolk.core.grouping import grouped
from manyfolk.features.social.tie_loops import closed_pairs

KINDS = ("family", "friend", "colleague")
FAMILY, FRIEND, COLLEAGUE = range(3)


@dataclass
class Ties:
    """An undirected network, as a list of ties and as each person's links in compressed sparse rows."""

    ends: Ints
    """The two people [tie, 2] of each tie, with the lower number first."""
    kind: Ints
    strength: Floats
    """Each tie's strength at the start, from 0 to 1."""
    starts: Ints
    """Each person's links run from their entry here to the next. A tie has a link at each end."""
    other: Ints
    """The person at the far end of each link."""
    tie: Ints
    """The tie that each link belongs to."""
    link_kind: Ints
    """The kind of each link's tie."""

    @classmethod
    def of(cls, size: int, ends: Ints, kind: Ints, strength: Floats) -> "Ties":
        """Builds the network, dropping ties to oneself. If a pair is given twice, the first is kept."""
        low, high = np.minimum(*ends.T).astype(np.int32), np.maximum(*ends.T).astype(np.int32)
        kept = grouped(high, size)[0]
        kept = kept[grouped(low[kept], size)[0]]
        low, high = low[kept], high[kept]
        distinct = (low != high) & ((np.diff(low, prepend=np.int32(-1)) | np.diff(high, prepend=np.int32(-1))) != 0)
        kept, ends = kept[distinct], np.column_stack([low[distinct], high[distinct]])
        del low, high
        kind, strength = kind[kept].astype(np.int8), strength[kept].astype(np.float32)
        order, starts = grouped(ends.ravel(), size)
        other, tie = ends.ravel()[order ^ 1], order >> 1
        return cls(ends, kind, strength, starts, other, tie, kind[tie])

    @property
    def degrees(self) -> Ints:
        return np.diff(self.starts)

    @property
    def links(self) -> tuple[Ints, Ints, Ints, Ints]:
        """The links' arrays for compiled loops, with unsigned indexes, which are quicker there."""
        other, tie = (own.view(f"u{own.itemsize}") for own in (self.other, self.tie))
        return self.starts, other, tie, self.link_kind

    def link(self, person: int, other: int) -> int:
        """The link from a person to one of their ties."""
        first, last = self.starts[person : person + 2]
        return int(first + np.argmax(self.other[first:last] == other))

    def are_tied(self, pairs: Ints) -> Flags:
        """Whether each pair [pair, 2] has a tie."""
        first, counts = self.starts[pairs[:, 0]], self.degrees[pairs[:, 0]]
        own = np.repeat(np.arange(len(pairs)), counts)
        links = (first - counts.cumsum() + counts)[own] + np.arange(len(own))
        return np.bincount(own, self.other[links] == pairs[own, 1], len(pairs)) > 0

    def add_friends(self, ends: Ints, strength: float) -> None:
        """Adds new ties after the others. No array is changed in place, so a shallow copy grows by itself."""
        order = ends.ravel().argsort(kind="stable")
        places = self.starts[ends.ravel()[order] + 1]
        self.other = np.insert(self.other, places, ends.ravel()[order ^ 1])
        self.tie = np.insert(self.tie, places, len(self.kind) + (order >> 1))
        self.link_kind = np.insert(self.link_kind, places, FRIEND)
        self.starts = self.starts + np.bincount(ends.ravel() + 1, minlength=len(self.starts)).cumsum()
        self.ends = np.concatenate([self.ends, ends.astype(self.ends.dtype)])
        self.kind = np.append(self.kind, np.full(len(ends), FRIEND, self.kind.dtype))
        self.strength = np.append(self.strength, np.full(len(ends), strength, self.strength.dtype))

    def totals(self, values: Floats) -> Floats:
        """Each person's sum of a value over their ties."""
        totals = np.zeros(len(self.starts) - 1)
        for some in slices(len(values)):
            np.add.at(totals, self.ends[some].ravel(), values[some].repeat(2).astype(float))
        return totals

    def table(self) -> pl.DataFrame:
        source, target = self.ends.T
        kinds = pl.Series(KINDS, dtype=pl.Enum(KINDS)).gather(self.kind)
        return pl.DataFrame({"source": source, "target": target, "kind": kinds, "strength": self.strength})

    def shape(self, sampled: int = 4000) -> dict[str, float]:
        """The network's degrees and clustering.

        Clustering is the mean share of a person's acquaintances who know each other, over evenly spaced people.
        """
        size, degrees = len(self.degrees), self.degrees
        some = np.unique(np.linspace(0, size - 1, sampled).astype(int))
        closed, pairs = closed_pairs(some, self.starts, self.other), degrees[some] * (degrees[some] - 1)
        return {
            "mean_degree": float(degrees.mean()),
            "median_degree": float(np.median(degrees)),
            "clustering": float(np.mean(closed / pairs.clip(1))),
            "transitivity": float(closed.sum() / max(pairs.sum(), 1)),
        }
