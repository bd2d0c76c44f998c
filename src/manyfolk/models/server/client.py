"""Sends one request over HTTP. Only this file sees the API key, or imports openai."""

import os
from contextlib import suppress
from dataclasses import asdict
from textwrap import shorten
from typing import Any

import httpx2
import openai
from pydantic import ValidationError

from manyfolk.core.errors import InputError
from manyfolk.models.server.exchange import Reply, Request
from manyfolk.models.server.failures import Failure, Fault, asked_wait, diagnose
from manyfolk.models.server.settings import ServerSettings

_CONNECT_SECONDS = 5


class Client:
    def __init__(self, settings: ServerSettings) -> None:
        self._name = settings.name
        self._key = _read_key(settings.key) if settings.key else None
        self._openai = openai.OpenAI(
            base_url=settings.server,
            api_key="unused",
            max_retries=0,
            timeout=openai.Timeout(settings.timeout, connect=_CONNECT_SECONDS),
            # A redirect would take the key to an address that the study does not name.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, event_hooks={"request": [self._set_headers]}),
        )

    def send(self, request: Request) -> Reply | Failure:
        messages = [asdict(message) for message in request.messages]
        body = {"model": self._name, "messages": messages, **request.parameters}
        try:
            response = self._openai.post("/chat/completions", body=body, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            return self._failure(error.response, error.status_code)
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                return Failure(Fault.UNREACHABLE, self._quote(str(error.__cause__)))
            if isinstance(error, openai.APITimeoutError):
                return Failure(Fault.SILENT, "no reply in time", maybe_billed=True)
            return Failure(Fault.BROKEN, "the connection dropped", maybe_billed=True)
        return self._read(response)

    def _set_headers(self, request: httpx2.Request) -> None:
        """Replace the headers, since openai fills them from OPENAI_* variables whichever server it talks to."""
        request.headers = httpx2.Headers(
            {
                "Host": request.url.netloc.decode(),
                "Content-Length": str(len(request.content)),
                "Content-Type": "application/json",
                "Accept": "application/json",
                "User-Agent": "manyfolk",
            }
            | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        )

    def _read(self, response: httpx2.Response) -> Reply | Failure:
        body = _json(response)
        match body:
            # A failure after generation has begun comes as HTTP 200, with the real status inside.
            case {"error": {"code": int(status)}} | {"choices": [{"error": {"code": int(status)}}]} if status >= 400:
                return self._failure(response, status)
            case {"error": dict() | str()} | {"choices": [{"finish_reason": "error"}]}:
                return self._failure(response, 500)
        try:
            return Reply.model_validate(body)
        except ValidationError:
            fault = Fault.BROKEN if isinstance(body, dict) and "choices" in body else Fault.NOT_AN_API
            return Failure(fault, "the reply is not a chat completion", maybe_billed=True)

    def _failure(self, response: httpx2.Response, status: int) -> Failure:
        fault = diagnose(status, response.text)
        # Servers quote parts of a bad key, which no search for the whole key would find.
        detail = f"HTTP {status}" if fault is Fault.BAD_KEY else f"HTTP {status}: {self._quote(_complaint(response))}"
        return Failure(fault, detail, maybe_billed=response.is_success, wait=asked_wait(response.headers))

    def _quote(self, text: str) -> str:
        return shorten(text.replace(self._key, "[key]") if self._key else text, 300).rstrip(".")


def _read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise InputError(f"The environment variable {variable} is not set. Set it to the API key.", ("model", "key"))
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds characters that no API key has. Copy the key again.", ("model", "key"))
    return key


def _json(response: httpx2.Response) -> Any:
    with suppress(ValueError):
        return response.json()
    return None


def _complaint(response: httpx2.Response) -> str:
    match _json(response):
        case {"error": {"message": str(text)}} | {"error": str(text)} | {"message": str(text)} | {"detail": str(text)}:
            return text
    return response.text
