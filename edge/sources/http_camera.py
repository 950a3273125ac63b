"""JPEGs over HTTP: an MJPEG stream, however its parts are marked, or a snapshot that is asked for again."""

import re
import time
from collections.abc import Generator, Iterator
from http.client import HTTPException, HTTPResponse
from itertools import count
from urllib import request
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlsplit

from edge.errors import PupildError
from edge.sources import mjpeg
from edge.sources.frame import Frame
from edge.sources.pace import Pace
from edge.sources.settings import DEFAULT_FPS, CameraSettings

MAX_JPEG_BYTES = 32 * 2**20
_READ_BYTES = 2**17
_WAITED_S = 0.002
_MOST_SKIPPED_S = 0.5
_LENGTH = re.compile(rb"content-length: *(\d{1,9})", re.IGNORECASE)
_START_OR_END = re.compile(rb"\xff[\xd8\xd9]")


class NotJpegError(PupildError):
    """The URL gives something else, which may be a video."""


class HttpCamera:
    """Its errors name the host alone, as the rest of the URL may hold a password."""

    def __init__(self, settings: CameraSettings, timeout_s: float) -> None:
        url, self._name, self._timeout_s = urlsplit(settings.source), settings.name, timeout_s
        path, query = (quote(part, safe="%/?:@!$&'()*+,;=[]") for part in (url.path, url.query))
        self._url = url._replace(netloc=url.netloc.rpartition("@")[2], path=path, query=query).geturl()
        self._step_s = 1 / (settings.fps or DEFAULT_FPS)
        self._decoder = mjpeg.Decoder(self._name)
        self._logins = request.HTTPPasswordMgrWithDefaultRealm()
        if url.username is not None:
            self._logins.add_password(None, self._name, unquote(url.username), unquote(url.password or ""))
        self.mode = ""

    def frames(self, pace: Pace) -> Iterator[Frame]:
        """Each counts as taken when it arrives, since JPEGs have no times."""
        seqs = count()
        opener = request.build_opener(
            request.HTTPDigestAuthHandler(self._logins), request.HTTPBasicAuthHandler(self._logins)
        )
        opener.addheaders.append(("Cache-Control", "no-cache"))
        try:
            while True:
                asked_s = time.monotonic()
                with opener.open(self._url, timeout=self._timeout_s) as response:
                    is_stream = response.headers.get_content_maintype() == "multipart"
                    if not (is_stream or response.peek(2).lstrip().startswith((b"--", mjpeg.START))):
                        raise NotJpegError(f"{self._name}: no video; check the address and the path")
                    self.mode = "MJPEG" if is_stream else "JPEG snapshots"
                    jpegs = yield from self._newest(response, pace, seqs)
                if not jpegs:
                    raise PupildError(f"{self._name}: its answer holds no whole JPEG")
                if is_stream or jpegs > 1:
                    return
                time.sleep(max(0.0, asked_s + self._step_s - time.monotonic()))
                pace.wait()
        except HTTPError as error:
            part = "login" if error.code in (401, 403) else "path"
            raise PupildError(f"{self._name}: no video (HTTP {error.code}); check the {part}") from None
        except OSError as error:
            raise PupildError(f"{self._name}: no video ({getattr(error, 'reason', error)})") from None
        except (HTTPException, ValueError):  # These may quote the URL. urllib raises the second for a login.
            raise PupildError(f"{self._name}: no video; check the address, the path and the login") from None

    def _newest(self, response: HTTPResponse, pace: Pace, seqs: Iterator[int]) -> Generator[Frame, None, int]:
        """A JPEG that needed no waiting for has been queued, and is skipped. Returns how many came."""
        number, given_s, resting_s = 0, 0.0, 0.0
        for number, jpeg in enumerate(_jpegs(response, self._name), 1):
            now_s, seq = time.monotonic(), next(seqs)
            waited = now_s - time.thread_time() - resting_s > _WAITED_S
            wanted = number == 1 or ((waited or now_s - given_s > _MOST_SKIPPED_S) and pace.wants(now_s))
            if wanted and (image := self._decoder.decode(bytes(jpeg))) is not None:
                yield Frame(image, seq, given_s := now_s)
            resting_s = time.monotonic() - time.thread_time()
        return number


def _jpegs(response: HTTPResponse, name: str) -> Iterator[bytearray]:
    """Each JPEG in the body. Cameras put the boundaries in many places, so those are not looked for."""
    data = bytearray()

    def read_more() -> None:
        if len(data) > MAX_JPEG_BYTES:
            raise PupildError(f"{name}: no whole JPEG in {MAX_JPEG_BYTES >> 20} MB")
        if not (more := response.read1(_READ_BYTES)):
            raise EOFError
        data.extend(more)

    def find(searched: int) -> re.Match[bytes]:
        while not (found := _START_OR_END.search(data, searched)):
            searched = max(searched, len(data) - 1)
            read_more()
        return found

    try:
        while True:
            if (first := find(0))[0] == mjpeg.END:
                del data[: first.end()]
                continue
            start = first.start()
            if stated := _LENGTH.findall(data, 0, start):
                end = start + max(int(stated[-1]), len(mjpeg.START))
                while len(data) < end:
                    read_more()
            else:
                # The header may hold a thumbnail, with a start and an end of its own.
                while not (data_start := mjpeg.read_header(data, start)[1]):
                    read_more()
                last = find(data_start)
                end = last.end() if last[0] == mjpeg.END else last.start()
            yield data[start:end]
            del data[:end]
    except EOFError:
        return
