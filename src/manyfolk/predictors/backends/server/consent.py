"""Decides whether a key, or a file's rows, may go to a server. Only the user can approve that, never a study file."""

import shlex
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from manyfolk.core.digests import file_digest
from manyfolk.core.errors import InputError
from manyfolk.core.loopback import is_loopback
from manyfolk.core.reading import reading
from manyfolk.predictors.backends.server.approvals import Approval, change_approvals, read_approvals
from manyfolk.predictors.backends.server.settings import ServerSettings, is_variable_name, plain_address

PROVIDERS = (
    Approval("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    Approval("https://api.cerebras.ai", "CEREBRAS_API_KEY"),
    Approval("https://api.deepseek.com", "DEEPSEEK_API_KEY"),
    Approval("https://api.fireworks.ai", "FIREWORKS_API_KEY"),
    Approval("https://generativelanguage.googleapis.com", "GEMINI_API_KEY"),
    Approval("https://generativelanguage.googleapis.com", "GOOGLE_API_KEY"),
    Approval("https://api.groq.com", "GROQ_API_KEY"),
    Approval("https://router.huggingface.co", "HF_TOKEN"),
    Approval("https://api.mistral.ai", "MISTRAL_API_KEY"),
    Approval("https://api.openai.com", "OPENAI_API_KEY"),
    Approval("https://openrouter.ai", "OPENROUTER_API_KEY"),
    Approval("https://api.together.xyz", "TOGETHER_API_KEY"),
    Approval("https://api.x.ai", "XAI_API_KEY"),
)
"""A provider's usual variable goes to that provider without asking."""


@dataclass(frozen=True)
class DataFile:
    """A file whose rows reach the model. It is known by its contents, so changed rows need a new approval."""

    path: Path
    recorded_digest: str | None = None
    """The digest of the file that the rows came from, if `path` is a run folder that holds them."""

    def approval(self, server: str) -> Approval:
        with reading(self.path):
            digest = self.recorded_digest or file_digest(self.path)
        return Approval(server, digest=digest, file=str(self.path.absolute()))


def require_approval(settings: str | ServerSettings, files: Sequence[DataFile]) -> None:
    """Raises unless the key and the rows may go to every address. It asks at a terminal, and connects to nothing."""
    if not isinstance(settings, ServerSettings):
        return
    needed = [Approval(address, settings.key) for address in settings.server if settings.key]
    needed += _for_rows(files, settings.server)
    if not needed:
        return
    given = {*PROVIDERS, *read_approvals()}
    missing = [own for own in dict.fromkeys(needed) if not given & {own, replace(own, server=_origin(own.server))}]
    if not missing:
        return
    sending = "This would send " + ", and ".join(f"{own.subject} to {own.server}" for own in missing)
    if _user_agrees(f"{sending}.\nAllow that, now and from now on? [y/N] "):
        change_approvals(added=missing)
        return
    command = shlex.join(["manyfolk", "approve", *(word for own in missing for word in _flag(own))])
    message = f"{sending}, which you have not approved. Nothing was sent. To allow it, run `{command}`"
    if settings.key:
        flag = shlex.join(["--key", f"{settings.key}={','.join(settings.server)}"])
        message += f", or give `{flag}` to `manyfolk run`, `estimate` or `talk`"
    raise InputError(f"{message}.", ("model", "key" if missing[0].variable else "server"))


def approve_keys(pairs: Sequence[str], model: str | ServerSettings = "none", files: Sequence[DataFile] = ()) -> None:
    """Records each `--key VARIABLE=URL`. Where that is the `model`'s server, the `files` may go there too."""
    keys = [approval for pair in pairs for approval in key_approvals(pair)]
    named = {approval.server for approval in keys}
    addresses = model.server if isinstance(model, ServerSettings) else ()
    rows = _for_rows(files, [address for address in addresses if named & {address, _origin(address)}])
    if keys:
        change_approvals(added=[*keys, *rows])


def key_approvals(pair: str) -> list[Approval]:
    """Reads `VARIABLE=URL`, or `VARIABLE=URL,URL`. A mistake is not quoted, since it may be the key itself."""
    variable, _, addresses = pair.partition("=")
    if not is_variable_name(variable.strip()) or not addresses.strip():
        raise InputError("--key takes the name of an environment variable and a server, as in MY_KEY=https://host/v1.")
    return [Approval(plain_address(address.strip()), variable.strip()) for address in addresses.split(",")]


def _for_rows(files: Sequence[DataFile], addresses: Sequence[str]) -> list[Approval]:
    elsewhere = [address for address in addresses if not is_loopback(urlsplit(address).hostname)]
    if not elsewhere:
        return []
    each = [file.approval(elsewhere[0]) for file in files]
    return [replace(approval, server=address) for address in elsewhere for approval in each]


def _origin(address: str) -> str:
    """The scheme, host and port. An approval with no path covers every path there."""
    url = urlsplit(address)
    return f"{url.scheme}://{url.netloc}"


def _flag(approval: Approval) -> tuple[str, str]:
    if approval.variable:
        return "--key", f"{approval.variable}={approval.server}"
    return "--rows", f"{approval.file}={approval.server}"


def _user_agrees(question: str) -> bool:
    at_terminal = all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stderr))
    # The web app answers requests on other threads, and nobody is watching its terminal.
    if not at_terminal or threading.current_thread() is not threading.main_thread():
        return False
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().casefold() in ("y", "yes")
