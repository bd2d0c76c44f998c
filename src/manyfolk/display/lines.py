"""Lines over time, as Plotly figures."""

from collections.abc import Sequence

import polars as pl

from manyfolk.core.calendar import Calendar
from manyfolk.core.clock import DAY, moment
from manyfolk.display.dots import AXIS, LAYOUT, STYLES, Figure, as_text

_ARM_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8A929C")
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"}
FROM_ZERO = {"rangemode": "tozero"}


def line(name: str, x: Sequence[object], y: Sequence[float], **style: object) -> Figure:
    return {"name": as_text(name), "x": x, "y": y, "mode": "lines", "line": style}


def arm_colour(arms: Sequence[str], arm: str) -> str:
    return _ARM_COLOURS[arms.index(arm) % len(_ARM_COLOURS)]


def arm_line(arms: Sequence[str], arm: str, x: Sequence[object], y: Sequence[float]) -> Figure:
    return line(arm, x, y, color=arm_colour(arms, arm))


def figure(traces: list[Figure], x: Figure, y: Figure) -> Figure:
    return {"data": traces, "layout": LAYOUT | {"height": 320, "xaxis": AXIS | x, "yaxis": AXIS | y, "legend": _LEGEND}}


def over_time(arms: Sequence[str], rows: pl.DataFrame, calendar: Calendar | None, from_zero: bool = True) -> Figure:
    """From one measure's rows of `estimates`: a line for each arm with its interval, and any real figures.

    With a `calendar`, times are its days or months.
    """
    traces = []
    for (arm, human), own in rows.sort("time").group_by("arm", pl.col("method") == "human", maintain_order=True):
        x = [_date(calendar, time) if calendar else time for time in own["time"]]
        trace, colour = line(str(arm), x, own["estimate"].to_list()), arm_colour(arms, str(arm))
        if human:
            marker = {"color": STYLES["human"][1], "symbol": STYLES["human"][2], "size": 9}
            traces.append(
                trace | {"name": as_text(f"observed ({arm})"), "mode": "markers", "marker": marker, "zorder": 2}
            )
            continue
        band = {"x": x + x[::-1], "y": [*own["high"], *own["low"][::-1]], "fillcolor": colour, "opacity": 0.15}
        traces.append(band | {"fill": "toself", "mode": "none", "showlegend": False, "hoverinfo": "skip"})
        # The first arm lies on top, so the time before the arms part has its colour.
        traces.append(trace | {"line": {"color": colour}, "zorder": int(arm == arms[0])})
    dates: Figure = {"type": "date"}
    if calendar and not calendar.monthly:
        dates |= {"tickformat": "%a %d %b", "dtick": 1000 * DAY * (calendar.periods // 8 + 1)}
    return figure(traces, dates if calendar else {"title": {"text": "time"}}, FROM_ZERO if from_zero else {})


def _date(calendar: Calendar, period: int) -> str:
    return moment(calendar.start, calendar.begins(period)).date().isoformat()
