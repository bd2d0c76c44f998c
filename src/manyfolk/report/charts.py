"""Dots with intervals, as Plotly figures. Colours are Okabe and Ito's, and shape repeats what colour says."""

from dataclasses import dataclass
from html import escape
from textwrap import shorten, wrap
from typing import Any

import polars as pl

from manyfolk.report.findings import Finding

STYLES = {
    "raw": ("Raw model", "#D55E00", "triangle-up"),
    "anchored": ("Anchored", "#0072B2", "circle"),
    "baseline": ("Baseline", "#8A929C", "square"),
    "human": ("Humans", "#111827", "diamond"),
}
_MOST_PANELS = 5
_GRID = "#E5E7EB"


@dataclass(frozen=True)
class Chart:
    title: str
    note: str
    figure: dict[str, Any]


def charts(finding: Finding) -> list[Chart]:
    item, arm, option = finding.item, finding.card["arm"], pl.col("option")
    estimates, effects, factors = (
        finding.tables[name].filter(pl.col("method").is_in(finding.methods))
        for name in ("estimates", "effects", "factors")
    )
    shares, several = item.values is None, len(item.options) > 2
    overall = estimates.filter(subgroup="all", arm=arm, method=finding.method).sort("estimate", descending=True)
    chosen = overall["option"][:_MOST_PANELS].to_list() if shares and several else [finding.option]
    what = (
        "Share giving each answer"
        if len(chosen) > 1
        else f"Share answering “{chosen[0]}”"
        if shares
        else "Average answer"
    )
    where = f", in the {arm} arm" if len(finding.study.arms) > 1 else ""
    subgroup = pl.col("subgroup").replace("all", "Everyone")
    panel = option if len(chosen) > 1 else pl.lit("")

    found = []
    if several or not shares:
        rows = estimates.filter(option.is_in(item.options), subgroup="all", arm=arm)
        found.append(Chart(f"All answers{where}", "", _dots(rows.with_columns(row=option, panel=pl.lit("")), True)))
    rows = estimates.filter(option.is_in(chosen), arm=arm).with_columns(row=subgroup, panel=panel)
    if finding.study.groups or not found:
        note = "Hollow marks are extrapolated: no anchoring human is in that subgroup." * rows["extrapolated"].any()
        found.append(Chart(f"{what}{where}", note, _dots(rows, shares)))
    for other in finding.study.arms[1:] if finding.effect_sentences else ():
        rows = effects.filter(option.is_in(chosen), arm=other).with_columns(
            row=subgroup, panel=panel, extrapolated=False
        )
        title = f"Effect of the {other} arm, against {finding.study.arms[0]}"
        found.append(Chart(title, f"Change in the {what[0].lower()}{what[1:]}.", _dots(rows, shares, change=True)))
    rows = factors.filter(option.is_in([finding.option, "chosen"]), arm=arm)
    if rows.height:
        rows = rows.with_columns(row=pl.format("{}={}", "factor", "level"), panel=pl.lit(""), extrapolated=False)
        outcome = (
            "Share choosing a profile"
            if "chosen" in rows["option"]
            else what
            if len(chosen) == 1
            else f"Share answering “{finding.option}”"
        )
        means = rows.with_columns(estimate="marginal_mean")
        changes = rows.with_columns(estimate="amce", low="amce_low", high="amce_high")
        found.append(Chart("Marginal means", f"{outcome}, at each level of each factor.", _dots(means, shares)))
        note = "Each level against its factor's first, averaged over the other factors."
        found.append(Chart("Average marginal component effects", note, _dots(changes, shares, change=True)))
    return found


def _text(label: str) -> str:
    """Plotly reads tags and links in labels, so they are escaped."""
    return "<br>".join(escape(line, quote=False) for line in wrap(shorten(label, 90, placeholder="…"), 32))


def _rows(labels: list[str], grouped: bool) -> tuple[dict[str, int], list[str]]:
    """Each label's place, and the axis's ticks: "party=Democrat" goes under a heading "party"."""
    places, ticks, heading = {}, list[str](), None
    for label in labels:
        attribute, equals, level = label.partition("=") if grouped else (label, "", "")
        if equals and attribute != heading:
            heading = attribute
            ticks.append(f"<b>{_text(attribute.replace('_', ' ').capitalize())}</b>")
        places[label] = len(ticks)
        ticks.append(_text(level) if equals else f"<b>{_text(label)}</b>" if grouped else _text(label))
    return places, ticks


def _dots(rows: pl.DataFrame, shares: bool, change: bool = False) -> dict[str, Any]:
    places, ticks = _rows(rows["row"].unique(maintain_order=True).to_list(), not (rows["row"] == rows["option"]).all())
    methods = [method for method in STYLES if method in rows["method"]]
    panels = rows["panel"].unique(maintain_order=True).to_list()
    unit = 100 if shares else 1
    traces, layout = [], dict[str, Any]()
    for number, panel in enumerate(panels, start=1):
        for place, method in enumerate(methods):
            own = rows.filter(method=method, panel=panel).with_columns(pl.col("estimate", "low", "high") * unit)
            name, colour, symbol = STYLES[method]
            offset = (place - (len(methods) - 1) / 2) * 0.2
            traces.append({
                "name": name, "legendgroup": method, "showlegend": number == 1, "mode": "markers", "xaxis": f"x{number}",
                "x": own["estimate"].round(3).to_list(),
                "y": [places[row] + offset for row in own["row"]],
                "customdata": [(_text(row), low, high) for row, low, high in own.select("row", "low", "high").iter_rows()],
                "hovertemplate": "%{customdata[0]}: %{x:.2f} (%{customdata[1]:.2f} to %{customdata[2]:.2f})",
                "marker": {"color": colour, "size": 7, "symbol": [symbol + "-open" * bare for bare in own["extrapolated"]]},
                "error_x": {
                    "array": (own["high"] - own["estimate"]).round(3).to_list(),
                    "arrayminus": (own["estimate"] - own["low"]).round(3).to_list(),
                    "width": 0, "thickness": 1.2, "color": colour,
                },
            })  # fmt: skip
        layout[f"xaxis{number}"] = {
            "domain": [(number - 1) / len(panels) + 0.02, number / len(panels) - 0.02],
            "title": {"text": _text(panel) or ("percentage points" if shares and change else ""), "font": {"size": 12}},
            "range": [-1, 101] if shares and not change else None, "rangemode": "tozero" if change else "normal",
            "ticksuffix": "%" if shares and not change else "", "gridcolor": _GRID, "fixedrange": True,
            "zeroline": change, "zerolinecolor": "#6B7280", "automargin": True,
        }  # fmt: skip
    band = {
        "type": "rect",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "fillcolor": "#F4F5F7",
        "line": {"width": 0},
        "layer": "below",
    }
    layout |= {
        "height": 100 + len(ticks) * max(14 + 5 * len(methods), 16 * (1 + max(tick.count("<br>") for tick in ticks))),
        "margin": {"l": 10, "r": 10, "t": 34, "b": 40}, "font": {"family": "inherit", "size": 13, "color": "#1F2937"},
        "showlegend": True, "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}, "hovermode": "closest",
        "shapes": [band | {"y0": place - 0.46, "y1": place + 0.46} for place in places.values()],
        "yaxis": {
            "tickvals": list(range(len(ticks))), "ticktext": ticks, "range": [len(ticks) - 0.5, -0.5],
            "showgrid": False, "zeroline": False, "automargin": True, "fixedrange": True,
        },
    }  # fmt: skip
    return {"data": traces, "layout": layout}
