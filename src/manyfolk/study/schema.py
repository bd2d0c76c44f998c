"""A study: each room's settings, joined and checked against each other."""

from datetime import date
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from manyfolk.core.clock import seconds_in
from manyfolk.core.errors import suggest
from manyfolk.core.settings import Mistake, Settings, Text, Words, first_repeat
from manyfolk.gateway.question import PLACEHOLDER
from manyfolk.gateway.surrogate import SurrogateSettings
from manyfolk.methods.election.ballot import election_questions
from manyfolk.methods.election.settings import COLLEGE_YEARS, ElectionSettings
from manyfolk.methods.election.steps import check_election, with_turnout
from manyfolk.methods.factors import factor_and_profile, placeholders
from manyfolk.methods.measures import Measure
from manyfolk.methods.questions import Item, QuestionSettings, items
from manyfolk.methods.timeline import Step, times_of
from manyfolk.minds.topics import Topic
from manyfolk.models.meter import Budget
from manyfolk.models.settings import DEFAULT_MODEL, ModelSettings
from manyfolk.people.settings import PeopleSettings
from manyfolk.people.us_summaries import SURVEY_YEAR
from manyfolk.study.living_rules import check_measure, check_names, check_worlds
from manyfolk.validity.card import Match
from manyfolk.validity.humans import HumansSettings
from manyfolk.worlds.settings import Worlds

FORMAT = 1


def _known_format(number: int) -> int:
    if number != FORMAT:
        raise ValueError(f"This manyfolk reads studies of format {FORMAT}. Upgrade it, or write `format: {FORMAT}`.")
    return number


def _no_repeats(words: tuple[str, ...]) -> tuple[str, ...]:
    if (place := first_repeat(words)) is not None:
        raise Mistake(f"{words[place]!r} is listed twice.", place)
    return words


def _switched_off(value: Any) -> Any:
    return None if str(value).casefold() in ("off", "false", "none") else value


def _count_or_all(value: Any) -> Any:
    if not (str(value).isdecimal() or str(value).casefold() == "all"):
        raise ValueError("Give a number of people, or all.")
    return str(value).casefold()


def _value_or_values(given: Any) -> Any:
    values = list(given.values()) if isinstance(given, dict) else [given]
    if not values or not all(isinstance(value, str | int | float) and str(value).strip() for value in values):
        raise ValueError("Give one value, such as 0.5 or 14 days. To try several, list them under `sweep`.")
    return {arm: str(value) for arm, value in given.items()} if isinstance(given, dict) else str(given)


Names = Annotated[Words, AfterValidator(_no_repeats)]


