"""The `election` block of a study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Final, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, WrapValidator, model_validator

from manyfolk.core.errors import suggest
from manyfolk.core.settings import Mistake, Settings, StudyPath, Text, beside_study, first_repeat

TURNOUT, VOTE = "turnout", "vote"
DEMOCRATIC, REPUBLICAN, OTHER = PARTIES = ("Democratic", "Republican", "Other")
OFFICIAL: Final = "official"
COLLEGE_YEARS = (2016, 2020, 2024, 2028)
SMALLEST_POLL = 10
"""The fewest respondents that a forecast may rest on. With fewer, errors are too far from normal to give chances."""


class Candidate(Settings):
    """One candidate on the ballot."""

    about: Text
    """Who they are and what they stand for. It is all that voters are told."""
    name: Text | None = None
    """What voters call them. By default, their key."""


def _described(value: Any) -> Any:
    about = value.get("about") if isinstance(value, dict) else value
    if about is None or not str(about).strip():
        raise ValueError("This candidate has no description. Say who they are and what they stand for, in `about`.")
    return {"about": value} if isinstance(value, str) else value


def _results(value: Any, _: Any, info: ValidationInfo) -> str | Path | None:
    if value is None:
        return None
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError(f"Give {OFFICIAL} or the path of a file of votes.")
    return OFFICIAL if str(value).casefold() == OFFICIAL else beside_study(value, info)


def _without_percent_sign(value: Any) -> Any:
    return value.strip().removesuffix("%") if isinstance(value, str) else value


Candidates = dict[Text, Annotated[Candidate, BeforeValidator(_described)]]
Points = Annotated[float, BeforeValidator(_without_percent_sign)]
Rate = Annotated[Points, Field(gt=0, lt=100), AfterValidator(lambda rate: rate / 100 if rate >= 1 else rate)]


class ElectionSettings(Settings):
    """The `election` block of a study: the race, how it is counted, and what is known of it."""

    office: Text
    """It follows "running for": `president`, `mayor of Dover`."""
    candidates: Annotated[Candidates, Field(min_length=2, max_length=30)]
    """From 2 to 30, by the key that results go under. A text alone stands for `about`."""
    year: int | None = None
    """The model is told it. The Electoral College needs 2016, 2020, 2024 or 2028."""
    rule: Literal["plurality", "by-region", "electoral-college"] = "plurality"
    """`plurality` counts all votes together, and `by-region` gives one seat for each region."""
    regions: Text | None = None
    """The people's column that says where each one votes. For the College, it is `state`."""
    blind: bool = False
    """Hides the year and the candidates' names from the model."""
    poll: dict[Text, Annotated[Points, Field(gt=0)]] = Field(default_factory=dict)
    """Candidates' shares in a poll of all voters. The rest are undecided, and many of those widen the forecast."""
    poll_size: Annotated[int, Field(ge=SMALLEST_POLL)] | None = None
    """How many people the poll asked. By default, it errs like a published poll of several hundred."""
    whole_electorate: bool = False
    """True if those whom `people.where` picks are all who can vote, so that the poll and past results are theirs."""
    previous: StudyPath | None = None
    """A file of the last election's votes, by region."""
    turnout: Rate | None = None
    """The share of the electorate expected to vote. By default, it comes from `previous`, or from the model."""
    error: Annotated[Points, Field(ge=0.1, le=25)] | None = None
    """How far off a forecast like this one usually is, overall, in points of a two-way share."""
    results: Annotated[Literal["official"] | Path | None, WrapValidator(_results)] = None
    """A file of the votes as they fell, or `official` for the College. They score the forecast, and never shape it."""

    @property
    def college(self) -> bool:
        return self.rule == "electoral-college"

    def check_known(self, keys: Mapping[str, object], *place: str | int, mend: str = "") -> None:
        """Refuses any key that is not a candidate's."""
        for key in keys:
            if key not in self.candidates:
                message = f"There is no candidate {key!r}. {suggest(key, self.candidates)} {mend}"
                raise Mistake(message.strip(), *place, key)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        keys = list(self.candidates)
        for names in (keys, [candidate.name or key for key, candidate in self.candidates.items()]):
            if (place := first_repeat(names)) is not None:
                raise Mistake(f"Two candidates are called {names[place]!r}.", "candidates", keys[place])
        self.check_known(self.poll, "poll", mend="Leave the undecided out: they are what the shares lack of 100.")
        if self.poll_size and not self.poll:
            raise Mistake("There is no poll. Give its shares in `poll`, or remove this.", "poll_size")
        if len(self.poll) == 1:
            raise Mistake("A poll needs the shares of at least two candidates.", "poll")
        if (total := sum(self.poll.values())) > 102:
            message = f"The poll's shares sum to {total:g}. They may fall short of 100, but not pass it."
            raise Mistake(f"{message} Turn any counts into percentages, and give their total as `poll_size`.", "poll")
        if self.rule == "by-region" and not self.regions:
            raise Mistake("Name the people's column of regions, such as `regions: ward`.", "rule")
        if self.college:
            self._suits_the_college()
        elif self.results == OFFICIAL:
            raise Mistake("Official results come with `rule: electoral-college` only. Name a file.", "results")
        return self

    def _suits_the_college(self) -> None:
        if self.year not in COLLEGE_YEARS:
            raise Mistake(f"The Electoral College needs a `year`. {suggest('', COLLEGE_YEARS)}", "year")
        if not {DEMOCRATIC, REPUBLICAN} <= self.candidates.keys():
            message = f"The Electoral College needs the keys {DEMOCRATIC} and {REPUBLICAN}. Put names in `name`."
            raise Mistake(message, "candidates")
        if self.previous:
            raise Mistake("Earlier presidential results come with manyfolk. Remove `previous`.", "previous")
        if self.results == OFFICIAL and self.year == COLLEGE_YEARS[-1]:
            raise Mistake(f"manyfolk has no results for {self.year}. Remove `results`, or name a file.", "results")
