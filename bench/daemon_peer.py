"""What one would write in pupild's place: MediaPipe's pupils from a looped video, published with paho.

It runs in MediaPipe's environment: `python -m bench.daemon_peer VIDEO PORT TOPIC`.
"""

import json
import sys
import time
from itertools import count
from typing import Any

import cv2
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from models.mesh import PUPILS, FaceMesh


def main(video: str, port: int, topic: str) -> None:
    cv2.setNumThreads(1)
    client = Client(CallbackAPIVersion.VERSION2)
    client.connect("127.0.0.1", port)
    client.loop_start()
    mesh, capture, start_s = FaceMesh(static=False), cv2.VideoCapture(video), time.monotonic()
    fps = capture.get(cv2.CAP_PROP_FPS)
    for seq in count():
        while (image := capture.read()[1]) is None:
            capture = cv2.VideoCapture(video)
        time.sleep(max(0.0, start_s + seq / fps - time.monotonic()))
        rgb: Any = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
        faces: list[Any] = mesh.process(rgb) or []
        pupils = [(face.landmark[each].x, face.landmark[each].y) for face in faces for each in PUPILS]
        client.publish(topic, json.dumps({"seq": seq, "time": time.time(), "pupils": pupils}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3])
