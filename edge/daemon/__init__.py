"""The service: frames in, messages out, until it is stopped."""

from edge.daemon.service import serve

__all__ = ["serve"]
