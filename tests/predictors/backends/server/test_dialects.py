"""Servers that differ in what they accept, and the probe that finds it out."""

import json

import pytest
from mock_server import CARRY_ON
from server_asking import NO_LOGPROBS, SECRET, SHARES, ask, choice, merged

from manyfolk.core.errors import InputError, RunStopped
from manyfolk.predictors.backends.meter import Meter, Spend
from manyfolk.predictors.backends.protocol import Message, Prompt


@pytest.mark.parametrize(
    ("switches", "read", "requests"),
    [
        ({}, "logprobs", 1),
        ({"carries_on": True}, "logprobs", 1),
        ({"carries_on": True, "ignores": CARRY_ON}, "logprobs", 1),
        ({"most_logprobs": 5}, "logprobs", 1),
        ({"rejects": ("max_tokens", "temperature", "top_k")}, "logprobs", 1),
        ({"ignores": NO_LOGPROBS}, "stated", 1),
        ({"rejects": NO_LOGPROBS}, "stated", 1),
        ({"rejects": NO_LOGPROBS, "states_distributions": False}, "samples", 1),
        ({"rejects": (*NO_LOGPROBS, "n"), "states_distributions": False}, "samples", 20),
        ({"ignores": (*NO_LOGPROBS, "n"), "states_distributions": False}, "samples", 20),
        ({"thinks": "field", "thinking_switch": "thinking", "rejects": ("reasoning_effort",)}, "logprobs", 1),
        ({"thinks": "hidden", "thinking_switch": "reasoning_effort"}, "logprobs", 1),
        ({"thinks": "closing_tag", "thinking_switch": "chat_template_kwargs"}, "logprobs", 1),
        ({"thinks": "total", "thinking_switch": "reasoning_effort"}, "logprobs", 1),
        ({"thinks": "total"}, "stated", 1),
        ({"thinks": "hidden", "thinking_switch": "reasoning_effort", "limit_is_an_error": True}, "logprobs", 1),
        ({"thinks": "hidden", "limit_is_an_error": True}, "stated", 1),
        ({"forbids_logprobs": True}, "stated", 1),
        ({"routes": True}, "logprobs", 1),
        ({"thinks": "tags"}, "stated", 1),
        ({"thinks": "closing_tag"}, "stated", 1),
    ],
)
def test_every_kind_of_server_gives_the_same_answers(serve, connect, switches, read, requests):
    server = serve(**switches)
    model, meter = connect(server), Meter()
    assert model.identity()["read"] == read
    assert ask(model, meter=meter) == SHARES
    assert meter.spent == Spend(requests, server.billed_tokens)
    least, most = model.cost_range(choice())
    assert least.prompts == most.prompts == requests
    assert least.tokens <= server.billed_tokens <= most.tokens
    assert merged(model.write([Prompt((Message("user", "Why?"),))], meter)) == {0: "It depends on the cost."}


def test_a_request_states_its_sampling_and_ends_with_the_persona(serve, connect):
    server = serve(rejects=("generation_config",))
    model = connect(server)
    ask(model)
    [request] = server.requests
    [message] = request.pop("messages")
    assert message["content"] == model.show(choice())
    assert message["content"].endswith("and nothing else.\n\nThe person: I am 40 years old.\nTheir answer:")
    sampling = {"temperature": 1, "top_p": 1, "top_k": -1, "min_p": 0}
    assert request == {"model": "m", "max_tokens": 3, "logprobs": True, "top_logprobs": 20, **sampling}


@pytest.mark.parametrize("options", [("Strongly agree", "Strongly disagree"), ("1", "10"), ("非常同意", "非常不同意")])
@pytest.mark.parametrize("read", ["logprobs", "stated", "samples"])
def test_options_that_start_alike_are_told_apart(serve, connect, options, read):
    assert ask(connect(serve(), read=read), choice(options=options)) == SHARES


def test_the_probe_is_metered_and_remembered(serve, build, tmp_path):
    server, meter = serve(key=SECRET), Meter()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MY_KEY", SECRET)
        first = build(server.url, key="MY_KEY")
        first.connect(meter)
    assert meter.spent == Spend(4, server.billed_tokens)
    again = build(server.url, key="MY_KEY")
    again.connect(meter)
    assert list(again.choose([], meter)) == []
    assert again.identity() == first.identity()
    assert len(server.requests) == 4
    [note] = tmp_path.glob("*.json")
    assert SECRET not in note.read_text() + json.dumps(first.identity())


@pytest.mark.parametrize("damage", ["{", "{}", '{"format": 2}'])
def test_a_damaged_note_is_replaced(serve, connect, tmp_path, damage):
    server = serve(ignores=NO_LOGPROBS)
    identity = connect(server).identity()
    next(tmp_path.glob("*.json")).write_text(damage)
    assert connect(server).identity() == identity


