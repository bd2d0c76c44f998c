"""Reads a study's humans, and matches them to its population."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.features.survey.humans.answer_columns import AnswerColumn, answer_columns
from manyfolk.features.survey.humans.coding import code_answers, code_arms
from manyfolk.features.survey.humans.humans import Coded, HumanData, Humans, HumansSettings
from manyfolk.features.survey.humans.parts import columns_of
from manyfolk.features.survey.humans.pilot import Pilot, match_pilot
from manyfolk.features.survey.humans.routing import Routing
from manyfolk.features.survey.scale_numbers import parse_label
from manyfolk.features.survey.script import ScheduledQuestion
from manyfolk.people import crosstabs
from manyfolk.people.align import find_attribute
from manyfolk.people.birth_years import with_ages
from manyfolk.people.cleaning import note_left_out
from manyfolk.people.conditions import select_somebody
from manyfolk.people.files import SurveyFile, read_survey, require_column
from manyfolk.people.labels import quoted, same_name
from manyfolk.people.population import Population
from manyfolk.people.posts.privacy import without_contacts
from manyfolk.people.settings import PeopleSettings
from manyfolk.stats.items import Item

_PLACE = "(place in the file)"


def read_humans(
    settings: HumansSettings,
    schedule: Sequence[ScheduledQuestion],
    arms: Sequence[str],
    people: PeopleSettings,
    population: Population,
    like: pl.DataFrame,
) -> HumanData:
    """Reads a study's respondents, matches them to its people, and codes their answers.

    `like` has a column of the population's values for each attribute and factor that the humans might share.
    """
    source = settings.source
    notes: list[str] = []
    by_measure = {}
    items = {item.measure: item for scheduled in schedule for item in scheduled.items}
    questions = {scheduled.name: scheduled for scheduled in schedule}
    if not isinstance(source, Path):
        if not settings.answers:
            raise InputError("Name the question of ces2020 that each measure goes with.", ("humans", "answers"))
        for measure, coded in settings.answers.items():
            key = ("humans", "answers", measure)
            if measure not in items:
                raise InputError(f"ces2020 has one column for each measure. Name one, as in `{measure}.NAME`.", key)
            own_question = next(own for own in schedule if items[measure] in own.items)
            if own_question.has_logic or own_question.question.is_preference:
                raise InputError("ces2020 holds plain questions that everyone was asked, and this is not one.", key)
            pilot = match_pilot(_shipped(coded.column, settings, key), settings, people, population, like, notes)
            answers = code_answers(pilot.file["answer"].alias(coded.column), coded.recode, items[measure], key, notes)
            own = AnswerColumn(coded.column, coded.recode, key)
            by_measure[measure] = _usable(measure, own, pilot, answers, None, settings.anchor, notes)
        return HumanData(
            by_measure, crosstabs.NAME, pilot.elsewhere, pilot.distance, tuple(dict.fromkeys(notes)), pilot.file.height
        )

    survey = _read_file(source, settings, people, items)
    if settings.where:
        survey = _kept(survey, settings.where, notes)
    if not settings.answers:
        answerable = {name: own for name, own in questions.items() if not same_name(name, like.columns)}
        settings = settings.model_copy(update={"answers": _named_alike(answerable, survey, source, notes)})
    ranked = tuple(name for name, own in questions.items() if own.question.is_preference)
    closed = {name: coded for name, coded in settings.answers.items() if name not in ranked}
    columns = answer_columns(closed, items, survey, source)
    file = with_ages(survey.rows, survey.questions, notes).with_columns(pl.int_range(pl.len()).alias(_PLACE))
    pilot = match_pilot(file, settings, people, population, like, notes)
    survey = survey[pilot.file[_PLACE]]
    pilot = replace(pilot, file=pilot.file.drop(_PLACE))
    for own in columns.values():
        _refuse_leak(pilot.file[own.column], pilot.file, like.columns, own.key)
    arm = None
    if settings.arm:
        column = require_column(pilot.file, settings.arm.column, source, ("humans", "arm"))
        arm = code_arms(pilot.file[column], settings.arm.recode, arms)
    routing = Routing(survey, pilot, population.table, arm, notes)
    routing.read(schedule, columns, settings.answers)
    texts = {}
    for name, coded in settings.answers.items():
        key = ("humans", "answers", name)
        if name in ranked:
            columns[name] = AnswerColumn(coded.column, coded.recode, key)
        elif name in questions and questions[name].question.type == "text":
            written = survey.as_written(require_column(survey.rows, coded.column, source, key))
            texts[name] = _texts(written, pilot, routing.base(questions[name]), arm, arms)
    asking = {item.measure: scheduled for scheduled in schedule for item in scheduled.items}
    for measure, own in columns.items():
        theirs = replace(pilot, table=pilot.table.with_columns(routing.pipes(asking[measure])))
        by_measure[measure] = _usable(measure, own, theirs, routing.answers[measure], arm, settings.anchor, notes)
    said = tuple(dict.fromkeys(notes))
    return HumanData(by_measure, source.name, pilot.elsewhere, pilot.distance, said, pilot.file.height, ranked, texts)


def _kept(survey: SurveyFile, where: str, notes: list[str]) -> SurveyFile:
    """The respondents who meet `humans.where`."""
    kept = select_somebody(survey.rows, where, ("humans", "where"), "the respondents' file", "respondents")
    notes.append(f"{kept.sum():,} of the {len(kept):,} respondents meet `humans.where`, and the others are left out.")
    return survey[pl.Series(np.flatnonzero(kept))]


def _named_alike(
    questions: Mapping[str, ScheduledQuestion], survey: SurveyFile, path: Path, notes: list[str]
) -> dict[str, Coded]:
    """Ties each question to the column, or the columns, of its own name."""
    columns = survey.rows.columns
    found = [
        name
        for name, own in questions.items()
        if same_name(name, columns)
        or (own.question.type in ("multiple", "matrix", "ranking", "maxdiff") and columns_of(name, columns))
    ]
    if not found:
        message = f"No column of {path.name} is named as a question is. It has {quoted(columns, 12)}. Tie them, as in"
        raise InputError(f"{message} `answers: {{QUESTION: COLUMN}}`.", ("humans", "answers"))
    notes.append(f"The respondents' answers to {quoted(found, 12)} are taken from the columns of those names.")
    return {name: Coded(column=name) for name in found}


def _texts(written: pl.Series, pilot: Pilot, asked: Flags, arm: Ints | None, arms: Sequence[str]) -> pl.DataFrame:
    """The answers to an open question, with no e-mail address, telephone number or link left in them."""
    texts = pl.Series("(text)", [without_contacts(text or "") for text in written])
    names = pl.Series("(arm)", [*arms, None]).gather(np.zeros(len(texts), int) if arm is None else arm)
    return pilot.table.with_columns(texts, names).filter(asked, texts != "", names.is_not_null(), pl.col("weight") > 0)


def _usable(
    measure: str,
    own: AnswerColumn,
    pilot: Pilot,
    answers: Floats,
    arm: Ints | None,
    anchor: int | None,
    notes: list[str],
) -> Humans:
    """The respondents who have an answer, a weight and, in an experiment, an arm."""
    table = pilot.table
    answered = ~np.isnan(answers[:, 0])
    usable = answered & (table["weight"].to_numpy() > 0)
    note_left_out(notes, measure, int((answered & ~usable).sum()), "the weight is empty or zero")
    if arm is not None:
        note_left_out(notes, measure, int((usable & (arm < 0)).sum()), "the file gives no arm")
        usable &= arm >= 0
    everyone = Humans(table, pilot.file.with_columns(table.drop("person", "weight")), answers, arm)
    humans = everyone[np.flatnonzero(usable)]
    if len(humans) < 2:
        raise InputError(f"Fewer than two respondents have a usable answer in {own.column!r}.", own.key)
    if anchor is not None and len(humans) - anchor < 2:
        raise InputError(
            f"Only {len(humans):,} respondents answered {measure!r}, which leaves fewer than two to score. Lower "
            "`anchor`, or remove it to cross-fit.",
            ("humans", "anchor"),
        )
    return humans


def _refuse_leak(answers: pl.Series, file: pl.DataFrame, attributes: Sequence[str], key: Key) -> None:
    """Refuses a column of answers that is also one of the people's attributes."""
    for attribute in attributes:
        if (known := find_attribute(file, attribute)) is not None and known.equals(answers):
            raise InputError(
                f"The column {answers.name!r} also gives the people's {attribute}, so each answer would predict "
                f"itself. Leave {attribute} out of `groups` and `people.describe`.",
                key,
            )


