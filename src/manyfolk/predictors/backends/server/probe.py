"""Finds out what a server accepts by trying it, since it may honour a field, reject it or ignore it in silence."""

from contextlib import suppress
from itertools import product
from typing import Any

from manyfolk.core.errors import InputError
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import Choice, Message, Missing
from manyfolk.predictors.backends.server import conversations, logprobs
from manyfolk.predictors.backends.server.dialect import OPTIONAL, Dialect
from manyfolk.predictors.backends.server.dispatch import Dispatcher
from manyfolk.predictors.backends.server.endpoints import Endpoints
from manyfolk.predictors.backends.server.exchange import Answer, ChatReply, ServerConversation
from manyfolk.predictors.backends.server.retry import TOO_LONG, Rejected

THINKING_TOKENS = 4096

_THINKING_SWITCHES: tuple[dict[str, Any], ...] = (
    {"reasoning_effort": "none"},
    {"chat_template_kwargs": {"enable_thinking": False, "thinking": False}},
    {"thinking": {"type": "disabled"}},
    {"reasoning_effort": "minimal"},
)
# Few of a router's providers list these, and requiring them would rule out those that give logprobs.
_RARE_PARAMETERS = ("top_k", "min_p", "generation_config")
_GREETING = (Message("user", "Say hello, in one word."),)
_GREETING_TOKENS = 64
_PREFILLED = (
    Message("system", "You tell stories."),
    Message("user", "Tell me one."),
    Message("assistant", "Once upon a"),
)
_CHOICE = Choice(
    'Do you take tea or coffee at breakfast?\nOptions: "Tea" or "Coffee"',
    "I am a teacher, and I like hot drinks.",
    ("Tea", "Coffee"),
)


