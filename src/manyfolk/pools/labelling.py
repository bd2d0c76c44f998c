"""Has the language model read authors' posts, and say what kind of person wrote them."""

from collections.abc import Sequence

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import RunStopped
from manyfolk.core.resources import read_toml
from manyfolk.people.posts.authors import Author, leading
from manyfolk.predictors.backends.protocol import Choice, offered
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.question import ORDERS, fill
from manyfolk.stats.logits import centred_logits, from_logits

CHARACTERS_READ = 800
_WORDS = read_toml(__package__, "labelling.toml")


def ask_model(
    gateway: TextGateway, authors: Sequence[Author], attributes: Sequence[tuple[str, tuple[str, ...]]]
) -> list[Floats]:
    """The model's probabilities [author, level] for each attribute, averaged over both orders of the levels.

    They are divided by those that it gives to posts which say nothing, so that its own lean is gone whatever the
    authors' real shares are. An author's row is NaN if either order went unanswered.
    """
    everyone = [*_WORDS["blank_authors"], *(leading(author.posts, CHARACTERS_READ) for author in authors)]
    # One request, so that a local model reads an author's posts once for all the attributes.
    choices = [_choice(posts, *asked, order) for posts in everyone for asked in attributes for order in range(ORDERS)]
    answers = gateway.choose(choices, "labels").reshape(len(everyone), len(attributes), ORDERS, -1)
    labels = []
    for place, (attribute, levels) in enumerate(attributes):
        logits = centred_logits(answers[:, place, :, : len(levels)]).mean(axis=1)
        blank, own = np.split(logits, [len(everyone) - len(authors)])
        answered = blank[~np.isnan(blank[:, 0])]
        labels.append(from_logits(own - answered.sum(axis=0) / max(len(answered), 1)))
        unanswered = np.isnan(labels[-1][:, 0]).sum()
        if unanswered * 2 > len(authors):
            raise RunStopped(
                f"The model gave no {attribute} for {unanswered:,} of {len(authors):,} authors. "
                f"{gateway.why_unanswered('labels')} Leave it out of posts.infer, or use another model."
            )
    return labels


def _choice(posts: Sequence[str], attribute: str, levels: tuple[str, ...], reverse: int) -> Choice:
    parts = {
        "posts": "\n".join(fill(_WORDS["post"], {"post": post}) for post in posts),
        "attribute": _WORDS["attributes"].get(attribute, attribute.replace("_", " ")),
        "options": offered(levels, reverse),
    }
    return Choice(fill(_WORDS["question"], parts), fill(_WORDS["persona"], parts), levels)
