"""Reads the answers to a multiple choice: a column for each box, or one column that lists the ticked ones."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats
from manyfolk.core.errors import InputError, Key
from manyfolk.features.survey.humans.break_offs import REDCAP_BOX, broke_off
from manyfolk.features.survey.humans.coding import NOT_ANSWERED, code_answers
from manyfolk.features.survey.humans.listed_answers import split_cells
from manyfolk.features.survey.humans.parts import sibling_columns
from manyfolk.features.survey.humans.recoding import check_targets, how_to_recode
from manyfolk.people.cleaning import is_no_opinion, note_left_out
from manyfolk.people.files import SurveyFile
from manyfolk.people.labels import plain, quoted
from manyfolk.stats.items import Item

_TICKED = {"yes", "y", "1", "true", "checked", "selected", "ticked", "mentioned", "quoted", "on", "x", "✓", "✔"}
_UNTICKED = {
    "no", "n", "0", "false", "unchecked", "notchecked", "notselected", "unselected", "unticked", "notmentioned",
    "notquoted", "off", "-",
}  # fmt: skip
_NONE = re.compile(r"none|neither|nothing|(none|neither)of(these|those|them|theabove)")
_OTHER = re.compile(r"(other|somethingelse)s?(\W.*)?")


@dataclass(frozen=True)
class Box:
    """One option of a multiple choice, and where the file has it."""

    item: Item
    option: str
    column: str
    recode: Mapping[str, str]
    key: Key


def code_boxes(boxes: Sequence[Box], options: Sequence[str], file: SurveyFile, notes: list[str]) -> dict[str, Floats]:
    """Each box's answers [human, Yes or No] by measure, with NaN for no answer. `options` are all of the question's."""
    for box in boxes:
        check_targets(box.recode, [*box.item.options, *options], box.key)
    listed = [box for box in boxes if _is_list(box, boxes, options, file)]
    answers = {box.item.measure: _from_list(box, options, file, notes) for box in listed}
    if apart := [box for box in boxes if box not in listed]:
        answers |= _from_columns(apart, options, file, notes)
    return answers


def _text(file: SurveyFile, column: str) -> pl.Series:
    """The cleaned column, but with text as it was written: beside decimal commas, "1,3" was taken for a number."""
    cleaned, written = file.rows[column], file.written[column]
    if written.dtype == pl.String and cleaned.dtype.is_float():
        return written.set(cleaned.is_null(), None)
    return cleaned.cast(pl.String)


def _is_list(box: Box, boxes: Sequence[Box], options: Sequence[str], file: SurveyFile) -> bool:
    """Whether a box's column lists all the ticked options, as opposed to holding this box alone."""
    cells = _text(file, box.column).drop_nulls().unique().to_list()
    if "no" in map(plain, box.recode.values()) and not {"yes", "no"} & set(map(plain, options)):
        return False
    if sum(other.column == box.column for other in boxes) > 1:
        return True
    names = _names(box, options)
    named = {names[label] for found, _ in split_cells(cells, names).values() for label in found}
    return len(named - {"Yes", "No"}) > 1


def _names(box: Box, options: Sequence[str]) -> dict[str, str]:
    """The option that each of the file's labels stands for."""
    spelled = {"yes": box.option} | {plain(option): option for option in options}
    return {option: option for option in options} | {old: spelled[plain(new)] for old, new in box.recode.items()}


def _from_list(box: Box, options: Sequence[str], file: SurveyFile, notes: list[str]) -> Floats:
    """One box's answers, from a column that lists the ticked options."""
    cells, names = _text(file, box.column), _names(box, options)
    split = split_cells(cells.drop_nulls().unique().sort().to_list(), names)
    ticks = {cell: {names[label] for label in found} for cell, (found, _) in split.items()}
    extra = {cell: [part for part in rest if not _NONE.fullmatch(plain(part))] for cell, (_, rest) in split.items()}
    unsure = [cell for cell in split if not ticks[cell] and is_no_opinion(cell)]
    extra = {cell: rest for cell, rest in extra.items() if rest and cell not in unsure}
    strays = list(dict.fromkeys(part for rest in extra.values() for part in rest))
    never = [option for option in options if not any(option in own for own in ticks.values())]
    other = next((option for option in never if _OTHER.fullmatch(plain(option))), None)
    suspects = [option for option in never if option != other and not _NONE.fullmatch(plain(option))]
    if strays and (box.option in suspects or (other and suspects)):
        raise InputError(
            f"The column {box.column!r} never holds {suspects[0]!r}, but it holds {quoted(strays)}, which the question "
            f"lacks. If those are options under other names, {how_to_recode(box.column)} If not, add them to the "
            f"options, or remove {suspects[0]!r} from them.",
            box.key,
        )
    measure = box.item.measure
    having = [cell for cell in split if box.option in ticks[cell]]
    if box.option == other and strays:
        # Google Forms and Microsoft Forms save what was typed in place of "Other".
        having = list(extra)
        notes.append(f"For {measure}, answers that are not among the options count as Yes.")
    elif strays and not other:
        writers = cells.is_in(list(extra)).sum()
        notes.append(f"For {measure}, what {writers:,} of the respondents gave beyond the options counts as no tick.")

    ticked = cells.is_in(having).fill_null(False).to_numpy()
    answered = (cells.is_not_null() & ~cells.is_in(unsure)).to_numpy()
    could_say_none = any(_NONE.fullmatch(plain(part)) for found, rest in split.values() for part in found + rest)
    blank = file.as_written(box.column).is_null().to_numpy()
    if could_say_none or _offers_none(options):
        blank = np.zeros_like(blank)
    return _answers(measure, ticked, answered, blank, broke_off([box.column], answered, file), notes)


