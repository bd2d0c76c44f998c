"""The report: one HTML file that needs no network."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from manyfolk.gateway.question import PLACEBO
from manyfolk.report import economy, words
from manyfolk.report.charts import charts
from manyfolk.report.daily import daily
from manyfolk.report.dots import STYLES
from manyfolk.report.election_charts import Pictures
from manyfolk.report.experiment import TESTS, experiment
from manyfolk.report.findings import findings
from manyfolk.report.lines import over_days
from manyfolk.report.outcome import outcome
from manyfolk.report.town import charts as town_charts
from manyfolk.report.town import map as town_map
from manyfolk.report.town.day import ShownDay
from manyfolk.report.town.diaries import diaries
from manyfolk.store.run_folder import RunFolder
from manyfolk.study.arms import same_arms_notes
from manyfolk.study.recorded import recorded_study


@cache
def _templates() -> Environment:
    loader = PackageLoader("manyfolk.report")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        name: getattr(words, name) for name in ("percent", "points", "chance", "number", "duration", "listing", "quote")
    }
    environment.filters["coded"] = lambda text: Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))
    environment.filters["stacked"] = lambda text: Markup("{}<small>{}</small>").format(
        *text.rstrip(")").partition(" (")[::2]
    )
    environment.filters["count"] = "{:,.0f}".format
    environment.globals |= {"charts": charts, "pictures": Pictures, "styles": STYLES, "placebo": PLACEBO}
    environment.globals["amount"] = words.amount
    environment.globals |= {"over_days": over_days, "diaries": diaries, "town_map": town_map}
    environment.globals |= {"town_charts": town_charts, "shown_day": ShownDay, "economy": economy, "tests": TESTS}
    return environment


def write_report(folder: RunFolder) -> Path:
    from plotly.offline import get_plotlyjs

    gaps = folder.table("margins").select(
        (pl.col("achieved") - pl.col("target")).abs().max(), pl.col("attribute").unique(maintain_order=True).implode()
    )
    unanswered = folder.table("prompts", pl.col("missing").is_not_null())["missing"]
    page = (
        _templates()
        .get_template("report.html")
        .render(
            about=folder.about,
            study=recorded_study(folder),
            **_cards(folder),
            texts=_texts(folder),
            audits=folder.table("audits"),
            fit=gaps.row(0),
            unanswered=unanswered.value_counts().sort("missing").rows(),
            usage=folder.table("usage").row(0, named=True),
            plotly=get_plotlyjs(),
        )
    )
    folder.report.write_text(page, "utf-8")
    return folder.report


def notebook_summary(folder: RunFolder) -> str:
    template = _templates().get_template("notebook.html")
    return template.render(about=folder.about, **_cards(folder))


def summaries(folder: RunFolder) -> list[str]:
    """What the run found, for a terminal."""
    cards = _cards(folder)
    lived = cards["daily"] if cards["daily"] and cards["daily"].has_card else None
    shown = (cards["outcome"], cards["experiment"], lived, *cards["findings"])
    return [*cards["same_arms"], *(found.summary for found in shown if found)]


def _cards(folder: RunFolder) -> dict[str, Any]:
    """A scale's rows get no cards of their own."""
    study = recorded_study(folder)
    lived, scales = daily(folder), {measure.scale for measure in study.measures.values()}
    rows = tuple(f"{scale}." for scale in scales if scale)
    asked = [finding for finding in findings(folder) if not finding.item.measure.startswith(rows)]
    return {
        "same_arms": same_arms_notes(study, bool(folder.about["own_worlds"])),
        "outcome": outcome(folder),
        "daily": lived,
        "experiment": experiment(folder, lived),
        "findings": asked,
    }


def _texts(folder: RunFolder) -> dict[str, list[dict[str, object]]]:
    texts = folder.table("texts")
    return {str(name): rows.to_dicts() for (name,), rows in texts.group_by("measure", maintain_order=True)}
