"""The parameters of people's minds, in every world."""

from dataclasses import dataclass
from typing import Any

from manyfolk.core.parameters import WEIGHT, parameter
from manyfolk.core.units import SHARE

_RAMPS = ("danger", "weather", "transport", "outing", "urging", "topic", "displacement")
"""The readings of a text that have a pair of parameters, `NAME_from` and `NAME_full`."""


def _weight(meaning: str) -> Any:
    return parameter(1, WEIGHT, (0.1, 2), meaning)


def _half_life(hours: float, emotion: str) -> Any:
    return parameter(hours, "hours", (hours / 4, hours * 4), f"The time in which {emotion} falls by half.")


def _counts_from(probability: float, reading: str) -> Any:
    return parameter(probability, SHARE, (0.3, 0.8), f"The model's probability that {reading} counts from here.")


def _counts_fully(probability: float, reading: str) -> Any:
    return parameter(probability, SHARE, (0.5, 0.95), f"The model's probability that {reading} counts fully here.")


@dataclass(frozen=True)
class MindParameters:
    """How strongly people's needs, emotions, memories and attitudes move them, and how fast these fade."""

    cue_weight: float = _weight(
        "Scales all that the model's response to cues adds to the log odds of a daily choice, such as where to go or "
        "what to post. The six weights below scale one kind of cue each."
    )
    need_weight: float = _weight("Scales the response to a need.")
    emotion_weight: float = _weight("Scales the response to an emotion.")
    memory_weight: float = _weight("Scales the response to a remembered event.")
    attitude_weight: float = _weight("Scales the response to an attitude on a topic.")
    news_weight: float = _weight("Scales the response to a text that someone has read.")
    weather_weight: float = _weight("Scales the response to the weather.")
    bad_weather: float = parameter(0.5, SHARE, (0.2, 0.8), "How much a bad day weighs, where a dangerous one weighs 1.")
    attitude_change: float = _weight("Scales the log odds by which a text on a topic moves its readers' attitudes.")

    emotion_from_texts: float = _weight("Scales the emotions that a text stirs.")
    emotion_threshold: float = parameter(
        0.45,
        SHARE,
        (0.3, 0.7),
        "A text stirs an emotion by how far the model's probability of feeling it passes this, or a bland text's.",
    )
    emotion_noticed: float = parameter(
        0.2, SHARE, (0.1, 0.4), "The level from which an emotion is remembered, and shown in a survey."
    )
    unease_from_danger: float = parameter(0.8, SHARE, (0.2, 1), "The unease that a sure warning of danger adds.")
    joy_half_life: float = _half_life(4, "joy")
    sadness_half_life: float = _half_life(12, "sadness")
    fear_half_life: float = _half_life(6, "fear")
    anger_half_life: float = _half_life(4, "anger")
    disgust_half_life: float = _half_life(2, "disgust")
    surprise_half_life: float = _half_life(1, "surprise")

    need_felt: float = parameter(
        0.7, SHARE, (0.5, 0.9), "The level past which a need sways choices.", possible=(0, 0.99)
    )
    need_met: float = parameter(0.6, SHARE, (0.3, 0.8), "The level under which a need stops interrupting.")

    memory_half_life: float = parameter(
        30, "hours", (6, 168), "The age at which a memory of importance 1 has lost half its hold on behaviour."
    )
    least_importance: float = parameter(0.2, SHARE, (0.05, 0.4), "The importance of a text that stirs nothing.")
    thought_hold: float = parameter(0.2, SHARE, (0, 0.5), "The least hold that the day's thought keeps, for a day.")
    thought_importance: float = parameter(0.6, SHARE, (0.3, 0.9), "The importance of a spotlight person's own thought.")
    displacement_from: float = parameter(
        0.2, "cosine", (0.1, 0.4), "A later text begins to displace an earlier one at this similarity.", possible=(0, 1)
    )
    displacement_full: float = parameter(
        0.45, "cosine", (0.4, 0.8), "A later text replaces an earlier one at this similarity.", possible=(0, 1)
    )

    danger_from: float = _counts_from(0.45, "a text warns of danger")
    danger_full: float = _counts_fully(0.65, "a text warns of danger")
    weather_from: float = _counts_from(0.5, "a text is a forecast")
    weather_full: float = _counts_fully(0.7, "a text is a forecast")
    transport_from: float = _counts_from(0.45, "a text is about transport")
    transport_full: float = _counts_fully(0.65, "a text is about transport")
    outing_from: float = _counts_from(0.75, "a text is about an event to go to")
    outing_full: float = _counts_fully(0.85, "a text is about an event to go to")
    urging_from: float = _counts_from(0.45, "a text urges an action")
    urging_full: float = _counts_fully(0.65, "a text urges an action")
    topic_from: float = _counts_from(0.5, "a text is about a topic, or money,")
    topic_full: float = _counts_fully(0.7, "a text is about a topic, or money,")

    def __post_init__(self) -> None:
        for name in _RAMPS:
            low, high = self.ramp(name)
            if low >= high:
                raise ValueError(f"{name}_from, {low:g}, must be under {name}_full, {high:g}. Set both.")

    def ramp(self, name: str) -> tuple[float, float]:
        """The two thresholds of a reading, such as `danger`: where it begins to count, and where it counts fully."""
        return getattr(self, f"{name}_from"), getattr(self, f"{name}_full")

    def half_life(self, emotion: str) -> float:
        """An emotion's half-life, in hours."""
        return getattr(self, f"{emotion}_half_life")
