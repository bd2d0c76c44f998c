"""What a run found, measure by measure, in sentences."""

from dataclasses import dataclass
from functools import cached_property
from statistics import mean

import numpy as np
import polars as pl

from manyfolk.display.dots import STYLES
from manyfolk.display.effect_trust import effect_trust_sentence, showed_no_skill
from manyfolk.display.words import number, percent, quote
from manyfolk.features.survey.report.message_test import MessageTest
from manyfolk.features.survey.report.outcome import Outcome
from manyfolk.features.survey.study import SurveyStudy
from manyfolk.people.attributes import number_text
from manyfolk.predictors.methods import ANCHORED, BASELINE, CORRECTED, HUMAN, RAW, leading_method
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import Row

_TABLES = (
    "estimates",
    "effects",
    "validity",
    "factors",
    "factor_pairs",
    "rankings",
    "contrasts",
    "power",
    "audits",
    "bases",
)
_NOVEL = 0.2
"""The novelty from which a card says that its interval was widened."""


@dataclass(frozen=True)
class Finding(Outcome):
    """The results of one measure at one time: its own rows of each table, and the sentences that report them."""

    study: SurveyStudy
    about: Row
    time: int
    repeated: bool
    tables: dict[str, pl.DataFrame]
    utilities: pl.DataFrame
    """For a ranking or a MaxDiff, the rows of `estimates` that give its utilities."""

    @cached_property
    def cards(self) -> dict[str, Row]:
        return {row["method"]: row for row in self.tables["validity"].iter_rows(named=True)}

    @property
    def name(self) -> str:
        return self.item.measure + (f", ask {self.time + 1}" if self.repeated else "")

    @property
    def label(self) -> str:
        """The tick box or the matrix's row that the measure stands for, if it stands for one."""
        return self.item.part.text if self.item.part else ""

    @cached_property
    def leading_rows(self) -> dict[tuple[str, str], dict[str, Row]]:
        """The leading estimates by arm and outcome, and then by subgroup."""
        found: dict[tuple[str, str], dict[str, Row]] = {}
        for row in self.tables["estimates"].filter(method=self.method).iter_rows(named=True):
            found.setdefault((row["arm"], row["option"]), {})[row["subgroup"]] = row
        return found

    @cached_property
    def arm(self) -> str:
        """The card's arm or, if nobody there was asked, the first in which anyone was."""
        arms = [arm for arm, _ in self.leading_rows]
        return self.card["arm"] if self.card["arm"] in arms or not arms else arms[0]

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

    @cached_property
    def methods(self) -> list[str]:
        shown = [method for method in STYLES if method in self.tables["estimates"]["method"]]
        return [method for method in shown if method != BASELINE or not self.uninformed]

    @property
    def estimated(self) -> bool:
        return self.method in self.methods

    @cached_property
    def option(self) -> str:
        """The outcome that stands for the measure: a scale's mean, the goal, the first of two, or the commonest."""
        if self.tables["rankings"].height:
            return self.tables["rankings"]["option"][0]
        if self.item.values or (len(self.item.options) == 2 and self.utilities.is_empty()) or not self.estimated:
            return self.item.outcomes[-1 if self.item.values else 0]
        rows = self.tables["estimates"].filter(method=self.method, subgroup="all", arm=self.arm)
        return rows["option"][rows["estimate"].arg_max() or 0]

    @property
    def called(self) -> str:
        """That outcome in words."""
        return "average answer" if self.item.values else f"share answering {quote(self.option)}"

    @cached_property
    def message_test(self) -> MessageTest | None:
        """The ranking, if several arms heard messages."""
        if self.tables["rankings"].is_empty():
            return None
        script, trust = self.study.script(), self.about.get("effects")
        scheduled = next(own for own in script.schedule if own.time == self.time and self.item in own.items)
        heard = {arm: script.told_in(arm, scheduled) for arm in self.study.arms}
        shared = np.all(list(heard.values()), axis=0)
        texts = {arm: " ".join(script.texts(own & ~shared) or script.texts(own)) for arm, own in heard.items()}
        unskilled = self.method == BASELINE or showed_no_skill(trust)
        return MessageTest(self, self.tables, texts, self.study.arms[0], self._heard_by_humans or not unskilled)

    def shown(self, table: str) -> pl.DataFrame:
        """The finding's rows of a table, for the methods that the report shows."""
        return self.tables[table].filter(pl.col("method").is_in(self.methods))

    def overall(self, table: str, method: str, arm: str, option: str | None = None) -> Row | None:
        """A table's row for all people, by default for the outcome that stands for the measure."""
        rows = self.tables[table].filter(method=method, arm=arm, subgroup="all", option=option or self.option)
        return rows.row(0, named=True) if rows.height else None

    @property
    def sentence(self) -> str:
        if not self.estimated and self.tables["bases"].height and not self.tables["bases"]["people"].sum():
            return "None of the simulated people met its logic, so nobody was asked. More people may include some."
        if not self.estimated:
            return "With no model and no humans to fit, there is no estimate, and nobody answered."
        row = self.overall("estimates", self.method, self.arm)
        assert row
        interval = f"95% interval {self.interval(row)}"
        level, options = self.level(row["estimate"]), self.item.options
        if self.utilities.height:
            found = f"{quote(self.option)} comes first, with an estimated {level} share of preference ({interval})."
        elif not self.item.values:
            found = f"an estimated {level} answer {quote(self.option)} ({interval})."
        elif options[0] == number_text(self.item.values[0]):
            found = f"the estimated average is {level} ({interval})."
        else:
            scale = f"from {self.item.values[0]:g} {quote(options[0])} to {self.item.values[-1]:g} {quote(options[-1])}"
            found = f"{scale}, the estimated average is {level} ({interval})."
        return f"In the {self.arm} arm, {found}" if len(self.study.arms) > 1 else found[0].upper() + found[1:]

    @property
    def factor_sentence(self) -> str | None:
        rows = self.tables["factors"].filter(method=self.method, arm=self.card["arm"])
        rows = rows.filter(pl.col("option").is_in([self.option, "chosen"]), pl.col("amce") != 0)
        if rows.is_empty():
            return None
        row = rows.top_k(1, by=pl.col("amce").abs()).row(0, named=True)
        change = self.moves(row["amce"], row["amce_low"], row["amce_high"])
        level, first = quote(row["level"]), quote(self.tables["factors"].filter(factor=row["factor"])["level"][0])
        return f"The largest effect is of {level} against {first}: {change}."

    @property
    def headline(self) -> str:
        effects = [] if self.message_test else self.effect_sentences
        return " ".join(filter(None, [self.sentence, *effects, self.factor_sentence]))

    @property
    def base_sentence(self) -> str | None:
        rows = self.tables["bases"].filter(pl.col("base").is_not_null(), arm=self.arm, subgroup="all")
        return f"Base: {rows['base'][0]}, who are {percent(rows['share'][0])} of the people." if rows.height else None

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
    def has_effects(self) -> bool:
        return bool(self.message_test or self.effect_sentences or self.tables["factors"].height)

    @property
    def effect_caveat(self) -> str | None:
        if not self.effect_sentences:
            return None
        if self.method == BASELINE:
            unknown = "No model read the messages and no humans heard them, so the effect is unknown."
            return None if self._heard_by_humans else unknown
        if self.card["response_low"] is None:
            return effect_trust_sentence(self.effect_trust, bool(self.message_test))
        weight, low, high = (number(self.card[f"response_{part}"]) for part in ("weight", "low", "high"))
        return (
            "Humans who got the arms set the size of the effect. They give the model's own response a weight of "
            f"{weight} ({low} to {high})."
        )

    @property
    def _heard_by_humans(self) -> bool:
        return self.tables["effects"].filter(pl.col("n_human") > 0, method=self.method).height > 0

    @property
    def effect_trust(self) -> Row | None:
        """What the run recorded of the weight of the model's effects, if this measure's were given it."""
        weighted = self.cards.get(CORRECTED, {}).get("response_weight") is not None
        return self.about.get("effects") if weighted else None

    def off_the_humans(self, method: str) -> float | None:
        """The gap between the two figures that the card prints: in shares or, for a scale, in its own units."""
        rows = [self.overall("estimates", own, self.card["arm"]) for own in (method, HUMAN)]
        if not (rows[0] and rows[1]):
            return None
        return abs(rows[0]["estimate"] - rows[1]["estimate"])

    @property
    def factor_caveat(self) -> str | None:
        if not self.factor_sentence or (self.method != CORRECTED and HUMAN in self.tables["factors"]["method"]):
            return None
        if self.effect_trust:
            sentence = effect_trust_sentence(self.effect_trust)
            return None if sentence == self.effect_caveat else sentence
        unknown = (
            "The factors' effects are the model's own, and unvalidated: the humans' file does not give the factors."
        )
        return unknown if self.method == ANCHORED else None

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
        only_effects = self.effect_trust and not self.calibration
        return self._calibrated_error if self.method == CORRECTED and not only_effects else self._raw_error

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
        claim, test = f"Claim: {self.card['claim']}. {self.card['reason']}", self.message_test
        parts = [
            f"{self.name} ({self.method}):",
            self.headline,
            self.base_sentence,
            test.summary if test else None,
            claim,
            self.card["pilot"],
            self.worth,
        ]
        return " ".join(filter(None, [*parts, self.likely_error, self.effect_caveat, self.factor_caveat]))


def findings_of(folder: RunFolder, study: SurveyStudy, built_in: bool = False) -> list[Finding]:
    """A finding for each of the study's own items, each time that it was asked, and perhaps for other features'."""
    tables = {name: folder.table(name) for name in _TABLES}
    parts = {name: table.partition_by("measure", "time", as_dict=True) for name, table in tables.items()}
    asked = tables["validity"].select("measure", "time").unique(maintain_order=True)
    asked = asked.filter(
        pl.col("measure").is_in(study.items.keys() - (set() if built_in else study.asked.keys() - study.questions))
    )
    return [
        Finding(
            study.items[measure],
            study,
            folder.about,
            time,
            (asked["measure"] == measure).sum() > 1,
            {name: parts[name].get((measure, time), table.clear()) for name, table in tables.items()},
            parts["estimates"].get((f"{measure}.utility", time), tables["estimates"].clear())
            if measure in study.questions
            else tables["estimates"].clear(),
        )
        for measure, time in asked.iter_rows()
    ]