def test_a_server_that_has_changed_names_the_note_to_delete(serve, connect):
    server = serve()
    model = connect(server)
    server.rejects = NO_LOGPROBS
    with pytest.raises(RunStopped, match=r"Unsupported parameter.*delete .*server-\w+\.json"):
        ask(model)


def test_openai_variables_stay_at_home(serve, connect, monkeypatch):
    server, other = serve(), serve()
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", SECRET)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Token: {SECRET}\nAuthorization: {SECRET}")
    monkeypatch.setenv("OPENAI_BASE_URL", other.url)
    assert ask(connect(server)) == SHARES
    assert set(server.headers[-1]) == {
        "host",
        "content-length",
        "content-type",
        "accept",
        "accept-encoding",
        "user-agent",
    }
    assert SECRET not in str(server.headers)
    assert other.requests == []


@pytest.mark.parametrize(
    ("switches", "settings", "key", "words"),
    [
        ({"name": "other"}, {}, "name", "has no model 'm'"),
        ({"key": "right"}, {}, "key", "`key: MY_API_KEY`"),
        ({"key": "right"}, {"key": "MY_KEY"}, "key", "refused the API key in MY_KEY"),
        ({}, {"key": "UNSET_KEY"}, "key", "UNSET_KEY is not set"),
        ({"fault": lambda *_: "web_page"}, {}, "server", "not an OpenAI-compatible"),
        ({"fault": lambda *_: "hang"}, {"timeout": 0.05}, "server", "no reply in 0.05 seconds"),
        ({"fault": lambda *_: "chatter"}, {}, "name", "could not answer a simple trial question"),
        ({"thinks": "tags", "context": 4096, "reserves_output": True}, {}, "server", "Raise that to 8192"),
        ({"ignores": NO_LOGPROBS}, {"read": "logprobs"}, "read", "no usable logprobs"),
    ],
)
def test_a_mistake_names_its_key(serve, connect, monkeypatch, switches, settings, key, words):
    monkeypatch.setenv("MY_KEY", SECRET)
    with pytest.raises(InputError, match=words) as raised:
        connect(serve(**switches), **settings)
    assert raised.value.key == ("model", key)
    assert SECRET[:10] not in str(raised.value)


def test_a_router_is_held_to_the_providers_that_give_logprobs(serve, connect):
    server = serve(routes=True)
    assert merged(connect(server).choose([choice(age) for age in range(9)], Meter())) == dict.fromkeys(range(9), SHARES)
    assert [request["provider"] for request in server.requests] == [{"require_parameters": True}] * 9


def test_a_deployments_address_on_azure_is_told_the_form_that_works(build):
    with pytest.raises(InputError, match=r"RESOURCE\.openai\.azure\.com/openai/v1") as raised:
        build(f"http://127.0.0.1/openai/deployments/m/chat/completions?api-version=2024-10-21&api-key={SECRET}")
    assert SECRET not in str(raised.value)


def test_an_address_without_its_path_is_a_mistake(serve, build):
    with pytest.raises(InputError, match="Most end in /v1"):
        build(serve().url.removesuffix("/v1")).connect(Meter())


@pytest.mark.parametrize("reply", ["I think that rents are high.", "rents are high."])
def test_the_lead_is_asked_for_and_left_out(serve, connect, reply):
    server = serve(text=lambda prompt: reply)
    prompt = Prompt((Message("system", "You rent."), Message("user", "Well?")), "I think that", temperature=0.2, seed=5)
    assert merged(connect(server).write([prompt], Meter())) == {0: "rents are high."}
    [request] = server.requests
    assert [message["role"] for message in request["messages"]] == ["system", "user"]
    assert request["messages"][1]["content"].endswith("carry on from them: I think that")
    assert (request["temperature"], request["seed"]) == (0.2, 5)


def test_a_reply_is_begun_only_where_the_server_carries_it_on(serve, connect):
    willing, deaf = serve(carries_on=True), serve(carries_on=True, ignores=CARRY_ON)
    for server in (willing, deaf):
        ask(connect(server))
    assert willing.requests[0]["messages"][-1] == {"role": "assistant", "content": 'I am 40 years old, so I say "'}
    assert [message["role"] for message in deaf.requests[0]["messages"]] == ["user"]


@pytest.mark.parametrize("fault", ["empty", "no_logprobs", "drop"])
def test_a_flaky_server_is_probed_to_the_same_outcome(serve, connect, tmp_path, fault):
    server = serve(carries_on=True)
    identity = connect(server).identity()
    next(tmp_path.glob("*.json")).unlink()
    server.fault = lambda number, prompt: None if number % 2 else fault
    assert connect(server).identity() == identity


def test_a_proxy_in_the_environment_is_used(serve, connect, monkeypatch):
    server, proxy = serve(), serve()
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    with pytest.raises(InputError):
        connect(server)
    assert (len(server.requests), len(proxy.requests)) == (0, 1)
