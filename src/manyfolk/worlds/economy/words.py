"""The economy's wording, and the events that it gives people to remember."""

import tomllib
from importlib.resources import files

from manyfolk.minds.minds import Event

WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
_EVENTS = WORDS["events"]

# How events feel is assumed.
LOST_JOB = Event(_EVENTS["lost_job"], 0.9, {"sadness": 0.5, "fear": 0.3})
FOUND_JOB = Event(_EVENTS["found_job"], 0.9, {"joy": 0.5})
PAYMENTS_BEGAN = Event(_EVENTS["payments_began"], 0.8, {})
PAYMENTS_ENDED = Event(_EVENTS["payments_ended"], 0.8, {})
LEVY_ROSE = Event(_EVENTS["levy_rose"], 0.7, {})
FELL_SHORT = Event(_EVENTS["fell_short"], 0.7, {"fear": 0.15})
CAUGHT_UP = Event(_EVENTS["caught_up"], 0.7, {"joy": 0.15})

SENTENCES: tuple[str, ...] = tuple(_EVENTS.values())
"""All that an economy gives people to remember."""
