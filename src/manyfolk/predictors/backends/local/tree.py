"""Token sequences merged into a prefix tree, so that a shared beginning is evaluated once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from manyfolk.core.arrays import Flags, Ints

Tokens = tuple[int, ...]


def shared_length(one: Sequence[int], other: Sequence[int]) -> int:
    return next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


@dataclass(frozen=True)
class OptionTokens:
    """One prompt, continued by each of its options just far enough to tell that option from the others.

    Scoring the rest of an option would only penalise the long ones: once begun, it is copied from the question.
    """

    sequences: tuple[Tokens, ...]
    start: int
    """The first position at which the sequences differ."""

    @classmethod
    def of(cls, whole: Sequence[Sequence[int]]) -> "OptionTokens":
        shared = [[shared_length(a, b) for j, b in enumerate(whole) if j != i] for i, a in enumerate(whole)]
        cut = tuple(tuple(tokens[: max(lengths) + 1]) for tokens, lengths in zip(whole, shared, strict=True))
        return cls(cut, min(shared[0]))

    @property
    def inputs(self) -> list[Tokens]:
        """What the model must read: an option's last token is only predicted."""
        return sorted({sequence[:-1] for sequence in self.sequences})


@dataclass(frozen=True)
class PassageTokens:
    """A passage's texts as tokens, and the layers whose states are averaged."""

    sequences: tuple[Tokens, ...]
    layers: tuple[int, ...]
    lens: bool = False

    @cached_property
    def forks(self) -> dict[Tokens, list[int]]:
        """Each beginning after which the sequences differ, with the tokens that follow it."""
        forks: dict[Tokens, set[int]] = {}
        for one, other in pairwise(sorted(set(self.sequences))):
            shared = shared_length(one, other)
            forks.setdefault(one[:shared], set()).update((one[shared], other[shared]))
        return {stem: sorted(tokens) for stem, tokens in forks.items()}

    @property
    def inputs(self) -> Sequence[Tokens]:
        """The sequences at whose ends states are needed."""
        return list(self.forks) if self.lens else self.sequences


class PrefixTree:
    """A tree of tokens, numbered depth first, so that a node's descendants are the run of numbers after it."""

    def __init__(self, sequences: Iterable[Tokens]) -> None:
        tokens: list[int] = []
        depths: list[int] = []
        ends: dict[int, int] = {}
        self.paths: dict[Tokens, list[int]] = {}
        path: list[int] = []
        previous: Tokens = ()
        for sequence in sorted(set(sequences)):
            shared = shared_length(previous, sequence)
            ends.update(dict.fromkeys(path[shared:], len(tokens)))
            path = path[:shared] + list(range(len(tokens), len(tokens) + len(sequence) - shared))
            tokens += sequence[shared:]
            depths += range(shared, len(sequence))
            self.paths[sequence] = path
            previous = sequence
        self.tokens = np.array(tokens, dtype=np.int64)
        self.depths = np.array(depths, dtype=np.int64)
        self._ends = np.array([ends.get(node, len(tokens)) for node in range(len(tokens))], dtype=np.int64)

    def __len__(self) -> int:
        return len(self.tokens)

    def sees(self, nodes: Ints, others: Ints) -> Flags:
        """[node, other]: whether `other` is the node itself or one of its ancestors."""
        return (others <= nodes[:, None]) & (nodes[:, None] < self._ends[others])

    def batches(self, size: int) -> list[Ints]:
        return np.split(np.arange(len(self)), range(size, len(self), size))

    def slots_for(self, size: int) -> int:
        """How many nodes' keys and values a `walk` holds at once."""
        return min(len(self), size + int(self.depths.max()))

    def walk(self, size: int) -> Iterator[tuple[Ints, Ints, Flags]]:
        """Yields each batch's nodes, the slots that they take, and which slots each sees, [node, slot].

        A batch takes the slots of nodes that are not on the path to its first, which no later node needs.
        """
        held = np.full(self.slots_for(size), -1)
        for nodes in self.batches(size):
            slots = np.flatnonzero(~self.sees(nodes[:1], held)[0] | (held < 0))[: len(nodes)]
            held[slots] = nodes
            yield nodes, slots, self.sees(nodes, held) & (held >= 0)
