"""Who knows whom. Every arm and replicate begins with the same ties."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints

KINDS = ("family", "friend", "colleague")
FAMILY, FRIEND, COLLEAGUE = range(3)


@dataclass(frozen=True)
class Ties:
    ends: Ints
    """[tie, 2], with the lower number first."""
    kind: Ints
    strength: Floats
    """At the start, from 0 to 1."""
    starts: Ints
    """Each person's links run from their entry here to the next. A tie has a link at each end."""
    other: Ints
    """[link]: the person at the far end."""
    tie: Ints
    """[link]."""

    @classmethod
    def of(cls, size: int, ends: Ints, kind: Ints, strength: Floats) -> "Ties":
        """Of a pair that is given twice, the first stands."""
        ends = np.sort(ends, axis=1).astype(np.int32)
        _, kept = np.unique(ends[:, 0].astype(np.int64) * size + ends[:, 1], return_index=True)
        kept = kept[ends[kept, 0] != ends[kept, 1]]
        ends = ends[kept]
        order = np.argsort(ends.ravel(), kind="stable")
        starts = np.append(0, np.cumsum(np.bincount(ends.ravel(), minlength=size)))
        links = ends.ravel()[order ^ 1], (order // 2).astype(np.int32)
        return cls(ends, kind[kept].astype(np.int8), strength[kept].astype(np.float32), starts, *links)

    @property
    def degrees(self) -> Ints:
        return np.diff(self.starts)

    @property
    def links(self) -> tuple[Ints, Ints, Ints, Ints]:
        """For compiled loops."""
        return self.starts, self.other, self.tie, self.kind

    def table(self) -> pl.DataFrame:
        source, target = self.ends.T
        kinds = pl.Series(KINDS).gather(self.kind)
        return pl.DataFrame({"source": source, "target": target, "kind": kinds, "strength": self.strength})

    def shape(self, sampled: int = 4000) -> dict[str, float]:
        """Clustering is the mean share of a person's acquaintances who know each other, over evenly spaced people."""
        from scipy import sparse

        size, degrees = len(self.degrees), self.degrees
        knows = sparse.csr_array((np.ones(len(self.other), np.float32), self.other, self.starts), (size, size))
        some = np.unique(np.linspace(0, size - 1, sampled).astype(int))
        closed, pairs = (knows[some] @ knows).multiply(knows[some]).sum(axis=1), degrees[some] * (degrees[some] - 1)
        return {
            "mean_degree": float(degrees.mean()),
            "median_degree": float(np.median(degrees)),
            "clustering": float(np.mean(closed / pairs.clip(1))),
            "transitivity": float(closed.sum() / max(pairs.sum(), 1)),
        }
