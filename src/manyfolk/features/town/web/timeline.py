"""The steps of a run's study, among which are those that the app has sent."""

from datetime import datetime

from pydantic import BaseModel, Field

from manyfolk.core.clock import moment
from manyfolk.engine.settings.study import StudySettings


class ShownStep(BaseModel):
    """Something that is done to people, or asked of them."""

    time: datetime
    text: str
    arms: list[str]
    audience: str = Field(description="Whom it reaches, as clauses that follow the names of the arms.")


def shown_steps(study: StudySettings) -> list[ShownStep]:
    questions = study.model_dump()["questions"]
    shown = []
    for step, second in zip(study.steps, study.times, strict=False):
        asked = [f"Asked: {questions[name]['text']}" for name in step.model_dump()["ask"]]
        time, arms = moment(study.start, second), list(step.arms or study.arms)
        texts = [step.summary] if step.intervenes else asked
        shown += [ShownStep(time=time, text=text, arms=arms, audience=step.audience) for text in texts]
    return shown
