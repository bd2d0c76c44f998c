"""Works out which moves through a junction cross or merge, and who must wait for whom."""

from typing import NamedTuple

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.town.map.junctions import FIRST_GREEN, GIVE_WAY
from manyfolk.features.town.travel.driving import CLEARING, MAIN_ROAD_GAP, SIDE_ROAD_GAP, TURN


class Conflicts(NamedTuple):
    """For each move through a junction, the other moves that it must wait for.

    The move from link a to link b is number `a.first_move + b.choice`.

    Move m is held up by each of `foes[first[m] : first[m + 1]]`, for its `seconds` after a car has made it.
    """

    first: Ints
    foes: Ints
    seconds: Floats


def find_conflicts(links: np.ndarray) -> Conflicts:
    """The conflicts among `LINK` records, whose headings must be those of a town that drives on the right."""
    table = pl.DataFrame({name: links[name] for name in links.dtype.names or ()}).with_row_index("link")
    onward = table.select("choice", node="start", onward="link", out="start_heading", width="lanes")
    moves = table.join(onward, left_on="end", right_on="node", suffix="_onward")
    turn = (pl.col("out") - pl.col("end_heading") + np.pi - 0.01) % (2 * np.pi) - np.pi
    # Each move is a chord of a circle around the junction. Keeping right sets it a little off the road's middle.
    moves = moves.select(
        "link",
        "end",
        "onward",
        "width",
        "control",
        move=pl.col("first_move") + pl.col("choice_onward"),
        enters=pl.col("end_heading") + np.pi + 0.05,
        leaves=pl.col("out") - 0.05,
        driveway=pl.col("start") < 0,
        level=pl.when(pl.col("start") < 0).then(-1).otherwise(2 * (pl.col("control") != GIVE_WAY) + (turn < TURN)),
    )
    pairs = moves.join(moves, on="end", suffix="_foe").filter(pl.col("link") != pl.col("link_foe"))
    merges = pl.col("onward") == pl.col("onward_foe")
    crosses = (_on_right("enters_foe") != _on_right("leaves_foe")) & ~pl.col("driveway_foe")
    kept_apart = (pl.max_horizontal("control", "control_foe") >= FIRST_GREEN) & ~pl.col("driveway_foe")
    kept_apart &= pl.col("control") != pl.col("control_foe")
    minor = pl.col("control_foe") == GIVE_WAY
    seconds = (
        pl.when(pl.col("level") > pl.col("level_foe"))
        .then(pl.when(minor).then(SIDE_ROAD_GAP).otherwise(MAIN_ROAD_GAP))
        .when(minor & ~pl.col("driveway"))
        .then(CLEARING)
    )
    pairs = pairs.filter(merges | crosses, ~kept_apart)
    pairs = pairs.select("move", "move_foe", seconds=seconds / pl.when(merges).then("width").otherwise(1))
    foes, move, held = (column.to_numpy(writable=True) for column in pairs.drop_nulls().sort("move_foe", "move"))
    return Conflicts(np.searchsorted(move, np.arange(len(moves) + 1)), foes.astype(np.uint32), held)


def _on_right(point: str) -> pl.Expr:
    """Whether a point on the circle around a junction lies to the right of a move."""
    return (pl.col(point) - pl.col("enters")) % (2 * np.pi) < (pl.col("leaves") - pl.col("enters")) % (2 * np.pi)
