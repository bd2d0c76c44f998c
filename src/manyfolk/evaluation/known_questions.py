"""The questions with published answers that come with manyfolk, as `tools/choose_known_questions.py` wrote them."""

import json
from importlib.resources import files

import numpy as np

from manyfolk.evaluation.calibrating import Lesson
from manyfolk.people.country import US
from manyfolk.predictors.calibrated.axes import US_AXES
from manyfolk.predictors.calibrated.known import KnownQuestion


def shipped_lesson() -> Lesson:
    questions = []
    for row in json.loads((files("manyfolk") / "data" / "known_questions.json").read_bytes())["questions"]:
        shares = np.array(row["shares"]) / sum(row["shares"])
        slopes = np.array([row["slopes"].get(axis.name, shares * np.nan) for axis in US_AXES])
        sizes = np.where(np.isnan(slopes[:, 0]), 0, row["size"])
        questions.append(KnownQuestion(row["text"], tuple(row["options"]), "known", shares, row["size"], slopes, sizes))
    description = f"{len(questions)} questions from the Consumer Financial Protection Bureau and FiveThirtyEight"
    return Lesson(questions, US_AXES, None, US, description)
