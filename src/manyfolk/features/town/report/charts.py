"""Charts of activities, departures and modes, beside those of held-out respondents."""

import numpy as np
import polars as pl

from manyfolk.display.chart import Chart
from manyfolk.display.dots import STYLES, dots
from manyfolk.display.lines import FROM_ZERO, arm_line, figure, line
from manyfolk.features.town.base_rates.routines import SLOT_MINUTES, SLOTS
from manyfolk.features.town.report.day import ShownDay
from manyfolk.features.town.travel.trips import MODES
from manyfolk.predictors.methods import HUMAN

_TICKS = range(4, 29, 4)
_HOURS = {"tickvals": list(_TICKS), "ticktext": [f"{hour % 24:02}:00" for hour in _TICKS], "range": [4, 28]}
_DOTTED = "The dotted lines are where sleep and work end for held-out respondents, not reweighted to these people."


def activities(day: ShownDay, arm: str) -> Chart:
    """A stacked chart of the share of an arm's people doing each activity, through the day."""
    results = day.results
    episodes = day.episodes.filter(arm=arm).sort("minute")
    minutes = (np.arange(SLOTS) + 0.5) * SLOT_MINUTES
    minutes = minutes[minutes < (results.when(results.calendar.end) - day.dawn).total_seconds() / 60]
    people = episodes.select("person").unique()
    hours = (4 + minutes / 60).tolist()
    moments = pl.DataFrame({"minute": minutes}).join(people, how="cross").sort("minute")
    doing = moments.join_asof(episodes, on="minute", by="person", check_sortedness=False)
    traces = []
    for name, colour in day.colours.items():
        slots = (doing.filter(activity=name)["minute"] // SLOT_MINUTES).cast(pl.Int64)
        if len(slots):
            shares = (100 * np.bincount(slots, minlength=len(hours)) / people.height).round(1).tolist()
            traces.append(line(name, hours, shares, width=0) | {"stackgroup": "day", "fillcolor": colour})
    if not day.day_type:
        real = 100 * np.cumsum(results.town["held_out"]["activities"], axis=1)[: len(hours), :2]
        for ends in real.T:
            traces.append(line("Humans", hours, ends.tolist(), color="white", dash="dot") | {"showlegend": False})
    shown = figure(traces, _HOURS, {"range": [0, 100], "ticksuffix": "%"})
    return Chart("Activities by hour", "" if day.day_type else _DOTTED, shown)


def departures(day: ShownDay) -> Chart:
    """A chart of each arm's departures in each hour, beside the humans'."""
    results = day.results
    hours = (np.arange(24) + 4.5).tolist()
    traces = []
    trips = day.table("trips", "depart", pl.col("failure").is_null())
    for arm in results.study.arms:
        counts = np.bincount((trips.filter(arm=arm)["minute"] // 60).cast(pl.Int64), minlength=24)
        traces.append(arm_line(results.study.arms, arm, hours, (100 * counts / day.size).round(2).tolist()))
    shares = results.town["held_out"]["departures"]
    for human in results.tables["estimates"].filter(measure="trips", method=HUMAN).iter_rows(named=True):
        if shares and results.town["day_types"][human["time"]] == day.day_type:
            real = (100 * human["estimate"] * np.array(shares[day.day_type])).round(2).tolist()
            traces.append(line("Humans", hours, real, color=STYLES[HUMAN][1], dash="dot"))
    return Chart("Departures in each hour, for 100 people", "", figure(traces, _HOURS, FROM_ZERO))


def modes(day: ShownDay) -> Chart | None:
    """A chart of each mode's share of trips, beside the known shares, or None if the day has no estimates of them."""
    results = day.results
    rows = results.tables["estimates"].filter(measure="mode", subgroup="all", time=results.day)
    if rows.is_empty():
        return None
    rows = rows.select("method", "estimate", "low", "high", row="option", panel="arm")
    wanted = results.settings.mode_shares
    if real := wanted or results.town["held_out"]["modes"]:
        known = pl.DataFrame(
            {"row": MODES, "method": HUMAN, "panel": results.arm, **dict.fromkeys(("estimate", "low", "high"), real)}
        )
        rows = pl.concat([rows, known], how="diagonal_relaxed")
    rows = rows.with_columns(
        heading=pl.lit(""), extrapolated=False, panel="panel" if results.study.arms[1:] else pl.lit("")
    )
    return Chart("Share of trips by mode", "", dots(rows, shares=True, human="The study's" if wanted else "US adults"))
