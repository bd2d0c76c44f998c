"""Survey questions as a study writes them, and the closed items that they come down to."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from manyfolk.core.errors import suggest
from manyfolk.core.settings import Mistake, Names, Settings, Text, Words, first_repeat
from manyfolk.features.survey.scale_numbers import parse_label, scale_numbers
from manyfolk.people.attributes import number_text
from manyfolk.people.cleaning import has_opposite, is_no_opinion
from manyfolk.people.labels import plain
from manyfolk.predictors.themes import MOST_THEMES
from manyfolk.stats.items import Item, Needs, Part

MOST_OPTIONS, LONGEST_OPTION = 100, 1000
MOST_NUMBERS, LARGEST_NUMBER = 11, 1e15
_MAY_END_A_SCALE = {
    plain(label) for label in ("Not sure", "Unsure", "Unknown", "Missing", "No response", "Not provided")
}


def _is_being_loaded(info: ValidationInfo) -> bool:
    """Whether a study comes from its author. A run's record is read with no context, and stays as it was run."""
    return info.context is not None


def _end_off_the_scale(options: tuple[str, ...]) -> int | None:
    """The place of a first or last option such as "Don't know". After words, "Not sure" may end a scale of sureness."""
    for place, rest in ((len(options) - 1, options[:-1]), (0, options[1:])):
        words = parse_label(options[place]).words
        if not is_no_opinion(words) or has_opposite(words, rest):
            continue
        if plain(words) not in _MAY_END_A_SCALE or (words == options[place] and scale_numbers(rest)):
            return place
    return None


def _carried(carry: Any) -> Any:
    return {"from": carry} if isinstance(carry, str) else carry


def _named(rows: Any) -> Any:
    """Turns a list of a matrix's rows into a mapping, in which each row is its own name."""
    if isinstance(rows, list) and all(isinstance(row, str) for row in rows):
        if (place := first_repeat(rows)) is not None:
            raise Mistake(f"{rows[place]!r} is listed twice.", place)
        return {row: row for row in rows}
    return rows


class Carry(Settings):
    """Options or rows that are carried forward from earlier tick boxes."""

    source: Text = Field(alias="from")
    """A `multiple` question. Options or rows that it does not have are always shown."""
    ticked: bool = True
    """False shows those that the person did not tick."""


