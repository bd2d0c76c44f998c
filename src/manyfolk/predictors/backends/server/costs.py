"""What a request can cost, and what it did."""

from manyfolk.predictors.backends.meter import Spend
from manyfolk.predictors.backends.server.exchange import ChatReply, ChatRequest
from manyfolk.predictors.backends.server.settings import Price


def most(request: ChatRequest, price: Price | None, times: int = 1) -> Spend:
    """The most that a request can cost, if it is sent this many `times`."""
    return _spend(request.most_input, request.most_output, price, times)


def least(request: ChatRequest, price: Price | None, times: int = 1) -> Spend:
    """The least that a request can cost, if it is sent this many `times`."""
    return _spend(request.words, request.parameters.get("n", 1), price, times)


def actual(request: ChatRequest, reply: ChatReply, price: Price | None) -> Spend:
    """The reported usage, or the upper bound where the server reports none."""
    if reply.input_tokens is None or reply.output_tokens is None:
        return most(request, price)
    return _spend(reply.input_tokens, reply.output_tokens, price)


def _spend(input_tokens: int, output_tokens: int, price: Price | None, times: int = 1) -> Spend:
    dollars = (input_tokens * price.input + output_tokens * price.output) / 1e6 if price else 0.0
    return Spend(times, times * (input_tokens + output_tokens), times * dollars)
