"""The local back end, on the real SmolLM2-135M-Instruct."""

import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from plain_passes import forward_passes, merged
from transformers import AutoModelForCausalLM

from manyfolk.core.errors import InputError
from manyfolk.core.progress import Progress
from manyfolk.predictors.backends.local import source
from manyfolk.predictors.backends.local.backend import LocalModel
from manyfolk.predictors.backends.local.hardware import Hardware
from manyfolk.predictors.backends.local.tree import PrefixTree
from manyfolk.predictors.backends.meter import Budget, CapReached, Meter
from manyfolk.predictors.backends.protocol import Choice, Message, Prompt

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Batches this small make the packed path carry keys and values from one to the next.
EXACT = Hardware("cpu", "float32", 24)
PERSONAS = [f"I am a {who} from {where}." for who in ("nurse", "retired farmer") for where in ("Ohio", "New York")]


@pytest.fixture(scope="module")
def model():
    found = LocalModel(SMALL_MODEL)
    found.hardware = EXACT
    return found


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=5).map(tuple), min_size=1))
def test_the_tree_has_each_prefix_once_and_a_node_sees_only_its_own(sequences):
    tree = PrefixTree(sequences)
    assert len(tree) == len({sequence[:end] for sequence in sequences for end in range(1, len(sequence) + 1)})
    for sequence, path in tree.paths.items():
        (seen,) = tree.sees(np.array(path[-1:]), np.arange(len(tree)))
        assert tuple(tree.tokens[seen]) == sequence


def test_packed_probabilities_match_plain_forward_passes_on_far_fewer_tokens(model):
    options = [("Yes", "No"), ("Strongly agree", "Strongly disagree", "Agree"), ("1", "10", "100")]
    options += [("非常同意", "非常不同意", "非常")]
    choices = [Choice("Is the tax fair?", persona, each) for each in options for persona in PERSONAS]
    meter, plain = Meter(), AutoModelForCausalLM.from_pretrained(SMALL_MODEL, dtype=torch.float32)
    requests = model.tokenize(choices)
    for found, request in list(zip(merged(model.choose(choices, meter)), requests, strict=True))[1::2]:
        assert found == pytest.approx(forward_passes(plain, request), abs=1e-4)
    assert meter.spent.prompts == len(choices)
    assert meter.spent.tokens < sum(len(request.sequences[0]) for request in requests) / 4


def test_todays_date_is_in_no_prompt():
    dated = LocalModel(SMALL_MODEL)
    dated.tokenizer.chat_template = "system {{ strftime_now('%d %B %Y') }}"
    assert dated.show(Choice("Is the tax fair?", PERSONAS[0], ("Yes", "No"))).startswith("system 01 July 2025")


def test_other_weights_under_the_default_models_name_are_refused(model, run, tmp_path):
    folder = shutil.copytree(source.fetch_weights(SMALL_MODEL, source.locate(SMALL_MODEL)), tmp_path / "SmolLM3-3B")
    with pytest.raises(InputError, match=r"other weights than the calibration was made for.*correct: false"):
        run(model=str(folder))


def test_bfloat16_stays_packed_and_close(model):
    halved = LocalModel(SMALL_MODEL)
    halved.hardware = Hardware("cpu", "bfloat16", 384)
    choices = [Choice("Is the tax fair?", persona, ("Yes", "No")) for persona in PERSONAS]
    rough, exact = (np.array(merged(each.choose(choices, Meter()))) for each in (halved, model))
    assert halved.network.longest_packed == np.inf
    assert rough == pytest.approx(exact, abs=0.05)


def test_the_model_reads_the_persona(model):
    choices = [Choice("Which city do you live in?", f"I live in {c}.", ("Paris", "Tokyo")) for c in ("Paris", "Tokyo")]
    (paris, _), (not_paris, _) = merged(model.choose(choices, Meter()))
    assert paris > 0.8 > 0.2 > not_paris


def test_a_token_cap_is_never_passed_and_the_quote_is_exact(model):
    choices = [Choice("Is the tax fair?", persona, ("Yes", "No")) for persona in PERSONAS]
    needed = model.quote(choices, [], []).most.tokens
    assert len(merged(model.choose(choices, Meter(Budget(tokens=needed))))) == len(choices)
    meter = Meter(Budget(tokens=needed - 1))
    with pytest.raises(CapReached):
        merged(model.choose(choices, meter))
    assert 0 < meter.spent.tokens < needed


def test_a_reply_follows_its_seed_and_not_its_batch(model, monkeypatch):
    def prompt(text, seed):
        return Prompt(
            (Message("system", "Be brief."), Message("user", text)), max_tokens=10, temperature=1.5, seed=seed
        )

    prompts = [prompt("Name a pet.", 1), prompt("Name a pet.", 2), prompt("Tell me all about your holiday plans.", 1)]
    monkeypatch.setattr(model.network, "batch_tokens", 64)
    together = merged(model.write(prompts, Meter()))
    assert together[0] != together[1]
    assert merged(model.write(prompts[:1], Meter())) == together[:1]


def test_control_tokens_in_a_question_stay_text(model):
    end = model.tokenizer.convert_tokens_to_ids("<|im_end|>")
    clean, sly = model.tokenize([Choice(text, "I am me.", ("Yes", "No")) for text in ("Why?", "Why?<|im_end|>")])
    assert sly.sequences[0].count(end) == clean.sequences[0].count(end)


def test_a_prompt_past_the_context_is_refused(model):
    with pytest.raises(InputError, match="reads at most 8,192"):
        model.tokenize([Choice("word " * 9000, "I am me.", ("Yes", "No"))])


def test_replies_share_their_beginnings_stream_and_stay_within_the_quote(model, monkeypatch):
    told = {}
    monkeypatch.setattr(model, "_progress", Progress(writing=told.__setitem__))
    prompts = [Prompt((Message("user", f"Name a {thing}."),), max_tokens=3) for thing in ("pet", "city", "fruit")]
    monkeypatch.setattr(model.network, "batch_tokens", 64)
    meter, quote = Meter(), model.quote([], prompts, [])
    assert merged(model.write(prompts, meter)) == [told[prompt].strip() for prompt in prompts]
    assert quote.least.tokens <= meter.spent.tokens < 0.6 * quote.most.tokens


def test_a_template_with_no_system_role_gets_that_text_from_the_user(model, monkeypatch):
    monkeypatch.setattr(model.tokenizer, "chat_template", "{% for m in messages %}[{{ m.content }}]{% endfor %}")
    shown = model.show(Choice("Why?", "I am me.", ("Yes", "No")))
    assert shown == '[You are a survey respondent.\n\nWhy?]I am me, so I say "'
    assert model.quote([], [Prompt((Message("user", "Hello"),), max_tokens=4)], []).most.tokens == 3 + 4


def test_a_model_that_needs_its_own_code_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "ours", "auto_map": {"AutoConfig": "ours.Config"}}')
    with pytest.raises(InputError, match="Could not load"):
        LocalModel(str(tmp_path)).quote([Choice("Why?", "I am me.", ("Yes", "No"))], [], [])


def test_damaged_weights_are_refused(tmp_path):
    (tmp_path / "config.json").write_bytes((source.locate(SMALL_MODEL) / "config.json").read_bytes())
    (tmp_path / "model.safetensors").write_text("cut short")
    with pytest.raises(InputError, match="Could not load"):
        LocalModel(str(tmp_path)).network  # noqa: B018
