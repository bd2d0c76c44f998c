"""Lines over time, as Plotly figures."""

from collections.abc import Iterator, Sequence
from html import escape

from manyfolk.core.clock import DAWN, DAY
from manyfolk.report.charts import Chart
from manyfolk.report.daily import Daily
from manyfolk.report.dots import AXIS, LAYOUT, Figure

_ARM_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8A929C")
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"}
FROM_ZERO = {"rangemode": "tozero"}


def line(name: str, x: Sequence[object], y: Sequence[float], **style: object) -> Figure:
    return {"name": escape(name), "x": x, "y": y, "mode": "lines", "line": style}


def arm_line(daily: Daily, arm: str, x: Sequence[object], y: Sequence[float]) -> Figure:
    return line(arm, x, y, color=_ARM_COLOURS[daily.study.arms.index(arm) % len(_ARM_COLOURS)])


def figure(traces: list[Figure], x: Figure, y: Figure) -> Figure:
    return {"data": traces, "layout": LAYOUT | {"height": 320, "xaxis": AXIS | x, "yaxis": AXIS | y, "legend": _LEGEND}}


def over_days(daily: Daily) -> Iterator[Chart]:
    """The study's own measures and, in a town, trips and time at home."""
    shown = [outcome for outcome in daily.outcomes if outcome[0] in ("trips", "at_home") or daily.is_own(outcome[0])]
    for measure, option in shown if daily.about["days"] > 1 else ():
        rows = daily.tables["estimates"].filter(measure=measure, option=option, subgroup="all", method=daily.method)
        traces = []
        for arm in daily.study.arms:
            own = rows.filter(arm=arm)
            bars = {"array": (own["high"] - own["estimate"]).to_list(), "width": 0, "thickness": 1}
            dates = [daily.when(DAWN + day * DAY).date().isoformat() for day in own["time"]]
            traces.append(arm_line(daily, arm, dates, own["estimate"].to_list()) | {"error_y": bars})
        yield Chart(daily.name(measure, option), "", figure(traces, {"type": "date"}, FROM_ZERO))
