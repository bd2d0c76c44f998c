"""Answer-word likelihoods from a causal language model: packed as a prefix tree, or in plain rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from scipy.special import softmax

from manyfolk.core.arrays import Floats
from manyfolk.predictors.backends.local.reader import Reader, blocks_for
from manyfolk.predictors.backends.local.tree import OptionTokens, PrefixTree
from manyfolk.predictors.backends.meter import Meter, Spend

Scored = Iterator[dict[int, Floats]]


def score_packed(network: Any, requests: Sequence[OptionTokens], meter: Meter, batch_tokens: int) -> Scored:
    """Scores options by walking a prefix tree in batches, keeping only the keys and values that later nodes need."""
    tree = PrefixTree(tokens for request in requests for tokens in request.inputs)
    reads: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    finishes: dict[int, list[int]] = defaultdict(list)
    for index, request in enumerate(requests):
        for option, sequence in enumerate(request.sequences):
            for position in range(request.start, len(sequence)):
                reads[tree.paths[sequence[:-1]][position - 1]].append((index, option, sequence[position]))
        finishes[max(tree.paths[tokens][-1] for tokens in request.inputs)].append(index)

    totals = [np.zeros(len(request.sequences)) for request in requests]
    reader = Reader(network, tree.slots_for(batch_tokens))
    for nodes, slots, sees in tree.walk(batch_tokens):
        wanted = np.flatnonzero([node in reads for node in nodes.tolist()])
        taken = [(row, *read) for row, node in enumerate(nodes[wanted].tolist()) for read in reads[node]]
        rows, indexes, options, tokens = np.array(taken, dtype=np.int64).reshape(-1, 4).T
        done = [index for node in nodes.tolist() for index in finishes.get(node, ())]
        with meter.spending(Spend(len(done), len(nodes))):
            depths = tree.depths[nodes]
            logits = reader.read(tree.tokens[nodes], depths, slots, sees, wanted, blocks_for(depths))
            likelihoods = logits.log_softmax(-1)[rows, tokens].tolist()
        for index, option, likelihood in zip(indexes, options, likelihoods, strict=True):
            totals[index][option] += likelihood
        yield {index: softmax(totals[index]) for index in done}


def score_rows(network: Any, requests: Sequence[OptionTokens], meter: Meter, batch_tokens: int) -> Scored:
    """Scores options by ordinary forward passes, which any architecture can do. Padding goes on the right."""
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


def _probabilities(request: OptionTokens, likelihoods: dict[tuple[int, ...], Floats], first: int) -> Floats:
    totals = [
        sum(float(likelihoods[tokens[:-1]][at - 1 - first, tokens[at]]) for at in range(request.start, len(tokens)))
        for tokens in request.sequences
    ]
    return softmax(totals)
