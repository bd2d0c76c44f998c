"""The town's parameters."""

from dataclasses import dataclass
from typing import Any

from manyfolk.core.parameters import LOG_ODDS, WEIGHT, parameter
from manyfolk.core.units import SHARE

_LEVERS = ("charge", "fare", "fuel_price", "bus_frequency", "transit", "close")


def _need(hours: float, change: str) -> Any:
    return parameter(hours, "hours", (hours / 2, hours * 2), f"The time in which {change}.")


def _feeling(jump: float, meaning: str) -> Any:
    return parameter(jump, SHARE, (0, min(2 * jump, 1)), meaning)


def _importance(importance: float, event: str) -> Any:
    return parameter(importance, SHARE, (importance / 2, min(2 * importance, 1)), f"The importance of {event}.")


@dataclass(frozen=True)
class TownParameters:
    """How townspeople's needs, habits and intentions change, and how the day's events feel."""

    habit: float = parameter(
        0.85,
        SHARE,
        (0.5, 0.95),
        "The share of choices in which a person has their usual random draw. It leaves any one day's shares alone.",
        possible=(0, 0.999),
    )
    hunger_rise: float = _need(16, "hunger goes from 0 to 1 while awake")
    hunger_rise_asleep: float = _need(50, "hunger goes from 0 to 1 while asleep")
    hunger_relief: float = parameter(24, "minutes", (10, 60), "The time in which a meal takes hunger from 1 to 0.")
    fatigue_rise: float = _need(26, "fatigue goes from 0 to 1 while awake")
    fatigue_relief: float = _need(7, "sleep takes fatigue from 1 to 0")
    unease_rise: float = _need(36, "unease goes from 0 to 1 away from home")
    unease_relief: float = _need(8, "unease goes from 1 to 0 at home")
    loneliness_rise: float = _need(40, "loneliness goes from 0 to 1 while awake and alone")
    loneliness_relief_at_home: float = _need(20, "the household takes loneliness from 1 to 0")
    loneliness_relief_out: float = _need(3, "being out takes loneliness from 1 to 0")
    lonely_urge: float = parameter(3, LOG_ODDS, (1, 5), "What pressing loneliness adds to going out for leisure.")

    attitude_weight: float = parameter(1, WEIGHT, (0.1, 2), "Scales the attitude to going out, or to a mode.")
    norm_weight: float = parameter(1, WEIGHT, (0.1, 2), "Scales the neighbours' norm for going out, or for a mode.")
    control_weight: float = parameter(1, WEIGHT, (0.1, 2), "Scales perceived control over going out, or over a mode.")
    attitude_half_life: float = parameter(14, "days", (2, 60), "The time in which such an attitude falls by half.")
    norm_half_life: float = parameter(6, "hours", (1, 72), "The time in which a norm goes halfway to the neighbours'.")
    control_half_life: float = parameter(2, "days", (0.5, 14), "The time in which lost control comes halfway back.")
    conformity: float = parameter(
        0.5, WEIGHT, (0, 1), "The neighbours' norm is this times the log of what they do over what they usually do."
    )
    neighbours_half_life: float = parameter(
        1, "days", (0.25, 7), "The time in which what the neighbours did loses half its weight."
    )
    neighbours_prior: float = parameter(
        10,
        "choices",
        (2, 50),
        "Added to both what the neighbours did and what they usually do, so that a few change nothing.",
        possible=(0.01, 1e6),
    )

    value_of_time: float = parameter(
        15,
        "dollars an hour",
        (10, 20),
        "What people would pay to save an hour of travel.",
        source="half the wage (US Department of Transportation); $19 for ride-hailing (Goldszmidt et al., 2020)",
        possible=(0.1, 1000),
        carries=_LEVERS,
    )
    mode_sensitivity: float = parameter(
        2.8,
        WEIGHT,
        (1.2, 5.6),
        "The log odds that a mode loses for each log of its generalised cost over the usual.",
        source="set to a fare elasticity of -0.3, from -0.1 to -0.6 (Bly, 1976)",
        carries=_LEVERS,
    )
    trip_sensitivity: float = parameter(
        0.5,
        WEIGHT,
        (0.25, 1.5),
        "The same for going out at all, and for a destination.",
        source="set to a fuel-price elasticity of traffic of -0.1, and -0.3 in the long run (Goodwin et al., 2004)",
        carries=_LEVERS,
    )
    waiting_weight: float = parameter(
        2.5,
        WEIGHT,
        (1.5, 3.5),
        "A minute that a change of timetable adds or saves, in minutes of riding.",
        carries=("bus_frequency", "transit"),
    )
    same_way_back: float = parameter(
        3, LOG_ODDS, (1, 5), "What having come on foot, by bus or by taxi adds to that mode."
    )
    delay_tolerance: float = parameter(
        5, "minutes", (2, 15), "A trip is delayed if it is late by this, and half its expected time besides."
    )
    patience: float = parameter(
        15,
        "minutes",
        (8, 30),
        "At this much more delay on the way, over half of drivers wait half an hour before they set out.",
        carries=_LEVERS,
    )
    delay_attitude_loss: float = parameter(0.3, LOG_ODDS, (0, 1), "What a delay takes from the attitude to its mode.")
    failure_control_loss: float = parameter(
        2, LOG_ODDS, (0.5, 4), "What a failed trip takes from perceived control over its mode."
    )
    compliance: float = parameter(
        0.58,
        SHARE,
        (0.33, 0.75),
        "The share of households that do what an order urges, such as leaving town.",
        source="58% left under orders for Hurricane Irma, and 33% without (Younes et al., 2021)",
        carries=("tell",),
    )
    getting_ready: float = parameter(
        45,
        "minutes",
        (15, 360),
        "The commonest time from such a message to setting out, in a Rayleigh distribution.",
        possible=(1, 43_200),
    )

    meal_joy: float = _feeling(0.15, "The joy of going out for a meal.")
    leisure_joy: float = _feeling(0.3, "The joy of going out for leisure.")
    exercise_joy: float = _feeling(0.2, "The joy of going out for exercise.")
    community_joy: float = _feeling(0.2, "The joy of going out for a community activity.")
    outing_importance: float = _importance(0.15, "an outing, to which half its joy is added")
    delay_anger: float = _feeling(0.3, "The anger at a delay.")
    delay_importance: float = _importance(0.5, "a delay")
    failure_anger: float = _feeling(0.5, "The anger at a failed trip.")
    failure_surprise: float = _feeling(0.3, "The surprise at a failed trip.")
    failure_unease: float = _feeling(0.2, "The unease after a failed trip.")
    failure_importance: float = _importance(0.8, "a failed trip")
    closure_sadness: float = _feeling(0.1, "The sadness at finding a place closed.")
    closure_surprise: float = _feeling(0.2, "The surprise at finding a place closed.")
    closure_importance: float = _importance(0.3, "finding a place closed")
    no_room_fear: float = _feeling(0.4, "The fear at finding no room in a shelter.")
    no_room_anger: float = _feeling(0.4, "The anger at finding no room in a shelter.")
    no_room_unease: float = _feeling(0.3, "The unease after finding no room in a shelter.")
    no_room_importance: float = _importance(0.9, "finding no room in a shelter")
    urged_importance: float = _importance(0.9, "doing what a message urged")
