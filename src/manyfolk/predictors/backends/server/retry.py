"""Decides what follows a failed request: another try, a missing answer, or the end of the run."""

from collections.abc import Sequence
from random import SystemRandom

from manyfolk.core.errors import InputError, RunStopped
from manyfolk.predictors.backends.protocol import Missing
from manyfolk.predictors.backends.server.failures import Failure, Fault
from manyfolk.predictors.backends.server.settings import ServerSettings

ATTEMPTS = 10
FIRST_WAIT = 0.5
DOUBLINGS = 6
JITTER = 0.25
LONGEST_WAIT = 120

OF_THE_REQUEST = (Fault.TOO_LONG, Fault.FILTERED, Fault.REJECTED)

TOO_LONG = Missing("the prompt is longer than the server's context", lasting=False)
REFUSED = Missing("refused")


class Rejected(RunStopped):
    """The server will not take a request in this form. The probe expects that; later, it stops the run."""


def backoff(failures: int) -> float:
    """Seconds that double with each failure, with jitter so that requests that failed together retry apart."""
    # The draw affects only timing, and must leave alone any generator that a user's world has seeded.
    return FIRST_WAIT * 2 ** min(failures - 1, DOUBLINGS) * SystemRandom().uniform(1 - JITTER, 1 + JITTER)


def seconds_to_wait(failures: Sequence[Failure]) -> float:
    """The pause before a request that has met these failures is tried again."""
    asked = failures[-1].wait
    return asked if asked and asked > 0 else backoff(len(failures))


def decide(
    failures: Sequence[Failure], settings: ServerSettings, address: str, untried: bool
) -> Missing | Exception | None:
    """The missing answer or the error that one request's failures lead to, or None if it is worth another try."""
    last = failures[-1]
    server = f"The server at {address}"
    mistake = _mistake(failures, settings, address) if untried else None
    if mistake:
        return mistake
    match last.fault:
        case Fault.TOO_LONG:
            return TOO_LONG
        case Fault.FILTERED:
            return REFUSED
        case Fault.REJECTED:
            return Rejected(f"{server} rejected a request ({last}).")
        case Fault.NO_CREDIT:
            return RunStopped(f"{server} says that the quota is spent ({last}). Add credit, or raise the key's limit.")
        case Fault.BAD_KEY:
            return RunStopped(f"{server} no longer accepts the API key ({last}).")
    wait = seconds_to_wait(failures)
    if wait > LONGEST_WAIT:
        return RunStopped(f"{server} asks for a pause of {wait:,.0f} seconds ({last}).")
    if len(failures) >= ATTEMPTS:
        return RunStopped(f"{server} failed {len(failures)} times in a row ({last}).")
    return None


def _mistake(failures: Sequence[Failure], settings: ServerSettings, address: str) -> InputError | None:
    """The mistake in the study's `model` that would explain failures at a server that has never answered."""
    last = failures[-1]
    # Once could be chance.
    repeated = sum(failure.fault is last.fault for failure in failures) > 1
    match last.fault:
        case Fault.UNREACHABLE:
            key = "server"
            message = f"Cannot reach {address} ({last}). Check the address, and that the server is up."
        case Fault.SILENT if repeated:
            key = "server"
            message = f"{address} gave no reply in {settings.timeout:g} seconds. If it is only slow, raise `timeout`."
        case Fault.BAD_ADDRESS | Fault.NOT_AN_API if repeated or last.fault is Fault.BAD_ADDRESS:
            key = "server"
            message = f"{address} is not an OpenAI-compatible endpoint ({last}). Most end in /v1."
        case Fault.BAD_NAME:
            key = "name"
            message = f"{address} has no model {settings.name!r} ({last}). See {address}/models."
        case Fault.BAD_KEY if settings.key:
            key = "key"
            message = f"{address} refused the API key in {settings.key} ({last}). `key` names the variable to read."
        case Fault.BAD_KEY:
            key = "key"
            message = (
                f"{address} needs an API key ({last}). Put it in an environment variable, "
                "and name that variable in the study's model block: `key: MY_API_KEY`."
            )
        case _:
            return None
    return InputError(message, key=("model", key))
