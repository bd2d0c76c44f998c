"""Has some people write or choose for a user's world, each with a context of their own."""

from collections.abc import Callable, Sequence

import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import InputError
from manyfolk.minds.minds import ModelServices
from manyfolk.minds.responses import Decision, Responses
from manyfolk.minds.words import WORDS
from manyfolk.predictors.backends.protocol import Message, Missing, Prompt
from manyfolk.predictors.question import Question, Situation, fill
from manyfolk.predictors.replies import tidy_reply

Context = Callable[[int], str]
"""Gives what one person knows, by their number."""
_TOKENS = 48


def write(
    services: ModelServices, people: pl.DataFrame, request: str, context: Context | None, seeds: Ints
) -> list[str | None]:
    """What each of these people writes, or None where the model gave nothing."""
    words, persona, prompts = WORDS["writing"], services.gateway.planner.persona, []
    for person, known, seed in zip(people.to_dicts(), _contexts(people, context), seeds.tolist(), strict=True):
        told = fill(words["request"], {"context": known, "persona": persona.text(person), "request": request})
        prompts.append(
            Prompt((Message("system", words["system"]), Message("user", told.strip())), "", _TOKENS, seed=seed)
        )
    replies = services.gateway.write(prompts, request)
    return [
        None if isinstance(reply, Missing) else " ".join(tidy_reply(prompt, reply).split())
        for prompt, reply in zip(prompts, replies, strict=True)
    ]


def choose(
    services: ModelServices,
    people: pl.DataFrame,
    question: str,
    options: Sequence[str],
    heard: Sequence[str],
    context: Context | None,
) -> Floats:
    """[person, option]: these people's probabilities. Those with a context are each asked, and no surrogate serves."""
    responses, situation = Responses(services.gateway, people, services.wording), Situation(tuple(heard))
    if context is None:
        return responses.of_people(Question((question,), tuple(options), situation), question)
    prefaces = (" ".join([*situation.lines({}, 0), known]) for known in _contexts(people, context))
    return responses.of_one(Decision(question, question, tuple(options)), dict(enumerate(prefaces)))


def _contexts(people: pl.DataFrame, context: Context | None) -> list[str]:
    if context is None:
        return [""] * people.height
    found = list(map(context, people["person"])) if callable(context) else [None]
    if not all(isinstance(own, str) for own in found):
        raise InputError("A world's `context` must be a function that takes a person's number and returns a text.")
    return list(map(str, found))
