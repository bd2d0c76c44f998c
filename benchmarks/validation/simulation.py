"""A simulation study: the bias of estimates from a pilot, and how often their 95% intervals cover a known truth.

Usage: python benchmarks/validation/simulation.py [--pilots 60] [SETTING]...

Each pilot is a new sample of humans, who answer five new questions. A question's truth is a logistic model of people's
attributes, whose effects are drawn at random, with heavy tails. It prints the table that
docs/explanation/poll-accuracy.md draws on.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.special import expit

from manyfolk.core.randomness import generator
from manyfolk.features.survey.feature import survey_plan
from manyfolk.features.survey.measurement import Measurement
from manyfolk.people.attributes import Attribute
from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings
from manyfolk.stats.fitted import FittedShares
from manyfolk.stats.subgroups import Subgroups
from manyfolk.study.study import CheckedStudy

# The typical standard deviation of each attribute's effects, in log odds.
EFFECTS = {"party": 0.7, "race": 0.35, "age_group": 0.3, "education": 0.25, "employment": 0.2, "gender": 0.2}
QUESTIONS = [f"q{number}" for number in range(5)]
MEMBERS, MEMBERSHIP = 0.05, 2.5
"""The share who belong to a club, which no table of the people shows, and what that adds to their log odds."""


def at_random(people):
    return np.ones(people.height)


@dataclass(frozen=True)
class Setting:
    humans: int
    chances: Callable = at_random
    """Each person's relative chance of being in the pilot."""
    people: dict = field(default_factory=dict)
    oversampled: bool = False
    """Half the pilot are members, and a weight says so."""
    interaction: float = 0.0
    """The standard deviation of race by education, whose cells are then the subgroups."""
    students_apart: float = 0.0
    """The standard deviation of what sets students apart, besides their age and employment."""
    message: bool = False
    """Half the pilot heard a message, and its effect is what is estimated."""
    steps: tuple = (0.0,)
    """Where the answers divide, in log odds. With several, the estimate is a scale's mean."""


def online(people):
    young, graduate = people["age"] < 40, people["education"].is_in(["College degree", "Postgraduate"])
    return (1 + 3 * young.to_numpy()) * (1 + 2 * graduate.to_numpy()) * (1 + (people["party"] == "Democrat").to_numpy())


def students(people):
    return ((people["employment"] == "Student") & (people["age_group"] == "18-29")).to_numpy().astype(float)


SETTINGS = {
    "30 humans": Setting(30),
    "100 humans": Setting(100),
    "1,000 humans": Setting(1000),
    "a five-point scale, 100 humans": Setting(100, steps=(-1.6, -0.5, 0.5, 1.6)),
    "Republicans, from 500 of everyone": Setting(500, people={"where": "party = 'Republican'"}),
    "an oversample with weights, 200 humans": Setting(200, oversampled=True),
    "race by education, 4,000 humans": Setting(4000, people={"size": 20_000}, interaction=0.6),
    "an online panel, 300 humans": Setting(300, online),
    # In all, students then differ from the nation by 0.8, as they do over 15 questions of the CES 2020.
    "students alone, 200 humans": Setting(200, students, students_apart=0.7),
    "a message's effect, 400 humans": Setting(400, message=True),
}


@cache
def nation():
    return build_population(PeopleSettings(size=100_000), seed=99).table


class Truth:
    """One question's."""

    def __init__(self, setting, stream):
        self.setting, self.level, self.message = setting, stream.normal(0, 0.7), stream.normal(0, 0.4)
        self.attributes = {name: Attribute.of(nation()[name]) for name in EFFECTS}
        self.effects = {
            name: stream.normal(0, size * stream.lognormal(-0.2, 0.6), self.attributes[name].missing)
            for name, size in EFFECTS.items()
        }
        self.crossed = stream.normal(0, setting.interaction, (4, 5))
        self.students = stream.normal(0, setting.students_apart)
        self.by_party = stream.normal(0, 0.15, 4)

    def above(self, people, member=0, heard=0):
        """[person, step]: the chance of an answer beyond each."""
        codes = {name: attribute.codes(people) for name, attribute in self.attributes.items()}
        logits = self.level + sum(self.effects[name][own] for name, own in codes.items())
        logits += self.crossed[codes["race"], codes["education"]] + MEMBERSHIP * member
        logits += self.students * students(people) + heard * (self.message + self.by_party[codes["party"]])
        return expit(logits[:, None] - np.array(self.setting.steps))

    def mean(self, people, heard=0):
        """[person]: the expected answer, from 0 to 1."""
        share = MEMBERS * self.setting.oversampled
        return (share * self.above(people, 1, heard) + (1 - share) * self.above(people, 0, heard)).mean(axis=1)


