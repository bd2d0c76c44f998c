"""The command that gives, shows and withdraws approval to send keys and rows to servers."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from manyfolk.cli.app import Keys, app, say
from manyfolk.core.errors import InputError, suggest

if TYPE_CHECKING:
    from manyfolk.predictors.backends.server.approvals import Approval


@app.command()
def approve(
    keys: Keys = None,
    rows: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE=URL", help="Let the rows of this file, or of this run's people, go to this server."),
    ] = None,
    withdraw: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Take back every approval for this server.")
    ] = None,
) -> None:
    """Let a key or a file's rows go to a server, and list what may go where."""
    from manyfolk.predictors.backends.server.approvals import approvals_file, change_approvals, read_approvals
    from manyfolk.predictors.backends.server.consent import key_approvals

    added = [approval for pair in keys or () for approval in key_approvals(pair)]
    added += [approval for pair in rows or () for approval in _row_approvals(pair)]
    change_approvals(added, [approval for address in withdraw or () for approval in _approvals_for(address)])
    approvals = read_approvals()
    for approval in approvals:
        say(f"{approval.server} may be sent {approval.subject}")
    say(f"These are kept in {approvals_file()}" if approvals else "Nothing is approved.")


def _row_approvals(pair: str) -> list["Approval"]:
    from manyfolk.engine.data_files import run_files
    from manyfolk.predictors.backends.server.consent import DataFile
    from manyfolk.predictors.backends.server.settings import plain_address
    from manyfolk.study.recorded import open_run

    parts = re.fullmatch(r"(.+?)=(https?://.+)", pair, re.IGNORECASE)
    if not parts:
        raise InputError("--rows takes a file and a server, as in panel.csv=https://host/v1.")
    path = Path(parts[1]).expanduser()
    address = plain_address(parts[2])
    files = run_files(open_run(path).folder) if path.is_dir() else [DataFile(path)]
    return [file.approval(address) for file in files]


def _approvals_for(address: str) -> list["Approval"]:
    from manyfolk.predictors.backends.server.approvals import read_approvals
    from manyfolk.predictors.backends.server.settings import plain_address

    approvals = read_approvals()
    address = plain_address(address)
    found = [approval for approval in approvals if f"{approval.server}/".startswith(f"{address}/")]
    if not found:
        servers = [approval.server for approval in approvals]
        raise InputError(f"Nothing is approved for {address}. {suggest(address, servers)}")
    return found
