import numpy as np
import pytest

from manyfolk.core.progress import Progress
from manyfolk.features.economy.parameters import EconomyParameters
from manyfolk.features.economy.standing import COMFORTABLE, SHORT, STANDING_WORDS, TIGHT, WELL_OFF, standing_of
from manyfolk.minds.minds import ModelServices
from manyfolk.minds.responses import STAGES
from manyfolk.minds.wording import Wording
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.client import CachedModelClient
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.similarity import Similarity

WARNING, IDLE_TALK = "Hard times are coming.", "Owls are about."
# What in a prompt makes an option twenty times as likely.
PULLS = {
    "Take time off": ["pays you less"],
    "Work overtime": ["pays you more"],
    "Much less": [f'{text}"\nWill you spend' for text in (WARNING, IDLE_TALK)],
    "Money": [WARNING],
}


class Thrifty:
    def __init__(self, pulls):
        self.pulls, self.asked = pulls, 0

    def connect(self, meter): ...

    def identity(self):
        return {"name": str(self.pulls)}

    def show(self, choice):
        return f"{choice.question}\n{choice.persona}"

    def choose(self, choices, meter):
        self.asked += len(choices)
        yield {place: self._answer(choice) for place, choice in enumerate(choices)}

    def _answer(self, choice):
        pulled = [any(cue in choice.question for cue in self.pulls.get(option, ())) for option in choice.options]
        weights = np.where(pulled, 20, 1)
        return (weights / weights.sum()).tolist()


@pytest.fixture
def minded(begin, cache_folder):
    def minded(model=None, replicate=0, **settings):
        def services(population):
            client = CachedModelClient(model or Thrifty(PULLS), AnswerCache(cache_folder), Meter(), Progress())
            similarity = Similarity(AnswerCache(cache_folder))
            return ModelServices(Gateway(client, population, 1, None), similarity, Wording(replicate % 2))

        return begin(services=services, replicate=replicate, **settings)

    return minded


def test_a_model_that_heeds_nothing_leaves_the_rule(begin, minded):
    assert minded(Thrifty({})).pay(500).live(6).measure("spending") == pytest.approx(
        begin().pay(500).live(6).measure("spending"), abs=0.02
    )


def test_ordinary_times_stir_little(begin, minded):
    with_model, rule = minded(shocks=0).live(12), begin(shocks=0).live(12)
    for name in ("spending", "hours_worked"):
        assert with_model.measure(name).mean() == pytest.approx(rule.measure(name).mean(), rel=0.01)


def test_a_donors_transfer_is_mostly_spent_and_takes_an_hour_or_so_from_the_week(begin):
    paid = np.arange(2000) % 10 == 0
    control, trial = (begin(2000, funding="outside", shocks=0).pay(own, paid).live(24) for own in (0, 1000))
    assert 650 < (trial.measure("spending") - control.measure("spending"))[:, paid].mean() < 810
    hours = [
        own.measure("hours_worked")[2:, paid].sum() / own.measure("employed")[2:, paid].sum()
        for own in (control, trial)
    ]
    assert (hours[0] - hours[1]) * 12 / 52 == pytest.approx(1.4, abs=0.3)


def test_wages_are_three_quarters_of_what_work_and_assets_pay(begin):
    month = begin(2000).live(1)
    wages, dividends = month.paid("wage"), month.paid("dividend", payer="bank")
    assert wages / (wages + dividends) == pytest.approx(0.75, abs=0.02)


def test_a_higher_marginal_rate_comes_to_the_model(minded):
    model = Thrifty({"Take time off": ["pays you less"]})
    control, taxed = minded(model).live(1), minded(model).change(brackets={0: "60%"}).live(1)
    assert taxed.measure("hours_worked").sum() < 0.99 * control.measure("hours_worked").sum()


def test_a_text_about_money_moves_its_readers(minded, toy_embeddings):
    control, told, readers = minded(), minded(), np.arange(400) < 20
    told.life.minds.decisions += told.economy.decisions()
    told.life.tell(readers, WARNING)
    told.life.tell(~readers, IDLE_TALK)
    ratio = told.live(1).measure("spending") / control.live(1).measure("spending")
    assert np.median(ratio[0, readers]) == pytest.approx(1 - 0.1 * 2 * 0.3 * (20 / 21 - 0.5), abs=0.002)
    assert ratio[0, ~readers] == pytest.approx(1)


def test_all_is_asked_in_the_first_month_as_foreseen(minded):
    model = Thrifty(PULLS)
    first = minded(model).live(1)
    foreseen = sum(question.variants * len(STAGES) for question, surely in first.economy.stage_questions() if surely)
    assert model.asked == foreseen < 400
    for replicate in range(1, 4):
        minded(model, replicate, people=1000).pay(800).live(12)
    assert model.asked == foreseen


def test_probes_show_the_cues_that_carry_a_change(begin, minded):
    simulation = minded()
    probes = simulation.economy.probes(simulation.life, ["basic_income"])
    assert [probe.cued > max(probe.placebo, probe.opposite) + 0.05 for probe in probes] == [True]
    assert simulation.economy.probes(simulation.life, ["party"]) == []
    assert simulation.economy.probes(begin().life, ["basic_income"]) == []


def test_a_households_standing_follows_the_parameters_of_its_bills():
    income, accustomed, in_work = np.array([200_000.0]), np.array([200_000.0]), np.array([False])

    def standing(**changes):
        return STANDING_WORDS[standing_of(income, accustomed, in_work, EconomyParameters(**changes))[0]]

    # The bills are $900 and half of $2,000, so the income covers them 1.05 times.
    assert standing() == STANDING_WORDS[TIGHT]
    assert standing(tight_from=1.1) == standing(least_bills=1200) == standing(bills_share=0.7) == STANDING_WORDS[SHORT]
    assert standing(comfortable_from=1.04) == STANDING_WORDS[COMFORTABLE]
    assert standing(comfortable_from=1.02, well_off_from=1.04) == STANDING_WORDS[WELL_OFF]
