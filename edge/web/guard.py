"""Who may see the page: checks of Host, Origin and token on every request."""

import hmac
from urllib.parse import urlsplit

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler, Middleware

from edge.web.listener import Listener
from edge.web.settings import is_loopback

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache, private",
}
_NO_ENTRY = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="dark">
<title>pupild</title>
<main>
<h1>This link does not open the device</h1>
<p>A part of the link is missing, or it has been replaced. Scan the device's QR code again, or ask whoever
set it up for a new link.</p>
<p>To make one, they run <code>sudo pupild pair</code> on the device. <code>sudo pupild doctor</code> prints
the link for its own screen.</p>
</main>
</html>
"""


def guard(listener: Listener) -> Middleware:
    """The token comes in the page's URL; a cookie then carries it for the page's own files."""
    cookie = f"pupild-{listener.socket.getsockname()[1]}"

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get(hdrs.HOST, "").lower()
        if not _is_ours(host, request, listener):
            raise web.HTTPForbidden(text="This device does not go by that name. Add it to web.names.\n")
        origin = request.headers.get(hdrs.ORIGIN)
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise web.HTTPForbidden(text="Other sites may not use this page.\n")
        if listener.token is not None:
            given = request.query.get("token") or request.cookies.get(cookie, "")
            if not (given.isascii() and hmac.compare_digest(given, listener.token) and listener.is_valid()):
                raise web.HTTPUnauthorized(text=_NO_ENTRY, content_type="text/html")
        response = await handler(request)
        if not response.prepared:
            response.headers.update(_HEADERS)
            if listener.token is not None and "token" in request.query:
                response.set_cookie(cookie, listener.token, httponly=True, samesite="Strict")
        return response

    return check


def _is_ours(host: str, request: web.Request, listener: Listener) -> bool:
    """A foreign name that resolves to this machine is how a web site reaches loopback.

    The port is not compared, since an SSH tunnel may change it.
    """
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return False
    own_address = request.get_extra_info("sockname", ("",))[0].removeprefix("::ffff:")
    return bool(name) and (is_loopback(name) or name == own_address or name in listener.names)
