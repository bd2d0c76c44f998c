"""The feed: each person's latest posts, which their ties read in the order that the study chooses."""

from typing import get_args

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAY
from manyfolk.engine.simulation.life import Life
from manyfolk.features.social.catalogue import Catalogue
from manyfolk.features.social.influence import Influence
from manyfolk.features.social.post_office import REPOST, PostOffice
from manyfolk.features.social.scans import NOBODY, rank_feeds
from manyfolk.features.social.settings import NAME, Ranking
from manyfolk.features.social.supervisor import Supervision, barred
from manyfolk.features.social.ties import Ties

_KEPT = 3
"""Posts for each person. A newer one pushes out the oldest."""


class Feed:
    def __init__(
        self,
        life: Life,
        ties: Ties,
        catalogue: Catalogue,
        influence: Influence,
        supervision: Supervision,
        office: PostOffice,
    ) -> None:
        self._life, self._ties, self._words = life, ties, catalogue
        self._influence, self._supervision, self._office = influence, supervision, office
        life.columns |= {name: np.full((life.size, _KEPT), -1, np.int32) for name in ("posted_at", "posted", "reposts")}
        life.columns["visited_at"] = np.zeros(life.size, np.int32)

    def publish(self, kind: int, authors: Ints, words: Ints, reposts: Ints | int = 0) -> None:
        """Each author at most once."""
        columns = self._life.columns
        passing = self._supervision.lets_through(authors, words)
        self._office.note(kind, authors, NOBODY, words, passing)
        slots = columns["posted_at"][authors[passing]].argmin(axis=1)
        for name, values in (("posted_at", self._life.second), ("posted", words), ("reposts", reposts)):
            columns[name][authors[passing], slots] = np.broadcast_to(values, len(authors))[passing]

    def visit(self, visitors: Ints, draws: Floats) -> None:
        """They read the best of what is new since their last visit, up to a day old, and may repost one."""
        life, columns, ties, policy = self._life, self._life.columns, self._ties, self._life.policies[NAME]
        found = rank_feeds(
            visitors,
            np.maximum(columns["visited_at"][visitors], life.second - DAY),
            policy.page,
            get_args(Ranking).index(policy.ranking),
            ties.links,
            life.shared["strength"],
            barred(life),
            columns["suspended"],
            (columns["posted_at"], columns["posted"], columns["reposts"]),
            (self._words["topic"], self._words["stance"]),
            self._influence.attitudes(visitors),
        )
        columns["visited_at"][visitors] = life.second
        seen = found[:, :, 0] != NOBODY
        (rows, _), (links, slots) = np.nonzero(seen), found[seen].T
        readers, authors = visitors[rows], ties.other[links]
        words = columns["posted"][authors, slots]
        odds = np.zeros(seen.shape)
        odds[seen] = self._influence.passing_odds(readers, words) * ~self._old_news(readers, words)
        self._office.show(readers, links, words)

        reach = odds.cumsum(axis=1) / (1 + odds.sum(axis=1, keepdims=True))
        picked = np.flatnonzero((np.cumsum(draws[:, None] < reach, axis=1) == 1)[seen])
        picked = picked[~columns["suspended"][readers[picked]]]
        np.add.at(columns["reposts"], (authors[picked], slots[picked]), 1)
        self.publish(REPOST, readers[picked], words[picked], columns["reposts"][authors[picked], slots[picked]])

    def _old_news(self, readers: Ints, words: Ints) -> np.ndarray:
        """Nobody reposts a story that they already knew."""
        known = words < len(self._words.stories)
        known[known] = self._life.columns["knows"][readers[known], words[known]]
        return known
