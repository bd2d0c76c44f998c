"""Adds a step to a study that is under way. The result is an ordinary study, which replays the same."""

from itertools import count
from typing import Any

from pydantic import Field

from manyfolk.core.clock import months_in
from manyfolk.core.settings import Settings, Text, Words
from manyfolk.engine.settings.study import StudySettings


class Amendment(Settings):
    """One of a message, a change of weather and a question."""

    tell: Text | None = None
    weather: Text | None = None
    ask: Text | None = None
    options: Words = Field(default=(), description="For `ask`. With none, people answer in their own words.")
    who: Text | None = None
    arms: Words = ()


def amended(study: StudySettings, amendment: Amendment, second: int) -> dict[str, Any]:
    """The step comes after any others at that second, so none that has happened changes its number."""
    data, step = study.model_dump(mode="json"), amendment.model_dump(exclude={"options"}, exclude_defaults=True)
    if amendment.ask:
        name = next(name for number in count(1) if (name := f"asked_{number}") not in data["questions"])
        question = {"options": amendment.options} if amendment.options else {"type": "text"}
        data["questions"][name], step["ask"] = {"text": amendment.ask, **question}, [name]
    timeline = []
    for own, begins, ends in zip(study.steps, study.times, study.times[1:], strict=False):
        if begins <= second < ends:
            timeline += [*_living(second - begins), step, *_living(ends - second)]
        elif months_in(own.live or ""):
            timeline += _living(ends - begins)  # Months count from the start, so they cannot follow a split one.
        else:
            timeline.append(own.model_dump(mode="json", exclude_defaults=True))
    return data | {"timeline": timeline}


def _living(seconds: int) -> list[dict[str, Any]]:
    return [{"live": f"{seconds // 60} minutes"}] if seconds else []
