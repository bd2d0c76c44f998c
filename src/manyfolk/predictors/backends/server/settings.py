"""The study's `model: {server: URL, name: NAME}` block."""

import re
from typing import Literal

from pydantic import ConfigDict, Field, HttpUrl, ValidationError, field_serializer, field_validator

from manyfolk.core.errors import InputError
from manyfolk.core.settings import Settings, Text, Words

Reading = Literal["logprobs", "stated", "samples"]

# Keys have small letters, dashes or a long unbroken run, and a variable's name has none of these.
_VARIABLE_NAME = re.compile(r"[A-Z][A-Z0-9]{0,15}(_+[A-Z0-9]{1,16})*")


class Price(Settings):
    """What the server charges."""

    input: float = Field(ge=0)
    """Dollars per million tokens read."""
    output: float = Field(ge=0)
    """Dollars per million tokens written."""


class ServerSettings(Settings):
    """A model behind an OpenAI-compatible endpoint."""

    model_config = ConfigDict(hide_input_in_errors=True)

    server: Words = Field(min_length=1)
    """The endpoint's address, such as http://localhost:11434/v1, or a list of several that serve the same model."""
    name: Text
    """The model's name on that server."""
    key: Text | None = None
    """The name of the environment variable that holds the API key. It goes only to a server approved for it."""
    price: Price | None = None
    """Dollars per million tokens, for estimates and for a cap on dollars."""
    concurrency: int = Field(256, ge=1, le=4096)
    """The most requests in flight at each address. Below that, the number adapts to the server."""
    read: Literal["auto", Reading] = "auto"
    """Where probabilities come from: logprobs, stated or samples. auto takes the first that works."""
    timeout: float = Field(120, gt=0, le=86_400)
    """Seconds to wait for one reply."""

    @field_serializer("server")
    def _one_needs_no_list(self, addresses: tuple[str, ...]) -> str | tuple[str, ...]:
        return addresses if len(addresses) > 1 else addresses[0]

    # These two raise InputError, which passes through pydantic, because a ValidationError would carry the secret.

    @field_validator("server")
    @classmethod
    def _are_plain_addresses(cls, addresses: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(plain_address, addresses)))

    @field_validator("key")
    @classmethod
    def _is_variable_name(cls, name: str | None) -> str | None:
        if name is not None and not is_variable_name(name):
            raise InputError(
                "`key` takes the name of an environment variable, in capitals, and never the key itself. "
                "Write `key: MY_API_KEY`, and set MY_API_KEY in your shell.",
                key=("model", "key"),
            )
        return name


def is_variable_name(name: str) -> bool:
    return _VARIABLE_NAME.fullmatch(name) is not None


def plain_address(address: str) -> str:
    """An address in the one spelling by which it is compared, shown and reached."""
    if re.search(r"[?&]api-version=", address):
        raise InputError(
            "For Azure, give the server as https://RESOURCE.openai.azure.com/openai/v1, which needs no api-version, "
            "and the deployment as `name`.",
            key=("model", "server"),
        )
    if re.search(r"[@?#]", address):
        raise InputError(
            "The server's address must hold no user name, password or query, since studies and runs get shared. "
            "Put the API key in an environment variable, and give that variable's name as `key`.",
            key=("model", "server"),
        )
    try:
        url = HttpUrl(address)
    except ValidationError:
        raise InputError(
            "The server must be an http or https address, such as http://localhost:11434/v1.",
            key=("model", "server"),
        ) from None
    return str(url).rstrip("/").removesuffix("/chat/completions")
