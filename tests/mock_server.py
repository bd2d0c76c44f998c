"""A strict OpenAI-compatible server on loopback, with a switch for each way in which real ones differ or fail."""

import json
import math
import random
import re
import sys
import time
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import accumulate
from threading import Event, Lock, Semaphore, Thread

FIELDS = {"model", "messages", "max_tokens", "max_completion_tokens", "temperature", "top_p", "seed", "n", "logprobs"}
FIELDS |= {
    "top_logprobs",
    "top_k",
    "min_p",
    "generation_config",
    "reasoning_effort",
    "chat_template_kwargs",
    "thinking",
}
CARRY_ON = {"continue_final_message", "add_generation_prompt"}

PROBE_QUESTION = "tea or coffee at breakfast"
NO_WAIT = {"retry-after-ms": "1"}


def error(status, message, headers=None, **details):
    return status, {"error": {"message": message, **details}}, headers or {}


ERRORS = {
    "rate_limit": error(429, "Slow down.", NO_WAIT, code="rate_limit_exceeded"),
    "long_rate_limit": error(429, "Come back in an hour.", {"Retry-After": "3600"}, code="rate_limit_exceeded"),
    "quota": error(429, "Check your plan.", NO_WAIT, type="insufficient_quota", code="billing"),
    "no_credit": error(402, "Payment required."),
    "overloaded": error(503, "Overloaded.", NO_WAIT),
    "error_in_200": error(200, "The provider failed.", NO_WAIT, code=502),
    "server_error": error(500, "Internal error.", NO_WAIT),
    "context_full": error(500, "Context size has been exceeded.", NO_WAIT),
    "error_in_choice": (200, {"choices": [{"message": {"content": "Y"}, "finish_reason": "error"}]}, NO_WAIT),
    "no_choices": (200, {"choices": []}, NO_WAIT),
    "filtered": error(400, "The prompt was blocked.", code="content_filter"),
    "in_flight_budget": error(402, "Too many requests for your credit.", NO_WAIT, reason="in_flight_budget_exhausted"),
    "key_limit": error(403, "Key limit exceeded for sk-test-01...cdef."),
    "web_page": (200, "<html>Welcome</html>", NO_WAIT),
}
ODD_REPLIES = {
    "refusal": {"message": {"content": None, "refusal": "I cannot help with that."}, "finish_reason": "stop"},
    "chatter": {
        "message": {"content": "That is a hard one."},
        "finish_reason": "stop",
        "logprobs": {"content": [{"token": "That", "top_logprobs": [{"token": "That", "logprob": -0.7}] * 2}]},
    },
    "prohibited": {"finish_reason": "content_filter: PROHIBITED_CONTENT", "index": 0},
    "no_logprobs": {"message": {"content": "Yes"}, "finish_reason": "stop"},
    "empty": {"message": {"content": ""}, "finish_reason": "stop"},
    "all_thought": {"message": {"content": ""}, "finish_reason": "length", "length": 3},
}
# Each of these is the server's failing, so however often it comes, it may change no answer.
PASSING_FAULTS = ("rate_limit", "overloaded", "server_error", "context_full", "error_in_200", "error_in_choice")
PASSING_FAULTS += ("no_choices", "web_page", "drop", "no_logprobs", "empty")


def at_random(faults, share, seed):
    """A `fault` that strikes this share of requests. Each try of each prompt has its own luck, whatever the timing."""
    tries = Counter()

    def fault(number, prompt):
        tries[prompt] += 1
        luck = random.Random(f"{seed} {tries[prompt]} {prompt}")
        return luck.choice(faults) if luck.random() < share else None

    return fault


def word_effects(prompt, options):
    """Each word nudges each option by a fixed amount, so that like people answer alike."""
    words = sorted(set(re.findall(r"\w+", prompt)))
    scores = [sum(zlib.crc32(f"{word}{option}".encode()) / 2**32 - 0.5 for word in words) for option in options]
    weights = [math.exp(2 * score / math.sqrt(len(words))) for score in scores]
    return [weight / sum(weights) for weight in weights]


