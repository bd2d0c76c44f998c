"""The section that sets the results of several models side by side."""

import polars as pl
from markupsafe import Markup

from manyfolk.display.rendering import render
from manyfolk.display.section import Place, Section
from manyfolk.display.words import amount
from manyfolk.engine.results.run import FinishedRun

_ROW = ["measure", "time", "arm", "option"]


class ModelsSection(Section):
    """Each model's leading estimates for everyone."""

    place = Place.FIRST

    def __init__(self, run: FinishedRun) -> None:
        super().__init__()
        self._study, self._rows = run.study, run.table("models", pl.col("subgroup") == "all")
        self._models = self._rows["model"].unique(maintain_order=True).to_list()

    def summary(self) -> list[str]:
        return [f"The table `models` has the estimates of {', '.join(self._models)}. The rest is the first model's."]

    def contents(self) -> list[tuple[str, str]]:
        return [("models", "The models side by side")]

    def cards(self) -> Markup:
        rows = []
        for (measure, time, arm, option), own in self._rows.group_by(_ROW, maintain_order=True):
            label = [measure, f"time {time}" if self._rows["time"].n_unique() > 1 else None, option]
            label += [arm] if len(self._study.arms) > 1 else []
            by_model = {row["model"]: row for row in own.iter_rows(named=True)}
            rows.append(
                (", ".join(map(str, filter(None, label))), [amount(by_model.get(name)) for name in self._models])
            )
        methods = dict(self._rows.group_by("model").agg(pl.col("method").unique().sort().str.join(", ")).rows())
        return render(__package__, "models.html", models=self._models, methods=methods, rows=rows)
