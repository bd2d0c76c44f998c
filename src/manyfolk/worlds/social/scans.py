"""The two loops over each person's ties: picking someone to speak to, and ranking a feed."""

import numpy as np

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.compiled import compiled

NOBODY = -1
TIME, POPULARITY, LIKENESS, DIFFERENCE = range(4)
_AVOIDANCE = 0.5
"""Someone at the other end of a topic is sought out this much less."""


@compiled
def pick_links(
    speakers: Ints,
    draws: Floats,
    liking: Floats,
    links: tuple[Ints, Ints, Ints, Ints],
    strength: Floats,
    barred: Flags,
    whereabouts: Ints,
    attitude: Floats,
) -> Ints:
    """One link each, to someone with the same `whereabouts`. `liking` is [speaker, kind of tie]."""
    starts, other, tie, kind = links
    picked = np.full(len(speakers), NOBODY)
    for row, speaker in enumerate(speakers):
        total, draw = 0.0, draws[row]
        for link in range(starts[speaker], starts[speaker + 1]):
            if whereabouts[other[link]] != whereabouts[speaker] or barred[tie[link]]:
                continue
            likeness = 1 - _AVOIDANCE * abs(attitude[speaker] - attitude[other[link]])
            weight = strength[tie[link]] ** 2 * liking[row, kind[tie[link]]] * likeness
            if weight <= 0:
                continue
            # One pass and one draw: whichever way it falls, the draw is stretched back over 0 to 1.
            total += weight
            if draw * total < weight:
                picked[row], draw = link, draw * total / weight
            else:
                draw = (draw * total - weight) / (total - weight)
    return picked


@compiled
def rank_feeds(
    readers: Ints,
    since: Ints,
    page: int,
    ranking: int,
    links: tuple[Ints, Ints, Ints, Ints],
    strength: Floats,
    barred: Flags,
    silenced: Flags,
    posts: tuple[Ints, Ints, Ints],
    stances: tuple[Ints, Floats],
    attitudes: Floats,
) -> Ints:
    """[reader, place, link or slot]: the best posts of each one's ties from `since` on, and then NOBODY."""
    starts, other, tie, _ = links
    (posted_at, words, reposts), (topic, stance) = posts, stances
    found, scores = np.full((len(readers), page + 1, 2), NOBODY), np.empty(page + 1)
    for row, reader in enumerate(readers):
        scores[:] = -np.inf
        for link in range(starts[reader], starts[reader + 1]):
            author = other[link]
            for slot in range(posted_at.shape[1]):
                if posted_at[author, slot] < since[row] or barred[tie[link]] or silenced[author]:
                    continue
                said, age = words[author, slot], (posted_at[author, slot] - since[row]) * 1e-9
                score = age + 1e-7 * strength[tie[link]]
                if ranking == POPULARITY:
                    score += reposts[author, slot]
                elif ranking != TIME:
                    gap = abs(attitudes[topic[said], reader] - stance[said]) if topic[said] >= 0 else 0.5
                    score += gap if ranking == DIFFERENCE else -gap
                place = page
                while place and scores[place - 1] < score:
                    scores[place], found[row, place] = scores[place - 1], found[row, place - 1]
                    place -= 1
                scores[place], found[row, place, 0], found[row, place, 1] = score, link, slot
    return found[:, :page]
