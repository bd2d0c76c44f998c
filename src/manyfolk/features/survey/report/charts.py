"""Chooses the charts that a finding gets."""

from collections.abc import Iterator

import polars as pl

from manyfolk.display.chart import Chart
from manyfolk.display.dots import by_subgroup, dots
from manyfolk.features.survey.report.factor_charts import factor_charts
from manyfolk.features.survey.report.findings import Finding
from manyfolk.features.survey.report.message_test import MessageTest

_MOST_PANELS = 5
_EXTRAPOLATED = "Hollow marks are extrapolated: no anchoring human is in that subgroup."


def method_charts(finding: Finding) -> Iterator[Chart]:
    """The estimates of every method, side by side."""
    item, arms, arm = finding.item, finding.study.arms, finding.arm
    where = f", in the {arm} arm" if len(arms) > 1 else ""
    shares = item.values is None
    binary = shares and len(item.options) == 2
    estimates = finding.shown("estimates").filter(arm=arm)
    options, outcome = _outcomes(finding)

    if not binary:
        rows = estimates.filter(pl.col("option").is_in(item.options), subgroup="all")
        rows = rows.with_columns(heading=pl.lit(""), row="option", panel=pl.lit(""))
        yield Chart(f"All answers{where}", "", dots(rows, shares=True))
    if binary or finding.study.groups:
        rows = by_subgroup(estimates, options)
        note = _EXTRAPOLATED if rows["extrapolated"].any() else ""
        yield Chart(f"The {outcome}{where}", note, dots(rows, shares=shares))


def effect_charts(finding: Finding) -> Iterator[Chart]:
    """What the arms and the factors do."""
    arms, shares, (options, outcome) = finding.study.arms, finding.item.values is None, _outcomes(finding)
    if finding.message_test:
        if finding.shown("effects")["method"].n_unique() > 1:
            yield _by_method(finding, finding.message_test, outcome)
    elif finding.effect_sentences:
        for other in arms[1:]:
            rows = by_subgroup(finding.shown("effects").filter(arm=other), options).with_columns(extrapolated=False)
            title = f"Effect of the {other} arm, against {arms[0]}"
            yield Chart(title, f"Change in the {outcome}.", dots(rows, shares=shares, change=True))
    yield from factor_charts(finding)


def _by_method(finding: Finding, test: MessageTest, outcome: str) -> Chart:
    labels = {row["arm"]: f"{row['place']}. {row['name'] or row['text']}" for row in test.rows}
    rows = pl.DataFrame({"arm": list(labels), "row": list(labels.values())})
    rows = rows.join(
        finding.shown("effects").filter(subgroup="all", option=finding.option), "arm", maintain_order="left"
    )
    rows = rows.with_columns(heading=pl.lit(""), panel=pl.lit(""), extrapolated=False)
    figure = dots(rows, shares=finding.item.values is None, change=True)
    return Chart("Each message, by every method", f"Change in the {outcome}.", figure)


def _outcomes(finding: Finding) -> tuple[list[str], str]:
    """The options that get a panel, and what to call them."""
    if finding.item.values or len(finding.item.options) == 2:
        return [finding.option], finding.called
    overall = finding.tables["estimates"].filter(subgroup="all", arm=finding.arm, method=finding.method)
    return overall.top_k(_MOST_PANELS, by="estimate")["option"].to_list(), "share giving each answer"
