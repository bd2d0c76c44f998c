"""What a run found, measure by measure, in sentences."""

from dataclasses import dataclass
from functools import cached_property
from statistics import mean

import polars as pl

from manyfolk.display.dots import STYLES
from manyfolk.display.words import number, percent, points, quote
from manyfolk.features.survey.study import SurveyStudy
from manyfolk.people.attributes import number_text
from manyfolk.predictors.methods import ANCHORED, BASELINE, CORRECTED, HUMAN, RAW, leading_method
from manyfolk.stats.items import Item
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import Row

_TABLES = ("estimates", "effects", "validity", "factors", "power", "audits")
_NOVEL = 0.2
"""The novelty from which a card says that its interval was widened."""


@dataclass(frozen=True)
class Finding:
    """The results of one measure at one time: its own rows of each table, and the sentences that report them."""

    study: SurveyStudy
    about: Row
    item: Item
    time: int
    repeated: bool
    tables: dict[str, pl.DataFrame]

    @cached_property
    def cards(self) -> dict[str, Row]:
        return {row["method"]: row for row in self.tables["validity"].iter_rows(named=True)}

    @property
    def name(self) -> str:
        return self.item.measure + (f", ask {self.time + 1}" if self.repeated else "")

    @property
    def method(self) -> str:
        """The leading method, which the headline quotes."""
        return leading_method(self.cards)

    @property
    def card(self) -> Row:
        return self.cards[self.method]

    @property
    def uninformed(self) -> bool:
        """Whether no humans were fitted."""
        return not any(card["n_anchoring"] for card in self.cards.values())

    @property
    def methods(self) -> list[str]:
        shown = [method for method in STYLES if method in self.tables["estimates"]["method"]]
        return [method for method in shown if method != BASELINE or not self.uninformed]

    @property
    def estimated(self) -> bool:
        return self.method in self.methods

    @cached_property
    def option(self) -> str:
        """The outcome that stands for the measure: a scale's mean, the first of two options, or the commonest."""
        if self.item.values or len(self.item.options) == 2 or not self.estimated:
            return self.item.outcomes[-1 if self.item.values else 0]
        rows = self.tables["estimates"].filter(method=self.method, subgroup="all", arm=self.card["arm"])
        return rows["option"][rows["estimate"].arg_max() or 0]

    def overall(self, table: str, method: str, arm: str, option: str | None = None) -> Row | None:
        """A table's row for all people, by default for the outcome that stands for the measure."""
        rows = self.tables[table].filter(method=method, arm=arm, subgroup="all", option=option or self.option)
        return rows.row(0, named=True) if rows.height else None

    def level(self, value: float) -> str:
        return number(value) if self.item.values else percent(value)

    def interval(self, row: Row) -> str:
        ends = (row["low"], row["high"])
        narrow = not self.item.values and ends[1] - ends[0] < 0.03
        return " to ".join(f"{end:.1%}" if narrow else self.level(end) for end in ends)

    def change(self, value: float) -> str:
        return number(value, signed=True) if self.item.values else points(value, signed=True)

    @property
    def sentence(self) -> str:
        if not self.estimated:
            return "With no model and no humans to fit, there is no estimate, and nobody answered."
        row = self.overall("estimates", self.method, self.card["arm"])
        assert row
        interval = f"95% interval {self.interval(row)}"
        level, options = self.level(row["estimate"]), self.item.options
        if not self.item.values:
            found = f"an estimated {level} answer {quote(self.option)} ({interval})."
        elif options[0] == number_text(self.item.values[0]):
            found = f"the estimated average is {level} ({interval})."
        else:
            scale = f"from {self.item.values[0]:g} {quote(options[0])} to {self.item.values[-1]:g} {quote(options[-1])}"
            found = f"{scale}, the estimated average is {level} ({interval})."
        return f"In the {self.card['arm']} arm, {found}" if len(self.study.arms) > 1 else found[0].upper() + found[1:]

    @property
    def factor_sentence(self) -> str | None:
        rows = self.tables["factors"].filter(method=self.method, arm=self.card["arm"])
        rows = rows.filter(pl.col("option").is_in([self.option, "chosen"]), pl.col("amce") != 0)
        if rows.is_empty():
            return None
        row = rows.top_k(1, by=pl.col("amce").abs()).row(0, named=True)
        change = self.moves(row["amce"], row["amce_low"], row["amce_high"])
        level, first = quote(row["level"]), quote(self.study.factors[row["factor"]][0])
        return f"The largest effect is of {level} against {first}: {change}."

    def moves(self, value: float, low: float, high: float) -> str:
        """A change with its interval, in words."""
        return (
            f"{self.change(value)}{'' if self.item.values else ' points'} ({self.change(low)} to {self.change(high)})"
        )

    @property
    def headline(self) -> str:
        return " ".join(filter(None, [self.sentence, *self.effect_sentences, self.factor_sentence]))

    @property
    def effect_sentences(self) -> list[str]:
        if self.tables["power"].is_empty():
            return []
        sentences = []
        for arm in self.study.arms[1:]:
            if row := self.overall("effects", self.method, arm):
                what = "the average" if self.item.values else quote(self.option)
                sentences.append(
                    f"The {arm} arm moves {what} by {self.moves(row['estimate'], row['low'], row['high'])}."
                )
        return sentences

    @property
    def effect_caveat(self) -> str | None:
        if not self.effect_sentences:
            return None
        if self.method == BASELINE:
            heard = self.tables["effects"].filter(pl.col("n_human") > 0, method=BASELINE).height
            return None if heard else "No model read the messages and no humans heard them, so the effect is unknown."
        if self.card["response_low"] is None:
            return (
                "The effect's size is unvalidated: no humans who heard the message helped to fit it, so its interval "
                "covers simulation noise only. A control arm that matches humans does not validate an effect."
            )
        weight, low, high = (number(self.card[f"response_{part}"]) for part in ("weight", "low", "high"))
        return (
            "Humans who got the arms set the size of the effect. They give the model's own response a weight of "
            f"{weight} ({low} to {high}). The test of the model is its raw effect against theirs, in the chart below."
        )

    def off_the_humans(self, method: str) -> float | None:
        """The gap between the two figures that the card prints: in shares or, for a scale, in its own units."""
        rows = [self.overall("estimates", own, self.card["arm"]) for own in (method, HUMAN)]
        if not (rows[0] and rows[1]):
            return None
        return abs(rows[0]["estimate"] - rows[1]["estimate"])

    @property
    def factor_caveat(self) -> str | None:
        if self.factor_sentence and self.method == ANCHORED and HUMAN not in self.tables["factors"]["method"]:
            return (
                "The factors' effects are the model's own, and unvalidated: the humans' file does not give the factors."
            )
        return None

    @property
    def calibration(self) -> Row | None:
        """What the run recorded of the calibration behind its corrected estimates."""
        return self.about.get("calibration")

    @property
    def worth(self) -> str | None:
        """A sentence on what a corrected result rests on, and how many humans would do as well."""
        if self.method != CORRECTED or not self.calibration:
            return None
        humans = max(round(self.card["humans_worth"]), 1)
        return (
            f"No humans helped to make this result. It comes from a calibration on {self.calibration['learnt_from']}, "
            f"and is worth about {humans} randomly chosen {'respondent' if humans == 1 else 'respondents'}."
        )

    @property
    def likely_error(self) -> str | None:
        """A warning that gives the model's error on known questions, for a result that rests on the model alone."""
        if self.method not in (RAW, CORRECTED) or self.card["claim"] != "unvalidated":
            return None
        return self._calibrated_error if self.method == CORRECTED else self._raw_error

    @property
    def _calibrated_error(self) -> str:
        if not self.calibration:
            return "No humans helped to make this result. Its interval includes the model's error on known questions."
        score = self.calibration["score"]
        usual = (
            f"Likely error: on {score['questions']:,} questions that it had not seen, the calibration put "
            f"{score['error'] * 100:.0f}% of people on the wrong answer, and an even split "
            f"{score['even_error'] * 100:.0f}%. The interval includes that error."
        )
        if self.calibration["abroad"]:
            return (
                f"{usual} It is wider here, since nothing says that these people live where the calibration's did. If "
                "they do, set `people.country`. Otherwise `manyfolk learn` can fit one to their own past surveys."
            )
        if self.card["novelty"] > _NOVEL:
            return f"{usual} It is wider here, since this question's language or subject is unlike any that was learnt."
        return usual

    @property
    def _raw_error(self) -> str:
        if not self.study.correct:
            mend = "The study switches calibration off."
        else:
            mend = "This model has no calibration yet. `manyfolk check-model` makes one."
        if "calibration" in self.about:
            mend += " The interval is therefore as wide as uncalibrated models' real errors."
        else:
            mend = "The interval does not include the model's bias."
        record = self.about["record"]
        if not record or not record["questions"]:
            return mend
        errors = [question["mean_error"] for question in record["questions"]]
        ratios = sorted(q["variance_ratio"] for q in record["questions"] if q["variance_ratio"] is not None)
        return (
            f"Likely error: on {len(errors)} US opinion questions with known answers, this model alone was off by "
            f"{mean(errors) * 100:.0f} points on average and {max(errors) * 100:.0f} at worst, with variance ratios of "
            f"{number(ratios[0])} to {number(ratios[-1])}. {mend}"
        )

    @property
    def summary(self) -> str:
        claim = f"Claim: {self.card['claim']}. {self.card['reason']}"
        parts = [f"{self.name} ({self.method}):", self.headline, claim, self.card["pilot"], self.worth]
        return " ".join(filter(None, [*parts, self.likely_error, self.effect_caveat, self.factor_caveat]))


def findings_of(folder: RunFolder, study: SurveyStudy) -> list[Finding]:
    """A finding for each of the study's own items, each time that it was asked."""
    tables = {name: folder.table(name) for name in _TABLES}
    asked = tables["validity"].select("measure", "time").unique(maintain_order=True)
    asked = asked.filter(pl.col("measure").is_in(study.items.keys() - (study.asked.keys() - study.questions)))
    return [
        Finding(
            study,
            folder.about,
            study.items[measure],
            time,
            (asked["measure"] == measure).sum() > 1,
            {name: table.filter(measure=measure, time=time) for name, table in tables.items()},
        )
        for measure, time in asked.iter_rows()
    ]
