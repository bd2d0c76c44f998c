"""Decides which requests are answered. Another website must not be able to start a run, or read one."""

import secrets
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

from manyfolk.core.loopback import is_loopback

_COOKIE = "manyfolk"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class Guard:
    """Middleware that refuses other websites' requests, and adds the security headers.

    If there is a token, it requires that. Otherwise it requires a loopback host name, which defeats DNS rebinding.
    """

    def __init__(self, token: str | None) -> None:
        self._token = token

    async def __call__(self, request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        response = self._refusal(request) or await call_next(request)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    def _refusal(self, request: Request) -> Response | None:
        """The response to give in the app's place, or None if the request may pass."""
        host = request.headers.get("host", "")
        origin = request.headers.get("origin")
        if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
            return PlainTextResponse("Requests from other websites are refused.", 403)
        if request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and request.url.path != "/":
            return PlainTextResponse("Requests from other websites are refused.", 403)
        if self._token is None:
            return None if is_loopback(request.url.hostname) else PlainTextResponse("Open it as localhost.", 403)
        if request.url.path == "/" and self._is_token(request.query_params.get("token")):
            # The token leaves the address bar, and so the browser's history.
            redirect = RedirectResponse("/", 303)
            redirect.set_cookie(_COOKIE, self._token, httponly=True, samesite="lax")
            return redirect
        given = request.cookies.get(_COOKIE), request.headers.get("authorization", "").removeprefix("Bearer ")
        if any(map(self._is_token, given)):
            return None
        return PlainTextResponse("Open the link that `manyfolk serve` printed: it has the token.", 401)

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), str(self._token).encode())
