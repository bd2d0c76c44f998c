"""The questions that the town puts to the gateway, and the events that it gives people to remember."""

from collections.abc import Sequence

from manyfolk.core.resources import read_toml
from manyfolk.features.town.base_rates.routines import COMMUNITY, EXERCISE, LEISURE, MEAL
from manyfolk.features.town.parameters import TownParameters
from manyfolk.minds.minds import Event
from manyfolk.minds.responses import Decision
from manyfolk.predictors.question import fill

WORDS = read_toml(__package__, "words.toml")
_EVENTS = WORDS["events"]
_FAILURES = [fill(_EVENTS["failed"], {"go": go}) for go in _EVENTS["goes"]]


class TownEvents:
    """What may happen to townspeople, with how much each event matters and how it feels."""

    def __init__(self, parameters: TownParameters) -> None:
        joys = {
            MEAL: parameters.meal_joy,
            LEISURE: parameters.leisure_joy,
            EXERCISE: parameters.exercise_joy,
            COMMUNITY: parameters.community_joy,
        }
        self.outings = []
        """The event of going out, for each activity."""
        for activity, text in enumerate(_EVENTS["outings"]):
            joy = joys.get(activity, 0)
            self.outings.append(Event(text, min(parameters.outing_importance + joy / 2, 1), {"joy": joy}))
        self.delayed = Event(_EVENTS["delayed"], parameters.delay_importance, {"anger": parameters.delay_anger})
        felt = {"anger": parameters.failure_anger, "surprise": parameters.failure_surprise}
        self.failed = [
            Event(text, parameters.failure_importance, felt, parameters.failure_unease) for text in _FAILURES
        ]
        """The event of a failed trip, for each mode."""
        felt = {"sadness": parameters.closure_sadness, "surprise": parameters.closure_surprise}
        self.closed = Event(_EVENTS["closed"], parameters.closure_importance, felt)
        felt = {"fear": parameters.no_room_fear, "anger": parameters.no_room_anger}
        self.no_room = Event(_EVENTS["no_room"], parameters.no_room_importance, felt, parameters.no_room_unease)
        self._urged_importance = parameters.urged_importance

    def prompted(self, do: str) -> Event:
        """The event of doing what a message urged."""
        return Event(_prompted_sentence(do), self._urged_importance, {})


def _decision(name: str, *memories: str) -> Decision:
    asked = WORDS["decisions"][name]
    lists = {key: tuple(own) for key, own in asked.items() if key != "text"}
    return Decision(name, asked["text"], memories=memories, **lists)  # type: ignore[arg-type]


DECISIONS = ACTIVITY, OUT, KIND, FAR, MODE = (
    _decision("activity"),
    _decision("out", _EVENTS["closed"]),
    _decision("kind"),
    _decision("far"),
    # A remembered jam only brings cars to a small model's mind, so a delay works through the attitude alone.
    _decision("mode", *_FAILURES),
)


def _prompted_sentence(do: str) -> str:
    return fill(_EVENTS["prompted"], {"do": do})


def town_sentences(prompted_actions: Sequence[str]) -> list[str]:
    """Every sentence that a town can give people to remember. Sleep has none, since nobody goes out for it."""
    mishaps = [_EVENTS["delayed"], *_FAILURES, _EVENTS["closed"]]
    return [*_EVENTS["outings"][1:], *mishaps, *map(_prompted_sentence, prompted_actions), _EVENTS["no_room"]]
