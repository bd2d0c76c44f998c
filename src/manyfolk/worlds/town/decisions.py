"""The questions that the town puts to the gateway, and the events that it gives people to remember."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files

from manyfolk.gateway.question import fill
from manyfolk.minds.appraisal import urged_options
from manyfolk.minds.minds import Event
from manyfolk.minds.responses import Decision

WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
_EVENTS = WORDS["events"]

# How events feel is assumed. By activity: the joy of going out for it.
_JOYS = (0, 0, 0, 0.15, 0, 0.3, 0.2, 0, 0.2)
OUTINGS = [Event(text, 0.15 + joy / 2, {"joy": joy}) for text, joy in zip(_EVENTS["outings"], _JOYS, strict=True)]
DELAYED = Event(_EVENTS["delayed"], 0.5, {"anger": 0.3})
FAILED = [
    Event(fill(_EVENTS["failed"], {"go": go}), 0.8, {"anger": 0.5, "surprise": 0.3}, unease=0.2)
    for go in _EVENTS["goes"]
]
CLOSED = Event(_EVENTS["closed"], 0.3, {"sadness": 0.1, "surprise": 0.2})
NO_ROOM = Event(_EVENTS["no_room"], 0.9, {"fear": 0.4, "anger": 0.4}, unease=0.3)


def _decision(name: str, *memories: Event) -> Decision:
    asked = WORDS["decisions"][name]
    remembered = tuple(event.sentence for event in memories)
    return Decision(
        name, asked["text"], tuple(asked["options"]), tuple(asked["states"]), remembered, tuple(asked["subjects"])
    )


DECISIONS = ACTIVITY, OUT, KIND, FAR, MODE = (
    _decision("activity"),
    _decision("out", CLOSED),
    _decision("kind"),
    _decision("far"),
    # A remembered jam only brings cars to a small model's mind, so a delay works through the attitude alone.
    _decision("mode", *FAILED),
)


def call_decision(name: str, do: str) -> Decision:
    return Decision(name, WORDS["call"]["text"], urged_options(do))


def call_event(do: str) -> Event:
    return Event(fill(_EVENTS["called"], {"do": do}), 0.9, {})


def town_sentences(calls: Sequence[str]) -> list[str]:
    """All that a town gives people to remember. Nobody goes out to sleep."""
    return [event.sentence for event in (*OUTINGS[1:], DELAYED, *FAILED, CLOSED, *map(call_event, calls), NO_ROOM)]
