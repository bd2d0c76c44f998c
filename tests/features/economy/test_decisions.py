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
    "Take time off": ["income has gone up", "pays you less"],
    "Work overtime": ["income has dropped", "pays you more"],
    "Spend more": ["income has gone up"],
    "Spend less": ["income has dropped", WARNING, IDLE_TALK],
    "Yes": [f'{WARNING}"\nIs this about money'],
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


def test_a_transfer_moves_hours_whichever_way_the_model_says(begin, minded):
    backwards = Thrifty({"Work overtime": ["income has gone up"]})
    less, same, more = (
        simulation.change(funding="outside").pay(1000).live(2).measure("hours_worked")[1].sum()
        / simulation.periods[1]["employed"].sum()
        for simulation in (minded(), begin(), minded(backwards))
    )
    assert less < 0.99 * same and more > 1.005 * same


def test_a_higher_marginal_rate_comes_to_the_model(minded):
    model = Thrifty({"Take time off": ["pays you less"]})
    control, taxed = minded(model).live(1), minded(model).change(brackets={0: "60%"}).live(1)
    assert taxed.measure("hours_worked").sum() < 0.99 * control.measure("hours_worked").sum()


def test_a_text_about_money_moves_its_readers_and_fades(minded, toy_embeddings):
    control, told, readers = minded(), minded(), np.arange(400) < 20
    told.life.tell(readers, WARNING)
    told.life.tell(readers, WARNING)
    told.life.tell(~readers, IDLE_TALK)
    ratio = told.live(24).measure("spending") / control.live(24).measure("spending")
    assert np.median(ratio[0, readers]) == pytest.approx(1 - 0.1 * (3 - 0.15) / 3.85, abs=0.002)
    assert ratio[0, ~readers] == pytest.approx(1)
    assert np.median(ratio[12, readers]) > 0.99
    assert not len(told.state.news)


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
    assert [probe.cued > max(probe.placebo, probe.opposite) + 0.05 for probe in probes] == [True, True, True, False]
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
