"""Decides which requests may reach the application at all."""

import hmac
import re
from collections.abc import Collection
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hanmed.formats.limits import MAX_WHOLE_FILE_BYTES
from hanmed.serving.responses import failure

MAX_BODY_BYTES = 16 << 20
UPLOADS = "/review/batches"
_OPEN = re.compile(r"/(?:health|openapi\.json|page/[\w.-]+)?")  # none of these holds a record
_OTHER_ORIGIN = "Requests from a page of another Origin are refused."
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def _address(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(host.strip("[]"))
    return None


def is_loopback(host: str) -> bool:
    return address.is_loopback if (address := _address(host)) else host == "localhost"


class Guard:
    """`names` are the host names that it answers to. With a token, it also answers to any IP address."""

    def __init__(self, app: ASGIApp, *, names: Collection[str], token: str | None) -> None:
        self._app, self._names, self._token = app, {name.lower() for name in names}, token

    def _check(self, scope: Scope, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        name = re.sub(r":\d+$", "", host)
        # A web page can point its own name at this machine, and would then count as the same origin.
        if not (is_loopback(name) or name in self._names or (self._token and _address(name))):
            raise HTTPException(400, "This server does not answer to that Host. Start it with --allow-host NAME.")
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, _OTHER_ORIGIN)
        if _OPEN.fullmatch(scope["path"]):
            return
        if headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            raise HTTPException(403, _OTHER_ORIGIN)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), self._token.encode())
        ):
            raise HTTPException(401, "Send the token as Authorization: Bearer TOKEN.", {"WWW-Authenticate": "Bearer"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, received = Headers(scope=scope), 0
        limit = MAX_WHOLE_FILE_BYTES if scope["path"] == UPLOADS else MAX_BODY_BYTES
        too_large = HTTPException(413, f"The body is over the limit of {limit >> 20} MiB. Send it in parts.")

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._check(scope, headers)
            if int(headers.get("content-length", 0)) > limit:
                raise too_large
        except HTTPException as refusal:
            await failure(scope["path"], refusal.status_code, refusal.detail, refusal.headers)(scope, receive, sending)
        else:
            await self._app(scope, counting, sending)
