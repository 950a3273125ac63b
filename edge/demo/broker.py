"""An MQTT broker inside the process, on loopback. It is for the demo only: Mosquitto is far lighter."""

import asyncio
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from edge.errors import PupildError

HOST = "127.0.0.1"


@contextmanager
def embedded_broker() -> Iterator[int]:
    """Gives its port."""
    try:
        from amqtt.broker import Broker
    except ImportError as error:
        raise PupildError("the demo's broker is amqtt: in the checkout, run pip install '.[demo]'") from error
    logging.getLogger("amqtt").setLevel(logging.CRITICAL)
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    settings: dict[str, Any] = {
        "listeners": {"default": {"type": "tcp", "bind": f"{HOST}:{port}"}},
        "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
    }
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        runner.run(Broker(settings, loop).start())
        thread = threading.Thread(target=loop.run_forever, name="broker", daemon=True)
        thread.start()
        try:
            yield port
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            # Python 3.11 reports each connection's cancellation as an error.
            loop.set_exception_handler(lambda *_: None)
