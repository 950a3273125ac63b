"""The page's server: its files, and one websocket a browser."""

import asyncio
import contextlib
import logging
import socket
from functools import partial
from pathlib import Path

from aiohttp import WSMsgType, web
from aiohttp.http import HttpProcessingError

from edge.web.browsers import Browser, Browsers
from edge.web.guard import guard
from edge.web.listener import Listener

_FILES = Path(__file__).with_name("static")
_BROWSER_LIMIT = 16
_MESSAGE_LIMIT_BYTES = 512 * 1024
"""Above the limit on requests, so that one a little too large still gets its answer."""
_PING_INTERVAL_S = 10.0
_REVOCATION_CHECK_S = 1.0
_SHUTDOWN_S = 0.2
_REVOKED = 4401
"""The close code that tells a page to wipe what it has been shown."""


def serve(listeners: list[Listener], browsers: Browsers, stopped: socket.socket) -> None:
    """Run until `stopped` is readable."""
    # aiohttp logs a traceback for each malformed request, which would let anyone wear out the SD card.
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    with asyncio.Runner(loop_factory=lambda: browsers.loop) as runner:
        runner.run(_serve(listeners, browsers, stopped))


def _is_our_fault(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


async def _serve(listeners: list[Listener], browsers: Browsers, stopped: socket.socket) -> None:
    stopping = asyncio.Event()
    async with contextlib.AsyncExitStack() as stack:
        for listener in listeners:
            app = web.Application(middlewares=[guard(listener)])
            app.router.add_get("/", _index)
            app.router.add_get("/live", partial(_live, listener, browsers, stopping))
            app.router.add_static("/static", _FILES)
            runner = web.AppRunner(app, access_log=None, shutdown_timeout=_SHUTDOWN_S, keepalive_timeout=15)
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            await web.SockSite(runner, listener.socket).start()
        stopped.setblocking(False)
        await browsers.loop.sock_recv(stopped, 1)
        stopping.set()


async def _index(request: web.Request) -> web.StreamResponse:
    return web.FileResponse(_FILES / "index.html")


async def _live(
    listener: Listener, browsers: Browsers, stopping: asyncio.Event, request: web.Request
) -> web.StreamResponse:
    if len(browsers.connected) >= _BROWSER_LIMIT or request.transport is None:
        raise web.HTTPServiceUnavailable(text=f"The page is already open {_BROWSER_LIMIT} times.\n")
    browser = Browser(drop=request.transport.abort)
    link = web.WebSocketResponse(
        heartbeat=_PING_INTERVAL_S, compress=False, max_msg_size=_MESSAGE_LIMIT_BYTES
    )
    await link.prepare(request)
    tasks = [
        asyncio.create_task(_send(browser, link)),
        asyncio.create_task(_hang_up_when_due(browser, link, listener, stopping)),
    ]
    browsers.join(browser)
    try:
        async for message in link:
            if message.type is not WSMsgType.TEXT:
                break
            browsers.receive(browser, message.data)
            await asyncio.sleep(0)  # A flood from one browser must not starve the others.
    finally:
        browsers.leave(browser)
        for task in tasks:
            task.cancel()
    return link


async def _send(browser: Browser, link: web.WebSocketResponse) -> None:
    with contextlib.suppress(ConnectionError):
        while True:
            await link.send_frame(await browser.get(), WSMsgType.TEXT)


async def _hang_up_when_due(
    browser: Browser, link: web.WebSocketResponse, listener: Listener, stopping: asyncio.Event
) -> None:
    """Revoking restarts the daemon, so the token is looked at once more as it stops."""
    while listener.is_valid() and not stopping.is_set():
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), _REVOCATION_CHECK_S)
    if not listener.is_valid():
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(link.close(code=_REVOKED), _SHUTDOWN_S)
    browser.drop()
