"""Lets picamera2 open libcamera's virtual camera, which has no raw stream. Only the VM has this."""

from picamera2 import Picamera2
from picamera2.allocators import LibcameraAllocator

_MODE = {"format": "SRGGB10", "size": (1280, 960)}
_open = Picamera2.__init__


def _open_with_libcamera_buffers(self, *args, **keywords):
    _open(self, *args, **keywords)
    self.allocator = LibcameraAllocator(self.camera)


Picamera2.__init__ = _open_with_libcamera_buffers
Picamera2._get_raw_modes = lambda self: [_MODE]
Picamera2.sensor_modes = []
