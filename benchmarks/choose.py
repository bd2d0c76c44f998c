"""Times `choose` against plain batched forward passes, the machine's matrix multiplication, and generated JSON.

Usage: python benchmarks/choose.py [--personas 1000] [--sample 48] [--usual 8] [--model NAME] [--dtype float32]

All use the same model, floating-point format and allocator settings. Ours adds int8 where manyfolk would, and
gets distinct personas in one option order, straight from the back end: no merging, cache or surrogate. Its time
includes tokenizing.

Plain passes read the same prompts, sorted by length so that there is almost no padding, with logits at the last
position only. At each of two batch sizes, random batches that hold `--sample` prompts are timed and scaled up by their
tokens, and the faster size counts. The usual way puts the persona first and generates a short JSON reply, one call for
each person. A shared machine's speed drifts, so all these take turns with the batches of `choose`.

Multiply-adds are counted as the linear layers do them. Attention and everything element-wise take time but count for
nothing, and nor does work that is skipped. The limit is the best single timing of any large multiplication tried, plain
or prepacked, in any turn. Work in int8 is held to the int8 rate.
"""

import argparse
import time
from collections import Counter
from dataclasses import replace
from functools import partial
from timeit import repeat

import numpy as np
import torch
from comparison import report
from transformers import AutoModelForCausalLM

from manyfolk.people.build import build_population
from manyfolk.people.persona import Persona
from manyfolk.people.settings import PeopleSettings
from manyfolk.predictors.backends.local import source
from manyfolk.predictors.backends.local.backend import LocalModel
from manyfolk.predictors.backends.local.integers import IntegerLinear
from manyfolk.predictors.backends.local.weights import PrepackedLinear, can_prepack
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import DEFAULT_MODEL
from manyfolk.predictors.question import Question

QUESTION = Question(("Do you support or oppose a ban on assault rifles?",), ("Support", "Oppose"))
USUAL_REQUEST = 'Reply with JSON only, as {"answer": "Support"} or {"answer": "Oppose"}.'
PLAIN_BATCHES, LIMIT_TURNS = (8, 16), 4
SHAPES = ((512, 2048, 8192), (1024, 2048, 8192), (1024, 8192, 2048), (2048, 2048, 2048))


def distinct_personas(count):
    population = build_population(PeopleSettings(size=count * 3), seed=1)
    persona = Persona.of(population.reference, population.describe)
    return list(dict.fromkeys(map(persona.text, population.table.iter_rows(named=True))))[:count]


@torch.inference_mode()
def best_multiply_adds_a_second(hardware):
    """For each kind of number."""
    rates, kind = Counter(), {"dtype": getattr(torch, hardware.dtype), "device": hardware.device}
    for rows, inner, columns in SHAPES:
        inputs, plain = torch.randn(rows, inner, **kind), torch.nn.Linear(inner, columns, bias=False, **kind)
        trials = [(plain, inputs), *([(PrepackedLinear(plain, rows), inputs)] if can_prepack(hardware) else [])]
        if hardware.integers:
            trials.append((IntegerLinear(plain, rows), torch.randint(256, (rows, inner), dtype=torch.uint8)))
        for layer, given in trials:
            # Reading one number back waits for a GPU to finish.
            timings = repeat(lambda f=layer, x=given: f(x)[0, 0].item(), timer=time.perf_counter, number=1, repeat=3)
            rates |= {given.dtype: rows * inner * columns / min(timings)}
    return rates


def counted(network):
    """The multiply-adds that it does from now on, in each kind of number."""
    counts = Counter()

    def count(_, inputs, output):
        counts[inputs[0].dtype] += inputs[0].numel() * output.shape[-1]

    for layer in network.module.modules():
        if isinstance(layer, torch.nn.Linear | PrepackedLinear | IntegerLinear):
            layer.register_forward_hook(count)
    return counts


def taking_turns(model, choices, others):
    """The answers, seconds and tokens of `choose`, and each of the `others`' seconds and result, spread through it."""
    answers, meter, results = {}, Meter(), {}
    waiting = [list(others)[place] for place in np.random.default_rng(1).permutation(len(others))]
    started = time.perf_counter()
    for batch in model.choose(choices, meter):
        answers |= batch
        while len(results) < len(others) * len(answers) / len(choices):
            name, began = waiting.pop(), time.perf_counter()
            result = others[name]()
            results[name] = time.perf_counter() - began, result
    seconds = time.perf_counter() - started - sum(taken for taken, _ in results.values())
    return answers, seconds, meter.spent.tokens, results


@torch.inference_mode()
def plain_pass(network, requests):
    rows = [torch.tensor(row) for request in requests for (row,) in [request.inputs]]
    padded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(network.device)
    states = network.base_model(input_ids=padded, use_cache=False).last_hidden_state
    logits = network.get_output_embeddings()(states[range(len(rows)), [len(row) - 1 for row in rows]]).float()
    options = torch.tensor([[tokens[-1] for tokens in request.sequences] for request in requests])
    return logits.gather(1, options.to(network.device)).softmax(-1).tolist()


