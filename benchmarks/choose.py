"""Times `choose` against the usual way of simulating a respondent, on the same model, people and number format.

Usage: python benchmarks/choose.py [--personas 1000] [--usual 12] [--model NAME] [--dtype float32]

Ours gets distinct personas in one option order, straight from the back end: no merging, cache or surrogate. The usual
way puts the persona first and generates a short JSON reply, one call for each person; its rate does not depend on how
many it is given, so it is timed on fewer.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
import torch
from transformers import AutoModelForCausalLM

from manyfolk.gateway.question import Question
from manyfolk.models.local.backend import LocalModel
from manyfolk.models.local.scoring import score_rows
from manyfolk.models.meter import Meter
from manyfolk.models.settings import DEFAULT_MODEL
from manyfolk.people.build import build_population
from manyfolk.people.persona import Persona
from manyfolk.people.settings import PeopleSettings

QUESTION = Question(("Do you support or oppose a ban on assault rifles?",), ("Support", "Oppose"))
USUAL_REQUEST = 'Reply with JSON only, as {"answer": "Support"} or {"answer": "Oppose"}.'


def distinct_personas(count):
    population = build_population(PeopleSettings(size=count * 3), seed=1)
    persona = Persona.of(population.reference, population.describe)
    return list(dict.fromkeys(map(persona.text, population.table.iter_rows(named=True))))[:count]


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
    parser.add_argument("--usual", type=int, default=12)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--dtype", help="By default, the one that manyfolk picks for this hardware.")
    arguments = parser.parse_args()

    model, personas = LocalModel(arguments.model), distinct_personas(arguments.personas)
    model.hardware = replace(model.hardware, dtype=arguments.dtype or model.hardware.dtype)
    choices = [QUESTION.choice({}, persona, variant=0) for persona in personas]
    model.network  # noqa: B018 Loading is timed on neither side.
    meter, started = Meter(), time.perf_counter()
    answers = {place: answer for batch in model.choose(choices, meter) for place, answer in batch.items()}
    ours = (time.perf_counter() - started) / len(choices)
    del model.network

    hardware = model.hardware
    plain = AutoModelForCausalLM.from_pretrained(arguments.model, dtype=getattr(torch, hardware.dtype))
    plain, few = plain.to(hardware.device), range(arguments.usual)
    the_usual_way(plain, model.tokenizer, personas[-1])
    started = time.perf_counter()
    tokens = sum(the_usual_way(plain, model.tokenizer, personas[place]) for place in few)
    usual = (time.perf_counter() - started) / len(few)

    rows = score_rows(plain, model.tokenize(choices[: len(few)]), Meter(), hardware.batch_tokens)
    gap = max(np.abs(row - answers[place]).max() for batch in rows for place, row in batch.items())
    print(f"{arguments.model} on {hardware.device}, {hardware.dtype}, {torch.get_num_threads()} threads")
    print(f"choose:        {1 / ours:6.2f} personas/s, {meter.spent.tokens / len(choices):5.1f} tokens each")
    print(f"the usual way: {1 / usual:6.2f} personas/s, {tokens / len(few):5.1f} tokens each")
    print(f"ratio: {usual / ours:.1f}; largest gap to plain forward passes: {gap:.1e}")


if __name__ == "__main__":
    main()
