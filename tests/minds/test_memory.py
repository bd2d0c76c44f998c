"""What comes back to mind."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

from manyfolk.core.clock import DAY
from manyfolk.engine.settings.worlds import WorldsSettings
from manyfolk.features.survey.recollection import Recollection
from manyfolk.minds.memory import SLOTS, Memory
from manyfolk.minds.parameters import MindParameters
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.similarity import Similarity


def test_retrieval_weighs_recency_importance_and_similarity():
    memory = Memory({}, MindParameters())
    memory.start(3)
    memory.add(np.arange(3), 0, np.array([0.2, 1.0, 0.2]), now=0)
    memory.add(np.arange(2), 1, 0.2, now=DAY)
    assert memory.retrieve(np.zeros(2), DAY).tolist() == [1, 0, 0]
    assert memory.retrieve(np.array([0.5, 0]), DAY).tolist() == [0, 0, 0]
    assert memory.retrieve(np.array([np.nan, 0]), DAY).tolist() == [1, 1, -1]


def test_a_full_mind_forgets_what_matters_least():
    columns = {}
    memory = Memory(columns, MindParameters())
    memory.start(1)
    for sentence in range(3 * SLOTS):
        memory.add(np.arange(1), sentence, 0.9 if sentence == 0 else 0.1, now=sentence * 600)
    assert sorted(columns["remembered"][0]) == [0, *range(2 * SLOTS + 1, 3 * SLOTS)]


def test_the_real_embeddings_bring_back_a_memory_that_shares_no_word_with_the_question(cache_folder):
    texts = [
        "I ate out.",
        *(f"I fixed the {thing}." for thing in ["door", "roof", "gate", "sink", "lamp", "desk", "wall", "shed"]),
    ]
    times = [datetime(2023, 9, 13) + timedelta(hours=hour) for hour in range(len(texts))]
    memories = pl.DataFrame({"time": times, "text": texts, "importance": 0.2})
    recall = Recollection(memories, times[-1], Similarity(AnswerCache(cache_folder)), WorldsSettings())
    assert recall("Been to any restaurants?")[0] == "On Wednesday at 00:00, I ate out."
    assert not any("ate" in memory.split() for memory in recall("Any home repairs?"))
