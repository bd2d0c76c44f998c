"""Answer-word likelihoods from a causal language model: packed as a prefix tree, or in plain rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from transformers import DynamicCache

from manyfolk.core.arrays import Floats
from manyfolk.models.local.tree import Answers, PrefixTree
from manyfolk.models.meter import Meter, Spend

Scored = Iterator[dict[int, Floats]]


def score_packed(network: Any, requests: Sequence[Answers], meter: Meter, batch_tokens: int) -> Scored:
    """Walks the tree a batch of nodes at a time, keeping the keys and values of only the path that leads on."""
    tree = PrefixTree(tokens for request in requests for tokens in request.inputs)
    reads: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    finishes: dict[int, list[int]] = defaultdict(list)
    for index, request in enumerate(requests):
        for option, sequence in enumerate(request.sequences):
            for position in range(request.start, len(sequence)):
                reads[tree.paths[sequence[:-1]][position - 1]].append((index, option, sequence[position]))
        finishes[max(tree.paths[tokens][-1] for tokens in request.inputs)].append(index)

    totals = [np.zeros(len(request.sequences)) for request in requests]
    cache, cached = DynamicCache(), np.empty(0, dtype=np.int64)
    for nodes in np.array_split(np.arange(len(tree)), -(-len(tree) // batch_tokens)):
        kept = np.flatnonzero(tree.sees(nodes[:1], cached)[0])
        for layer in cache.layers:
            layer.keys, layer.values = layer.keys[:, :, kept], layer.values[:, :, kept]
        cached = np.concatenate([cached[kept], nodes])
        read = [node for node in nodes.tolist() if node in reads]
        done = [index for node in nodes.tolist() for index in finishes.get(node, ())]
        blocked = torch.from_numpy(~tree.sees(nodes, cached))
        # An additive mask suits both eager and sdpa attention; a boolean one blocks nothing under eager.
        mask = torch.zeros(blocked.shape, dtype=network.dtype).masked_fill(blocked, torch.finfo(network.dtype).min)
        with meter.spending(Spend(len(done), len(nodes))), torch.inference_mode():
            logits = network(
                input_ids=torch.tensor(tree.tokens[None, nodes], device=network.device),
                position_ids=torch.tensor(tree.depths[None, nodes], device=network.device),
                attention_mask=mask[None, None].to(network.device),
                cache=cache,
                use_cache=True,
                logits_to_keep=torch.tensor(np.searchsorted(nodes, read or nodes[:1]), device=network.device),
            ).logits[0]
        likelihoods = logits.float().log_softmax(-1).cpu().numpy()
        for row, node in enumerate(read):
            for index, option, token in reads[node]:
                totals[index][option] += likelihoods[row, token]
        yield {index: softmax(totals[index]) for index in done}


def score_rows(network: Any, requests: Sequence[Answers], meter: Meter, batch_tokens: int) -> Scored:
    """Ordinary forward passes, which any architecture can do. Padding goes on the right, where nothing reads it."""
    widest = max(sum(map(len, request.inputs)) for request in requests)
    step = max(1, batch_tokens // widest)
    for start in range(0, len(requests), step):
        batch = range(start, min(start + step, len(requests)))
        rows = [row for i in batch for row in requests[i].inputs]
        first = min(requests[i].start for i in batch) - 1
        padded = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
        with meter.spending(Spend(len(batch), padded.numel())), torch.inference_mode():
            kept = padded.shape[1] - first
            logits = network(input_ids=padded.to(network.device), use_cache=False, logits_to_keep=kept).logits
        likelihoods = dict(zip(rows, logits[:, -kept:].float().log_softmax(-1).cpu().numpy(), strict=True))
        yield {i: _probabilities(requests[i], likelihoods, first) for i in batch}


def _probabilities(request: Answers, likelihoods: dict[tuple[int, ...], Floats], first: int) -> Floats:
    totals = [
        sum(float(likelihoods[tokens[:-1]][at - 1 - first, tokens[at]]) for at in range(request.start, len(tokens)))
        for tokens in request.sequences
    ]
    return softmax(totals)
