"""Cells, which are the combinations of levels that people fall in, and notes on those with too few members."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.people.margins import TargetMargin

FEW_MEMBERS = 30
MOST_REUSE_OF_FEW = 2
MOST_REUSE = 10
_MOST_NAMED = 3


def cells_of(margins: Sequence[tuple[Ints, TargetMargin]]) -> Ints:
    """Each row's cell. Only the combinations that occur are numbered."""
    keys = pl.DataFrame({str(place): codes for place, (codes, _) in enumerate(margins)})
    return keys.select(pl.struct(pl.all()).rank("dense").cast(pl.Int32) - 1).to_series().to_numpy()


def a_row_of_each(cells: Ints) -> Ints:
    """The index of one row in each cell."""
    rows = np.empty(cells.max() + 1, np.int64)
    rows[cells] = np.arange(len(cells))
    return rows


def thin_cell_notes(people: Floats, margins: Sequence[tuple[Ints, TargetMargin]], pool: str) -> list[str]:
    """Notes on where few members stand for many people: in the whole pool, in a margin's level or in a cell.

    `people` is how many people each member stands for.
    """
    notes = []
    if _is_thin(np.array(len(people)), np.array(people.sum()), MOST_REUSE):
        notes.append(
            f"The draw leans on few members of {pool}: {_standing(len(people), people.sum())}. "
            "Lower `size`, or draw from a larger pool."
        )
    most_reuse = max(MOST_REUSE, 2 * float(people.mean()))  # Where all are reused, a cell must stand out to be named.
    named = np.zeros(len(people), bool)
    crossings = [[margin] for margin in margins]
    if len(margins) > 1:
        crossings.append(list(margins))
    for crossed in crossings:
        cells = crossed[0][0] if len(crossed) == 1 else cells_of(crossed)
        members = np.bincount(cells)
        standing = np.bincount(cells, people).astype(float)
        rows = a_row_of_each(cells)
        thin = _is_thin(members, standing, most_reuse) & (members > 0) & (members < len(people))
        if len(crossed) > 1:
            thin &= ~named[rows]  # The cells of a level that was already named are not named again.
        if not thin.any():
            continue
        named |= thin[cells]
        worst = sorted(np.flatnonzero(thin), key=lambda cell: -standing[cell] / members[cell])
        shown = [
            f"for {' and '.join(f'{m.attribute}={m.levels[codes[rows[cell]]]}' for codes, m in crossed)}, "
            f"{_standing(members[cell], standing[cell])}"
            for cell in worst[:_MOST_NAMED]
        ]
        if len(worst) > _MOST_NAMED:
            share = standing[thin].sum() / people.sum()
            shown.append(f"{len(worst):,} such cells hold {share:.1%} of the people")
        notes.append(
            f"The fit leans on few members of {pool}: {'; '.join(shown)}. "
            "Merge levels, ask for shares nearer the pool's own, or draw from a larger pool."
        )
    return notes


def _is_thin(members: Ints, people: Floats, most_reuse: float) -> Flags:
    """Whether each cell's members would be reused too often."""
    return people.round() >= np.where(members < FEW_MEMBERS, MOST_REUSE_OF_FEW, most_reuse) * members


def _standing(members: int, people: float) -> str:
    return f"{members:,} {'member stands' if members == 1 else 'members stand'} for {people:,.0f} people"
