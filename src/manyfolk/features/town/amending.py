"""Adds a step to a study that is under way. The result is an ordinary study, which replays the same."""

from itertools import count
from typing import Any

from pydantic import Field, NaiveDatetime

from manyfolk.core.clock import months_in
from manyfolk.core.settings import Settings, Text, Words
from manyfolk.engine.settings.study import StudySettings


class Amendment(Settings):
    """A step to add to a running study: a message, a change of weather or a question."""

    tell: Text | None = None
    weather: Text | None = None
    ask: Text | None = None
    options: Words = Field(default=(), description="For `ask`. With none, people answer in their own words.")
    who: Text | None = None
    arms: Words = ()


class ShownMoment(Settings):
    """The moment of a replicate that the app showed as a step was sent."""

    arm: str
    replicate: int
    now: NaiveDatetime


class SentStep(Amendment):
    """A step as the app sends it."""

    shown: ShownMoment | None = Field(default=None, description="Where it lands. By default, wherever the run is.")


def amended(study: StudySettings, amendment: Amendment, second: int) -> dict[str, Any]:
    """The study's settings with the step inserted at this second of its timeline.

    The step comes after any others at that second, so that no step that has already happened changes its number.
    """
    data = study.model_dump(mode="json")
    step = amendment.model_dump(exclude={"options", "shown"}, exclude_defaults=True)
    if amendment.ask:
        names = (f"asked_{number}" for number in count(1))
        name = next(name for name in names if name not in data["questions"])
        question = {"options": amendment.options} if amendment.options else {"type": "text"}
        data["questions"][name] = {"text": amendment.ask, **question}
        step["ask"] = [name]
    timeline = []
    for own, begins, ends in zip(study.steps, study.times, study.times[1:], strict=False):
        if begins <= second < ends:
            timeline += [*_live_steps(second - begins), step, *_live_steps(ends - second)]
        elif months_in(own.live or ""):
            # Months become minutes, since splitting an earlier step would shift their ends.
            timeline += _live_steps(ends - begins)
        else:
            timeline.append(own.model_dump(mode="json", exclude_defaults=True))
    return data | {"timeline": timeline}


def _live_steps(seconds: int) -> list[dict[str, Any]]:
    """A `live` step of so many seconds, in a list that is empty if there are none."""
    return [{"live": f"{seconds // 60} minutes"}] if seconds else []
