"""The economy's wording, and the events that it gives people to remember."""

from manyfolk.core.resources import read_toml
from manyfolk.features.economy.parameters import EconomyParameters
from manyfolk.minds.minds import Event

WORDS = read_toml(__package__, "words.toml")
_EVENTS = WORDS["events"]
SENTENCES: tuple[str, ...] = tuple(_EVENTS.values())
"""Every sentence that an economy may give people to remember."""


class EconomyEvents:
    """What may happen to people in an economy, with how much each event matters and how it feels."""

    def __init__(self, parameters: EconomyParameters) -> None:
        job, payments, bills = parameters.job_importance, parameters.payments_importance, parameters.bills_importance
        felt = {"sadness": parameters.lost_job_sadness, "fear": parameters.lost_job_fear}
        self.lost_job = Event(_EVENTS["lost_job"], job, felt)
        self.found_job = Event(_EVENTS["found_job"], job, {"joy": parameters.found_job_joy})
        self.payments_began = Event(_EVENTS["payments_began"], payments, {})
        self.payments_ended = Event(_EVENTS["payments_ended"], payments, {})
        self.levy_rose = Event(_EVENTS["levy_rose"], bills, {})
        self.fell_short = Event(_EVENTS["fell_short"], bills, {"fear": parameters.fell_short_fear})
        self.caught_up = Event(_EVENTS["caught_up"], bills, {"joy": parameters.caught_up_joy})
