"""What an election found, in sentences."""

from functools import cached_property

import polars as pl

from manyfolk.display.dots import STYLES
from manyfolk.display.effect_trust import effect_trust_sentence
from manyfolk.display.words import chance, number, percent, points
from manyfolk.engine.results.run import FinishedRun
from manyfolk.features.election.poll import MOST_SCALING
from manyfolk.features.election.returns import EVERYWHERE
from manyfolk.features.election.settings import TURNOUT, VOTE
from manyfolk.features.election.study import ElectionStudy
from manyfolk.predictors.methods import ANCHORED, BASELINE, CORRECTED, HUMAN, RAW, leading_method
from manyfolk.store.tables import Row

_BY_MEASURE = ("estimates", "effects", "validity")


class ElectionResults:
    """The forecast and its scores, read from a finished run."""

    def __init__(self, run: FinishedRun, study: ElectionStudy) -> None:
        self.run = run
        folder = run.folder
        assert study.election
        self.study, self.settings, self.about = study, study.election, folder.about["election"]
        self._script = study.election_script()
        self.arm, self.has_model = study.arms[0], bool(folder.about["model"])
        self.tables = {name: folder.table(name, pl.col("measure").is_in([TURNOUT, VOTE])) for name in _BY_MEASURE}
        self.tables |= {name: folder.table(name) for name in ("regions", "winners", "seats", "scores")}
        found = self.tables["winners"]["method"]
        self.has_no_forecast = not (self.has_model or self.about["informed"])
        """Whether there is no forecast, since neither a model nor any real voter informs one."""
        self.method = BASELINE if self.has_no_forecast else leading_method(found)
        self.methods = [m for m in STYLES if m in found and (m != BASELINE or self.about["informed"])]
        self.unit = {"electoral-college": "electoral votes", "by-region": "seats"}.get(self.settings.rule)
        self.places = "states" if self.settings.college else "regions"

    def one(self, table: str, **keys: str) -> Row | None:
        """One row of a table, by default the leader's vote among everyone, in the first arm, by the leading method."""
        rows = self.tables[table]
        usual = {"measure": VOTE, "subgroup": "all", "arm": self.arm, "method": self.method, "option": self.leader}
        rows = rows.filter(**{name: value for name, value in (usual | keys).items() if name in rows.columns})
        return rows.row(0, named=True) if rows.height else None

    @cached_property
    def ranking(self) -> list[str]:
        rows = self.tables["winners"].filter(method=self.method, arm=self.arm)
        return rows.sort("win_probability", "seats", "share", descending=True, maintain_order=True)["option"].to_list()

    @property
    def leader(self) -> str:
        return next(iter(self.ranking or self.settings.candidates))

    def name(self, option: str, arm: str | None = None) -> str:
        return self._script.ballot_in(arm or self.arm).candidates[option].name or option

    @property
    def card(self) -> Row:
        return self.one("validity") or {}

    @property
    def turnout_card(self) -> Row:
        return self.one("validity", measure=TURNOUT, method=self._turnout_method) or {}

    @property
    def _turnout_method(self) -> str:
        return leading_method(self.tables["validity"].filter(measure=TURNOUT)["method"])

    def share(self, row: Row) -> str:
        return f"{row['estimate']:.1%}"

    def interval(self, row: Row) -> str:
        return f"{row['low']:.1%} to {row['high']:.1%}"

    def change(self, row: Row) -> str:
        return f"{points(row['estimate'], True)} points ({points(row['low'], True)} to {points(row['high'], True)})"

    @property
    def headline(self) -> str:
        if self.has_no_forecast:
            return "There is no forecast. Name a model, or give a poll, a previous result or humans."
        winner, vote = self.one("winners"), self.one("estimates")
        assert winner and vote
        odds = winner["win_probability"]
        lead = "leads" if odds is None else f"wins {chance(odds)} of the time"
        won = f"{self.share(vote)} of the vote (95% interval {self.interval(vote)})"
        if self.unit:
            spread = "" if odds is None else f" ({winner['seats_low']} to {winner['seats_high']})"
            unit = self.unit.removesuffix("s") if winner["seats"] == 1 else self.unit
            won += f" and {winner['seats']} {unit}{spread}"
        where = self.about.get("subgroup")
        among = f"Counting only the people where {where}, " if where else ""
        return f"{among}{self.name(self.leader)} {lead}, with {won}."

    @property
    def arm_sentences(self) -> list[str]:
        if self.has_no_forecast:
            return []
        sentences = []
        for arm in self.study.arms[1:]:
            effect, winner = self.one("effects", arm=arm), self.one("winners", arm=arm)
            assert effect and winner
            before, after = self.name(self.leader), self.name(self.leader, arm)
            whose = f"{after}’s share" if before == after else f"{after}’s share, against {before}’s,"
            odds = (
                "" if winner["win_probability"] is None else f", and the chance is {chance(winner['win_probability'])}"
            )
            sentences.append(f"In the {arm} arm, {whose} moves by {self.change(effect)}{odds}.")
        return sentences

    @property
    def turnout_sentence(self) -> str:
        found = self.one("estimates", measure=TURNOUT, option="Yes", method=self._turnout_method)
        actual = self.one("estimates", measure=TURNOUT, option="Yes", method=HUMAN)
        if not found:
            return "Nothing gives the turnout, so everyone counts alike. `election.turnout` sets it."
        real = f", against a real {percent(actual['estimate'])}" if actual else ""
        return f"Turnout is {percent(found['estimate'])} ({percent(found['low'])} to {percent(found['high'])}){real}."

    @cached_property
    def tipping_points(self) -> list[Row]:
        rows = self.tables["regions"].filter(pl.col("region") != EVERYWHERE, pl.col("tipping_probability") > 0)
        rows = rows.filter(method=self.method, arm=self.arm, option=self.leader)
        return rows.sort("tipping_probability", descending=True, maintain_order=True).head(6).to_dicts()

    @property
    def model_adds(self) -> str | None:
        """A sentence on how much error the model saves against the baseline, if a result scores both."""
        scores = self.one("scores")
        if self.method != ANCHORED or not scores or scores["error_saved"] is None:
            return None
        saved = number(scores["error_saved"] * 100, True)
        if scores["saved_low"] is None:
            return f"Against the baseline, the model saves {saved} points of error."
        low, high = (number(scores[name] * 100, True) for name in ("saved_low", "saved_high"))
        if scores["saved_low"] > 0:
            verdict = "helps"
        elif scores["saved_high"] < 0:
            verdict = "hurts"
        else:
            verdict = "adds nothing clear"
        return (
            f"The model {verdict}: against the baseline it saves {saved} points of mean share error "
            f"({low} to {high}, resampling {self.places})."
        )

    @property
    def warnings(self) -> list[str]:
        found = []
        if self.method == RAW:
            found.append(
                "No real voter informs this result, and the model has no calibration, so no chances of winning are "
                "given. Add a `poll`, a `previous` result or `humans`."
            )
        if self.method == CORRECTED:
            found.append(
                "No real voter informs this result. Its interval and chances rest on the model's likely errors on "
                "other kinds of question. Add a `poll`, a `previous` result or `humans`."
            )
        undecided = self.about.get("undecided", 0)
        if self.settings.poll and undecided > 1 - 1 / MOST_SCALING:
            found.append(
                f"The poll leaves {percent(undecided)} undecided, so it says little of who wins. "
                "If its figures are counts, give them as percentages, and their total as `election.poll_size`."
            )
        scores = self.one("scores")
        if self.has_model and scores and scores["remembered"] is not None:
            how = "With the year and names hidden" if self.settings.blind else "With no voter's profile"
            mend = "" if self.settings.blind else " `election.blind: true` hides the year and the names."
            found.append(
                f"The model may remember this election. {how}, it was asked who won, and gave the real winner "
                f"{percent(scores['remembered'])}; a guess would give {percent(1 / len(self.settings.candidates))}. "
                f"A good score on a past election may not repeat on a future one.{mend}"
            )
        if self.arm_sentences and any(step.tell or step.candidates for step in self.study.election_steps):
            unread = "No model read the news or the changed ballot, so the baseline cannot say what they do."
            found.append(effect_trust_sentence(self.run.about.get("effects")) if self.has_model else unread)
        return found

    @property
    def summary(self) -> str:
        if self.has_no_forecast:
            return f"vote: {self.headline}"
        parts = [f"vote ({self.method}):", self.headline, *self.arm_sentences, self.turnout_sentence]
        scores = self.one("scores")
        if scores and scores["regions"] > 1:
            called = f"It calls {scores['called']} of {scores['regions']} {self.places}"
            parts.append(f"{called}, with a mean share error of {points(scores['share_error'])} points.")
        claim = f"Claim: {self.card['claim']}. {self.card['reason']}"
        return " ".join(filter(None, [*parts, self.model_adds, claim, *self.warnings]))
