"""The page's token and `pupild pair`, with real services to restart."""

import re
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import HTTPCookieProcessor, build_opener

from machine import CURRENT, camera_becomes, sh, unit

TOKEN = Path("/etc/pupild/credentials/web-token")
DROP_IN = Path("/etc/systemd/system/mosquitto.service.d/fail.conf")
_LOG_IN = """
import sys, edge
try:
    with edge.Client(f"ws://tablet:{sys.argv[1]}@127.0.0.1:9001", "vm") as client:
        print(client.request("zones/get", timeout_s=60) and "answered")
except Exception as error:
    print(error)
"""


def visit(url):
    try:
        return build_opener(HTTPCookieProcessor).open(url, timeout=60).status
    except HTTPError as error:
        return error.code
    except URLError:
        return "closed"


def log_in(password):
    return sh(f"{CURRENT}/bin/python - {password} <<'END'{_LOG_IN}END")


def pair(flags=""):
    """The link and the password."""
    shown = sh(f"pupild pair --host 127.0.0.1 {flags}")
    camera_becomes("ok")
    return re.search(r"http://127\S+", shown)[0], re.search(r"Password +(\S+)", shown)[1]


def pids():
    return unit("MainPID"), unit("MainPID", "mosquitto")


def the_page_asks_a_local_account_for_its_token():
    assert (TOKEN.owner(), TOKEN.stat().st_mode & 0o777) == ("root", 0o600)
    link = re.search(r"http://\S+token=\S+", sh("pupild"))[0]
    assert (visit(link), visit(link.partition("?")[0])) == (200, 401)


def pairs_renews_and_revokes():
    link, password = pair()
    assert (visit(link), log_in(password)) == (200, "answered")
    before = pids()
    assert pair() == (link, password) and pids() == before

    new_link, new_password = pair("--renew")
    assert (visit(link), visit(new_link), log_in(new_password)) == (401, 200, "answered")
    assert "refused" in log_in(password)

    assert sh("pupild pair --revoke").count("no longer works") == 2
    camera_becomes("ok")
    assert visit(new_link) == "closed" and ":9001" not in sh("ss -Hltn")


def a_pairing_whose_restart_fails_is_undone():
    link, password = pair()
    files = "md5sum /var/lib/pupild/pairing.json /etc/mosquitto/conf.d/*"
    before = sh(files)
    DROP_IN.parent.mkdir()
    DROP_IN.write_text("[Service]\nExecStartPre=/bin/sh -c '! grep -rq 9003 /etc/mosquitto/conf.d'\n")
    sh("systemctl daemon-reload")
    assert "could not restart mosquitto" in sh("pupild pair --renew --broker-port 9003", ok=False)
    camera_becomes("ok")
    assert (sh(files), visit(link), log_in(password)) == (before, 200, "answered")
    sh(f"rm -r {DROP_IN.parent} && systemctl daemon-reload")