def plain_batches(lengths, size, sample):
    """The tokens of all the batches, and the places in those that are to be timed."""
    batches = np.split(np.argsort(lengths, kind="stable"), range(size, len(lengths), size))
    timed = np.random.default_rng(1).permutation(len(batches))[: -(-sample // size)]
    return sum(len(batch) * lengths[batch].max() for batch in batches), [tuple(batches[number]) for number in timed]


def the_usual_way(network, tokenizer, persona):
    messages = [
        {"role": "system", "content": f"Answer as this person: {persona}"},
        {"role": "user", "content": f"{QUESTION.wordings[0]} {USUAL_REQUEST}"},
    ]
    inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt").to(network.device)
    return network.generate(**inputs, max_new_tokens=12, do_sample=False).shape[1]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--personas", type=int, default=1000)
    parser.add_argument("--sample", type=int, default=48)
    parser.add_argument("--usual", type=int, default=8)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--dtype", help="This format alone. By default, what manyfolk picks for the hardware.")
    arguments = parser.parse_args()

    model, personas = LocalModel(arguments.model), distinct_personas(arguments.personas)
    if arguments.dtype:
        model.hardware = replace(model.hardware, dtype=arguments.dtype, integers=False)
    hardware = model.hardware
    choices, count = [QUESTION.choice({}, persona, variant=0) for persona in personas], len(personas)
    print(f"{arguments.model} on {hardware.device}, {hardware.numbers}, {torch.get_num_threads()} threads", flush=True)

    def show(way, seconds, tokens):
        print(f"{way:<28} {count / seconds:6.2f} personas/s, {tokens / count:5.1f} tokens each", flush=True)

    requests, multiply_adds = model.tokenize(choices), counted(model.network)
    plain = AutoModelForCausalLM.from_pretrained(source.locate(arguments.model), dtype=getattr(torch, hardware.dtype))
    plain, lengths = plain.to(hardware.device), np.array([request.start for request in requests])
    the_usual_way(plain, model.tokenizer, personas[-1])
    batches = {size: plain_batches(lengths, size, arguments.sample) for size in PLAIN_BATCHES}
    timed, few = [batch for _, some in batches.values() for batch in some], personas[: arguments.usual]
    others = {batch: partial(plain_pass, plain, [requests[place] for place in batch]) for batch in timed}
    others |= {persona: partial(the_usual_way, plain, model.tokenizer, persona) for persona in few}
    others |= dict.fromkeys(range(LIMIT_TURNS), partial(best_multiply_adds_a_second, hardware))
    answers, seconds, tokens, results = taking_turns(model, choices, others)
    show("choose", seconds, tokens)

    passes = []
    for size, (all_tokens, some) in batches.items():
        share = sum(len(batch) * lengths[list(batch)].max() for batch in some) / all_tokens
        passes.append((sum(results[batch][0] for batch in some) / share, all_tokens))
        show(f"plain passes, {size} at a time", *passes[-1])
    plain_seconds, plain_tokens = min(passes)
    usual_seconds, usual_tokens = np.mean([results[persona] for persona in few], axis=0) * count
    show("the usual way", usual_seconds, usual_tokens)
    print(f"choose is {usual_seconds / seconds:.1f} times as fast as the usual way")
    checked = {place: row for batch in timed for place, row in zip(batch, results[batch][1], strict=True)}
    gaps = [np.abs(np.subtract(row, answers[place])).sum() / 2 for place, row in checked.items()]
    print(f"total variation from plain passes, over {len(gaps)}: mean {np.mean(gaps):.2g}, largest {max(gaps):.2g}")

    rates = {kind: [results[turn][1][kind] for turn in range(LIMIT_TURNS)] for kind in results[0][1]}
    for kind, found in rates.items():
        print(
            f"{kind}: {multiply_adds[kind] / tokens / 1e9:.2f} billion multiply-adds a token; "
            f"the turns' best rates are {min(found) / 1e9:.0f} to {max(found) / 1e9:.0f} billion a second"
        )
    # A bfloat16 network's few multiplications in float32 are held to the faster rate.
    own = rates[getattr(torch, hardware.dtype)]
    allowed = tokens / sum(done / max(rates.get(kind, own)) for kind, done in multiply_adds.items())
    report(
        f"choose, {count:,} distinct personas",
        "plain batched forward passes",
        plain_seconds / seconds,
        7,
        note=f"{plain_tokens / tokens:.2f} times fewer tokens; at the limit, {plain_seconds * allowed / tokens:.2f}",
    )
    report(
        "evaluated tokens a second",
        "the measured matrix-multiply rate",
        100 * tokens / seconds / allowed,
        80,
        unit="%",
        note=f"{tokens / seconds:.0f} of {allowed:.0f}",
    )


if __name__ == "__main__":
    main()
