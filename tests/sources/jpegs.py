"""JPEGs with the flaws that real cameras and cables give them."""

import re

import cv2
import numpy as np

NOISE = np.random.default_rng(0).integers(1, 255, 608, np.uint8).tobytes()


def encoded(grey, restart_interval=0):
    options = (cv2.IMWRITE_JPEG_RST_INTERVAL, restart_interval)
    return cv2.imencode(".jpg", cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), options)[1].tobytes()


def before(marker, spare):
    return lambda jpeg: jpeg.replace(marker, spare + marker, 1)


def with_thumbnail(jpeg):
    exif = b"Exif\0\0" + encoded(np.zeros((8, 8), np.uint8))
    return jpeg[:2] + b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif + jpeg[2:]


HARMLESS = {
    "none": bytes,
    "608 spare bytes in the header": before(b"\xff\xc0", NOISE),
    "odd scan parameters": lambda jpeg: jpeg.replace(b"\x03\x11\0\x3f\0", b"\x03\x11\0\0\0", 1),
    "JFIF 2": lambda jpeg: jpeg.replace(b"JFIF\0\1", b"JFIF\0\2", 1),
    "32 zeros before the end": before(b"\xff\xd9", bytes(32)),
    "608 spare bytes before the end": before(b"\xff\xd9", NOISE),
    "spare bytes before every marker": lambda jpeg: re.sub(rb"(?=\xff[\xd0-\xd7\xd9])", NOISE[:40], jpeg),
    "bytes after the end": lambda jpeg: jpeg + NOISE,
    "a thumbnail": with_thumbnail,
}
DAMAGE = {
    "a lost packet": lambda jpeg, at: jpeg[:at] + jpeg[at + 3060 :],
    "a doubled packet": lambda jpeg, at: jpeg[: at + 1024] + jpeg[at:],
    "a lost end": lambda jpeg, at: jpeg[:at],
    "an early end": lambda jpeg, at: jpeg[:at] + b"\xff\xd9",
}
