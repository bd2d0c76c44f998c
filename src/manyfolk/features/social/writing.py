"""Has the model write what people say."""

from collections.abc import Mapping, Sequence

from manyfolk.core.errors import RunStopped
from manyfolk.features.social.decisions import WORDS
from manyfolk.minds.responses import STAGE_POPULATION, STAGES
from manyfolk.people.persona import Persona
from manyfolk.predictors.backends.protocol import Message, Missing, Prompt
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.question import fill
from manyfolk.predictors.replies import tidy_reply

VOICES = STAGES.height
_TOKENS = 32


def side_of(topic: str, side: int) -> str:
    """The sentence that opposes a topic (side 0) or supports it (side 1)."""
    return fill(WORDS["reading"]["sides"][side], {"topic": topic})


def request(persona: str, mind: str, topic: str | None, side: int, seed: int) -> Prompt:
    """The prompt for a remark on a topic or, with no topic, for small talk."""
    words = WORDS["writing"]
    told = {"persona": persona, "mind": f"\n{mind}" if mind else "", "side": side_of(topic or "", side)}
    text, lead = (words["remark"], words["lead"]) if topic else (words["chat"], words["chat_lead"])
    messages = Message("system", words["system"]), Message("user", fill(text, told))
    return Prompt(messages, fill(lead, told), _TOKENS, seed=seed)


def reply_request(persona: str, mind: str, got: str, topic: str | None, side: int, seed: int) -> Prompt:
    """The prompt for an answer to a message, which may be on a topic."""
    words, view = WORDS["writing"], f" {side_of(topic, side)}." if topic else ""
    told = {"persona": persona + view, "mind": f"\n{mind}" if mind else "", "text": got}
    return Prompt(
        (Message("system", words["system"]), Message("user", fill(words["reply"], told))), "", _TOKENS, seed=seed
    )


def stock_requests(topics: Mapping[str, str], seed: int) -> list[Prompt]:
    """The prompts for small talk in the voice of each stage of life, and then for each side of each topic."""
    persona = Persona.of(STAGES, STAGE_POPULATION.describe)
    subjects = [(None, 0), *((topic, side) for topic in topics.values() for side in (0, 1))]
    return [
        request(persona.text(person), "", topic, side, seed * VOICES + person["person"])
        for topic, side in subjects
        for person in STAGES.iter_rows(named=True)
    ]


def written(gateway: Gateway, prompts: Sequence[Prompt]) -> list[str]:
    """Has the model write a message for each prompt, and stops the run if it refuses one."""
    replies = gateway.write(prompts, "writing messages")
    for reply in replies:
        if isinstance(reply, Missing):
            raise RunStopped(f"The model would not write a message ({reply.reason}). Use another model.")
    return [tidy_reply(prompt, str(reply)) for prompt, reply in zip(prompts, replies, strict=True)]
