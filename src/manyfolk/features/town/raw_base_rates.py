"""Base rates from the model alone, for the method `raw`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import logit

from manyfolk.features.town.base_rates.base_rates import BaseRates
from manyfolk.features.town.base_rates.outings import BAND_METRES, NEAR_OR_FAR
from manyfolk.features.town.base_rates.routines import ACTIVITIES, SLOTS, Routines
from manyfolk.features.town.base_rates.strata import SHAPE, STUDENT
from manyfolk.features.town.decisions import ACTIVITY, FAR, KIND, MODE, OUT, WORDS
from manyfolk.minds.responses import STAGES, Responses
from manyfolk.predictors.methods import RAW
from manyfolk.predictors.question import Question, fill
from manyfolk.stats.logits import FLOOR

_SLOTS_PER_DRAW = 6
_DISTANCE_STARTS = (1000, 3000, 8000)
"""The metres from which each of the prompts' distances, after the first, stands for a trip."""
_PREFACES = WORDS["raw"]
_HOURS = (
    "5 in the morning",
    "8 in the morning",
    "11 in the morning",
    "2 in the afternoon",
    "5 in the afternoon",
    "8 in the evening",
    "11 at night",
    "2 at night",
)


def raw_questions() -> Iterator[list[Question]]:
    """Five lists of questions that replace the surveys: for the decisions activity, out, kind, far and mode."""
    yield [
        ACTIVITY.question(fill(_PREFACES["hour"], {"hour": hour, "day": day}))
        for day in _PREFACES["days"]
        for hour in _HOURS
    ]
    yield [OUT.question(fill(_PREFACES["about_to"], {"activity": option.lower()})) for option in ACTIVITY.options]
    yield [KIND.question()]
    yield [FAR.question()]
    yield [
        MODE.question(fill(_PREFACES["journey"], {"car": car, "distance": far}))
        for car in _PREFACES["cars"]
        for far in _PREFACES["distances"]
    ]


def raw_base_rates(responses: Responses, base_rates: BaseRates) -> BaseRates:
    """The base rates, with routines and outings from the model's answers in place of the surveys'.

    Each stage of life gets a routine for each type of day. Households, cars and the checks stay as they are.
    """
    activity, out, kind, far, mode = (
        np.array([responses.of_stages(question, RAW) for question in questions]) for questions in raw_questions()
    )
    by_hour = np.log(activity + FLOOR).reshape(2, len(_HOURS), len(STAGES), -1).swapaxes(1, 2)
    pull = by_hour.repeat(_SLOTS_PER_DRAW, axis=2).reshape(-1, SLOTS, len(ACTIVITIES))
    day_type, employment, age, _ = np.indices((2, *SHAPE))
    stage = np.where(employment == STUDENT, 1, 2 * age + (employment > STUDENT))
    cells = np.eye(len(pull))[day_type * len(STAGES) + stage]
    nothing = np.zeros((len(ACTIVITIES),) * 2)
    usual = base_rates.outings
    outings = replace(
        usual,
        out=np.broadcast_to(logit(out[..., 0].mean(axis=1))[:, None], usual.out.shape),
        by_kind=usual.by_kind * 0,
        spread=usual.spread * 0,
        kinds=kind.mean(axis=1) * (usual.kinds > 0),
        far=np.broadcast_to(far.mean(axis=1) @ (NEAR_OR_FAR / NEAR_OR_FAR.sum(1, keepdims=True)), usual.far.shape),
        modes=mode.mean(axis=1).reshape(2, len(_DISTANCE_STARTS) + 1, -1)[
            :, np.digitize(BAND_METRES, _DISTANCE_STARTS)
        ],
    )
    return replace(
        base_rates, routines=Routines(pull, nothing, nothing[0], cells), outings=outings, slots_per_draw=_SLOTS_PER_DRAW
    )