def _from_columns(
    boxes: Sequence[Box], options: Sequence[str], file: SurveyFile, notes: list[str]
) -> dict[str, Floats]:
    """The answers by measure, from boxes that have a column each."""
    states = {box.column: _states(box, options, file) for box in boxes}
    siblings = [name for column in states for name in sibling_columns(column, file.written.columns)]
    for column in [name for name in siblings if name not in states]:
        labels = _text(file, column)
        states[column] = labels.replace_strict(
            {label: "No" if plain(label) in _UNTICKED else "Yes" for label in labels.drop_nulls().unique()},
            default=None,
            return_dtype=pl.String,
        )
    is_redcap = all(REDCAP_BOX.search(box.column) for box in boxes)
    ticked = {column: (own == "Yes").fill_null(False).to_numpy() for column, own in states.items()}
    some = np.any(list(ticked.values()), axis=0)
    left = broke_off(list(states), some, file)
    says_no = any((states[box.column] == "No").any() for box in boxes)
    mark = None if says_no else _mark_of_unticked(states, some, file)
    unticked = {
        column: (own.is_null() & file.as_written(column).eq_missing(mark)).to_numpy() for column, own in states.items()
    }
    held = [label for column in states for label in _text(file, column).drop_nulls().unique()]
    # Whoever ticked none of the boxes in view may have ticked another.
    could_say_none = _offers_none([*options, *held]) and len(states) >= len(options)

    answers = {}
    for box in boxes:
        measure, own = box.item.measure, states[box.column]
        if says_no and not is_redcap:
            answers[measure] = code_answers(own, {}, box.item, box.key, notes)
            continue
        off = (own == "No").fill_null(False).to_numpy() if says_no else unticked[box.column]
        nothing = np.zeros_like(off) if could_say_none else off & ~some
        answered = ticked[box.column] | (off & some)
        answers[measure] = _answers(measure, ticked[box.column], answered, nothing, left, notes)
    return answers


def _states(box: Box, options: Sequence[str], file: SurveyFile) -> pl.Series:
    """A box's column as Yes, No or null, with any other label left as it is."""
    labels = _text(file, box.column)
    recode = {plain(old): plain(new) for old, new in box.recode.items()}
    found = labels.drop_nulls().unique().sort().to_list()
    meant = {label: recode.get(plain(label), plain(label)) for label in found}
    states = {label: "No" for label in found if meant[label] in _UNTICKED and meant[label] != plain(box.option)}
    states |= {label: "Yes" for label in found if meant[label] in (*_TICKED, plain(box.option))}
    rest = [label for label in found if label not in states and not is_no_opinion(label)]
    # A box holds its own code or wording when ticked, which may be anything but another box's.
    is_only_label = len(rest) == 1 and "Yes" not in states.values() and (labels.null_count() or states)
    if is_only_label and meant[rest[0]] not in map(plain, options):
        states[rest.pop()] = "Yes"
    if rest and set(states.values()) != {"Yes", "No"}:
        raise InputError(
            f"The column {box.column!r} holds {quoted(found)}, which does not show who ticked {box.option!r}. Check "
            f"that it is the right column, or write {{column: {box.column!r}, recode: {{LABEL: Yes, LABEL: No}}}} with "
            "the labels for ticked and for unticked.",
            box.key,
        )
    return labels.replace(states)


def _mark_of_unticked(states: Mapping[str, pl.Series], some: Flags, file: SurveyFile) -> str | None:
    """What people who ticked one box have in the others: None for a blank, or a code such as NA or -99."""
    marks = pl.concat(file.as_written(column).filter(own.is_null().to_numpy() & some) for column, own in states.items())
    counts = marks.alias("mark").value_counts().sort("count", "mark", descending=[True, False])
    return counts["mark"][0] if counts.height else None


def _offers_none(labels: Sequence[str]) -> bool:
    """Whether there is a box such as "None of these", so that ticking nothing is no answer."""
    return any(_NONE.fullmatch(plain(label)) for label in labels)


def _answers(measure: str, ticked: Flags, answered: Flags, nothing: Flags, left: Flags, notes: list[str]) -> Floats:
    """One box's answers [human, Yes or No].

    `nothing` flags who ticked no box, where that may be an answer, and `left` flags who broke off before the question.
    """
    gone, none = nothing & left, nothing & ~left
    if none.any():
        notes.append(
            f"For {measure}, ticking no box counts as No, which {none.sum():,} of the respondents did. If they were "
            "not asked the question, write Not asked in its cells."
        )
    note_left_out(notes, measure, int(gone.sum()), "they ticked no box, and answered nothing after it")
    note_left_out(notes, measure, int((~answered & ~nothing).sum()), NOT_ANSWERED)
    return np.where((answered | none)[:, None], np.column_stack([ticked, ~ticked]), np.nan)
