"""The `posts` keys of `manyfolk people --posts`."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from manyfolk.core.errors import suggest
from manyfolk.core.settings import Mistake, Settings, Text, first_repeat, listed
from manyfolk.people.persona import POSTS
from manyfolk.people.vocabulary import LEVELS, attribute_named

ANY_LANGUAGE = "any"
_MOST_LEVELS = 12
_KNOWN = {name: levels for name, levels in LEVELS.items() if len(levels) <= _MOST_LEVELS}
_TAKEN = ("person", "weight", "post_count", "labelled_by", POSTS)
_NOT_SENSITIVE = ("gender", "age_group", "education", "income", "region")

LevelShares = dict[Text, Annotated[float, Field(gt=0)] | None]
"""An attribute's levels, with the share of authors that is expected in each, if the user knows."""


def _spelled_out(value: Any) -> Any:
    """Expands `infer` to names with levels. It may list names, and a name may have a list of levels or none."""
    value = listed(value)
    if isinstance(value, list | tuple):
        if not all(isinstance(name, str) for name in value):
            raise ValueError("Give a list of names, or names with levels: {party: null, diet: [Vegan, Omnivore]}.")
        value = dict.fromkeys(value)
    if not isinstance(value, dict):
        return value
    attributes = {}
    for name, levels in value.items():
        if levels is None:
            usual = attribute_named(name) or name.casefold()
            if usual not in _KNOWN:
                advice = f"List its levels, as in posts.infer.diet=[Vegan, Omnivore]. {suggest(name, _KNOWN)}"
                raise Mistake(f"{name!r} is not a usual attribute. {advice}")
            name, levels = usual, _KNOWN[usual]
        levels = listed(levels)
        if isinstance(levels, list | tuple):
            if not all(isinstance(level, str) for level in levels):
                raise Mistake("Give each level as a word or two, such as [Vegan, Omnivore].", name)
            levels = dict.fromkeys(levels)
        attributes[name] = levels
    return attributes


def _usable(attributes: dict[str, LevelShares]) -> dict[str, LevelShares]:
    columns = [*_TAKEN, *(f"{name}_confidence" for name in attributes), *attributes]
    if (place := first_repeat(columns)) is not None:
        raise Mistake(f"The pool already has a column {columns[place]!r}. Call the attribute something else.")
    for name, levels in attributes.items():
        if not 2 <= len(levels) <= _MOST_LEVELS or first_repeat(list(levels)) is not None:
            raise Mistake(f"Give from 2 to {_MOST_LEVELS} different levels.", name)
        if len({share is None for share in levels.values()}) > 1:
            raise Mistake("Give every level its share, or none.", name)
    return attributes


class PostsSettings(Settings):
    """How a file of posts becomes a pool of people."""

    author: Text | None = None
    """The column that says who wrote a post, if it has no usual name. In JSON, a dotted path such as `user.name`."""
    text: Text | None = None
    """The column that holds the post, likewise."""
    language: Annotated[Text, AfterValidator(str.casefold)] = "en"
    """Keep the authors who write mostly in this language: an ISO 639 code, or `any`."""
    fewest: int = Field(default=5, ge=1)
    """Keep the authors with at least this many posts."""
    repetition: float = Field(default=0.28, ge=0, le=1)
    """Keep the authors whose posts share at most this much of their words, pair by pair."""
    infer: Annotated[
        dict[Text, LevelShares], Field(min_length=1), BeforeValidator(_spelled_out), AfterValidator(_usable)
    ] = Field(default=["gender", "race", "age_group", "ideology", "party"], validate_default=True)
    """The attributes to infer: a list of usual ones, or each name with its levels or their shares."""
    sample: int = Field(default=200, ge=10)
    """How many authors the language model labels. A classifier learns from them, and labels the rest."""
    keep_text: bool | None = None
    """Save some of each author's posts as `sample_posts`. By default, not beside a sensitive guess, such as race."""

    @property
    def sensitive(self) -> list[str]:
        """The inferred attributes that could harm an author who is identified. Any that the user defines counts."""
        return [name for name in self.infer if name not in _NOT_SENSITIVE]
