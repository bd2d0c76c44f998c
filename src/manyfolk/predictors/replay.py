"""Stands in for the models of a finished run, with the answers that it recorded."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from manyfolk.core.errors import InputError
from manyfolk.predictors.backends.meter import Meter, Spend
from manyfolk.predictors.backends.protocol import Choice, Passage, Prompt, Quote, Request
from manyfolk.predictors.cache import request_key
from manyfolk.predictors.client import restored
from manyfolk.store.run_folder import RunFolder


class Replay:
    """A run's recorded answers, acting as model, embedder and cache, so that a replay touches no real ones."""

    def __init__(self, run: RunFolder) -> None:
        self._run = run
        self.record = run.about["record"]
        self._replies: dict[str, str] = dict(run.table("replies").select("key", "reply").rows())
        prompts = run.table("prompts").select("question", "persona", "options", "prompt").rows()
        self._shown = {Choice(asked, persona, tuple(options)): shown for asked, persona, options, shown in prompts}

    def connect(self, meter: Meter) -> None:
        """Does nothing, since a replay has no server to reach."""

    def identity(self) -> dict[str, str]:
        return self._run.about["model"]

    def choose(self, choices: Sequence[Choice], meter: Meter) -> Iterator[dict[int, Any]]:
        return self._answers(choices)

    def write(self, prompts: Sequence[Prompt], meter: Meter) -> Iterator[dict[int, Any]]:
        return self._answers(prompts)

    def read(self, passages: Sequence[Passage], meter: Meter) -> Iterator[dict[int, Any]]:
        return self._answers(passages)

    def show(self, choice: Choice) -> str:
        return self._shown[choice]

    def quote(self, choices: Sequence[Choice], prompts: Sequence[Prompt], passages: Sequence[Passage]) -> Quote:
        return Quote(Spend(), Spend(), 0, 0)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        raise self._unrecorded()

    def get(self, keys: Sequence[str]) -> dict[str, Any]:
        return {key: json.loads(self._replies[key]) for key in keys if key in self._replies}

    def put(self, answers: Mapping[str, Any]) -> dict[str, Any]:
        return dict(answers)

    def _answers(self, requests: Sequence[Request]) -> Iterator[dict[int, Any]]:
        keys = [request_key({}, request) for request in requests]
        found = self.get(keys)
        if len(found) < len(set(keys)):
            raise self._unrecorded()
        yield {place: restored(found[key]) for place, key in enumerate(keys)}

    def _unrecorded(self) -> InputError:
        return InputError(
            f"This needs an answer that {self._run.path} did not record. Replay it unchanged with manyfolk "
            f"{self._run.about['versions']['manyfolk']}, or run its study file, which asks the model."
        )
