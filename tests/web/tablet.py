"""What a tablet does, as a program to run on another host. It prints the outcome."""

import http.client
import sys
from urllib.parse import urlsplit

from paho.mqtt.client import CallbackAPIVersion, Client
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect


def get(url, host=None):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    connection.request("GET", f"/?{parts.query}", headers={"Host": host or parts.netloc})
    print(connection.getresponse().status)


def watch(url):
    with connect(url.replace("http", "ws").replace("/?", "/live?"), proxy=None, open_timeout=60) as link:
        link.send("picture")
        while not link.recv(60).startswith("picture "):
            pass
        print("picture", flush=True)
        try:
            while True:
                link.recv(60)
        except ConnectionClosed:
            print("dropped")


def mqtt(url, user=None, password=None):
    """Forges an event, makes a request, and prints the topics heard until the answer."""
    heard = set()

    def on_connect(client, _data, _flags, reason, _properties):
        if reason.is_failure:
            sys.exit(print(reason))
        client.subscribe("#")

    def on_message(client, _data, message):
        heard.add("forged" if message.payload == b"forged" else message.topic)
        if message.payload == b"online":
            client.publish("pupild/test/event", "forged", 1)
            client.publish("pupild/test/request/profile/list", "{}", 1)
        if "/response/" in message.topic:
            sys.exit(print(*sorted(heard)))

    client = Client(CallbackAPIVersion.VERSION2, transport="websockets")
    client.on_connect, client.on_message = on_connect, on_message
    client.username_pw_set(user, password)
    client.connect(urlsplit(url).hostname, urlsplit(url).port)
    client.loop_forever()


if __name__ == "__main__":
    try:
        {"get": get, "watch": watch, "mqtt": mqtt}[sys.argv[1]](*sys.argv[2:])
    except ConnectionRefusedError:
        print("closed")
