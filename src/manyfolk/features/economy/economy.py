"""The economy: money changes hands every period, and firms, the bank and the bureau act as each month closes."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.core.calendar import month_of
from manyfolk.core.errors import RunStopped
from manyfolk.engine.simulation.feature_world import FeatureWorld, Probe
from manyfolk.engine.simulation.life import IN_WORK, Life
from manyfolk.features.economy import bank, bureau, decisions, edits, firms, government, households, market
from manyfolk.features.economy.ledger import Accounts, Ledger
from manyfolk.features.economy.livelihoods import livelihoods_of
from manyfolk.features.economy.opening import open_economy
from manyfolk.features.economy.period import period_just_ended
from manyfolk.features.economy.settings import EconomySettings
from manyfolk.features.economy.shocks import apply_shocks
from manyfolk.features.economy.standing import STANDING_WORDS
from manyfolk.features.economy.state import NAME, State
from manyfolk.features.economy.us import us_economy
from manyfolk.minds.responses import Decision
from manyfolk.predictors.question import Question

_LARGEST_BASIC_INCOME = 10_000


class Economy(FeatureWorld):
    """The economy as a world. It does all its work as a day or a month ends."""

    name, trait = NAME, "net_income"
    attributes, states = ("employment", "income"), ("basic_income",)

    def __init__(self, settings: EconomySettings, people: pl.DataFrame, seed: int) -> None:
        self.settings, self._livelihoods = settings, livelihoods_of(people, settings.firms, seed)
        self.accounts = Accounts.of(people["person"].to_numpy(), self._livelihoods.firms)

    def start(self, life: Life) -> None:
        state = State(life)
        before = set(life.columns)
        life.policies[NAME] = self.settings
        state.balances = np.zeros(len(self.accounts.names), np.int64)
        ledger = Ledger(state, self.accounts)
        open_economy(state, ledger, self._livelihoods)
        ledger.record(life.second)
        _show_jobs(state)
        life.private |= life.columns.keys() - {*before, "basic_income"}
        life.ranges["basic_income"] = (0, _LARGEST_BASIC_INCOME)
        life.worded["standing"] = ("standing", STANDING_WORDS)

    def act(self, life: Life) -> None:
        """Does nothing, since the economy moves only in `end_period`."""

    def settle(self, life: Life) -> None:
        """Does nothing, since the economy moves only in `end_period`."""

    def end_period(self, life: Life) -> None:
        state = State(life)
        ledger = Ledger(state, self.accounts)
        period = period_just_ended(state)
        effort, spending_factor = decisions.decide(state)
        state.effort = effort * households.hours_kept(state)
        bank.pay_interest(state, ledger, period.time)
        households.earn(state, ledger, period)
        market.trade(state, ledger, period, households.budgets(state, spending_factor))
        government.review_budget(state, ledger, period.time)
        ledger.record(life.second - 1)
        state.paid_until = life.second
        if month_of(life.start, life.second) > state.month:
            self._close_month(state)
        households.update_savings(state, state.balances[ledger.people])
        _show_jobs(state)
        life.measure("savings", state.savings)
        life.mark_exposed(NAME, ["funding"], state.basic_income > 0)
        life.mark_exposed(NAME, ["unemployment_benefit"], state.unemployed)
        life.mark_exposed(
            NAME, ["brackets", "inflation_target", "inflation_weight", "unemployment_weight"], slice(None)
        )

    def follow_edit(self, life: Life, rows: Ints, before: pl.DataFrame, attributes: Collection[str]) -> None:
        state = State(life)
        edits.follow_edit(state, rows, before, attributes)
        _show_jobs(state)

    def count_interactions(self, table: str, rows: pl.DataFrame) -> dict[str, int]:
        kinds = rows["kind"].value_counts().rows() if table == "ledger" else []
        return {f"payment: {kind}": count for kind, count in kinds}

    def about(self) -> dict[str, Any]:
        us = us_economy()
        return {
            "firms": self._livelihoods.firms,
            "us": {key: us[key] for key in ("years", "relations", "per_cent", "credits")},
        }

    def decisions(self) -> Sequence[Decision]:
        return decisions.DECISIONS

    def stage_questions(self) -> Iterator[tuple[Question, bool]]:
        return decisions.stage_questions()

    def probes(self, life: Life, changed: Collection[str]) -> list[Probe]:
        return decisions.probes(life, changed)

    def _close_month(self, state: State) -> None:
        if not state.employed.any():
            raise RunStopped(
                f"Nobody is left in work in arm {state.life.arm!r}, month {state.month}, so the economy cannot "
                "go on. Set the employment of fewer people."
            )
        bureau.publish(state)
        firms.plan_month(state)
        bank.set_rate(state)
        apply_shocks(state, self.settings.shocks)
        state.month += 1


def _show_jobs(state: State) -> None:
    """Tells other worlds who is in work (1), who is unemployed (0) and who is outside the labour force (-1)."""
    state.life.columns[IN_WORK] = np.select([state.employed, state.unemployed], [1, 0], -1).astype(np.int8)
