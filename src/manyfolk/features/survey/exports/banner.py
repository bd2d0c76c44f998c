"""The banner workbook: questions down, groups across."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.engine.results.run import FinishedRun
from manyfolk.features.survey.crosstabs import nets_of
from manyfolk.features.survey.open_answers import REAL
from manyfolk.features.survey.report.findings import Finding, findings_of
from manyfolk.features.survey.report.questions import QuestionFindings, by_question, rows_by_subgroup
from manyfolk.features.survey.study import SurveyStudy
from manyfolk.store.tables import Row

SIMULATED = "Simulated results. These are estimates from simulated people, and not counts of real respondents."
_LETTERS = "A letter marks a figure that is above that column's, at the 5% level."
_NOTES = (
    "Each figure is the estimated share, or mean, among the question's base. The sheets of intervals give its range.",
    f"{_LETTERS} Only columns of the same group are compared.",
    "The letters come from the estimates' real uncertainty: the model's error on known questions, and the sampling of "
    "any real respondents. Simulating more people adds none. A model with no calibration gets none.",
    "Themes are model-labelled.",
)
_TOP = 5
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14},
    "warning": {"bold": True, "font_color": "#8F3600"},
    "soft": {"font_color": "#5B6472", "italic": True},
    "banner": {"bold": True, "bg_color": "#DCECF8", "align": "center", "valign": "top", "text_wrap": True},
    "question": {"bold": True, "bg_color": "#EEF0F3", "top": 1, "text_wrap": True, "valign": "top"},
    "label": {"text_wrap": True, "valign": "top"},
    "net": {"text_wrap": True, "valign": "top", "bold": True},
    "share": {"num_format": "0%", "align": "center", "valign": "top"},
    "mean": {"num_format": "0.00", "align": "center", "valign": "top"},
    "base": {"num_format": "#,##0", "align": "center", "font_color": "#5B6472"},
    "base share": {"num_format": "0%", "align": "center", "font_color": "#5B6472"},
    "letters": {"font_size": 9, "font_color": "#004F7C", "bold": True, "align": "center", "valign": "top"},
}
Cells = dict[str, Row]
"""A table's rows for one line of the banner, by subgroup."""


def write_banner(run: FinishedRun, study: SurveyStudy, path: Path) -> Path:
    from xlsxwriter import Workbook

    questions = by_question(findings_of(run.folder, study, built_in=True))
    if not (questions or run.table("themes").height):
        raise InputError("A banner needs a closed question, or an open one with `themes`, and this run has neither.")
    crosstabs = run.table("crosstabs").partition_by("measure", "time", as_dict=True)
    subgroups = [*run.table("estimates")["subgroup"], *run.table("themes")["subgroup"]]
    names = [name for name in dict.fromkeys(["all", *subgroups]) if not name.startswith("{")]
    attributes = list(dict.fromkeys(name.partition("=")[0] for name in names))
    names.sort(key=lambda name: attributes.index(name.partition("=")[0]))
    with path.open("wb") as file, Workbook(file) as workbook:
        styles = {name: workbook.add_format(own) for name, own in _STYLES.items()}
        for ranges in (False, True):
            for number, arm in enumerate(study.arms, 1):
                kind = "Intervals" if ranges else "Tables"
                title = re.sub(r"[][:*?/\\']", " ", f"{kind} {number} {arm}")[:31] if len(study.arms) > 1 else kind
                sheet = _Sheet(workbook.add_worksheet(title), styles, names, ranges)
                sheet.head(study.title + (f", in the {arm} arm" if len(study.arms) > 1 else ""))
                for question in questions:
                    sheet.question(question, arm, crosstabs)
                if not ranges:
                    sheet.themes(run.table("themes", pl.col("arm") == arm), study)
        about = workbook.add_worksheet("About")
        about.set_column(0, 0, 110)
        about.write_string(0, 0, SIMULATED, styles["warning"])
        people = f"{run.about['population']['size']:,} simulated {run.about['population']['name']}."
        for row, line in enumerate([study.title, people, *_NOTES, *run.about["notes"]], 2):
            about.write_string(row, 0, line, styles["label"])
    return path