def write_pilot(setting, truths, stream, path):
    chances = setting.chances(nation())
    humans = nation()[stream.choice(len(chances), setting.humans, p=chances / chances.sum())].select(list(EFFECTS))
    half = np.arange(setting.humans) % 2
    member, heard = half * setting.oversampled, half * setting.message
    answers = {
        name: (stream.random((setting.humans, 1)) < truth.above(humans, member, heard)).sum(axis=1)
        for name, truth in truths.items()
    }
    design = {"design": np.where(member, MEMBERS, 1 - MEMBERS), "arm": np.where(heard, "told", "control")}
    humans.with_columns(**answers, **design).write_csv(path)


def study_of(setting, path, seed):
    options = [str(number) for number in range(len(setting.steps) + 1)]
    question = {"text": "How far do you agree?", "type": "scale" if len(options) > 2 else "single", "options": options}
    humans = {"from": path, "answers": {name: name for name in QUESTIONS}}
    study = {
        "model": "none",
        "seed": seed,
        "people": {"size": 2000, "describe": ["gender", "race", "education", "party"]} | setting.people,
        "questions": dict.fromkeys(QUESTIONS, question),
        "groups": ["race", "education"] if setting.interaction else ["party", "gender", "age_group"],
        "humans": humans | ({"weight": "design"} if setting.oversampled else {}),
    }
    if setting.message:
        study["humans"]["arm"], study["arms"] = "arm", ["control", "told"]
        study["timeline"] = [{"tell": "A message.", "arms": ["told"]}, {"ask": QUESTIONS}]
    return CheckedStudy.load(study).settings


def one_pilot(name, number, folder):
    """Yields each estimate's error, and whether its interval covers."""
    setting, stream = SETTINGS[name], generator(name, number)
    truths = {question: Truth(setting, stream) for question in QUESTIONS}
    write_pilot(setting, truths, stream, folder / "pilot.csv")
    plan = survey_plan(study_of(setting, folder / "pilot.csv", number))
    people = plan.population.table.with_columns(cell=pl.format("{}, {}", "race", "education"))
    groups = Subgroups([Attribute.of(people["cell"])] if setting.interaction else plan.groups, people)
    for asking in plan.script.schedule:
        (item,), truth = asking.items, truths[asking.name]
        measurement = Measurement(plan, asking, item, plan.people, None, None)
        anchor = measurement.fit(np.arange(len(measurement.humans)), model=False)
        fit = FittedShares(anchor, measurement.evidence.neutral, groups, groups.sample(number), number)
        scores = np.linspace(0, 1, len(item.options))
        means = [fit.estimate(rows)[0].map(partial(np.dot, b=scores)) for rows in measurement.arm_rows.values()]
        if setting.message:
            found, true = means[1] - means[0], groups.means(truth.mean(people, 1) - truth.mean(people))
            low, high = found.interval()
        else:
            found, true = means[0], groups.means(truth.mean(people))
            low, high = found.interval_within(np.zeros(1), np.ones(1))
        # A subgroup that is everyone would count the overall estimate twice.
        for place in [0, *np.flatnonzero(groups.shares < 0.999)]:
            yield {
                "setting": name,
                "everyone": place == 0,
                "error": found.value[place] - true[place],
                "width": high[place] - low[place],
                "covered": low[place] <= true[place] <= high[place],
            }


def simulate(name, pilots):
    with TemporaryDirectory() as folder:
        return pl.DataFrame([row for number in range(pilots) for row in one_pilot(name, number, Path(folder))])


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("settings", nargs="*", help="Any part of their names.")
    parser.add_argument("--pilots", type=int, default=60)
    arguments = parser.parse_args()
    print("| setting | bias | error | coverage | subgroups' error | subgroups' coverage |\n|---" + "|--:" * 5 + "|")
    for name in [name for name in SETTINGS if any(part in name for part in arguments.settings or [""])]:
        rows = simulate(name, arguments.pilots)
        cells = [f"{rows.filter('everyone')['error'].mean() * 100:+z.1f}"]
        for own in (rows.filter("everyone"), rows.filter(~pl.col("everyone"))):
            cells += [f"{own['error'].abs().mean() * 100:.1f}", f"{own['covered'].mean():.1%}"]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