class QuestionSettings(Settings):
    """One question of a study."""

    text: Text
    """The question. `{name}` stands for a factor, an earlier question's answer, or an attribute."""
    type: Literal["single", "multiple", "scale", "matrix", "number", "ranking", "maxdiff", "text"] = "single"
    """A `multiple` choice asks each option as Yes or No, and `text` is answered in a person's own words."""
    condition: Text | None = Field(default=None, alias="if")
    """Who is asked: a SQL condition on attributes, factors and earlier answers, such as `cook = 'Yes'`."""
    options: Annotated[Words, Field(max_length=MOST_OPTIONS)] = ()
    """The answers. For a scale or a matrix they are in order."""
    scores: tuple[float, ...] = Field(default=(), validate_default=True)
    """What each option of a scale or a matrix scores. By default, the numbers in the options, or else 1, 2, 3..."""
    rows: Annotated[dict[Text, Text], BeforeValidator(_named)] = Field(default_factory=dict)
    """For a matrix: the statements, as a list or by name."""
    range: tuple[float, float] | None = None
    """For a number, or a scale with no words: the lowest and the highest answer."""
    paraphrases: Annotated[tuple[Text, ...], Field(max_length=5)] = ()
    """Other wordings. Results average over all wordings, and intervals include how much they differ."""
    recall: Words = ()
    """Earlier closed questions whose answers the person sees."""
    carry: Annotated[Carry | None, BeforeValidator(_carried)] = None
    """Earlier tick boxes. Each person sees only the options or rows that they ticked there."""
    by_arm: dict[Text, dict[Text, Text]] = Field(default_factory=dict)
    """The words that a `{name}` in the text stands for, by arm. A `sweep` fills this in."""
    set_size: int | None = Field(default=None, ge=3, le=7)
    """For a MaxDiff: how many options a set shows. By default 4, or 3 where there are under five."""
    goal: Text | None = None
    """In a message test: the option that the best message raises. By default the first, or a scale's positive end."""
    needs: Needs = "mean"
    """What the research question needs to be right. It picks the checks on the card."""
    sample: int = Field(default=12, ge=1)
    """For free text: how many people answer."""
    themes: Annotated[bool | Annotated[Names, Field(max_length=MOST_THEMES)], Field(union_mode="left_to_right")] = False
    """For free text: the themes to code it into, or true to have the model find them."""

    @property
    def is_preference(self) -> bool:
        return self.type in ("ranking", "maxdiff")

    @field_validator("scores")
    @classmethod
    def _from_the_options(cls, scores: tuple[float, ...], info: ValidationInfo) -> tuple[float, ...]:
        """Fills in the scores from the options' numbers, so that a run records what its means were counted from."""
        if scores or not _is_being_loaded(info) or info.data.get("type") not in ("scale", "matrix"):
            return scores
        options = info.data.get("options", ())
        numbers = scale_numbers(options)
        return numbers if numbers and numbers != _places(options) else ()

    @model_validator(mode="after")
    def _suits_its_type(self) -> Self:
        if self.rows and self.type != "matrix":
            raise Mistake("Only a matrix has rows. Add `type: matrix`.", "rows")
        if self.type == "matrix" and not self.rows:
            raise Mistake("A matrix needs `rows`: the statements to be rated.")
        if self.range and (self.options or self.type not in ("number", "scale", "matrix")):
            raise Mistake("A range takes the place of options, with `type: number`, `scale` or `matrix`.", "range")
        if self.range and self.range[0] >= self.range[1]:
            raise Mistake("Give the lowest answer, then the highest, such as [0, 100].", "range")
        if self.range and max(map(abs, self.range)) > LARGEST_NUMBER:
            raise Mistake("A range can reach 15 digits. Ask in a larger unit.", "range")
        if self.type == "number" and not self.range:
            raise Mistake("A number needs a `range`, such as [0, 100].")
        if self.type == "text" and self.options:
            raise Mistake("Free text has no options. Remove them, or change the type.", "options")
        if self.type != "text" and not self.range and len(self.options) < 2:
            raise Mistake("Give at least two `options`, such as [Yes, No], or set `type: text`.", "options")
        if (place := first_repeat(self.options)) is not None:
            raise Mistake(f"{self.options[place]!r} is listed twice.", "options", place)
        aims = ("Yes", "No") if self.type == "multiple" else self.options or tuple(map(number_text, self.range or ()))
        if self.goal and self.goal not in aims:
            raise Mistake(f"There is no option {self.goal!r}. {suggest(self.goal, aims)}", "goal")
        for place, option in enumerate(self.options):
            if len(option) > LONGEST_OPTION:
                message = f"An option can have {LONGEST_OPTION:,} characters. Put the rest in `text`."
                raise Mistake(message, "options", place)
        if self.type in ("scale", "matrix") and "mean" in self.options:
            raise Mistake("In results, `mean` names a scale's average. Write this option another way.", "options")
        return self

    @model_validator(mode="after")
    def _has_its_own_keys(self) -> Self:
        if self.themes and self.type != "text":
            raise Mistake("Only free text has themes. Add `type: text`, or remove them.", "themes")
        if self.carry and self.type not in ("single", "multiple", "matrix"):
            raise Mistake("Options are carried into a single choice, tick boxes or a matrix's rows.", "carry")
        if self.set_size and self.type != "maxdiff":
            raise Mistake("Only a MaxDiff has sets. Add `type: maxdiff`, or remove this.", "set_size")
        if self.type == "maxdiff" and len(self.options) < (least := self.set_size or 3):
            raise Mistake(f"A set shows {least} different options, so give at least that many.", "options")
        return self

    @model_validator(mode="after")
    def _can_be_averaged(self, info: ValidationInfo) -> Self:
        is_scale = self.type in ("scale", "matrix") and bool(self.options)
        if self.scores and not is_scale:
            raise Mistake("Only the options of a scale or a matrix have scores. Remove them.", "scores")
        if self.scores and not len(self.scores) == len(set(self.scores)) == len(self.options):
            raise Mistake(f"Give each of the {len(self.options)} options a score of its own.", "scores")
        if max(map(abs, self.scores), default=0) > LARGEST_NUMBER:
            raise Mistake("A score can reach 15 digits. Use a larger unit.", "scores")
        end = _end_off_the_scale(self.options) if is_scale and _is_being_loaded(info) else None
        if end is not None:
            raise Mistake(
                f"{self.options[end]!r} is no point on the scale, but would count in its mean. Remove it, or ask with "
                "`type: single`, which has no mean.",
                "options",
                end,
            )
        return self


def items(name: str, question: QuestionSettings) -> list[Item]:
    """A question's closed items: one for each option of a multiple choice or row of a matrix, and none for text."""
    wordings, options, needs = (question.text, *question.paraphrases), question.options, question.needs
    if question.type == "text":
        return []
    if question.type == "single":
        return [Item(name, wordings, options, None, needs)]
    if question.is_preference:
        # The chances of coming first are the shares of preference, from which every order and choice follows.
        return [Item(name, tuple(f"{text}\nWhich one comes first?" for text in wordings), options, None, needs)]
    if question.type == "multiple":
        # Asked one by one, as a forced choice, which is also how careful pollsters ask it.
        return [
            Item(
                f"{name}.{option}",
                tuple(f"{text}\n{option}?" for text in wordings),
                ("Yes", "No"),
                None,
                needs,
                Part(name, option, option),
            )
            for option in options
        ]
    if question.range:
        values = round_numbers(*question.range)
        options = tuple(map(number_text, values))
    else:
        scored = dict(sorted(zip(question.scores or _places(options), options, strict=True)))
        values, options = tuple(scored), tuple(scored.values())
    if question.type != "matrix":
        return [Item(name, wordings, options, values, needs)]
    return [
        Item(
            f"{name}.{row}",
            tuple(f"{text}\n{statement}" for text in wordings),
            options,
            values,
            needs,
            Part(name, row, statement),
        )
        for row, statement in question.rows.items()
    ]


def _places(options: tuple[str, ...]) -> tuple[float, ...]:
    return tuple(map(float, range(1, len(options) + 1)))


def round_numbers(low: float, high: float) -> tuple[float, ...]:
    """The ends of a range and the roundest numbers between them, since people answer in round numbers."""
    magnitude = 10.0 ** np.floor(np.log10((high - low) / MOST_NUMBERS))
    if low.is_integer() and high.is_integer() and high - low > 1:
        magnitude = max(magnitude, 1.0)
    for step in magnitude * np.array([1, 2, 5, 10, 20]):
        between = np.arange(np.floor(low / step) + 1, np.ceil(high / step)) * step
        values = sorted({low, high, *(float(number_text(value)) for value in between)})
        if len(values) <= MOST_NUMBERS:
            break
    return tuple(values)
