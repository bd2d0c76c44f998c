"""The economy's parameters."""

from dataclasses import dataclass
from typing import Any

from manyfolk.core.parameters import LOG_ODDS, WEIGHT, parameter
from manyfolk.core.units import SHARE

_POLICIES = ("basic_income", "funding", "brackets", "inflation_target", "inflation_weight", "unemployment_weight")
_BY_EYE = "set by eye to the spread of US growth"


def _lag(months: float, plausible: tuple[float, float], meaning: str) -> Any:
    """A parameter for a lag in months. Each month closes 1/months of a gap, so under one month it would overshoot."""
    return parameter(months, "months", plausible, meaning, possible=(1, 12_000))


def _cue_scale(gap: float, unit: str, what: str) -> Any:
    """A parameter for the gap from the ordinary at which a cue has its full strength."""
    return parameter(
        gap,
        unit,
        (gap / 2, gap * 4),
        f"How far from the ordinary {what} must be, for its cue to hold in full.",
        source="assumed, and changed once after seeing results",
        possible=(0.001, 1 if unit == SHARE else 1000),
    )


def _shock(deviation: float, what: str) -> Any:
    meaning = f"The standard deviation of a month's news about {what}."
    return parameter(deviation, "log points", (0, 3 * deviation), meaning, source=_BY_EYE, possible=(0, 0.2))


def _cover(ratio: float, plausible: tuple[float, float], standing: str) -> Any:
    meaning = f"The income over bills from which a household is {standing}. A survey reminds people of it."
    return parameter(ratio, "ratio", plausible, meaning)


def _feeling(jump: float, meaning: str) -> Any:
    return parameter(jump, SHARE, (0, min(2 * jump, 1)), meaning)


