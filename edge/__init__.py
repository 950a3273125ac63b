"""Pupil centres and gaze from camera frames."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edge.client import Client
    from edge.gaze.calibration import Calibration
    from edge.sample import Eye, Head, Sample
    from edge.tracker import Tracker

__version__ = "0.3.0"
__all__ = ["Calibration", "Client", "Eye", "Head", "Sample", "Tracker"]

_MODULES = {"Calibration": "edge.gaze.calibration", "Client": "edge.client", "Tracker": "edge.tracker"}


def __getattr__(name: str) -> object:
    """Import on first use, so that a command pays only for what it needs."""
    if name not in __all__:
        raise AttributeError(f"module 'edge' has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, "edge.sample")), name)
