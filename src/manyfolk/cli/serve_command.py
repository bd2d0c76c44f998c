"""The command that opens the web app."""

import os
import secrets
import socket
from pathlib import Path
from typing import Annotated

import typer

from manyfolk.cli.app import Keys, app
from manyfolk.core.errors import InputError
from manyfolk.core.loopback import is_loopback


@app.command()
def serve(
    folder: Annotated[Path, typer.Argument(help="Its runs are listed, and new ones go there.")] = Path(),
    port: Annotated[int, typer.Option(min=0, max=65535, help="With 0, any that is free.")] = 8000,
    host: Annotated[str, typer.Option(help="Any address but loopback needs the token that is printed.")] = "127.0.0.1",
    keys: Keys = None,
) -> None:
    """Design, run and read studies in a browser."""
    import uvicorn

    from manyfolk.predictors.backends.server.consent import approve_keys
    from manyfolk.web.app import create_app
    from manyfolk.web.served import Served

    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give one that exists.")
    approve_keys(keys or ())
    served = Served(folder.resolve())
    is_ipv6 = ":" in host
    try:
        listening = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Give another --port or --host."
        ) from None
    # A model's name is first tried as a path from the working folder, so that must be the served folder.
    os.chdir(served.root)
    token = None if is_loopback(host) else secrets.token_urlsafe(24)
    shown_host = f"[{host}]" if is_ipv6 else host
    address = f"http://{shown_host}:{listening.getsockname()[1]}/"
    if token:
        address += f"?token={token}"
    print(f"Serving {served.root} at {address}", flush=True)
    uvicorn.Server(uvicorn.Config(create_app(served, token), log_level="warning")).run([listening])
