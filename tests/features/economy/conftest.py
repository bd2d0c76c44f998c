from datetime import date
from functools import cache

import numpy as np
import polars as pl
import pytest

from manyfolk.core.calendar import Calendar
from manyfolk.engine.simulation.life import Life, ReplicateKey
from manyfolk.features.economy.economy import Economy
from manyfolk.features.economy.settings import EconomySettings
from manyfolk.features.economy.state import State
from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings

START = date(2023, 9, 13)


@cache
def us_adults(size):
    return build_population(PeopleSettings(size=size, describe=("gender",)), seed=1)


class ByHand:
    """One replicate of an economy, with its rows kept in memory."""

    def __init__(self, people=400, monthly=True, replicate=0, services=None, **settings):
        table = us_adults(people).table if isinstance(people, int) else people
        self.tables, self.periods, self.months = {}, [], []
        key, calendar = ReplicateKey("control", replicate, "anchored"), Calendar(START, 0, monthly)
        self.life = Life(table, key, 1, calendar, {}, services and services(us_adults(people)), self._record)
        self.life.minds.start(self.life.size)
        self.economy = Economy(EconomySettings(**settings), table, 1)
        self.economy.start(self.life)
        self.columns, self.state = self.life.columns, State(self.life)

    def live(self, periods, town=lambda life: None):
        life = self.life
        for _ in range(periods):
            life.second = life.calendar.begins(life.calendar.period_of(life.second) + 1)
            town(life)
            self.economy.end_period(life)
            life.record_memories()
            self.periods.append(dict(life.measured))
            self.months += [dict(life.series)] if life.series else []
            life.measured.clear()
            life.series.clear()
        return self

    def change(self, **policy):
        self.life.policies["economy"] = EconomySettings(**self.state.policy.model_dump() | policy)
        return self

    def pay(self, dollars, who=slice(None)):
        self.columns["basic_income"][who] = dollars
        return self

    def measure(self, name):
        """The values [period, person] of one measure."""
        return np.array([period[name] for period in self.periods], float)

    def series(self, name):
        return np.array([month[name] for month in self.months])

    def table(self, name):
        return pl.concat(self.tables[name]).cast({pl.selectors.enum(): pl.String})

    def paid(self, kind, **accounts):
        return self.table("ledger").filter(kind=kind, **accounts)["cents"].sum()

    def _record(self, table, rows):
        self.tables.setdefault(table, []).append(rows)


@pytest.fixture(scope="session")
def begin():
    return ByHand