@dataclass(frozen=True)
class EconomyParameters:
    """How fast and how far households, firms, the bank and the government respond."""

    transfer_leisure: float = parameter(
        1.4,
        "hours a week",
        (0.5, 2.3),
        "What a worker gives up for each $1,000 a month of basic income, net of the levy.",
        source="set to the OpenResearch trial (Vivalt et al., 2024)",
        possible=(0, 40),
        carries=("basic_income",),
    )
    transfer_saved: float = parameter(
        3,
        "monthly payments",
        (0, 7),
        "What a household adds to the savings that it aims at, for a basic income.",
        source="set to a propensity to spend of 0.65 to 0.81 (Bartik et al., 2024)",
        carries=("basic_income",),
    )
    cue_weight: float = parameter(
        2,
        LOG_ODDS,
        (0.5, 4),
        "The most that pay, jobs, prices or interest move the choice to work or spend more. The model says which way.",
        carries=_POLICIES,
    )
    usual_change: float = parameter(
        0.15,
        SHARE,
        (0.05, 0.3),
        "In ordinary times, the chance of working or spending less, and equally that of more.",
        possible=(0.001, 0.499),
    )
    step: float = parameter(
        0.1,
        SHARE,
        (0.04, 0.25),
        "What less or more means, and so the most that the model can move hours or spending.",
        possible=(0, 0.9),
        carries=(*_POLICIES, "tell"),
    )
    reward_cue: float = _cue_scale(0.25, SHARE, "the share kept of an extra dollar")
    jobs_cue: float = _cue_scale(0.1, SHARE, "unemployment")
    prices_cue: float = _cue_scale(0.1, SHARE, "inflation")
    interest_cue: float = _cue_scale(0.1, SHARE, "the real interest rate")

    least_bills: float = parameter(
        900, "dollars a month", (500, 2000), "The bills of a household with no income.", possible=(1, 100_000)
    )
    bills_share: float = parameter(
        0.5, SHARE, (0.3, 0.7), "The share of a household's first income that adds to its bills."
    )
    tight_from: float = _cover(1.0, (0.8, 1.1), "tight, and no longer short")
    comfortable_from: float = _cover(1.3, (1.15, 1.5), "comfortable")
    well_off_from: float = _cover(1.7, (1.5, 2.5), "well off")
    savings_buffer: float = parameter(
        6,
        "months",
        (2, 12),
        "The savings that a typical household aims at, in its income. The rich aim higher, up to three times this.",
        possible=(0.1, 120),
    )
    income_lag: float = _lag(3, (1, 12), "How slowly the income that people plan by follows their actual income.")
    savings_lag: float = _lag(36, (12, 120), "The time over which people spend savings beyond their aim, or refill it.")
    thrift: float = parameter(
        1, WEIGHT, (0, 3), "Per cent less spending for each point of real interest over the neutral rate."
    )
    shopping: float = parameter(
        0.4, SHARE, (0.2, 0.6), "In a world with places, the share of spending that takes a visit to a shop."
    )

    capacity: float = parameter(
        1.15, WEIGHT, (1.05, 1.3), "The most that a firm's staff can make, over their usual output.", possible=(1, 10)
    )
    price_elasticity: float = parameter(
        3, "elasticity", (1, 8), "How a firm's orders fall with its price, against the others'.", possible=(0, 20)
    )
    orders_lag: float = _lag(2, (1, 6), "How slowly firms come to believe a change in orders.")
    staffing_lag: float = _lag(3, (1, 12), "How slowly firms bring their staff to their orders.")
    price_lag: float = _lag(6, (3, 18), "How slowly prices follow costs.")
    wage_lag: float = _lag(24, (6, 60), "How slowly a firm matches the others' wages.")
    dividend_lag: float = _lag(6, (3, 12), "The time over which a firm pays out its cash.")
    raise_to_hire: float = parameter(
        0.05, WEIGHT, (0, 0.2), "Yearly wage growth for each further share of vacancies left unfilled."
    )
    raise_when_busy: float = parameter(
        0.2, WEIGHT, (0, 0.6), "Yearly wage growth for each share of orders over usual output."
    )
    markup_when_busy: float = parameter(
        0.2, WEIGHT, (0, 0.6), "The rise in the price aimed at, for each share of orders over usual output."
    )
    turnover: float = parameter(
        0.015,
        SHARE,
        (0.005, 0.04),
        "The share of jobs that end in a month, whatever their firm wants.",
        possible=(0, 0.05),  # Any more could not be refilled from the usual number of seekers.
    )

    interest_lag: float = _lag(3, (1, 12), "How slowly the bank moves its rate to its rule's.")
    expectations_lag: float = _lag(24, (6, 60), "How slowly expected inflation follows actual inflation.")
    target_lag: float = _lag(48, (12, 120), "How slowly expected inflation returns to the bank's target.")
    budget_lag: float = _lag(12, (6, 36), "How slowly the government's purchases follow its revenue.")
    debt_lag: float = _lag(120, (60, 360), "The time over which the government repays new debt.")
    slump_deficit: float = parameter(
        1, WEIGHT, (0, 2), "Points of GDP that the government borrows for each point of unemployment over the usual."
    )
    import_lag: float = _lag(9, (3, 36), "The time over which money from outside goes back there for goods.")

    demand_shock: float = _shock(0.01, "households' outlook")
    productivity_shock: float = _shock(0.002, "productivity")
    firm_shock: float = parameter(
        0.01,
        "log points",
        (0, 0.03),
        "The standard deviation of a month's news about one firm's appeal.",
        possible=(0, 0.2),
    )
    shock_persistence: float = parameter(0.95, SHARE, (0.8, 0.99), "The share of a shock that is left a month later.")
    confidence_lag: float = _lag(6, (1, 12), "How slowly spending follows households' outlook.")

    lost_job_sadness: float = _feeling(0.5, "The sadness at losing a job.")
    lost_job_fear: float = _feeling(0.3, "The fear at losing a job.")
    found_job_joy: float = _feeling(0.5, "The joy at finding a job.")
    fell_short_fear: float = _feeling(0.15, "The fear when income falls short of the bills.")
    caught_up_joy: float = _feeling(0.15, "The joy when income covers the bills again.")
    job_importance: float = parameter(0.9, SHARE, (0.5, 1), "The importance of losing or finding a job.")
    payments_importance: float = parameter(0.8, SHARE, (0.4, 1), "The importance of a basic income's start or end.")
    bills_importance: float = parameter(
        0.7, SHARE, (0.3, 1), "The importance of falling short, of catching up, or of a rise in the levy."
    )
    levy_noticed: float = parameter(0.02, SHARE, (0.005, 0.05), "The change in the levy's rate that people notice.")

    def __post_init__(self) -> None:
        if not self.tight_from < self.comfortable_from < self.well_off_from:
            raise ValueError("tight_from, comfortable_from and well_off_from must rise in that order. Set all three.")

    @property
    def standing_thresholds(self) -> tuple[float, float, float]:
        """The ratios of income to bills at which the last three standings begin."""
        return self.tight_from, self.comfortable_from, self.well_off_from
