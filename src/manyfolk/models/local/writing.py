"""Batched text generation, with each reply's luck keyed to its own prompt."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import torch
from transformers import GenerationConfig

from manyfolk.core.randomness import generator
from manyfolk.models.meter import Meter, Spend
from manyfolk.models.protocol import Missing, Prompt

BATCH = 16
# Tokens under this share of the likeliest one's probability are never drawn: small models ramble in their tails.
LEAST_LIKELY = 0.1


class _KeyedSampling:
    """Adds Gumbel noise from each prompt's own seed, so that taking the top token draws a sample."""

    def __init__(self, prompts: Sequence[Prompt]) -> None:
        self._streams = [generator(prompt.seed, "writing") for prompt in prompts]
        self._temperatures = [prompt.temperature for prompt in prompts]

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        noise = [
            torch.from_numpy(stream.gumbel(scale=temperature, size=scores.shape[1])).float()
            for stream, temperature in zip(self._streams, self._temperatures, strict=True)
        ]
        unlikely = (scores - scores.amax(-1, keepdim=True)).exp() < LEAST_LIKELY
        return (scores + torch.stack(noise).to(scores.device)).masked_fill(unlikely, -torch.inf)


def _tell(
    writing: Callable[[Prompt, str], None],
    tokenizer: Any,
    prompts: Sequence[Prompt],
    width: int,
    input_ids: Any,
    scores: Any,
) -> Any:
    for prompt, text in zip(
        prompts, tokenizer.batch_decode(input_ids[:, width:], skip_special_tokens=True), strict=True
    ):
        writing(prompt, text)
    return scores


def generate(
    module: Any,
    tokenizer: Any,
    prompts: Sequence[Prompt],
    encoded: Sequence[list[int]],
    meter: Meter,
    writing: Callable[[Prompt, str], None] | None = None,
) -> Iterator[dict[int, str | Missing]]:
    stops = module.generation_config.eos_token_id or tokenizer.eos_token_id
    pad = tokenizer.pad_token_id or 0
    for start in range(0, len(prompts), BATCH):
        batch, rows = prompts[start : start + BATCH], encoded[start : start + BATCH]
        width, longest = max(map(len, rows)), max(prompt.max_tokens for prompt in batch)
        most = Spend(len(batch), len(batch) * (width + longest))
        meter.reserve(most)
        settings = GenerationConfig(do_sample=False, max_new_tokens=longest, eos_token_id=stops, pad_token_id=pad)
        output = module.generate(
            input_ids=torch.tensor([[pad] * (width - len(row)) + row for row in rows], device=module.device),
            attention_mask=torch.tensor([[0] * (width - len(r)) + [1] * len(r) for r in rows], device=module.device),
            generation_config=settings,
            logits_processor=[
                _KeyedSampling(batch),
                *([partial(_tell, writing, tokenizer, batch, width)] if writing else []),
            ],
        )
        meter.settle(most, Spend(len(batch), output.numel()))
        replies = [
            tokenizer.decode(tokens[width : width + prompt.max_tokens], skip_special_tokens=True).strip()
            for tokens, prompt in zip(output, batch, strict=True)
        ]
        yield {start + row: reply or Missing("empty reply") for row, reply in enumerate(replies)}
