"""Lines over time, as Plotly figures."""

from collections.abc import Iterator, Sequence

import polars as pl

from manyfolk.core.clock import DAY
from manyfolk.report.charts import Chart
from manyfolk.report.daily import Daily
from manyfolk.report.dots import AXIS, LAYOUT, STYLES, Figure, as_text
from manyfolk.study.schema import StudySettings

_ARM_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8A929C")
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"}
FROM_ZERO = {"rangemode": "tozero"}


def line(name: str, x: Sequence[object], y: Sequence[float], **style: object) -> Figure:
    return {"name": as_text(name), "x": x, "y": y, "mode": "lines", "line": style}


def arm_colour(study: StudySettings, arm: str) -> str:
    return _ARM_COLOURS[study.arms.index(arm) % len(_ARM_COLOURS)]


def arm_line(daily: Daily, arm: str, x: Sequence[object], y: Sequence[float]) -> Figure:
    return line(arm, x, y, color=arm_colour(daily.study, arm))


def figure(traces: list[Figure], x: Figure, y: Figure) -> Figure:
    return {"data": traces, "layout": LAYOUT | {"height": 320, "xaxis": AXIS | x, "yaxis": AXIS | y, "legend": _LEGEND}}


def over_time(study: StudySettings, rows: pl.DataFrame, daily: Daily | None, from_zero: bool = True) -> Figure:
    """From one measure's rows of `estimates`: a line for each arm with its interval, and any real figures.

    With `daily`, times are its days or months.
    """
    traces = []
    for (arm, human), own in rows.sort("time").group_by("arm", pl.col("method") == "human", maintain_order=True):
        x = [daily.when(daily.calendar.begins(time)).date().isoformat() if daily else time for time in own["time"]]
        trace, colour = line(str(arm), x, own["estimate"].to_list()), arm_colour(study, str(arm))
        if human:
            marker = {"color": STYLES["human"][1], "symbol": STYLES["human"][2], "size": 9}
            traces.append(
                trace | {"name": as_text(f"observed ({arm})"), "mode": "markers", "marker": marker, "zorder": 2}
            )
            continue
        band = {"x": x + x[::-1], "y": [*own["high"], *own["low"][::-1]], "fillcolor": colour, "opacity": 0.15}
        traces.append(band | {"fill": "toself", "mode": "none", "showlegend": False, "hoverinfo": "skip"})
        # The first arm lies on top, so the time before the arms part has its colour.
        traces.append(trace | {"line": {"color": colour}, "zorder": int(arm == study.arms[0])})
    dates: Figure = {"type": "date"}
    if daily and not daily.calendar.monthly:
        dates |= {"tickformat": "%a %d %b", "dtick": 1000 * DAY * (daily.periods // 8 + 1)}
    return figure(traces, dates if daily else {"title": {"text": "time"}}, FROM_ZERO if from_zero else {})


def over_days(daily: Daily) -> Iterator[Chart]:
    """What the study itself brought in and, in a town, trips and time at home. Listed measures are drawn elsewhere."""
    shown = [outcome for outcome in daily.outcomes if outcome[0] in ("trips", "at_home") or daily.is_own(outcome[0])]
    for measure, option in shown if daily.periods > 1 else ():
        rows = daily.leading("estimates").filter(measure=measure, option=option, subgroup="all")
        if measure not in daily.study.measures:
            yield Chart(daily.name(measure, option), "", over_time(daily.study, rows, daily))
