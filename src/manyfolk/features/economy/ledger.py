"""The books. Money moves only here, in whole cents, and what one account gains another loses."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import moments
from manyfolk.features.economy.state import State

KINDS = (
    *("opening", "wage", "pension", "unemployment_benefit", "interest", "dividend", "income_tax", "basic_income"),
    *("levy", "spending", "travel", "public_purchase", "import", "sale", "sales_tax"),
)
_KINDS = pl.Series(KINDS, dtype=pl.Enum(KINDS))
_INSTITUTIONS = ("government", "bank", "market", "outside")
GOVERNMENT, BANK, MARKET, OUTSIDE = range(-len(_INSTITUTIONS), 0)
"""The institutions' accounts, which come last. Buyers pay the market, which passes the money on to the sellers."""


@dataclass(frozen=True)
class Accounts:
    """The account numbers of people and of firms, and the name of every account."""

    people: Ints
    firms: Ints
    names: pl.Series

    @classmethod
    def of(cls, ids: Ints, firms: int) -> "Accounts":
        names = [*(f"person {person}" for person in ids), *(f"firm {firm}" for firm in range(firms)), *_INSTITUTIONS]
        return cls(np.arange(len(ids)), len(ids) + np.arange(firms), pl.Series(names, dtype=pl.Enum(names)))


class Ledger:
    """Makes one period's payments, and keeps their entries for the table `ledger`."""

    def __init__(self, state: State, accounts: Accounts) -> None:
        self._state, self.people, self.firms, self._names = state, accounts.people, accounts.firms, accounts.names
        self._entries: list[tuple[Ints, Ints, Ints, Ints]] = []
        self._totals: Counter[str] = Counter()

    def pay(self, kind: str, payer: Ints | int, payee: Ints | int, amounts: ArrayLike) -> Ints:
        """Moves money, and gives the amounts as rounded to cents. A negative amount goes the other way."""
        cents: Ints = np.atleast_1d(np.rint(amounts)).astype(np.int64)
        due = np.flatnonzero(cents)
        payers, payees = (np.broadcast_to(side, cents.shape)[due] for side in (payer, payee))
        payers, payees = np.where(cents[due] > 0, (payers, payees), (payees, payers))
        moved = np.abs(cents[due])
        np.subtract.at(self._state.balances, payers, moved)
        np.add.at(self._state.balances, payees, moved)
        self._entries.append((payers, payees, np.full(len(due), KINDS.index(kind)), moved))
        self._totals[kind] += int(cents.sum())
        return cents

    def total(self, *kinds: str) -> int:
        return sum(self._totals[kind] for kind in kinds)

    def record(self, second: int) -> None:
        payers, payees, kinds, cents = map(np.concatenate, zip(*self._entries, strict=True))
        life = self._state.life
        entries = {
            "time": moments(life.start, np.full(len(cents), second)),
            "payer": self._names.gather(payers),
            "payee": self._names.gather(payees),
            "kind": _KINDS.gather(kinds),
            "cents": cents,
        }
        life.add_rows("ledger", pl.DataFrame(entries))


def apportion(cents: int, weights: Floats | Ints) -> Ints:
    """Splits a total into whole cents by weight, each within one cent of its exact share."""
    running = np.cumsum(weights, dtype=float)
    return np.diff(np.rint(running / running[-1] * cents).astype(np.int64), prepend=0)
