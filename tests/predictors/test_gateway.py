import hashlib
import sqlite3
import zlib

import numpy as np
import pytest
from scipy.special import expit

from manyfolk.core.errors import InputError, RunStopped
from manyfolk.core.progress import Progress
from manyfolk.people.attributes import Attribute
from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import Missing
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.client import CachedModelClient
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.question import Question, Situation
from manyfolk.predictors.surrogate import SurrogateSettings
from manyfolk.stats.gaussian_process import GaussianProcess

QUESTION = Question(("Should the wage rise?",), ("Yes", "No"))


def smooth(choice):
    """Main effects, an interaction, and a pull towards the first option shown."""
    has = {word: word in choice.persona for word in ("Democrat", "conservative", "woman", "degree")}
    first = '"Yes" or' in choice.question
    return expit(1.5 * has["Democrat"] - has["conservative"] * (1 + has["degree"]) + 0.4 * has["woman"] + first - 0.5)


class Formula:
    def __init__(self, share=smooth, version="1"):
        self.share, self.version, self.asked = share, version, []

    def connect(self, meter):
        pass

    def identity(self):
        return {"version": self.version}

    def show(self, choice):
        return choice.question

    def choose(self, choices, meter):
        self.asked += choices
        shares = enumerate(map(self.share, choices))
        yield {place: share if isinstance(share, Missing) else (share, 1 - share) for place, share in shares}


def ask(model, cache, size=3000, question=QUESTION, surrogate=SurrogateSettings(), **people):  # noqa: B008
    population = build_population(PeopleSettings(size=size, **people), seed=1)
    gateway = Gateway(CachedModelClient(model, AnswerCache(cache), Meter(), Progress()), population, 1, surrogate)
    return gateway.predict(population.table, question, "")


def test_like_people_share_a_prompt_and_the_orders_are_balanced(tmp_path):
    model = Formula(lambda choice: 0.9 if '"Yes" or' in choice.question else 0.1)
    chosen = ask(model, tmp_path, describe=["gender", "party"])
    assert len(model.asked) == 2 * 4 * QUESTION.variants
    assert chosen.audit is None
    assert chosen.by_variant.mean(axis=1) == pytest.approx(0.5)


def test_the_cache_is_keyed_on_all_that_shapes_an_answer(tmp_path):
    def sent(model, question=QUESTION):
        ask(model, tmp_path, question=question, describe=["gender"])
        return len(model.asked)

    assert [sent(Formula()), sent(Formula())] == [8, 0]
    assert sent(Formula(version="2")) == 8
    assert sent(Formula(), Question(QUESTION.wordings, ("Yes", "Never"))) == 8
    assert sent(Formula(), Question(QUESTION.wordings, QUESTION.options, Situation(heard=("News.",)))) == 8


def test_the_surrogate_is_as_close_as_its_audit_says(tmp_path):
    model = Formula()
    guessed, exact = ask(model, tmp_path / "a"), ask(Formula(), tmp_path / "b", surrogate=None)
    assert len(model.asked) < 200
    assert np.abs(guessed.by_variant - exact.by_variant).mean() < 0.02
    assert 0 < guessed.audit.total_variation < 0.03


def test_a_model_with_no_pattern_uses_the_whole_budget_and_fails_its_audit(tmp_path):
    model = Formula(lambda choice: zlib.crc32(choice.persona.encode()) / 2**32)
    audit = ask(model, tmp_path, surrogate=SurrogateSettings(prompts=300)).audit
    assert 260 < len(model.asked) <= 300
    assert audit.total_variation > 0.15


def test_the_sample_does_not_depend_on_the_populations_size(tmp_path):
    small, large = Formula(), Formula()
    ask(small, tmp_path / "a", size=1000)
    ask(large, tmp_path / "b", size=20_000)
    assert small.asked == large.asked


def test_a_refusal_stays_missing(tmp_path):
    model = Formula(lambda choice: Missing("refused") if "woman" in choice.persona else 0.7)
    yes = ask(model, tmp_path, describe=["gender"]).by_variant[:, 0, 0]
    assert np.isnan(yes).mean() == pytest.approx(0.51, abs=0.02)
    assert np.nanmean(yes) == pytest.approx(0.7)


def test_a_surrogate_is_not_built_on_refusals(tmp_path):
    with pytest.raises(RunStopped, match="unanswered"):
        ask(Formula(lambda choice: Missing("refused")), tmp_path)


def test_a_damaged_or_newer_cache_says_what_to_do(tmp_path):
    sqlite3.connect(tmp_path / "answers.sqlite").execute("pragma user_version = 99").connection.close()
    with pytest.raises(InputError, match="newer manyfolk"):
        AnswerCache(tmp_path)
    (tmp_path / "answers.sqlite").write_text("not a database, but long enough to be looked at")
    with pytest.raises(RunStopped, match="damaged, and has been moved"):
        AnswerCache(tmp_path)
    assert AnswerCache(tmp_path).put({"a": 1}) == {"a": 1}


@pytest.mark.parametrize("damage", [lambda old: old[:-12_000], lambda old: old[:40_960] + bytes(4096) + old[45_056:]])
def test_what_can_be_read_of_a_damaged_cache_is_kept(tmp_path, damage):
    answers = {hashlib.sha256(bytes(number)).hexdigest(): [number] for number in range(2000)}
    AnswerCache(tmp_path).put(answers)
    (file := tmp_path / "answers.sqlite").write_bytes(damaged := damage(file.read_bytes()))
    with pytest.raises(RunStopped, match="could be read are in a new one"):
        AnswerCache(tmp_path).get(list(answers))
    kept = AnswerCache(tmp_path).get(list(answers))
    assert kept.items() < answers.items() and len(kept) > 1800
    assert next(tmp_path.glob("damaged-*")).read_bytes() == damaged


def test_tuning_a_surrogate_survives_a_wild_step():
    codes, targets = np.arange(40)[:, None] % 2, np.arange(40)[:, None] % 2 - 0.5
    process = GaussianProcess([Attribute("side", ("left", "right"))], codes, targets)
    wild, usual = (
        process._loss(np.array(logs), process._pairwise(codes), targets)[0]
        for logs in ([45.0, 0, 45, -30], [0.0, 0, 0, -6])
    )
    assert usual < wild < np.inf
