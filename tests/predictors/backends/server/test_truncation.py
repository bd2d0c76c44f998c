"""A server that cuts long prompts without saying so."""

import pytest
from server_asking import SHARES, ask, choice

from manyfolk.core.errors import RunStopped
from manyfolk.core.progress import Progress
from manyfolk.predictors.backends.meter import Meter, Spend
from manyfolk.predictors.backends.protocol import Message, Prompt
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.client import CachedModelClient


@pytest.mark.parametrize("words", [2050, 3000])
def test_a_cut_prompt_stops_the_run_and_is_asked_again_once_it_fits(serve, build, tmp_path, words):
    def client():
        return CachedModelClient(build(server.url), AnswerCache(tmp_path), Meter(), Progress())

    server = serve(context=2048, truncates=True, probabilities=lambda *_: (0.1, 0.9))
    with pytest.raises(RunStopped, match=r"to 2,048 tokens.*OLLAMA_CONTEXT_LENGTH"):
        client().choose([choice("very " * words)], "wage")
    server.context, server.probabilities = 8192, lambda *_: (0.7, 0.3)
    assert tuple(client().choose([choice("very " * words)], "wage")[0]) == SHARES


def test_a_dropped_turn_stops_the_run(serve, connect):
    turns = Message("user", "You rent. " * 30), Message("assistant", "Yes."), Message("user", "why " * 2000)
    model = connect(serve(context=2048, truncates=True))
    with pytest.raises(RunStopped, match="OLLAMA_CONTEXT_LENGTH"):
        list(model.write([Prompt((Message("system", "Be brief."), *turns))], Meter()))


@pytest.mark.parametrize(("truncates", "words", "requests"), [(True, 1900, 2), (True, 100, 1), (False, 1900, 1)])
def test_only_a_long_prompt_to_ollama_costs_a_check(serve, connect, truncates, words, requests):
    server, meter = serve(context=2048, truncates=truncates), Meter()
    assert ask(connect(server), choice("very " * words), meter) == SHARES
    assert meter.spent == Spend(requests, server.billed_tokens)
