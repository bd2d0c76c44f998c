"""The requests that it takes to get one answer, for each way of asking."""

from collections.abc import Callable
from dataclasses import replace

from manyfolk.predictors.backends.prefill import prefilled
from manyfolk.predictors.backends.protocol import Choice, Message, Missing, Probabilities, Prompt, offered
from manyfolk.predictors.backends.server import logprobs, parsing, prompts
from manyfolk.predictors.backends.server.dialect import Dialect
from manyfolk.predictors.backends.server.exchange import Answer, ChatReply, ChatRequest, Completion, ServerConversation
from manyfolk.predictors.backends.server.retry import REFUSED, Rejected

TRIES = 3
BLANK_TRIES = 8
SAMPLES = 20

_EMPTY = Missing("the reply is empty")


def choose(choice: Choice, dialect: Dialect) -> ServerConversation[Probabilities | Missing]:
    """The conversation that gets a choice's probabilities, in the way that the server's dialect allows."""
    if offered(choice.options, reverse=True) in choice.question.rpartition("\n")[2]:
        return _backwards(choice, dialect)
    return _as_listed(choice, dialect)


def _backwards(choice: Choice, dialect: Dialect) -> ServerConversation[Probabilities | Missing]:
    """Where a prompt lists the options again, by number or as JSON, it must keep the question's order."""
    answer = yield from _as_listed(replace(choice, options=choice.options[::-1]), dialect)
    return answer if isinstance(answer, Missing) else answer[::-1]


def _as_listed(choice: Choice, dialect: Dialect) -> ServerConversation[Probabilities | Missing]:
    if dialect.read == "samples":
        return _sampled(choice, dialect)
    form = "stated" if dialect.read == "stated" else logprobs.form_for(choice.options)
    if form == "stated":
        return _stated(choice, dialect)
    return _scored(choice, form, dialect)


def write(prompt: Prompt, dialect: Dialect) -> ServerConversation[str | Missing]:
    messages = prompts.for_text(prompt)
    limit = prompt.max_tokens + 2 * len(prompt.lead.split())

    def request(attempt: int) -> ChatRequest:
        return dialect.request(messages, limit, temperature=prompt.temperature, seed=(prompt.seed + attempt) % 2**31)

    def read(completion: Completion) -> str | Missing:
        return parsing.after_lead(completion.text, prompt.lead) or _EMPTY

    return _until_usable(request, read)


def scoring_request(choice: Choice, form: prompts.Form, dialect: Dialect) -> ChatRequest:
    messages = prefilled(choice) if dialect.carries_on and form == "words" else prompts.for_choice(choice, form)
    return scoring(messages, dialect)


def scoring(messages: tuple[Message, ...], dialect: Dialect) -> ChatRequest:
    # Unless the reply is prefilled, the answer may follow a quote mark or two.
    limit = 1 if messages[-1].role == "assistant" else 3
    wanted = {"logprobs": True, "top_logprobs": dialect.top_logprobs, "provider": {"require_parameters": True}}
    # Some servers report logprobs after temperature, and 1 leaves them as they are.
    return dialect.request(messages, limit, temperature=1, **wanted)


def single(request: ChatRequest) -> ServerConversation[ChatReply]:
    """Gets the reply to one request, repeating the request while the server sends a blank reply."""
    for _ in range(BLANK_TRIES):
        reply = yield request
        if not _is_blank(request, reply):
            break
    return reply


def _is_blank(request: ChatRequest, reply: ChatReply) -> bool:
    completion = reply.first
    if completion.refused:
        return False
    if not completion.text:
        used_up = reply.output_tokens is None or reply.output_tokens >= request.most_output
        return not (completion.cut_off and used_up)
    return "logprobs" in request.parameters and not any(token.top_logprobs for token in completion.tokens)


def _scored(choice: Choice, form: prompts.Form, dialect: Dialect) -> ServerConversation[Probabilities | Missing]:
    for _ in range(TRIES):
        labels = choice.options if form == "words" else [str(place + 1) for place in range(len(choice.options))]
        request = scoring_request(choice, form, dialect)
        reply = yield from single(request)
        completion = reply.first
        if _is_blank(request, reply):
            if completion.text:
                raise Rejected(f"The server gave no logprobs {BLANK_TRIES} times in a row.")
            return _EMPTY
        answer = _unusable(completion) or logprobs.read(completion, labels)
        if not isinstance(answer, Missing):
            break
        if answer is logprobs.AMBIGUOUS:
            # This tokenizer starts two of the words alike.
            form = logprobs.form_without_words(choice.options)
            if form == "stated":
                return (yield from _stated(choice, dialect))
    return answer


def _stated(choice: Choice, dialect: Dialect) -> ServerConversation[Probabilities | Missing]:
    messages = prompts.for_choice(choice, "stated")
    limit = 32 + sum(len(option.encode()) + 8 for option in choice.options)
    return _until_usable(
        # At temperature 0, a second try would fail as the first did.
        lambda attempt: dialect.request(messages, limit, temperature=0.7 if attempt else 0),
        lambda completion: parsing.stated_distribution(completion.text, choice.options),
    )


def _sampled(choice: Choice, dialect: Dialect) -> ServerConversation[Probabilities | Missing]:
    messages = prompts.for_choice(choice, "words")
    limit = 8 + max(len(option.encode()) for option in choice.options)
    named: list[int | None] = []
    while (left := SAMPLES - len(named)) > 0:
        request = dialect.request(messages, limit, temperature=1, n=left)
        reply = yield from single(replace(request, planned=1 if "n" in dialect.accepts else left))
        if _is_blank(request, reply):
            return _EMPTY
        named += [None if one.refused else parsing.named_option(one.text, choice.options) for one in reply.choices]
        if named.count(None) > SAMPLES / 2:
            return _unusable(reply.first) or Missing("most replies name no option")
    usable = len(named) - named.count(None)
    return tuple(named.count(place) / usable for place in range(len(choice.options)))


def _until_usable(
    request: Callable[[int], ChatRequest], read: Callable[[Completion], Answer | Missing]
) -> ServerConversation[Answer | Missing]:
    for attempt in range(TRIES):
        sent = request(attempt)
        reply = yield from single(sent)
        if _is_blank(sent, reply):
            return _EMPTY
        answer = _unusable(reply.first) or read(reply.first)
        if not isinstance(answer, Missing):
            break
    return answer


def _unusable(completion: Completion) -> Missing | None:
    if completion.refused:
        return REFUSED
    if completion.cut_off and not completion.text:
        return Missing("the token limit came before any answer")
    return None
