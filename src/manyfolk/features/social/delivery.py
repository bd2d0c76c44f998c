"""Delivers what people send, past the supervisor, and keeps the record of it."""

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Ints
from manyfolk.core.clock import moments
from manyfolk.engine.simulation.life import Life
from manyfolk.features.social.influence import Influence
from manyfolk.features.social.parameters import SocialParameters
from manyfolk.features.social.supervisor import Supervision
from manyfolk.features.social.tie_loops import NOBODY
from manyfolk.features.social.ties import FAMILY, Ties

KINDS = ("message", "talk", "post", "repost", "read")
MESSAGE, TALK, POST, REPOST, READ = range(len(KINDS))


class Delivery:
    """Carries messages, talk and posts to their recipients, strengthens the ties used, and fills `messages`."""

    def __init__(self, life: Life, ties: Ties, influence: Influence, supervision: Supervision) -> None:
        self._life, self._ties, self._influence, self._supervision = life, ties, influence, supervision
        self._parameters = life.parameters[SocialParameters]
        life.shared["strength"] = ties.strength.copy()
        life.columns["exchanges"] = np.zeros((life.size, len(KINDS)), np.int32)
        self._noted: list[list[np.ndarray]] = []

    def send(self, kind: int, senders: Ints, links: Ints, words: Ints) -> Flags:
        """Delivers direct messages, which pass the supervisor, or talk, which does not. It flags those that arrive."""
        life = self._life
        recipients, ties = self._ties.other[links], self._ties.tie[links]
        passing = np.ones(len(senders), bool)
        if kind == MESSAGE:
            online = ~life.columns["suspended"][senders]
            passing = self._supervision.lets_through(senders, words)
            self._supervision.watch_ties(senders[online], links[online], words[online])
        self.note(kind, senders, recipients, words, passing)
        recipients, ties = recipients[passing], ties[passing]
        strength = life.shared["strength"]
        self._influence.receive(recipients, words[passing], strength[ties])
        strength[ties] += self._parameters.bonding * (1 - strength[ties])
        for rows in (senders[passing], recipients):
            life.columns["loneliness"][rows] *= 1 - self._parameters.company
        return passing

    def show(self, readers: Ints, links: Ints, words: Ints) -> None:
        """Delivers the posts that people read in their feeds. Each link leads from a reader to an author."""
        authors = self._ties.other[links]
        self._supervision.watch_ties(authors, links, words)
        self.note(READ, authors, readers, words, True)
        self._influence.receive(readers, words, self._life.shared["strength"][self._ties.tie[links]])

    def note(self, kind: int, senders: Ints, recipients: Ints | int, words: Ints, delivered: Flags | bool) -> None:
        """Counts messages, and buffers their rows until `record`."""
        life = self._life
        np.add.at(life.columns["exchanges"][:, kind], recipients if kind == READ else senders, np.int32(1))
        numbers = (np.asarray(own, np.int32) for own in (senders, recipients, words))
        self._noted.append(list(np.broadcast_arrays(life.second, np.int8(kind), *numbers, delivered)))

    def end_day(self, share_of_day: float) -> None:
        """Weakens all ties but family ones, and writes the buffered messages."""
        strength = self._life.shared["strength"]
        kept_in_a_day = 0.5 ** (1 / self._parameters.tie_half_life)
        np.multiply(strength, kept_in_a_day**share_of_day, out=strength, where=self._ties.kind != FAMILY)
        self.record()

    def record(self) -> None:
        if not self._noted:
            return
        seconds, kinds, senders, recipients, words, delivered = map(np.concatenate, zip(*self._noted, strict=True))
        self._noted.clear()
        rows = {
            "time": moments(self._life.start, seconds),
            "kind": pl.Series(KINDS, dtype=pl.Enum(KINDS)).gather(kinds),
        }
        rows |= {"sender": pl.Series(senders), "recipient": pl.Series(recipients).replace(NOBODY, None)}
        self._life.add_rows("messages", pl.DataFrame(rows | {"words": words, "delivered": delivered}))