class _Sheet:
    """One arm's estimates or, with `ranges`, their intervals. Text is always written as text, never as a formula."""

    def __init__(self, sheet: Any, styles: dict[str, Any], subgroups: Sequence[str], ranges: bool) -> None:
        from xlsxwriter.utility import xl_col_to_name

        self._sheet, self._styles, self._subgroups, self._ranges = sheet, styles, subgroups, ranges
        self._letters = {name: xl_col_to_name(place) for place, name in enumerate(subgroups[1:])}
        self._row = _TOP

    def head(self, title: str) -> None:
        sheet, banner = self._sheet, self._styles["banner"]
        sheet.write_string(0, 0, SIMULATED, self._styles["warning"])
        sheet.write_string(1, 0, title, self._styles["title"])
        sheet.write_string(_TOP - 3, 0, "95% intervals" if self._ranges else _LETTERS, self._styles["soft"])
        column = 1
        for attribute, own in groupby(self._subgroups, lambda name: name.partition("=")[0]):
            names = list(own)
            heading = "" if attribute == "all" else attribute.replace("_", " ").capitalize()
            self._across(_TOP - 2, column, column + len(names) - 1, heading, "banner")
            for name in names:
                label = "Total" if name == "all" else f"{name.partition('=')[2]} ({self._letters[name]})"
                sheet.write_string(_TOP - 1, column, label, banner)
                column += 1
        sheet.set_row(_TOP - 1, 32)
        sheet.set_column(0, 0, 44)
        sheet.set_column(1, len(self._subgroups), 13)
        sheet.freeze_panes(_TOP, 1)
        sheet.hide_gridlines(2)
        sheet.repeat_rows(0, _TOP - 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)

    def question(self, own: QuestionFindings, arm: str, crosstabs: dict[tuple[Any, ...], pl.DataFrame]) -> None:
        is_boxes, last_base = own.question.type == "multiple", None
        for place, finding in enumerate(own.findings):
            if place == 0 or not is_boxes:
                self._heading(f"{own.title}. {own.question.text}" + ("" if is_boxes else f" {finding.label}"))
                self._note(own.trust if finding.estimated else finding.sentence)
            bases = finding.tables["bases"].filter(arm=arm)
            if not (is_boxes and last_base is not None and bases.drop("measure").equals(last_base)):
                self._bases(rows_by_subgroup(bases))
            last_base = bases.drop("measure")
            rows = crosstabs.get((finding.item.measure, finding.time), _plain(finding)).filter(arm=arm)
            if is_boxes:
                self._figures(finding.label, rows_by_subgroup(rows.filter(option="Yes")), "share")
            else:
                self._outcomes(finding, rows, arm)

    def themes(self, themes: pl.DataFrame, study: SurveyStudy) -> None:
        for (name, _, source), rows in themes.group_by("measure", "time", "source", maintain_order=True):
            self._heading(f"{name}. {study.questions[str(name)].text}")
            self._note(f"Model-labelled themes of {'real' if source == REAL else 'simulated'} answers.")
            self._line("Answers", rows_by_subgroup(rows), "base", "base", "soft")
            for (theme,), own in rows.group_by("theme", maintain_order=True):
                self._line(str(theme), rows_by_subgroup(own), "share", "share")

    def _outcomes(self, finding: Finding, rows: pl.DataFrame, arm: str) -> None:
        item = finding.item
        for option in item.options:
            self._figures(option, rows_by_subgroup(rows.filter(option=option, net=False)), "share")
        for net, within in nets_of(item).items():
            options = ", ".join(option for option, counts in zip(item.options, within, strict=True) if counts)
            self._figures(f"{net} ({options})", rows_by_subgroup(rows.filter(option=net, net=True)), "share", "net")
        if item.values:
            self._figures("Mean", rows_by_subgroup(rows.filter(option="mean", net=False)), "mean", "net")
        for (option,), own in finding.utilities.filter(method=finding.method, arm=arm).group_by(
            "option", maintain_order=True
        ):
            self._figures(f"Utility: {option}", rows_by_subgroup(own), "mean")

    def _bases(self, cells: Cells) -> None:
        if cells:
            if cells["all"]["base"]:
                self._note(f"Base: {cells['all']['base']}")
                self._line("Base, as a share of the group", cells, "share", "base share", "soft")
            self._line("Base: simulated people", cells, "people", "base", "soft")
            if cells["all"]["n_human"]:
                self._line("Base: real respondents", cells, "n_human", "base", "soft")

    def _figures(self, label: str, cells: Cells, style: str, label_style: str = "label") -> None:
        if not cells:
            return
        if self._ranges:
            self._line(f"{label}: low", cells, "low", style, label_style)
            self._line(f"{label}: high", cells, "high", style, label_style)
            return
        self._line(label, cells, "estimate", style, label_style)
        marks = [self._marks(cells.get(name, {}).get("above") or ()) for name in self._subgroups]
        if any(marks):
            for column, letters in enumerate(marks, 1):
                self._sheet.write_string(self._row, column, letters, self._styles["letters"])
            self._row += 1

    def _marks(self, subgroups: Iterable[str]) -> str:
        return " ".join(self._letters[name] for name in subgroups)

    def _line(self, label: str, cells: Cells, value: str, style: str, label_style: str = "label") -> None:
        self._sheet.write_string(self._row, 0, label, self._styles[label_style])
        for column, name in enumerate(self._subgroups, 1):
            if cells.get(name, {}).get(value) is not None:
                self._sheet.write_number(self._row, column, cells[name][value], self._styles[style])
        self._row += 1

    def _heading(self, text: str) -> None:
        text, width = " ".join(text.split()), 44 + 13 * len(self._subgroups)
        self._across(self._row + 1, 0, len(self._subgroups), text, "question")
        self._sheet.set_row(self._row + 1, min(16 * (1 + len(text) // width), 400))
        self._row += 2

    def _note(self, text: str) -> None:
        self._sheet.write_string(self._row, 0, text, self._styles["soft"])
        self._row += 1

    def _across(self, row: int, first: int, last: int, text: str, style: str) -> None:
        if last > first:
            self._sheet.merge_range(row, first, row, last, "", self._styles[style])
        self._sheet.write_string(row, first, text, self._styles[style])


def _plain(finding: Finding) -> pl.DataFrame:
    """The estimates of a run that has no `crosstabs`, and so no nets or letters."""
    return finding.tables["estimates"].filter(method=finding.method).with_columns(net=False)
