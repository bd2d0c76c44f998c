"""Has spotlight people answer the direct messages that they get, in their own words."""

import numpy as np

from manyfolk.core.arrays import Ints
from manyfolk.core.clock import DAY, HOUR
from manyfolk.engine.simulation.life import Life
from manyfolk.features.social.catalogue import Catalogue
from manyfolk.features.social.delivery import MESSAGE, Delivery
from manyfolk.features.social.ties import Ties

_HOURS = (10, 14, 18, 22)
"""When people catch up on their messages. A model writes many replies in little more time than one."""


class Replying:
    """Keeps the messages that await an answer. An answer is not answered, or two people would never stop."""

    def __init__(self, life: Life, ties: Ties, catalogue: Catalogue, delivery: Delivery, spotlight: Ints) -> None:
        self._life, self._ties, self._words, self._delivery = life, ties, catalogue, delivery
        self._spotlight = spotlight if life.minds.services else spotlight[:0]
        life.shared["unanswered"] = np.zeros((0, 3), int)

    def note(self, senders: Ints, links: Ints, words: Ints) -> None:
        """Takes note of messages that have been delivered."""
        if len(self._spotlight):
            got = np.column_stack([self._ties.other[links], senders, words])
            shared = self._life.shared
            shared["unanswered"] = np.concatenate([shared["unanswered"], got[np.isin(got[:, 0], self._spotlight)]])

    def answer(self) -> None:
        life = self._life
        if life.second % DAY / HOUR not in _HOURS or not len(waiting := life.shared["unanswered"]):
            return
        life.shared["unanswered"] = waiting[:0]
        links = np.array([self._ties.link(one, other) for one, other, _ in waiting])
        uncut = ~life.shared["cut"][self._ties.tie[links]]
        (writers, _, got), links = waiting[uncut].T, links[uncut]
        replies = self._words.write_replies(writers, got)
        self._delivery.send(MESSAGE, writers[replies >= 0], links[replies >= 0], replies[replies >= 0])