class ServerProbe:
    """A series of trial requests that finds a server's `Dialect`."""

    def __init__(self, endpoints: Endpoints, meter: Meter) -> None:
        self._endpoints = endpoints
        self._meter = meter
        self._is_router = False

    def run(self) -> tuple[Dialect, str | None]:
        """The server's dialect, and the model that it names in its replies."""
        dialect, greeting = self._first_contact()
        self._is_router = bool(greeting.provider)
        if self._thinks(dialect, greeting):
            dialect = self._without_thinking(dialect)
        # Thinking comes first, because it decides whether temperature and logprobs are allowed.
        dialect = self._best_reading(self._with_optional_parameters(dialect))
        return dialect.replaced(carries_on=dialect.read == "logprobs" and self._carries_on(dialect)), greeting.model

    def served_model(self, dialect: Dialect) -> str | None:
        """The model that a server of a known dialect names now, which takes one short request."""
        reply = self._greeting(dialect)
        return None if isinstance(reply, Missing) else reply.model

    def _first_contact(self) -> tuple[Dialect, ChatReply]:
        # max_tokens goes first: servers that lack it say so, whereas some that lack the other would write unchecked.
        for dialect in (Dialect(limit_field="max_tokens"), Dialect(limit_field="max_completion_tokens")):
            try:
                reply = self._greeting(dialect)
            except Rejected as rejection:
                problem = str(rejection)
                continue
            if isinstance(reply, ChatReply):
                return dialect.replaced(added_tokens=reply.input_tokens or dialect.added_tokens), reply
            problem = f"The server gave no answer: {reply.reason}."
        raise InputError(f"{problem} Check that this is a chat model.", key=("model", "name"))

    def _thinks(self, dialect: Dialect, greeting: ChatReply) -> bool:
        if greeting.thought or not greeting.first.cut_off:
            return greeting.thought
        # Either it rambles, or the template opened a thought in the prompt, which shows only when it closes.
        longer = self._greet(dialect.replaced(thinking_tokens=THINKING_TOKENS // 4))
        return longer is not None and longer.thought

    def _without_thinking(self, dialect: Dialect) -> Dialect:
        for switch in _THINKING_SWITCHES:
            switched = dialect.replaced(thinking_switch=switch)
            reply = self._greet(switched)
            if reply and not reply.thought and not reply.first.cut_off:
                return switched
        thinking = dialect.replaced(thinking_tokens=THINKING_TOKENS)
        with suppress(Rejected):
            if self._greeting(thinking) == TOO_LONG:
                raise InputError(
                    f"This model always thinks, so a reply needs room for {THINKING_TOKENS:,} tokens, and the server "
                    f"says that its context is too short. Raise that to {2 * THINKING_TOKENS} or more, which in vLLM "
                    "is --max-model-len.",
                    key=("model", "server"),
                )
        return thinking

    def _with_optional_parameters(self, dialect: Dialect) -> Dialect:
        if self._greet(dialect.accepting(*OPTIONAL)):
            return dialect.accepting(*OPTIONAL)
        for name in OPTIONAL:
            if self._greet(dialect.accepting(name)):
                dialect = dialect.accepting(name)
        return dialect

    def _best_reading(self, dialect: Dialect) -> Dialect:
        wanted = self._endpoints.settings.read
        if wanted in ("auto", "logprobs"):
            scoring = self._with_logprobs(dialect)
            if scoring:
                return scoring
        if wanted == "logprobs":
            raise InputError("This model gives no usable logprobs. Leave `read` out.", key=("model", "read"))
        stating = dialect.replaced(read="stated")
        if wanted == "stated" or (wanted == "auto" and self._can_choose(stating)):
            return stating
        sampling = dialect.replaced(read="samples")
        several = self._greet(sampling.accepting("n"), n=conversations.SAMPLES)
        if several and len(several.choices) == conversations.SAMPLES:
            sampling = sampling.accepting("n")
        if wanted == "samples" or self._can_choose(sampling):
            return sampling
        raise InputError(
            "This model could not answer a simple trial question in any usable form, so a run would pay for missing "
            "answers. Choose a larger model or a server that gives logprobs, or insist with `read: samples`.",
            key=("model", "name"),
        )

    def _with_logprobs(self, dialect: Dialect) -> Dialect | None:
        if dialect.thinking_tokens:
            return None  # After a thought the answer is all but settled, so its logprobs show no spread.
        bases = [dialect]
        if self._is_router:  # Unless it is told otherwise, it also uses providers that ignore logprobs.
            common = tuple(name for name in dialect.accepts if name not in _RARE_PARAMETERS)
            bases.insert(0, dialect.replaced(accepts=(*common, "provider")))
        for base, count in product(bases, (20, 5)):
            scoring = base.accepting("logprobs", "top_logprobs").replaced(read="logprobs", top_logprobs=count)
            reply = self._attempt(conversations.single(conversations.scoring_request(_CHOICE, "words", scoring)))
            if reply is None:
                continue
            if not any(len(token.top_logprobs or []) > 1 for token in reply.first.tokens):
                return None
            readable = not isinstance(logprobs.read(reply.first, _CHOICE.options), Missing)
            # One unreadable reply may be chance, and a study that asks for logprobs gets them regardless.
            insisted = self._endpoints.settings.read == "logprobs"
            return scoring if readable or insisted or self._can_choose(scoring) else None
        return None

    def _carries_on(self, dialect: Dialect) -> bool:
        """Whether the server continues a prefilled reply, in which case "Once upon a" is followed by "time"."""
        reply = self._attempt(
            conversations.single(conversations.scoring(_PREFILLED, dialect.replaced(carries_on=True)))
        )
        listed = reply.first.tokens[0].top_logprobs if reply and reply.first.tokens else None
        return bool(listed and listed[0]["token"].lstrip(" ▁Ġ") == "time")

    def _can_choose(self, dialect: Dialect) -> bool:
        answer = self._attempt(conversations.choose(_CHOICE, dialect))
        return answer is not None

    def _greeting(self, dialect: Dialect) -> ChatReply | Missing:
        return self._converse(conversations.single(dialect.request(_GREETING, _GREETING_TOKENS)))

    def _greet(self, dialect: Dialect, n: int = 1) -> ChatReply | None:
        return self._attempt(
            conversations.single(dialect.request(_GREETING, _GREETING_TOKENS, temperature=0.7, seed=1, n=n))
        )

    def _attempt(self, conversation: ServerConversation[Answer | Missing]) -> Answer | None:
        with suppress(Rejected):
            answer = self._converse(conversation)
            if not isinstance(answer, Missing):
                return answer
        return None

    def _converse(self, conversation: ServerConversation[Answer | Missing]) -> Answer | Missing:
        [answers] = Dispatcher([(0, conversation)], "probe", self._endpoints, self._meter)
        return answers[0]
