"""Keeps what a network has read of each conversation, so that the next turn reads only what is new."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from manyfolk.predictors.backends.local.reader import Reader
from manyfolk.predictors.backends.local.tree import Tokens

BLOCK = 32
_MOST_BYTES = 1 << 30


class Transcripts:
    """The keys and values of the conversations under way, in blocks of tokens.

    A block is always read by itself, at the same boundaries. Its arithmetic is then the same whether or not the
    earlier blocks were kept, and so a resumed conversation goes on just as it would have.
    """

    def __init__(self) -> None:
        self._blocks: dict[Tokens, dict[int, list[Any]]] = {}
        """Each block's states by layer, under all the tokens up to its end."""

    def keep_only(self, transcripts: Iterable[Tokens]) -> None:
        needed = {own[:end] for own in transcripts for end in range(BLOCK, len(own) + 1, BLOCK)}
        self._blocks = {tokens: states for tokens, states in self._blocks.items() if tokens in needed}

    def fill(self, reader: Reader, first: int, transcript: Tokens) -> tuple[int, int]:
        """Puts a transcript's whole blocks in the slots from `first`. Gives the tokens filled, and those read anew."""
        read = 0
        for end in range(BLOCK, len(transcript) + 1, BLOCK):
            slots = first + np.arange(end - BLOCK, end)
            if kept := self._blocks.get(transcript[:end]):
                reader.restore(slots, kept)
                continue
            reader.read_on(first, transcript[:end], end - BLOCK)
            read += BLOCK
            states = reader.stored(slots)
            if (len(self._blocks) + 1) * sum(own.nbytes for pair in states.values() for own in pair) <= _MOST_BYTES:
                self._blocks[transcript[:end]] = states
        return len(transcript) // BLOCK * BLOCK, read
