"""Everything about a run that can be worked out, and found wrong, before a model loads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Ints
from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.engine.cluster.joining import Workers
from manyfolk.engine.election.groundwork import Groundwork
from manyfolk.engine.living.population import population_of
from manyfolk.engine.living.stage import Stage
from manyfolk.engine.memory import check_memory
from manyfolk.engine.parameters import StudyParameters
from manyfolk.engine.refusals import check_design
from manyfolk.gateway.question import Question
from manyfolk.methods.election.ballot import Ballot
from manyfolk.methods.election.settings import ElectionSettings
from manyfolk.methods.questions import Item
from manyfolk.methods.script import Asking, History, Script
from manyfolk.methods.timeline import Step
from manyfolk.people.attributes import Attribute
from manyfolk.people.conditions import check_spelling, select
from manyfolk.people.identifiers import without_identifiers
from manyfolk.people.labels import same_name
from manyfolk.study.schema import StudySettings
from manyfolk.study.used_columns import used_columns
from manyfolk.validity.humans import HumanData, Humans
from manyfolk.validity.matching import read_humans
from manyfolk.worlds.life import World

MOST_LEVELS = 200


def script_of(study: StudySettings) -> Script:
    ballot = Ballot.of(study.election) if study.election else None
    return Script(study.steps, study.asked, study.factors, study.seed, ballot, study.worlds, study.topics)


@dataclass(frozen=True)
class Request:
    """Some people, and the question as it is put to them."""

    arm: str | None
    """None for the neutral situation: the first arm's people, having heard no message."""
    rows: Ints
    question: Question


class Plan:
    def __init__(self, study: StudySettings, worlds: Sequence[World] = (), workers: Workers = 1) -> None:
        """`worlds` are the user's own."""
        self.study, self.own_worlds = study, worlds
        self.parameters = StudyParameters(study, worlds)
        self.script = script_of(study)
        check_memory(study, study.people.size or 0, workers)
        with_identifiers = population_of(study, worlds)
        check_design(study, with_identifiers, worlds)
        self.population = without_identifiers(with_identifiers, used_columns(study))
        table = self.population.table
        check_memory(study, table.height, workers)
        self.groups = [self._group(name, ("groups", place)) for place, name in enumerate(study.groups)]
        regions = self._regions(study.election) if study.election else None
        self.audiences = self.script.audiences(table)
        for (number, step), audience in zip(self.script.tells.items(), self.audiences.T, strict=True):
            self._checked(audience, number, step)
        self.turnout_steps = [
            (step, self._checked(select(table, step.who, ("timeline", number, "who")), number, step))
            for number, step in enumerate(study.steps)
            if step.turnout
        ]
        named = list(dict.fromkeys([*(group.name for group in self.groups), *self.population.describe]))
        self.humans = self._read_humans(named)
        self.election = Groundwork(study, self.population, regions, self.humans) if study.election else None
        shared = {name for own in self.humans.by_measure.values() for name in own.table.columns} if self.humans else ()
        used = [name for name in table.columns[2:] if name in named or name in shared]
        self.people = table.select("person", "weight", *used)
        groups = {group.name: group for group in self.groups}
        banded = [groups.get(name) or Attribute.banded(table[name]) for name in used]
        self.predictors = [a for a in banded if a.name in groups or 1 < a.missing <= MOST_LEVELS]
        """What the multilevel regression may know of a person."""
        # A user's own world may read any column. It gets them in memory, and none is written.
        population = with_identifiers if worlds else self.population
        self.stage = Stage(study, population, self.parameters) if study.lives else None
        if worlds and not self.stage:
            raise InputError("No time passes in the worlds. Add a step such as `live: 2 days`.", ("timeline",))

    def humans_for(self, item: Item) -> Humans | None:
        return self.humans.by_measure.get(item.measure) if self.humans else None

    def copies(self, asking: Asking) -> int:
        """Replicates share their probabilities, unless factors or earlier answers set them apart."""
        return self.study.replicates if asking.columns else 1

    def rows(self, asking: Asking, arm: str, history: History) -> pl.DataFrame:
        """Every copy of the people, one after another."""
        return pl.concat(
            self.script.rows(self.people, asking, arm, copy, history) for copy in range(self.copies(asking))
        )

    def heard(self, asking: Asking, arm: str) -> Flags:
        """[row, message]."""
        return np.tile(self.audiences & self.script.told_in(arm, asking), (self.copies(asking), 1))

    def heard_by(self, humans: Humans, asking: Asking) -> Flags:
        """[human, message]. Humans with no arm have heard nothing."""
        if humans.arms is None:
            return np.zeros((len(humans), len(self.script.tells)), dtype=bool)
        going = np.array([self.script.told_in(arm, asking) for arm in self.study.arms])
        return self.script.audiences(humans.file, "respondents") & going[humans.arms]

    def requests(self, asking: Asking, item: Item) -> Iterator[Request]:
        """What the model must be asked. Rows that an arm's requests leave out answer as in the neutral situation."""
        own, needs_neutral = [], asking.on_ballot or self.humans_for(item) is not None
        for arm in self.study.arms:
            heard = self.heard(asking, arm)
            kinds = heard @ (2 ** np.arange(heard.shape[1], dtype=object if heard.shape[1] > 62 else int))
            for kind in np.unique(kinds):
                rows = np.flatnonzero(kinds == kind)
                if kind or ((asking.recalled or asking.lived) and arm != self.study.arms[0]):
                    own.append(Request(arm, rows, self.script.question(asking, item, heard[rows[0]])))
                else:
                    needs_neutral = True
        if needs_neutral:
            yield Request(None, np.arange(len(heard)), self.script.question(asking, item, np.zeros_like(heard[0])))
        yield from own

    def _checked(self, audience: Flags, number: int, step: Step) -> Flags:
        check_spelling(self.population.table, step.who or "", ("timeline", number, "who"))
        if not audience.any():
            raise InputError("Nobody meets this condition. Check its words' spelling.", ("timeline", number, "who"))
        return audience

    def _regions(self, election: ElectionSettings) -> Attribute | None:
        """They become the first group."""
        if not (name := election.regions or "state" * election.college):
            return None
        found = self._group(name, ("election", "regions"), Attribute.of)
        self.groups = [found, *(group for group in self.groups if group.name != found.name)]
        return found

    def _group(self, name: str, key: Key, coded: Callable[[pl.Series], Attribute] = Attribute.banded) -> Attribute:
        table = self.population.table
        attributes = [column for column in table.columns if column not in ("person", "weight")]
        if (column := same_name(name, attributes)) is None:
            raise InputError(f"The people have no column {name!r}. {suggest(name, attributes)}", key)
        attribute = coded(table[column])
        if not 0 < attribute.missing <= MOST_LEVELS:
            message = f"{column!r} has {attribute.missing:,} different values. Groups need from 1 to {MOST_LEVELS}."
            raise InputError(message, key)
        return attribute

    def _read_humans(self, attributes: Sequence[str]) -> HumanData | None:
        study = self.study
        if study.humans is None:
            return None
        factors = {name: levels for asking in self.script.askings for name, levels in asking.factors.items()}
        like = self.population.table.select(attributes).with_columns(
            pl.lit(None, pl.Enum(levels)).alias(name) for name, levels in factors.items()
        )
        found = read_humans(study.humans, study.items, study.arms, study.people, self.population, like)
        for humans in found.by_measure.values():
            self.heard_by(humans, self.script.askings[-1])  # A condition that they cannot meet should fail now.
        return found
