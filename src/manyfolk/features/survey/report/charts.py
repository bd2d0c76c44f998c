"""Chooses the charts that a finding gets."""

from collections.abc import Iterator

import polars as pl

from manyfolk.display.chart import Chart
from manyfolk.display.dots import by_subgroup, dots
from manyfolk.display.words import quote
from manyfolk.features.survey.report.findings import Finding

_MOST_PANELS = 5
_EXTRAPOLATED = "Hollow marks are extrapolated: no anchoring human is in that subgroup."


def finding_charts(finding: Finding) -> Iterator[Chart]:
    item, arms, arm = finding.item, finding.study.arms, finding.card["arm"]
    where = f", in the {arm} arm" if len(arms) > 1 else ""
    shares = item.values is None
    binary = shares and len(item.options) == 2
    estimates = _shown(finding, "estimates").filter(arm=arm)
    options, outcome = _outcomes(finding)

    if not binary:
        rows = estimates.filter(pl.col("option").is_in(item.options), subgroup="all")
        rows = rows.with_columns(heading=pl.lit(""), row="option", panel=pl.lit(""))
        yield Chart(f"All answers{where}", "", dots(rows, shares=True))
    if binary or finding.study.groups:
        rows = by_subgroup(estimates, options)
        note = _EXTRAPOLATED if rows["extrapolated"].any() else ""
        yield Chart(f"The {outcome}{where}", note, dots(rows, shares=shares))
    if finding.effect_sentences:
        for other in arms[1:]:
            rows = by_subgroup(_shown(finding, "effects").filter(arm=other), options).with_columns(extrapolated=False)
            title = f"Effect of the {other} arm, against {arms[0]}"
            yield Chart(title, f"Change in the {outcome}.", dots(rows, shares=shares, change=True))
    yield from _factor_charts(finding)


def _shown(finding: Finding, table: str) -> pl.DataFrame:
    """A finding's rows of a table, for the methods that the report shows."""
    return finding.tables[table].filter(pl.col("method").is_in(finding.methods))


def _outcomes(finding: Finding) -> tuple[list[str], str]:
    """The options that get a panel, and what to call them."""
    if finding.item.values or len(finding.item.options) == 2:
        return [finding.option], _outcome(finding)
    overall = finding.tables["estimates"].filter(subgroup="all", arm=finding.card["arm"], method=finding.method)
    return overall.top_k(_MOST_PANELS, by="estimate")["option"].to_list(), "share giving each answer"


def _outcome(finding: Finding) -> str:
    return "average answer" if finding.item.values else f"share answering {quote(finding.option)}"


def _factor_charts(finding: Finding) -> Iterator[Chart]:
    rows = _shown(finding, "factors").filter(
        pl.col("option").is_in([finding.option, "chosen"]), arm=finding.card["arm"]
    )
    if rows.is_empty():
        return
    rows = rows.with_columns(heading="factor", row="level", panel=pl.lit(""), extrapolated=False)
    outcome = "share choosing a profile" if "chosen" in rows["option"] else _outcome(finding)
    shares = finding.item.values is None
    means = dots(rows.with_columns(estimate="marginal_mean"), shares=shares)
    yield Chart("Marginal means", f"The {outcome}, at each level of each factor.", means)
    changes = dots(rows.with_columns(estimate="amce", low="amce_low", high="amce_high"), shares=shares, change=True)
    note = "Each level against its factor's first, averaged over the other factors."
    yield Chart("Average marginal component effects", note, changes)
