"""How a study's time is cut up: into steps, and into the periods by which it is measured."""

from dataclasses import dataclass
from datetime import date

from dateutil.relativedelta import relativedelta

from manyfolk.core.clock import DAWN, DAY, TICK, day_of, moment


def after_months(start: date, months: int) -> int:
    """The seconds from the start to the same day of the month, so many calendar months later."""
    return (start + relativedelta(months=months) - start).days * DAY


def month_of(start: date, second: int) -> int:
    """The month in which a second falls. Months run from dawn on the start's day of the month, and count from 0."""
    now = moment(start, second - DAWN)
    month = 12 * (now.year - start.year) + now.month - start.month
    return month - 1 if after_months(start, month) > second - DAWN else month


@dataclass(frozen=True)
class Calendar:
    """A study's periods: days of ten-minute steps or, for worlds that need no clock, months of one step."""

    start: date
    end: int
    """The second at which the study ends."""
    monthly: bool = False
    in_rounds: bool = False
    """Whether a day is one step, as for a game."""

    @property
    def tick(self) -> int:
        """The seconds in a step of a day."""
        return DAY if self.in_rounds else TICK

    @property
    def unit(self) -> str:
        return "month" if self.monthly else "day"

    @property
    def table(self) -> str:
        """The name of the table that holds each person's measures for each period."""
        return f"{self.unit}s"

    @property
    def periods_per_checkpoint(self) -> int:
        """How many periods pass between checkpoints."""
        return 12 if self.monthly else 1

    @property
    def periods(self) -> int:
        return self.period_of(self.end - 1) + 1

    def period_of(self, second: int) -> int:
        return month_of(self.start, second) if self.monthly else day_of(second)

    def begins(self, period: int) -> int:
        """The second at which a period begins."""
        return DAWN + (after_months(self.start, period) if self.monthly else period * DAY)

    def steps_until(self, second: int) -> int:
        """How many steps pass from the study's start to a second."""
        return self.period_of(second) if self.monthly else (second - DAWN) // self.tick

    def step_after(self, second: int) -> int:
        """The second at which the next step begins."""
        return self.begins(self.period_of(second) + 1) if self.monthly else second + self.tick
