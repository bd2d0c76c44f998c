"""What is known of an election before any model is asked."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import InputError, suggest
from manyfolk.features.election import errors, presidential
from manyfolk.features.election.calibration import swung
from manyfolk.features.election.electorate import check_is_a_nation, differences, electorate_of
from manyfolk.features.election.errors import ForecastErrors
from manyfolk.features.election.poll import ONE_POLL, USUAL_UNDECIDED, Poll, with_undecided
from manyfolk.features.election.returns import EVERYWHERE, Returns, read_returns
from manyfolk.features.election.settings import OFFICIAL, TURNOUT, VOTE, ElectionSettings
from manyfolk.features.election.study import ElectionStudy
from manyfolk.people.attributes import Attribute
from manyfolk.people.build import build_population
from manyfolk.people.crosstabs import SHIPPED
from manyfolk.people.population import Population
from manyfolk.people.states import STATE_NAMES, state_code, state_codes
from manyfolk.people.us_summaries import SURVEY_YEAR
from manyfolk.predictors.methods import ANCHORED, BASELINE

_FOR_A_SUBGROUP = (
    "Remove `people.where`, and list its column in `groups`. If it picks all who can vote in this race, set "
    "`election.whole_electorate: true` instead."
)


class ElectionInputs:
    """The polls, past results and electorate that set an election's level.

    Places are the regions, and then one for people who have none. With no regions, that one holds everyone.
    """

    def __init__(
        self,
        study: ElectionStudy,
        population: Population,
        attribute: Attribute | None,
        undecided_humans: Callable[[], float],
    ) -> None:
        """`undecided_humans` gives the share of the study's own humans who name no candidate."""
        assert study.election
        self.settings: ElectionSettings = study.election
        settings = self.settings
        self.options = tuple(settings.candidates)
        self.attribute = attribute
        self.poll = Poll.of(settings, self.options)
        humans = study.humans
        self.surveyed: Collection[str] = humans.answers if humans and humans.anchor != 0 else ()
        """The measures that the study's own humans help to fit."""
        self.hindsight = bool(
            humans and humans.source == SHIPPED and VOTE in self.surveyed and settings.year in range(SURVEY_YEAR + 1)
        )
        """Whether the study's humans reported their vote after this election."""
        self.regions = self._names(attribute) if attribute else ()

        electorate = electorate_of(study, population.table)
        self.altered = electorate != study.people
        """Whether the people are a subgroup of the electorate, or a what-if."""
        self.subgroup = study.people.where if study.people.where != electorate.where else None
        """The condition that picks the people from the electorate, if they are a subgroup of it."""
        self.usual = None
        """The electorate, if the level is set on it and it is not the people."""
        # With no poll or previous result, a subgroup's turnout is taken as its own.
        if self.altered and (self._has_targets or (settings.turnout and study.people.signed_margins)):
            self._check_no_humans()
            self.usual = build_population(electorate, study.seed).table
        self.electorate = population.table if self.usual is None else self.usual
        """The people on whom the level is set."""
        if settings.college and isinstance(study.people.source, Path):
            check_is_a_nation(self.electorate)

        self.earlier = presidential.elections_before(settings.year or 0) if settings.college else []
        previous = self.earlier[-1].states if self.earlier else self._read(settings.previous, "previous")
        self.previous = previous.among(self.options) if previous else None
        self._check_enough_is_known()
        self.undecided = 0.0
        """The share of voters who name no candidate, in the poll or among the humans that set the level."""
        if self._humans_set_the_level:
            self.undecided = undecided_humans()
        elif self.poll:
            self.undecided = self.poll.undecided(self.previous.overall if self.previous else None)
        by_regions = {attribute.name.casefold()} if attribute and self.previous else set()
        within_regions = self.usual is not None and differences(study.people, electorate, population.table) - by_regions
        self.strays = bool(within_regions and self.subgroup)
        """Whether the people are a subgroup whose vote no poll or past result gives."""
        self._needs_model = bool(within_regions) and not settings.college
        """Whether only a model could say how the people's vote differs from the electorate's."""
        if study.model == "none":
            self._check_works_without_model(study)
        self.results = self._results()
        """The real result, if the study gives one. It is used for scoring only."""
        self.notes = self._notes(study, population)

    @property
    def informed(self) -> bool:
        """Whether anything from real voters sets the level of the vote."""
        return self._has_targets or VOTE in self.surveyed

    def methods(self, measure: str, unaided: Collection[str]) -> list[str]:
        """The methods that can estimate a measure, given those by which a model can do so `unaided`.

        With nothing to set its level, a baseline would be coin flips.
        """
        known = self.informed if measure == VOTE else self._turnout_is_known
        offered = {
            **dict.fromkeys(unaided, True),
            ANCHORED: bool(unaided) and (known or self.informed),
            BASELINE: known and not self._needs_model,
        }
        return [method for method, possible in offered.items() if possible]

    @property
    def contests(self) -> dict[str, int]:
        """The seats of each contest: the regions, any districts, and last the whole electorate."""
        if self.settings.college:
            electors = presidential.electors(self.settings.year or 0)
            districts = [name for name, state in presidential.DISTRICTS.items() if state in self.regions]
            return {name: electors[name] for name in (*self.regions, *districts)} | {EVERYWHERE: 0}
        by_region = self.settings.rule == "by-region"
        return dict.fromkeys(self.regions, int(by_region)) | {EVERYWHERE: int(not by_region)}

    def vote_targets(self, otherwise: Floats, voters: Floats, shifts: Floats | None = None) -> Floats | None:
        """The vote shares [place, option] to calibrate to, or one row for everyone, or None if nothing sets them.

        `otherwise` is the overall vote with no poll or previous result, and `voters` has the electorate's weights.
        """
        previous = self._sized(self.previous, voters) if self.previous else None
        if previous is None:
            leaning = otherwise if VOTE in self.surveyed else None
            return self.poll.vote(otherwise, leaning)[None] if self.poll else None
        overall = self.poll.vote(previous.overall, previous.overall) if self.poll else previous.overall
        expected = swung(previous, overall, shifts)
        return np.vstack([expected.within(self.regions).shares, overall])

    def turnout_targets(self, people: Floats) -> Floats | None:
        """The turnout [place, votes or not] to calibrate to, or one row for everyone, or None if nothing sets it."""
        rate, previous = self.settings.turnout, self.previous
        if previous is None or previous.turnout is None:
            return np.array([[rate, 1 - rate]]) if rate else None
        before = self._sized(previous.participation(), people)
        overall = np.array([rate, 1 - rate]) if rate else before.overall
        return np.vstack([swung(before, overall).within(self.regions).shares, overall])

    def _sized(self, returns: Returns, weights: Floats) -> Returns:
        """The returns with each region resized to its weight in the electorate, which is what a poll describes.

        The Electoral College's polls are of the nation, so its returns stay as they are.
        """
        if self.settings.college or self.attribute is None:
            return returns
        everywhere = self.attribute if self.usual is None else Attribute.of(self.usual[self.attribute.name])
        sizes = dict(zip(everywhere.levels, np.bincount(everywhere.codes(self.electorate), weights), strict=False))
        own = returns.within(list(dict.fromkeys([*self.regions, *sizes])))
        return replace(own, votes=own.shares * np.array([[max(sizes.get(name, 0), 1e-9)] for name in own.regions]))

    def errors(self) -> ForecastErrors:
        settings, previous = self.settings, self.previous
        if self.earlier and previous:
            found = errors.presidential(self.earlier, previous, self.poll, settings.error)
            return replace(found, parts=found.parts[:, [*self.state_rows, -1]])
        overall = settings.error or (ONE_POLL if self.poll or self._humans_set_the_level else errors.NO_POLL)
        if self.poll:
            overall = self.poll.error(overall, previous.overall if previous else None)
        else:
            overall = with_undecided(overall, self.undecided)
        return errors.assumed(overall, ONE_POLL if previous else errors.NO_POLL, len(self.regions), len(self.options))

    @property
    def state_rows(self) -> Ints:
        """The index of each region among all the states."""
        return np.array([presidential.STATES.index(state) for state in self.regions])

    def _results(self) -> Returns | None:
        source = self.settings.results
        found = presidential.official(self.settings.year or 0).returns if source == OFFICIAL else None
        if isinstance(source, Path):
            found = self._read(source, "results")
        if found is None:
            return None
        found = found.within(list(self.contests))
        if not set(found.regions) & {*self.regions, EVERYWHERE}:
            raise InputError("The results cover none of the people's regions.", ("election", "results"))
        return found

    @property
    def _has_targets(self) -> bool:
        return bool(self.settings.poll or self.settings.previous or self.settings.college)

    @property
    def _humans_set_the_level(self) -> bool:
        return VOTE in self.surveyed and not self._has_targets

    @property
    def _turnout_is_known(self) -> bool:
        past = self.previous is not None and self.previous.turnout is not None
        return bool(self.settings.turnout or past or TURNOUT in self.surveyed)

    def _check_no_humans(self) -> None:
        if TURNOUT not in self.surveyed and VOTE not in self.surveyed:
            return
        message = (
            "Polls and results describe the people as they are, and `humans` would be fitted to the changed ones. "
            "Remove the humans' turnout and vote, or the changes to the people."
        )
        if self.subgroup:
            message = (
                f"Polls and results are of all voters, and `humans` would be fitted to a subgroup. {_FOR_A_SUBGROUP}"
            )
        raise InputError(message, ("humans", "answers"))

    def _check_works_without_model(self, study: ElectionStudy) -> None:
        if self._needs_model:
            message = (
                "Only a model could say how these people's vote differs from that of all voters, and there is none."
            )
            if self.subgroup:
                raise InputError(f"{message} {_FOR_A_SUBGROUP}", ("people", "where"))
            raise InputError(f"{message} Name a model, or remove the signed shares.", ("people", "margins"))
        for number, step in enumerate(study.election_steps):
            if step.turnout and self.informed and not self._turnout_is_known:
                message = "With no model, nothing says what turnout this step starts from. Give `election.turnout`."
                raise InputError(message, ("timeline", number, "turnout"))

    def _names(self, attribute: Attribute) -> tuple[str, ...]:
        """The regions' names: the attribute's levels or, for the Electoral College, their postal codes."""
        key = ("election", "regions")
        if EVERYWHERE in attribute.levels:
            raise InputError(f"In results, {EVERYWHERE!r} means everyone. Give that region another name.", key)
        if not self.settings.college:
            return attribute.levels
        codes = list(state_codes(attribute.levels, attribute.name).values())
        for place, (level, code) in enumerate(zip(attribute.levels, codes, strict=True)):
            if code is None:
                raise InputError(f"{level!r} is not a US state. {suggest(level, STATE_NAMES.values())}", key)
            if code in codes[:place]:
                raise InputError(f"The people's {attribute.name} spells {code} in two ways. Use one.", key)
        return tuple(map(str, codes))

    def _read(self, path: Path | None, key: str) -> Returns | None:
        if path is None:
            return None
        column = self.attribute.name if self.attribute else None
        known = list(self.regions)
        if column and self.usual is not None:
            known += Attribute.of(self.usual[column]).levels
        if self.settings.college:
            known = [*presidential.STATES, *presidential.DISTRICTS]
        elif known and all(map(state_code, known)):
            known += presidential.STATES
        return read_returns(path, ("election", key), self.options, column, known)

    def _check_enough_is_known(self) -> None:
        if self.previous:
            for region in self.regions:
                if region not in self.previous.regions:
                    message = f"The previous result has no row for {region!r}. Add one."
                    raise InputError(message, ("election", "previous"))
        if not self._has_targets or (VOTE in self.surveyed and not self.previous):
            return
        for place, option in enumerate(self.options):
            if option not in self.settings.poll and not (self.previous and self.previous.overall[place]):
                message = f"Neither a poll nor the previous result has {option!r}. Give their share in `poll`."
                raise InputError(message, ("election", "candidates", option))

    def _notes(self, study: ElectionStudy, population: Population) -> list[str]:
        notes = []
        if self.settings.college and len(self.regions) < len(presidential.STATES):
            notes.append(
                f"Only the {sum(self.contests.values())} electoral votes of these people's states are counted."
            )
        if self.attribute and (unplaced := population.table[self.attribute.name].null_count()):
            notes.append(f"{unplaced:,} people have no {self.attribute.name}, and count in the overall vote alone.")
        if self.subgroup and self.usual is not None:
            notes.append(
                "The level of the vote was set on all voters, of whom these people are a subgroup. If they are all who "
                "can vote in this race, set election.whole_electorate."
            )
        if self._humans_set_the_level and self.undecided > USUAL_UNDECIDED:
            notes.append(
                f"The {self.undecided:.0%} of respondents who name no candidate count as undecided, which widens the "
                "forecast. If they are not voters, give their turnout in humans.answers."
            )
        if self.hindsight:
            notes.append(f"The respondents of {SHIPPED} told their vote after this election, so this is no forecast.")
        if self.settings.results and isinstance(study.people.source, Path):
            notes.append("The people come from a file, and nothing checks that it dates from before the election.")
        return notes
