"""The feed: each person's latest posts, which their ties read in the order that the study chooses."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAY
from manyfolk.engine.simulation.life import Life
from manyfolk.features.social.catalogue import Catalogue
from manyfolk.features.social.delivery import REPOST, Delivery
from manyfolk.features.social.influence import Influence
from manyfolk.features.social.settings import NAME
from manyfolk.features.social.supervisor import Supervision, cut_ties
from manyfolk.features.social.tie_loops import NOBODY, RANKINGS, rank_feeds
from manyfolk.features.social.ties import Ties

_KEPT = 3
"""How many posts are kept for each person. A newer one pushes out the oldest."""


class Feed:
    """Keeps each person's latest posts, and shows them to their ties."""

    def __init__(
        self,
        life: Life,
        ties: Ties,
        catalogue: Catalogue,
        influence: Influence,
        supervision: Supervision,
        delivery: Delivery,
    ) -> None:
        self._life, self._ties, self._words = life, ties, catalogue
        self._influence, self._supervision, self._delivery = influence, supervision, delivery
        life.columns |= {name: np.full((life.size, _KEPT), -1, np.int32) for name in ("posted_at", "posted", "reposts")}
        life.columns["visited_at"] = np.zeros(life.size, np.int32)

    def publish(self, kind: int, authors: Ints, words: Ints, reposts: Ints | int = 0) -> None:
        """Posts or reposts one text for each author, if the supervisor allows. No author may appear twice."""
        columns = self._life.columns
        passing = self._supervision.lets_through(authors, words)
        self._delivery.note(kind, authors, NOBODY, words, passing)
        slots = columns["posted_at"][authors[passing]].argmin(axis=1)
        for name, values in (("posted_at", self._life.second), ("posted", words), ("reposts", reposts)):
            columns[name][authors[passing], slots] = np.broadcast_to(values, len(authors))[passing]

    def visit(self, visitors: Ints, draws: Floats) -> None:
        """Has visitors read the top posts since their last visit, up to a day old, and perhaps repost one."""
        life, columns, ties, policy = self._life, self._life.columns, self._ties, self._life.policies[NAME]
        found = rank_feeds(
            visitors,
            np.maximum(columns["visited_at"][visitors], life.second - DAY),
            policy.page,
            RANKINGS[policy.ranking],
            ties.links,
            life.shared["strength"],
            cut_ties(life),
            columns["suspended"],
            (columns["posted_at"], columns["posted"], columns["reposts"]),
            (self._words["topic"], self._words["stance"]),
            self._influence.attitudes(visitors),
        )
        columns["visited_at"][visitors] = life.second
        seen = found[:, :, 0] != NOBODY
        rows, _ = np.nonzero(seen)
        links, slots = found[seen].T
        readers, authors = visitors[rows], ties.other[links]
        words = columns["posted"][authors, slots]
        odds = np.zeros(seen.shape)
        odds[seen] = self._influence.passing_odds(readers, words) * ~self._already_known(readers, words)
        self._delivery.show(readers, links, words)

        # Each visitor reposts at most one: the first post whose cumulative probability passes their draw.
        cumulative = odds.cumsum(axis=1) / (1 + odds.sum(axis=1, keepdims=True))
        picked = np.flatnonzero((np.cumsum(draws[:, None] < cumulative, axis=1) == 1)[seen])
        picked = picked[~columns["suspended"][readers[picked]]]
        np.add.at(columns["reposts"], (authors[picked], slots[picked]), 1)
        self.publish(REPOST, readers[picked], words[picked], columns["reposts"][authors[picked], slots[picked]])

    def _already_known(self, readers: Ints, words: Ints) -> np.ndarray:
        """Whether each text is a story that its reader already knew, and so will not repost."""
        known = words < len(self._words.stories)
        known[known] = self._life.columns["knows"][readers[known], words[known]]
        return known
