"""The report: one HTML file that needs no network."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from manyfolk.display.rendering import render
from manyfolk.display.section import Section, StoredSection
from manyfolk.engine.feature import features_of
from manyfolk.engine.planning.arms import same_arms_notes
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.results.worlds import WorldResults
from manyfolk.predictors.methods import METHODS
from manyfolk.predictors.question import PLACEBO
from manyfolk.report.measures import MeasuresSection
from manyfolk.report.models import ModelsSection
from manyfolk.report.worlds import WorldsSection


def sections_of(run: FinishedRun) -> list[Section]:
    """Every section of a run's report, in order."""
    sections = [section for feature in features_of(run.study) if (section := feature.section(run))]
    sections += map(StoredSection, run.about.get("sections", ()))
    if run.study.other_models:
        sections.append(ModelsSection(run))
    worlds = WorldResults(run) if "living" in run.about else None
    if worlds:
        # A study that lists its measures has their card in place of the general one.
        has_card = not (run.study.measures or any(section.speaks_for_worlds for section in sections))
        sections.append(WorldsSection(worlds, has_card))
    measures = MeasuresSection(run, worlds)
    if measures.measures or measures.checks.height:
        sections.append(measures)
    return sorted(sections, key=lambda section: section.place)


def write_report(run: FinishedRun) -> Path:
    from plotly.offline import get_plotlyjs

    gaps = run.table("margins").select(
        (pl.col("achieved") - pl.col("target")).abs().max(), pl.col("attribute").unique(maintain_order=True).implode()
    )
    unanswered = run.table("prompts", pl.col("missing").is_not_null())["missing"]
    sections, estimated = sections_of(run), set(run.table("estimates")["method"])
    page = render(
        __package__,
        "report.html",
        about=run.about,
        study=run.study,
        warnings=warnings_of(run),
        sections=sections,
        contents=[entry for section in sections for entry in section.contents()],
        kinds=_kinds(sections),
        methods=[method for name, method in METHODS.items() if name in estimated],
        placebo=PLACEBO,
        audits=run.table("audits"),
        fit=gaps.row(0),
        unanswered=unanswered.value_counts().sort("missing").rows(),
        usage=run.table("usage").row(0, named=True),
        plotly=get_plotlyjs(),
    )
    run.folder.report.write_text(page, "utf-8")
    return run.folder.report


def notebook_summary(run: FinishedRun) -> str:
    """The cards and the main charts, in HTML. Those that need a script have a frame, and need no network."""
    from plotly.offline import get_plotlyjs

    sections = sections_of(run)
    charts = [chart for section in sections for chart in section.charts()]
    frame = str(render(__package__, "notebook_charts.html", charts=charts, plotly=get_plotlyjs())) if charts else ""
    height = sum(chart.figure["layout"].get("height", 450) + 80 for chart in charts)
    page = render(
        __package__, "notebook.html", warnings=warnings_of(run), sections=sections, charts=frame, height=height
    )
    return str(page)


def summaries(run: FinishedRun) -> list[str]:
    """What the run found, for a terminal."""
    return [*warnings_of(run), *(paragraph for section in sections_of(run) for paragraph in section.summary())]


def warnings_of(run: FinishedRun) -> list[str]:
    """What a reader must know before any result."""
    breakdowns = WorldResults(run).breakdowns if run.about.get("living", {}).get("broken") else []
    return [*same_arms_notes(run.study, bool(run.about["own_worlds"])), *breakdowns]


def _kinds(sections: Sequence[Section]) -> list[str]:
    """What the run is called: the kinds of the first sections that have one."""
    named = [section for section in sections if section.kind]
    return [section.kind for section in named if section.place == named[0].place] or ["study"]
