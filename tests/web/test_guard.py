import http.client
import logging
import socket
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import msgspec
import pytest

from edge.web.page import Page
from edge.web.settings import WebSettings

TOKEN = "0123456789abcdef-secret"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
ROUTES = [("/", {}, 200), ("/static/main.js", {}, 200), ("/live", UPGRADE, 101)]


@pytest.fixture
def open_page(tmp_path):
    with ExitStack() as stack:

        def start(**settings):
            page = Page(WebSettings(port=0, **settings), tmp_path, lambda *_: None)
            return urlsplit(stack.enter_context(closing(page)).url).port

        yield start


def get(port, path, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse()


@pytest.mark.parametrize(("path", "headers", "success"), ROUTES)
def test_only_our_own_names_are_served(open_page, path, headers, success):
    port = open_page(names=("Proxy.test",))
    for host in (f"127.0.0.1:{port}", "localhost:9999", "LOCALHOST", f"[::1]:{port}", "proxy.test"):
        assert get(port, path, Host=host, **headers).status == success, host
    for host in (
        f"foreign.test:{port}",
        "localhost.foreign.test",
        "127.0.0.1.foreign.test",
        "192.0.2.1",
        "[",
        "",
    ):
        assert get(port, path, Host=host, **headers).status in (400, 403), host


@pytest.mark.parametrize(("path", "headers", "success"), ROUTES)
def test_other_sites_are_refused(open_page, path, headers, success):
    port = open_page()
    assert get(port, path, Origin=f"http://127.0.0.1:{port}", **headers).status == success
    for origin in (
        "http://foreign.test",
        f"http://foreign.test:{port}",
        f"http://127.0.0.1:{port + 1}",
        "null",
        "",
    ):
        assert get(port, path, Origin=origin, **headers).status == 403, origin


@pytest.mark.parametrize(("path", "headers", "success"), ROUTES)
def test_a_token_is_required_once_set(open_page, path, headers, success):
    port = open_page(token=TOKEN)
    for query in ("", "?token=", f"?token={TOKEN[:-1]}", f"?token={TOKEN}x", "?token=%C3%A9"):
        assert get(port, path + query, **headers).status == 401, query
    assert get(port, f"{path}?token={TOKEN}", **headers).status == success
    assert get(port, f"{path}?token={TOKEN}", Origin="http://foreign.test", **headers).status == 403


def test_a_cookie_that_scripts_cannot_read_carries_the_token(open_page):
    port = open_page(token=TOKEN)
    cookie, *attributes = get(port, f"/?token={TOKEN}").headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes)
    assert get(port, "/static/main.js", Cookie=cookie).status == 200
    assert get(port, "/static/main.js", Cookie=cookie + "x").status == 401


def test_the_page_cannot_be_framed_or_load_from_elsewhere(open_page):
    policy = get(open_page(), "/").headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy


@pytest.mark.parametrize("path", ["/static/../page.py", "/static/%2e%2e/page.py", "/static/", "/page.py"])
def test_only_the_pages_own_files_are_served(open_page, path):
    assert get(open_page(), path).status in (403, 404)


def test_malformed_requests_leave_no_log(open_page, caplog):
    port = open_page()
    with socket.create_connection(("127.0.0.1", port), timeout=60) as raw, caplog.at_level(logging.INFO):
        raw.sendall(b"GET / HTTP/1.1\r\nno colon here\r\n\r\n")
        assert b" 400 " in raw.recv(100)
    assert not caplog.records


@pytest.mark.parametrize("host", ["0.0.0.0", "", "::", "192.0.2.1", "pi.local"])
def test_any_host_but_loopback_needs_a_token(host):
    with pytest.raises(msgspec.ValidationError, match="needs a token"):
        msgspec.convert({"host": host}, WebSettings)
    assert msgspec.convert({"host": host, "token": TOKEN}, WebSettings).host == host


def test_a_weak_token_is_refused_without_being_repeated():
    with pytest.raises(ValueError, match="16 to 256") as refusal:
        WebSettings(token="hunter2")
    assert "hunter2" not in str(refusal.value)
