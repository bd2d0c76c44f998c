"""Dots with intervals, as a Plotly figure. Colours are Okabe and Ito's, and shape repeats what colour says."""

from html import escape
from textwrap import wrap
from typing import Any

import polars as pl

from manyfolk.predictors.methods import HUMAN, METHODS

STYLES = {name: (method.label, method.colour, method.symbol) for name, method in METHODS.items()}
"""The label, colour and symbol of each method's marks, and last of the humans'."""
STYLES[HUMAN] = ("Humans", "#111827", "diamond")
_PALE = {name: method.interval_colour for name, method in METHODS.items() if method.interval_colour}
_BAND = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "fillcolor": "#F4F5F7", "layer": "below"}
AXIS = {"automargin": True, "fixedrange": True, "gridcolor": "#E0E3E8", "zerolinecolor": "#6B7280"}
LAYOUT = {
    "margin": {"l": 10, "r": 10, "t": 34, "b": 40},
    "font": {"family": "Inter, system-ui, sans-serif", "size": 13, "color": "#1F2937"},
    "showlegend": True,
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    "hovermode": "closest",
}
_MOST_LINES = 3
Figure = dict[str, Any]


def dots(rows: pl.DataFrame, *, shares: bool, change: bool = False, human: str = STYLES["human"][0]) -> Figure:
    """A chart of estimates with intervals.

    `rows` has the columns heading, row, panel, method, estimate, low, high and extrapolated.
    """
    places, ticks = _ticks(rows)
    methods = [method for method in STYLES if method in rows["method"]]
    panels = rows["panel"].unique(maintain_order=True).to_list()
    rows = rows.with_columns(pl.col("estimate", "low", "high") * (100 if shares else 1), place=pl.Series(places))
    traces, axes = [], {}
    for number, panel in enumerate(panels, start=1):
        for lane, method in enumerate(methods):
            trace = _trace(rows.filter(method=method, panel=panel), method, (lane - (len(methods) - 1) / 2) * 0.2)
            trace |= {"name": human} if method == "human" else {}
            traces.append(trace | {"xaxis": f"x{number}", "showlegend": number == 1})
        title = _text(panel) or ("percentage points" if shares and change else "")
        axes[f"xaxis{number}"] = AXIS | {
            "domain": [(number - 1) / len(panels) + 0.02, number / len(panels) - 0.02],
            "title": {"text": title, "font": {"size": 12}},
            "zeroline": change,
            **({"rangemode": "tozero"} if change else {"range": [-2, 102], "ticksuffix": "%"} if shares else {}),
        }
    row_height = max(14 + 4 * len(methods), 16 * (1 + max(tick.count("<br>") for tick in ticks)))
    labels = {"tickvals": list(range(len(ticks))), "ticktext": ticks, "range": [len(ticks) - 0.5, -0.5]}
    layout = {
        "height": 100 + len(ticks) * row_height,
        "shapes": [_BAND | {"y0": y - 0.46, "y1": y + 0.46, "line": {"width": 0}} for y in sorted(set(places))],
        "yaxis": AXIS | labels | {"showgrid": False, "zeroline": False},
    }
    return {"data": traces, "layout": LAYOUT | axes | layout}


def as_text(label: str) -> str:
    """Escapes a label, in which Plotly would read tags and links. Quotes stay, since it would show `&quot;`."""
    return escape(label, quote=False)


def _text(label: str) -> str:
    """Wraps a label, and cuts it by lines and not by words, since some scripts have no spaces."""
    lines = wrap(label, 32)
    shown = "<br>".join(map(as_text, lines[:_MOST_LINES]))
    return f"{shown}…" if len(lines) > _MOST_LINES else shown


def _ticks(rows: pl.DataFrame) -> tuple[list[int], list[str]]:
    """Each row's place on the axis, and the axis's labels, in which a heading takes a place of its own."""
    places, ticks = {}, list[str]()
    for (heading,), under in rows.group_by("heading", maintain_order=True):
        if heading:
            ticks.append(f"<b>{_text(str(heading).replace('_', ' ').capitalize())}</b>")
        for label in under["row"].unique(maintain_order=True):
            places[heading, label] = len(ticks)
            ticks.append(_text(label))
    return [places[key] for key in rows.select("heading", "row").iter_rows()], ticks


def _trace(rows: pl.DataFrame, method: str, offset: float) -> Figure:
    name, colour, symbol = STYLES[method]
    symbols = [f"{symbol}-open" if extrapolated else symbol for extrapolated in rows["extrapolated"]]
    above, below = rows["high"] - rows["estimate"], rows["estimate"] - rows["low"]
    bars = {"array": above.round(3).to_list(), "arrayminus": below.round(3).to_list()}
    return {
        "name": name,
        "legendgroup": method,
        "mode": "markers",
        "x": rows["estimate"].round(3).to_list(),
        "y": (rows["place"] + offset).to_list(),
        "customdata": [(_text(row), low, high) for row, low, high in rows.select("row", "low", "high").iter_rows()],
        "hovertemplate": "%{customdata[0]}: %{x:.2f} (%{customdata[1]:.2f} to %{customdata[2]:.2f})",
        "marker": {"color": colour, "size": 8, "symbol": symbols},
        "error_x": bars | {"width": 0, "thickness": 1.3, "color": _PALE.get(method, colour)},
    }


def by_subgroup(rows: pl.DataFrame, options: list[str]) -> pl.DataFrame:
    """Rows of `estimates` or `effects`, laid out for `dots`: subgroups down, and a panel for each option."""
    parts = pl.col("subgroup").replace("all", "=Everyone").str.splitn("=", 2).struct
    panel = pl.col("option") if len(options) > 1 else pl.lit("")
    return rows.filter(pl.col("option").is_in(options)).with_columns(heading=parts[0], row=parts[1], panel=panel)
