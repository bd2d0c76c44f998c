"""The tables that a town fills."""

import polars as pl

from manyfolk.engine.tables import AT_A_MOMENT, IN_A_REPLICATE, OF_A_PERSON
from manyfolk.store.tables import MOMENT, Table, typed

TABLES = (
    Table(
        "trips",
        OF_A_PERSON
        | {"depart": MOMENT, "arrive": MOMENT}
        | typed("mode purpose", real="metres")
        | typed(whole="origin destination cents", real="co2_grams")
        | typed("failure", "charge_cents"),
        per_replicate=True,
        long=True,
    ),
    Table(
        "episodes",
        OF_A_PERSON | {"start": MOMENT} | typed("activity", "place"),
        per_replicate=True,
        long=True,
        bulky=True,
    ),
    Table(
        "jams",
        IN_A_REPLICATE | AT_A_MOMENT | typed(real="x y to_x to_y delay_seconds"),
        per_replicate=True,
        queryable=False,
        internal=True,
    ),
    Table("links", IN_A_REPLICATE | typed(whole="day link", real="cars delay_seconds"), per_replicate=True, long=True),
    Table(
        "roads",
        typed(whole="link")
        | typed("street", real="metres")
        | dict.fromkeys(("longitude", "latitude"), pl.List(pl.Float64)),
        bulky=True,
    ),
    Table("gridlocks", IN_A_REPLICATE | typed(whole="day", real="share"), per_replicate=True),
    Table("plans", OF_A_PERSON | AT_A_MOMENT | typed("start text activity place missing"), per_replicate=True),
    Table("residents", typed(whole="person household home job school", flag="has_car spotlight"), long=True),
    Table("places", typed(whole="place") | typed("kind name street tag", real="size x y longitude latitude")),
    Table("shapes", typed("kind name", "rank") | dict.fromkeys(("x", "y"), pl.List(pl.Float32)), internal=True),
)
