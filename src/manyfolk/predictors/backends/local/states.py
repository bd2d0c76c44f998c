"""A network's hidden states at the ends of some texts. The layers above the deepest one wanted are never run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import log_softmax

from manyfolk.core.arrays import Floats
from manyfolk.predictors.backends.local.reader import Reader, blocks_for
from manyfolk.predictors.backends.local.tree import PassageTokens, PrefixTree
from manyfolk.predictors.backends.meter import Meter, Spend


def read_states(
    network: Any, requests: Sequence[PassageTokens], meter: Meter, batch_tokens: int
) -> Iterator[dict[int, Floats]]:
    """Yields each request's states, [text, channel], as soon as its last text has been read."""
    tree = PrefixTree(tokens for request in requests for tokens in request.inputs)
    layers = sorted({layer for request in requests for layer in request.layers})
    ends = [[tree.paths[tokens][-1] for tokens in request.inputs] for request in requests]
    wanted_nodes = [node for own in ends for node in own]
    finishes = defaultdict(list)
    for index, own in enumerate(ends):
        finishes[max(own)].append(index)

    found: dict[int, Floats] = {}
    reader = Reader(network, tree.slots_for(batch_tokens))
    for nodes, slots, sees in tree.walk(batch_tokens):
        wanted = np.flatnonzero(np.isin(nodes, wanted_nodes))
        done = [index for node in nodes.tolist() for index in finishes.get(node, ())]
        with meter.spending(Spend(len(done), len(nodes))):
            depths = tree.depths[nodes]
            states = reader.states(tree.tokens[nodes], depths, slots, sees, wanted, blocks_for(depths), layers)
        # States grow with depth, so each is scaled first.
        found.update(zip(nodes[wanted].tolist(), states / np.sqrt(np.mean(states**2, 2, keepdims=True)), strict=True))
        places = {index: np.searchsorted(layers, requests[index].layers) for index in done}
        means = {index: np.array([found[node][places[index]].mean(axis=0) for node in ends[index]]) for index in done}
        yield {i: _through_lens(network, requests[i], own) if requests[i].lens else own for i, own in means.items()}


def _through_lens(network: Any, request: PassageTokens, states: Floats) -> Floats:
    """[sequence, 1]: log chances, from the states at each fork. Only the few tokens that can follow are scored."""
    chances = np.zeros((len(request.sequences), 1))
    for (stem, tokens), state in zip(request.forks.items(), states, strict=True):
        # The head is tied to the embeddings, which spares preparing it.
        words = network.get_input_embeddings().weight[tokens].float() * network.model.norm.weight.float()
        logs = dict(zip(tokens, log_softmax(words.detach().cpu().numpy() @ state), strict=True))
        chances[:, 0] += [logs[own[len(stem)]] if own[: len(stem)] == stem else 0 for own in request.sequences]
    return chances