def _shipped(column: str, settings: HumansSettings, key: tuple[str, ...]) -> pl.DataFrame:
    """The respondents to one question of the crosstabs that come with manyfolk."""
    for name in ("weight", "arm", "columns", "where"):
        if getattr(settings, name):
            raise InputError(f"`{name}` is for a file of respondents. Remove it.", ("humans", name))
    if column not in crosstabs.shipped_questions():
        raise InputError(f"ces2020 has no question {column!r}. {suggest(column, crosstabs.shipped_questions())}", key)
    return crosstabs.shipped_respondents(column)


def _read_file(path: Path, settings: HumansSettings, people: PeopleSettings, items: Mapping[str, Item]) -> SurveyFile:
    same = path == people.source
    recoded = [label for coded in settings.answers.values() for label in coded.recode]
    options = [option for item in items.values() for option in item.options]
    options += [item.part.name for item in items.values() if item.part and not item.values]
    # Cleaning drops the number from "1. Not applicable", and takes a lone -1 for a code.
    options += [parse_label(option).words for option in options]
    options += [f"{value:g}" for item in items.values() for value in item.values or () if value < 0]
    return read_survey(
        path,
        key=("humans", "from"),
        columns={**(people.columns if same else {}), **settings.columns},
        missing=(*(people.missing if same else ()), *settings.missing),
        keep_labels=options + recoded,
        expected=[coded.column for coded in settings.answers.values()],
    )
