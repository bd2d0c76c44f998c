"""The user's record of which keys and files may go to which servers. It holds no key and no row."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from manyfolk.core.errors import InputError
from manyfolk.core.folders import config_folder


@dataclass(frozen=True)
class Approval:
    """Permission to send a server one thing: the key in a `variable`, or the rows of the file with a `digest`."""

    server: str
    variable: str | None = None
    digest: str | None = None
    file: str | None = field(default=None, compare=False)
    """Where the file was, for the user to know it by."""

    @property
    def subject(self) -> str:
        return f"the key in {self.variable}" if self.variable else f"rows from {self.file!r}"


def approvals_file() -> Path:
    return config_folder() / "approvals.json"


def read_approvals() -> list[Approval]:
    file = approvals_file()
    try:
        return TypeAdapter(list[Approval]).validate_json(file.read_bytes())
    except FileNotFoundError:
        return []
    except (OSError, ValidationError):
        raise InputError(f"{file} cannot be read. Delete it, and give its approvals again.") from None


def change_approvals(added: Iterable[Approval] = (), withdrawn: Iterable[Approval] = ()) -> None:
    """Adds approvals to the user's record and withdraws others, under a lock."""
    added = list(added)
    withdrawn = set(withdrawn)
    file = approvals_file()
    if not withdrawn and set(added) <= set(read_approvals()):
        return
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(file.with_suffix(".lock")):
            kept = [approval for approval in dict.fromkeys([*read_approvals(), *added]) if approval not in withdrawn]
            draft = file.with_suffix(".partial")
            draft.touch(mode=0o600)
            draft.write_text(json.dumps([asdict(approval) for approval in kept], indent=2) + "\n", "utf-8")
            draft.replace(file)
    except OSError as error:
        raise InputError(
            f"{file} cannot be written: {error.strerror}. Set XDG_CONFIG_HOME to a folder that can be."
        ) from None
