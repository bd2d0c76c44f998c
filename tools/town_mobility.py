"""How far a town's people travel at each level of caution, by the measures that real days have."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

import manyfolk
from manyfolk.engine.simulation.life import Life

CAUTIONS = np.array([0, 0.25, 0.6, 1, 1.5, 2, 2.6, 3.3, 4.2, 6])
_MEASURES = """
with furthest as (
  select arm, person, (e.start - interval 4 hour)::date as day, max(sqrt((t.x - h.x) ** 2 + (t.y - h.y) ** 2)) as metres
  from episodes e join residents r using (person) join places h on h.place = r.home join places t on t.place = e.place
  group by all),
made as (
  select arm, (depart - interval 4 hour)::date as day, count(*) as trips, count(*) filter (mode = 'car') as cars
  from trips group by all)
select arm, day, median(metres) as distance, first(trips) as trips, first(cars) as cars
from furthest join made using (arm, day) group by arm, day order by day, arm
"""


@dataclass
class Wary:
    """Gives every text the same caution, in place of a model's reading."""

    caution: float = 0.0

    def start(self, life: Life) -> None:
        life.minds.caution = lambda _: self.caution

    def act(self, life: Life) -> None: ...

    def settle(self, life: Life) -> None: ...


def against_calm(run: manyfolk.Run, calm: str) -> pl.DataFrame:
    """Each arm's `distance`, `trips` and `cars` on each day, over the calm arm's."""
    measures = pl.col("distance", "trips", "cars")
    return run.query(_MEASURES).with_columns(measures / measures.filter(pl.col("arm") == calm).first().over("day"))


def mobility() -> dict[tuple[str, bool], np.ndarray]:
    """By measure, and for a weekday and a weekend: the share of a calm day's at each of `CAUTIONS`."""
    arms = {f"c{number}": float(caution) for number, caution in enumerate(CAUTIONS)}
    study = {
        "model": "none",
        "people": {"size": 8000},
        "start": "2023-09-15",
        "worlds": {"town": {}},
        "arms": list(arms),
    }
    study |= {"timeline": [{"weather": "Any"}, {"live": "2 days"}], "parameters": {"wary.caution": arms}}
    with tempfile.TemporaryDirectory() as folder:
        days = against_calm(manyfolk.Study(study, worlds=[Wary()]).run(Path(folder) / "run"), "c0").partition_by("day")
    return {
        (measure, bool(weekend)): np.minimum.accumulate(own[measure].to_numpy())
        for weekend, own in enumerate(days)
        for measure in ("distance", "trips", "cars")
    }