@dataclass
class MockServer:
    """Use as `with MockServer() as server:`. Switches may be changed while it runs. One word is one token."""

    probabilities: Callable[[str, tuple[str, ...]], Sequence[float]] = word_effects
    """Gives the answer to a prompt with an `Options:` line. It never sees the probe's question."""
    text: Callable[[str], str] = lambda prompt: "It depends on the cost."
    """Gives the reply to any other prompt."""
    fault: Callable[[int, str], str | None] = lambda number, prompt: None
    """Given a request's number and prompt, names one of ERRORS or ODD_REPLIES, or "hang" or "drop"."""
    name: str | None = None
    """The only model name that it knows. By default, any will do."""
    serves: str | None = None
    """The model that its replies name."""
    key: str | None = None
    forbids_logprobs: bool = False
    routes: bool = False
    """Act as OpenRouter, where one provider in three gives logprobs, and that one lacks min_p."""
    limit_is_an_error: bool = False
    """Answer 400 when a reply reaches its limit, as OpenAI's later models do."""
    rejects: Collection[str] = ()
    ignores: Collection[str] = ()
    most_logprobs: int = 20
    states_distributions: bool = True
    thinks: str | None = None
    """Where its thoughts go: "tags", "closing_tag", "field", "hidden", or "total" to count only in total_tokens."""
    thinking_switch: str | None = None
    """The field that turns thinking off."""
    context: int = 100_000
    truncates: bool = False
    """Act as Ollama, which in silence drops the oldest turns of a prompt that is too long, and then cuts it."""
    reserves_output: bool = False
    """Count the limit on the output against the context, as vLLM does."""
    reports_usage: bool = True
    carries_on: bool = False
    """Continue a last message of the assistant's when told to, as vLLM does."""
    seconds: float = 0
    """The time that one reply takes."""
    slots: int = 10_000
    """How many requests it works on at once. The rest queue."""
    most_at_once: int = 10_000
    """Past this many requests in flight, it answers 429."""

    requests: list[dict] = field(default_factory=list, init=False)
    headers: list[dict] = field(default_factory=list, init=False)
    connections: set = field(default_factory=set, init=False)
    peak: int = field(default=0, init=False)
    """The most requests that it has had in flight."""
    sold: Counter = field(default_factory=Counter, init=False)
    """How often it has given a good reply to each prompt."""
    billed_tokens: int = field(default=0, init=False)

    def __enter__(self):
        self._lock, self._closing, self._draws = Lock(), Event(), Counter()
        self._slots, self._in_flight = Semaphore(self.slots), 0
        self._http = _HttpServer(("127.0.0.1", 0), _Handler)
        self._http.mock = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def respond(self, path, headers, body):
        """A status, a body and headers, or None to drop the connection."""
        if self._closing.is_set():
            return None
        with self._lock:
            self._in_flight += 1
            self.peak, crowded = max(self.peak, self._in_flight), self._in_flight > self.most_at_once
        try:
            return self._respond(path, headers, body, crowded)
        finally:
            with self._lock:
                self._in_flight -= 1

    def _respond(self, path, headers, body, crowded):
        prompt = "\n\n".join(message["content"] for message in body["messages"])
        with self._lock:
            number = len(self.requests)
            self.requests.append(body)
            self.headers.append(headers)
        if complaint := self._complaint(path, headers, body, prompt):
            return complaint
        fault = "rate_limit" if crowded else self.fault(number, prompt)
        if fault == "hang":
            self._closing.wait()
        if fault in ("hang", "drop"):
            return None
        if fault == "no_logprobs" and "logprobs" not in body:
            fault = None
        if fault in ERRORS:
            return ERRORS[fault]
        if self.seconds:
            with self._slots:
                time.sleep(self.seconds)
        body = {name: value for name, value in body.items() if name not in self.ignores}
        if self.routes and "provider" not in body and number % 3 != 2:
            body.pop("logprobs", None)
        with self._lock:
            choices = [ODD_REPLIES[fault] if fault else self._complete(body, prompt) for _ in range(body.get("n", 1))]
            usage = {
                "prompt_tokens": self._tokens_read(body["messages"]),
                "completion_tokens": sum(choice.get("length", 1) for choice in choices),
            }
            self.billed_tokens += sum(usage.values())
            self.sold[prompt] += not fault
        if self.limit_is_an_error and choices[0]["finish_reason"] == "length":
            return error(400, "Could not finish the message because max_tokens or model output limit was reached.")
        usage["total_tokens"] = sum(usage.values())
        if self.thinks == "total":
            usage["completion_tokens"] = sum(len(choice["message"]["content"].split()) for choice in choices)
        about = {
            "model": self.serves,
            "provider": "Some provider" if self.routes else None,
            "system_fingerprint": "fp_ollama" if self.truncates else None,
        }
        return 200, {"choices": choices, "usage": usage if self.reports_usage else None, **about}, {}

    def _tokens_read(self, messages):
        system = sum(len(message["content"].split()) for message in messages if message["role"] == "system")
        turns = [len(message["content"].split()) for message in messages if message["role"] != "system"]
        while self.truncates and len(turns) > 1 and system + sum(turns) + 4 > self.context:
            del turns[0]
        return min(system + sum(turns) + 4, self.context)

    def _complaint(self, path, headers, body, prompt):
        if path != "/v1/chat/completions":
            return 404, "404 page not found", {}
        if self.key and headers.get("authorization") != f"Bearer {self.key}":
            return error(401, f"Incorrect API key: {headers.get('authorization', '')[:-2]}**")
        if self.name not in (None, body["model"]):
            return error(404, f"The model {body['model']} does not exist.", code="model_not_found")
        known = FIELDS | CARRY_ON if self.carries_on else FIELDS
        if self.routes:
            known = known | {"provider"}
            if body.get("provider") == {"require_parameters": True} and "min_p" in body:
                return error(404, "No endpoints found that can handle the requested parameters.")
        if self.forbids_logprobs and "logprobs" in body:
            return error(403, "You are not allowed to request logprobs from this model")
        if unknown := [name for name in body if name not in known or name in self.rejects]:
            return error(400, f"Unsupported parameter: {unknown[0]}.")
        if ("max_tokens" in body) == ("max_completion_tokens" in body):
            return error(400, "Give exactly one limit on the output.")
        if body.get("top_logprobs", 0) > (self.most_logprobs if body.get("logprobs") else 0):
            return error(400, "top_logprobs is out of range.")
        reserved = body.get("max_tokens", 0) if self.reserves_output else 0
        if len(prompt.split()) + reserved > self.context and not self.truncates:
            return error(400, "The prompt is too large.", code="context_length_exceeded")
        return None

    def _complete(self, body, prompt):
        text, likely = self._answer(prompt, begun=body.keys() >= CARRY_ON)
        thinks = None if self.thinking_switch in body else self.thinks
        thought = ["hmm"] * (30 if thinks == "total" else 100) if thinks else []
        limit = body.get("max_tokens") or body["max_completion_tokens"]
        words = text.split(" ")[: max(limit - len(thought), 0)]
        message = {"role": "assistant", "content": " ".join(words)}
        if thinks == "field":
            message["reasoning_content"] = " ".join(thought[:limit])
        elif thinks in ("tags", "closing_tag"):
            opening, closing = "<think>" * (thinks == "tags"), "</think>" * bool(words)
            message["content"] = opening + " ".join(thought[:limit]) + closing + message["content"]
        length = len(thought) + len(text.split(" "))
        choice = {"message": message, "finish_reason": "length" if length > limit else "stop"}
        if body.get("logprobs") and words:
            top = likely.most_common(body.get("top_logprobs", 0))
            listed = [{"token": token, "logprob": math.log(share) if share else -9999.0} for token, share in top]
            choice["logprobs"] = {"content": [{"token": words[0], "top_logprobs": listed}]}
        return choice | {"length": min(length, limit)}

    def _answer(self, prompt, begun):
        """The reply, and the probability of each first token."""
        if begun and prompt.endswith("Once upon a"):
            return "time", Counter({" time": 0.99})
        listings = re.findall(r'Options: "(.*)"', prompt)
        if not listings or not (begun or "and nothing else" in prompt):
            return self.text(prompt), Counter()
        options = tuple(re.split(r'"(?:,|,? or) "', listings[-1]))
        shares = [float(p) for p in (word_effects if PROBE_QUESTION in prompt else self.probabilities)(prompt, options)]
        if "one JSON object" in prompt:
            stated = json.dumps({option: 100 * share for option, share in zip(options, shares, strict=True)})
            return stated if self.states_distributions else "Most would pick the first.", Counter()
        labels = [str(place + 1) for place in range(len(options))] if "with the number of" in prompt else options
        likely = Counter()
        for label, share in zip(labels, shares, strict=True):
            likely[label.split()[0]] += share
        # Evenly spaced draws, so that 20 samples give the probabilities to the nearest twentieth.
        draw = (self._draws[prompt] % 20 + 0.5) / 20 * sum(shares)
        self._draws[prompt] += 1
        return labels[sum(edge <= draw for edge in accumulate(shares))], likely


class _HttpServer(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # Clients hang up when they time out or are killed.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1  # Headers and body leave in one packet.

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(data := self.rfile.read(length)) < length:
            raise ConnectionResetError
        body = json.loads(data)
        self.server.mock.connections.add(self.client_address)
        response = self.server.mock.respond(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        if response is None:
            self.close_connection = True
            return
        status, content, headers = response
        is_json = not isinstance(content, str)
        data = (json.dumps(content) if is_json else content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json" if is_json else "text/html")
        self.send_header("Content-Length", str(len(data)))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