class StudySettings(Settings):
    format: Annotated[int, AfterValidator(_known_format)] = FORMAT
    """The version of this format."""
    title: Text = "Untitled study"
    """It heads the report."""
    seed: int = 1
    """It decides every draw."""
    model: ModelSettings = DEFAULT_MODEL
    """A model's name on huggingface.co, its folder, a server, or `none` for the baseline alone."""
    election: ElectionSettings | None = None
    """A race to vote in."""
    people: PeopleSettings = Field(default=PeopleSettings(), validate_default=True)
    """Who is simulated. By default, 10,000 US adults."""
    questions: dict[Text, QuestionSettings] = Field(default_factory=dict)
    """What people are asked, by name."""
    factors: dict[Text, Annotated[Names, Field(min_length=2, max_length=30)]] = Field(default_factory=dict)
    """For a vignette or a conjoint: from 2 to 30 levels for each `{name}` in a question. Each person gets one."""
    humans: HumansSettings | None = None
    """Real answers, which set the level and check the result."""
    groups: Names = ()
    """Columns to break results down by, with up to 200 values each. A number is cut into four bands."""
    arms: Annotated[Names, Field(min_length=1)] = ("control",)
    """The conditions of an experiment. Effects are against the first."""
    replicates: int = Field(default=1, ge=1, le=1000)
    """How many times each arm is run, with fresh luck."""
    start: date = Field(default=date(2023, 9, 13), ge=date(1900, 1, 1), le=date(2200, 1, 1))
    """The first day. It decides weekends, holidays and bus timetables. The default is an ordinary Wednesday."""
    worlds: Worlds = None
    """What people live in. A list of names, such as `[town, social]`, gives each its defaults."""
    topics: dict[Text, Topic] = Field(default_factory=dict)
    """What people in a world hold attitudes on. A text alone stands for `about`."""
    spotlight: Annotated[int | Literal["all"], BeforeValidator(_count_or_all)] = 0
    """How many people plan, reflect and write in their own words."""
    timeline: tuple[Step, ...] = ()
    """What happens, in order. By default, every question is asked once, and a world lives a day."""
    sweep: dict[Text, Words] = Field(default_factory=dict, exclude=True)
    """Values for each `{name}` in the timeline, or for a parameter by its name. Every combination becomes an arm."""
    parameters: dict[Text, Annotated[Text | dict[Text, Text], BeforeValidator(_value_or_values)]] = Field(
        default_factory=dict
    )
    """A value for any of the [parameters](parameters.md), or a value for each of some arms."""
    measures: dict[Text, Measure] = Field(default_factory=dict)
    """What an experiment is judged on, the most important first."""
    campaign_budget: float | None = Field(default=None, ge=0)
    """The most that the steps of any one arm may cost. It is play money: `budget` is what caps the model."""
    surrogate: Annotated[SurrogateSettings | None, BeforeValidator(_switched_off)] = SurrogateSettings()
    """What stands in for the model where prompts are many. `off` asks about everyone."""
    correct: bool = True
    """Whether a question that no humans anchor gets a `corrected` estimate, which is tested on US politics alone."""
    budget: Budget = Budget()
    """Hard caps on the model, over all attempts at one run."""
    match: Match = Match()
    """How close to the humans counts as a match, on the card."""

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The timeline. If it asks nothing, it ends by asking everything. A world lives a day at least, or a year."""
        steps = self.timeline
        if self.asked and not any(step.ask for step in steps):
            steps += (Step(ask=tuple(self.asked)),)
        if self.worlds and not any(step.live for step in steps):
            last = len(steps) - bool(steps and steps[-1].ask)
            steps = (*steps[:last], Step(live="1 year" if self.worlds.economy_alone else "1 day"), *steps[last:])
        return tuple(map(with_turnout, steps)) if self.election else steps

    @cached_property
    def times(self) -> list[int]:
        """The second at which each step begins, and last the one at which the study ends."""
        return times_of(self.steps, self.start)

    @property
    def lives(self) -> bool:
        return any(step.live for step in self.steps)

    @property
    def by_the_month(self) -> bool:
        whole_months = not any(seconds_in(step.live or "") for step in self.steps)
        return bool(self.worlds and self.worlds.economy_alone and whole_months)

    @property
    def subjects(self) -> dict[str, str]:
        """What each topic is about."""
        return {name: topic.about for name, topic in self.topics.items()}

    @cached_property
    def asked(self) -> dict[str, QuestionSettings]:
        """The questions, after an election's own two."""
        return (election_questions(self.election) if self.election else {}) | self.questions

    @cached_property
    def items(self) -> dict[str, Item]:
        return {item.measure: item for name, question in self.asked.items() for item in items(name, question)}

    def parameters_in(self, arm: str) -> dict[str, str]:
        """The values that the study gives to parameters in this arm, as they were written."""
        given = {name: own.get(arm) if isinstance(own, dict) else own for name, own in self.parameters.items()}
        return {name: text for name, text in given.items() if text is not None}

    @field_validator("people")
    @classmethod
    def _from_before_the_election(cls, people: PeopleSettings, info: ValidationInfo) -> PeopleSettings:
        election = info.data.get("election")
        dated = election and (election.college or election.year in range(COLLEGE_YEARS[0], SURVEY_YEAR + 1))
        if election and dated and people.is_us_adults and not people.year:
            return people.model_copy(update={"year": election.year})
        return people

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if not (self.asked or self.lives):
            raise Mistake(
                "A study needs `questions`, an `election` or `worlds`. `manyfolk new` writes one to start from."
            )
        check_worlds(self)
        check_names(self)
        check_election(self.election, self.questions, self.steps, self.arms)
        self._check_timeline()
        self._check_factors()
        self._check_parameters()
        for name, defined in self.measures.items():
            check_measure(self, name, defined)
        measures = [item.measure for name, question in self.asked.items() for item in items(name, question)]
        if (place := first_repeat(measures)) is not None:
            raise Mistake(f"Two questions give the measure {measures[place]!r}. Rename one.", "questions")
        asked = [name for step in self.steps for name in step.ask]
        measured = [item.measure for name in asked for item in items(name, self.asked[name])]
        in_parts = [name for name in asked if self.asked[name].type in ("multiple", "matrix")]
        for measure in self.humans.answers if self.humans else ():
            if measure not in measured + in_parts:
                message = f"No closed question that is asked gives the measure {measure!r}."
                raise Mistake(f"{message} {suggest(measure, measured)}", "humans", "answers", measure)
        if self.humans and self.humans.arm and not any(step.tell and step.arms for step in self.steps):
            message = "Nothing sets the arms apart. Add a timeline step that tells one arm what its humans read."
            raise Mistake(message, "humans", "arm")
        if self.model == "none" and not (measured or self.lives):
            raise Mistake("Free text needs a model. Name one, or add a closed question.", "model")
        return self

    def _check_parameters(self) -> None:
        """Their names and values are checked as a run is planned, when the user's own worlds are known."""
        for name, given in self.parameters.items():
            for arm in given if isinstance(given, dict) else ():
                if "." not in name:
                    raise Mistake(f"Give each parameter its whole name, as in `{name}.{arm}`.", "parameters", name)
                if arm not in self.arms:
                    raise Mistake(f"There is no arm {arm!r}. {suggest(arm, self.arms)}", "parameters", name, arm)

    def _check_timeline(self) -> None:
        asked: list[str] = []
        for number, step in enumerate(self.steps):
            for place, arm in enumerate(step.arms):
                if arm not in self.arms:
                    raise Mistake(
                        f"There is no arm {arm!r}. {suggest(arm, self.arms)}", "timeline", number, "arms", place
                    )
            if (place_ := first_repeat(step.ask)) is not None:
                raise Mistake(f"{step.ask[place_]!r} is listed twice.", "timeline", number, "ask", place_)
            for place, name in enumerate(step.ask):
                if name not in self.asked:
                    message = f"There is no question {name!r}. {suggest(name, self.asked)}"
                    raise Mistake(message, "timeline", number, "ask", place)
                self._check_recall(name, asked)
                asked.append(name)
        if self.steps[-1].intervenes:
            raise Mistake("Nothing follows this step. Add an `ask` or a `live` step.", "timeline", len(self.steps) - 1)

    def _check_recall(self, name: str, asked: list[str]) -> None:
        for place, earlier in enumerate(self.asked[name].recall):
            if earlier not in self.asked:
                message = f"There is no question {earlier!r}. {suggest(earlier, self.asked)}"
            elif self.asked[earlier].type == "text":
                message = "Free text cannot be recalled, since only a sample of people write it."
            elif earlier not in asked and (earlier != name or sum(name in step.ask for step in self.steps) < 2):
                message = f"{earlier!r} has not been asked by then. Ask it first."
            else:
                continue
            raise Mistake(message, "questions", name, "recall", place)

    def _check_factors(self) -> None:
        used = set()
        for name, question in self.asked.items():
            texts = [question.text, *question.paraphrases, *question.rows.values()]
            for placeholder in (found for text in texts for found in PLACEHOLDER.findall(text) if self.factors):
                factor, profile = factor_and_profile(placeholder)
                if factor not in self.factors:
                    raise Mistake(f"There is no factor {factor!r}. {suggest(factor, self.factors)}", "questions", name)
                if profile is not None and not (question.type == "single" and 0 <= profile < len(question.options)):
                    message = f"{{{placeholder}}} describes option {profile + 1} of a single choice, which this lacks."
                    raise Mistake(message, "questions", name, "text")
                used.add(factor)
            for place, text in enumerate(question.paraphrases):
                if placeholders([text], self.factors) != placeholders([question.text], self.factors):
                    raise Mistake("A paraphrase must use the same factors.", "questions", name, "paraphrases", place)
        for factor in self.factors.keys() - used:
            raise Mistake(f"No question uses this factor. Write {{{factor}}} in one's text.", "factors", factor)
