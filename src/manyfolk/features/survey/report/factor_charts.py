"""The charts of a vignette or a conjoint: its levels, the pairs of its factors, and the demand at each price."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from manyfolk.display.chart import Chart
from manyfolk.display.dots import STYLES, as_text, dots
from manyfolk.display.lines import figure
from manyfolk.display.words import quote
from manyfolk.features.survey.prices import prices_of
from manyfolk.features.survey.report.findings import Finding

_MOST_PAIRS, _MOST_PANELS = 3, 5


def factor_charts(finding: Finding) -> Iterator[Chart]:
    rows = _shown(finding, "factors")
    if rows.is_empty():
        return
    outcome = "share choosing a profile" if "chosen" in rows["option"] else finding.called
    shares = finding.item.values is None
    yield from _demand_curves(finding, rows.filter(method=finding.method), outcome)
    rows = rows.with_columns(heading="factor", row="level", panel=pl.lit(""), extrapolated=False)
    means = dots(rows.with_columns(estimate="marginal_mean"), shares=shares)
    yield Chart("Marginal means", f"The {outcome}, at each level of each factor.", means)
    changes = dots(rows.with_columns(estimate="amce", low="amce_low", high="amce_high"), shares=shares, change=True)
    note = "Each level against its factor's first, averaged over the other factors."
    yield Chart("Average marginal component effects", note, changes)
    yield from _interactions(finding, outcome)


def _shown(finding: Finding, table: str) -> pl.DataFrame:
    return finding.shown(table).filter(pl.col("option").is_in([finding.option, "chosen"]), arm=finding.card["arm"])


def _interactions(finding: Finding, outcome: str) -> Iterator[Chart]:
    """A chart for each of the pairs of factors that interact the most."""
    rows, size = _shown(finding, "factor_pairs"), pl.col("interaction").abs()
    largest = rows.filter(method=finding.method).sort(size, descending=True, maintain_order=True)
    for top in (
        largest.unique(["factor", "other_factor"], keep="first", maintain_order=True).head(_MOST_PAIRS).to_dicts()
    ):
        own = rows.filter(factor=top["factor"], other_factor=top["other_factor"])
        across, down = sorted(("other_level", "level"), key=lambda column: own[column].n_unique())
        layout: dict[str, str | pl.Expr] = {"heading": pl.lit(""), "panel": across}
        if own[across].n_unique() > _MOST_PANELS:
            layout = {"heading": across, "panel": pl.lit("")}
        own = own.with_columns(**layout, row=down, estimate="marginal_mean", extrapolated=False)
        change = finding.moves(top["interaction"], top["interaction_low"], top["interaction_high"])
        note = (
            f"The {outcome}, at each pair of levels. The largest interaction is of {quote(top['level'])} with "
            f"{quote(top['other_level'])}: {change}."
        )
        yield Chart(f"{top['factor']} by {top['other_factor']}", note, dots(own, shares=finding.item.values is None))


def _demand_curves(finding: Finding, rows: pl.DataFrame, outcome: str) -> Iterator[Chart]:
    for factor, levels in finding.study.factors.items():
        own, prices = rows.filter(factor=factor), prices_of(factor, levels)
        if prices is None or own.is_empty():
            continue
        own = own.with_columns(price=pl.col("level").replace_strict(levels, prices.tolist())).sort("price")
        note, unit = f"The {outcome}, at each price, with its 95% interval.", 1
        if finding.item.values is None:
            best = own["level"][(own["price"] * own["marginal_mean"]).arg_max() or 0]
            note, unit = f"{note} Price times share is highest at {quote(best)}.", 100
        x, colour = own["price"].to_list(), STYLES[finding.method][1]
        band: dict[str, Any] = {
            "x": x + x[::-1],
            "y": [*own["high"] * unit, *own["low"][::-1] * unit],
            "fillcolor": colour,
        }
        band |= {"fill": "toself", "mode": "none", "opacity": 0.15, "showlegend": False, "hoverinfo": "skip"}
        curve: dict[str, Any] = {
            "x": x,
            "y": (own["marginal_mean"] * unit).round(2).to_list(),
            "name": STYLES[finding.method][0],
        }
        curve |= {"mode": "lines+markers", "line": {"color": colour}}
        across = {"tickvals": x, "ticktext": list(map(as_text, own["level"])), "zeroline": False}
        up = {"rangemode": "tozero", "ticksuffix": "%"} if unit > 1 else {}
        yield Chart(f"Demand by {factor}", note, figure([band, curve], across, up))
