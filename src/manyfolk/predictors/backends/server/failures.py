"""Tells what an error from a server means. Servers agree on little, so both the status and the words count."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import NamedTuple

from manyfolk.predictors.backends.server.exchange import ChatReply


class Fault(Enum):
    """The kinds of failure that a request can meet."""

    # Faults that may pass with time.
    BUSY = auto()
    BROKEN = auto()
    SILENT = auto()
    UNREACHABLE = auto()
    NOT_AN_API = auto()
    # Faults of one prompt.
    TOO_LONG = auto()
    FILTERED = auto()
    # Faults that last.
    BAD_KEY = auto()
    BAD_NAME = auto()
    BAD_ADDRESS = auto()
    NO_CREDIT = auto()
    REJECTED = auto()


class Failure(Exception):
    """One request got no reply. The message is the server's account of it, free of any key."""

    def __init__(self, fault: Fault, detail: str, *, maybe_billed: bool = False, wait: float | None = None) -> None:
        super().__init__(detail)
        self.fault = fault
        self.maybe_billed = maybe_billed
        self.wait = wait
        self.at = time.monotonic()


class Outcome(NamedTuple):
    """A request's reply or failure, and how long it took."""

    result: ChatReply | Failure
    seconds: float


def diagnose(status: int, body: str) -> Fault:
    """The kind of failure that an HTTP status and the response's body show."""

    def says(pattern: str) -> bool:
        return re.search(pattern, body, re.IGNORECASE) is not None

    # OpenRouter sets credit aside for the requests in flight, and frees it as they end.
    if status == 402 and says(r"in.flight"):
        return Fault.BUSY
    if status == 402 or says(r"insufficient_quota|credit.balance") or (status == 403 and says("key limit exceeded")):
        return Fault.NO_CREDIT
    # OpenAI forbids some models' logprobs, and OpenRouter may have no provider for a request's parameters.
    if (status == 403 and says("logprobs")) or (status == 404 and says("requested parameters")):
        return Fault.REJECTED
    # llama.cpp says this when the requests in flight together fill its context.
    if status == 429 or (status == 500 and says("context size has been exceeded")):
        return Fault.BUSY
    if status == 413 or says(r"context.(length|size|window)|prompt is too long|max(imum)?.model.len"):
        return Fault.TOO_LONG
    if status in (400, 403) and says(r"content.(filter|policy|management)|moderation|flagged"):
        return Fault.FILTERED
    if status in (401, 403) or (status == 400 and says(r"api.key")):
        return Fault.BAD_KEY
    if says(r"model\b.{0,200}(not.found|not exist|not a valid)|(invalid|unknown|no such|valid) model|pinned to") or (
        status == 404 and says("model")
    ):
        return Fault.BAD_NAME
    if status in (404, 405, 501) or 300 <= status < 400:
        return Fault.BAD_ADDRESS
    if status in (408, 409) or (status >= 500 and not says(r"unsupported|not supported")):
        return Fault.BROKEN
    return Fault.REJECTED


def ran_out_of_tokens(status: int, body: str) -> bool:
    """Whether an error only says that the reply reached its limit, which is how OpenAI's later models report that."""
    return status == 400 and "output limit was reached" in body


def asked_wait(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks us to wait: given in milliseconds, in seconds or as a date."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
